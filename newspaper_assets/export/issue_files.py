"""The exports that give each issue a file: a METS beside the ALTO of its scans, or a PDF."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from newspaper_assets.export.files import FILE_FORMATS, file_names
from newspaper_assets.export.stored_scans import ReadPage, StoredScans
from newspaper_assets.intake.records import Issue
from newspaper_assets.stories.tables import STORIES, STORY_PARTS
from typecase.export.folders import write_item
from typecase.home.file_names import file_stem
from typecase.home.withdrawals import load_withdrawals

ISSUE_SUFFIXES = {"mets": ".mets.xml", "pdf": ".pdf"}
SCAN_FORMATS = {"mets": FILE_FORMATS["alto"]}
"""The format in which each scan has a file too, beside its issue's."""
ISSUE_READS = (*FILE_FORMATS["alto"].reads, STORY_PARTS, STORIES)


@dataclass
class Written:
    """What an export of issues came to."""

    issues: int = 0
    scans: int = 0
    without_images: list[str] = field(default_factory=list)
    """The issues that have no PDF, as they were delivered without images."""
    faults: list[str] = field(default_factory=list)
    """A sentence on each issue that lacks scans which it should have had."""


class IssueFiles:
    """The files of one such export."""

    def __init__(self, out: Path, style: str, store: StoredScans) -> None:
        self._store, taken = store, set[str]()
        # Issues that are left out take their names too, so that no cut-off renames a file.
        stems = {issue.issue_id: file_stem(issue.issue_id, taken) for issue in store.every_issue()}
        self.of_issue = {issue: out / (stem + ISSUE_SUFFIXES[style]) for issue, stem in stems.items()}
        self.of_scan = file_names(out, SCAN_FORMATS[style], store) if style in SCAN_FORMATS else {}
        self._write = {"mets": self._write_mets, "pdf": self._write_pdf}[style]
        self._partial = {each.record.get("issue_id") for each in load_withdrawals(store.home.registry("newspapers"))}

    def holding(self, issues: Iterable[Issue]) -> Iterator[tuple[str, Path]]:
        """Yield each scan of these issues with each file that holds it."""
        for issue in issues:
            for scan in issue.scans:
                files = self.of_issue[issue.issue_id], self.of_scan.get(scan.scan_id)
                yield from ((scan.scan_id, file) for file in files if file)

    def write(self, pages: Iterable[ReadPage]) -> Written:
        """Write the files of the pages' issues."""
        written = Written()
        for issue, own in groupby(pages, lambda page: page.scan.issue_id):
            if self._write(issue, in_order := sorted(own, key=lambda page: page.scan.page), written):
                written.issues += 1
                written.scans += len(in_order)
        return written

    def _write_mets(self, issue: str, pages: Sequence[ReadPage], _: Written) -> bool:
        from newspaper_assets.export.mets import issue_mets
        from typecase.export.mets import PageFile

        # The earlier METS goes first, so that a stopped export leaves none whose checksums are wrong.
        self.of_issue[issue].unlink(missing_ok=True)
        files = []
        for page in pages:
            path, content = self.of_scan[page.scan.scan_id], SCAN_FORMATS["mets"].render(page)
            write_item(path, content)
            files.append(PageFile.of(path.name, content))
        write_item(self.of_issue[issue], issue_mets(pages, files))
        return True

    def _write_pdf(self, issue: str, pages: Sequence[ReadPage], written: Written) -> bool:
        from newspaper_assets.export.pdf import issue_pdf
        from typecase.export.pdf import write_pdf

        if not any(page.scan.image for page in pages):
            written.without_images.append(issue)
            return False
        document = issue_pdf(pages, is_partial=issue in self._partial)
        outcome = write_pdf(self.of_issue[issue], document, self._store.limits)
        written.faults += [outcome.complaint(issue)] if outcome.faults else []
        return outcome.is_written


def withheld_issue_files(out: Path, store: StoredScans) -> Iterator[Path]:
    """Return the files in `out`, of either format, that are named for an issue that is withheld."""
    names = [IssueFiles(out, style, store).of_issue for style in ISSUE_SUFFIXES]
    return filter(Path.is_file, (own[issue.issue_id] for issue in store.withheld_issues() for own in names))
