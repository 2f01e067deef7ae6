"""Carries out `typecase export newspapers`, and prints what it wrote and left out."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import starmap
from pathlib import Path

from newspaper_assets.export import webp
from newspaper_assets.export.card import Contents
from newspaper_assets.export.datasets import DATASET_READS, LAYOUTS, dataset_holding, write_articles, write_scans
from newspaper_assets.export.files import FILE_FORMATS, card_of, file_names, withheld_files, write_files
from newspaper_assets.export.issue_files import ISSUE_READS, ISSUE_SUFFIXES, IssueFiles, Written, withheld_issue_files
from newspaper_assets.export.stored_scans import PUBLIC_DOMAIN_BEFORE, StoredScans
from newspaper_assets.intake.records import Issue
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.stories.tables import STORIES
from orchestration.app.exporting.readiness import up_to_date
from orchestration.app.exporting.written import logged, sized_mark, write_jsonl_card
from orchestration.execution.progress import say, with_progress
from orchestration.execution.workers import Workers, core_count, shared_workers
from orchestration.pipelines import NEWSPAPERS
from typecase.errors import BadSetting
from typecase.export.dataset import check_folder, remove_unfinished
from typecase.export.destinations import claim_folder, holds_exports
from typecase.export.log import Export, mark
from typecase.home import Home
from typecase.home.settings_file import load_settings
from typecase.home.storage import held_items
from typecase.wording import counted, listed, printable

_CORPUS = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_NONE_LEFT_OUT = "No scan's text is left out."


def export_newspapers(
    home: Home,
    out: Path,
    style: str,
    *,
    corpus: str = "local",
    published_before: int | None = None,
    workers: int | None = None,
) -> bool:
    """Bring the scans up to date and write them. Return whether a fault kept out some scan or its image."""
    if not _CORPUS.fullmatch(corpus):
        raise BadSetting(f"--corpus names the files, and {corpus!r} cannot. Use up to 64 of A-Z, a-z, 0-9, - and _.")
    if style in LAYOUTS:
        check_folder(out, LAYOUTS[style])
    reads = ISSUE_READS if style in ISSUE_SUFFIXES else DATASET_READS.get(style) or FILE_FORMATS[style].reads
    limits = load_settings(home.settings_file).limits
    # An earlier release's home has articles and no stories.
    with shared_workers(workers or core_count()) as pool, up_to_date(NEWSPAPERS, home, reads, [STORIES]) as rejected:
        lacks_images = _write(StoredScans(home, reads, limits, published_before), out, style, corpus, pool)
    return rejected.report() or lacks_images


def _write(store: StoredScans, out: Path, style: str, corpus: str, pool: Workers) -> bool:
    home, published_before = store.home, store.published_before
    total, left_out = _announce(store, out)
    left_behind = _left_behind(out, style, store)
    claim_folder(home, out, store.sources())
    _remove(left_behind, out)
    pages, contents = with_progress(store.pages(), "export", total), Contents(corpus, published_before)
    options = {"corpus": corpus, "published_before": published_before}
    if style in ISSUE_SUFFIXES:
        issues = IssueFiles(out, style, store)
        with logged(home, NEWSPAPERS.name, out, style, options, list(issues.holding(store.exported()))):
            written = issues.write(pages)
        _tell(written)
        if not written.issues:
            remedy = "Put the scans back." if written.faults else "Use --format mets, which needs no images."
            raise BadSetting(f"No issue has a scan that can be read, so no PDF was written. {remedy}")
        print(f"Wrote {counted(written.scans, 'scan')} of {counted(written.issues, 'issue')} to {out.resolve()}.")
        if written.scans == total or left_out != _NONE_LEFT_OUT:
            print(left_out)
        return bool(written.faults)
    files = {} if style in LAYOUTS else file_names(out, FILE_FORMATS[style], store)
    with logged(home, NEWSPAPERS.name, out, style, options, files.items()):
        if style == "institutional":
            write_scans(out, contents, pages, partial(pool.map, webp.encoded, crashed=webp.crashed))
            _warn(contents)
        elif style == "articles":
            write_articles(out, contents, pages)
        else:
            write_files(out, FILE_FORMATS[style], store, pages)
        if style == "jsonl":
            write_jsonl_card(out, NEWSPAPERS.name, card_of(store))
    articles = f"{counted(contents.articles, 'article')} of " if style == "articles" else ""
    print(f"Wrote {articles}{counted(total, 'scan')} to {out.resolve()}.")
    print(left_out)
    return bool(contents.image_faults)


def issues_in(home: Home, export: Export) -> set[str]:
    """Return the issues that have a file of their own in a finished export."""
    if export.pipeline != NEWSPAPERS.name or export.style not in ISSUE_SUFFIXES or not export.is_whole:
        return set()
    files = IssueFiles(export.out(home), export.style, _store_of(home, export))
    return {issue for issue, file in files.of_issue.items() if os.path.exists(file)}  # noqa: PTH110  It never raises.


def _store_of(home: Home, export: Export) -> StoredScans:
    return StoredScans(home, ISSUE_READS, load_settings(home.settings_file).limits, export.options["published_before"])


def restore_issues(home: Home, export: Export, removed: Collection[str]) -> None:
    """Write again, from the pages that are left, the files of issues that went with a withdrawn scan.

    The caller holds the lock, and has brought the tables up to date.
    """
    store, out, marks = _store_of(home, export), export.out(home), set(export.written)
    files = IssueFiles(out, export.style, store)

    def is_as_written(scan: str, file: Path) -> bool:
        return mark(file, scan) in marks and (not file.exists() or sized_mark(file) in marks)

    # No page that the export did not hold is let in, and no ALTO that has been edited is overwritten.
    issues = [each for each in store.exported() if each.issue_id in removed]
    issues = [each for each in issues if all(starmap(is_as_written, files.holding([each])))]
    if lost := set(removed) - {each.issue_id for each in issues}:
        say(*listed(f"Export again to restore the other pages of these issues in {out}", sorted(lost)))
    if issues:
        with logged(home, NEWSPAPERS.name, out, export.style, export.options, list(files.holding(issues))):
            written = files.write(store.pages({each.issue_id for each in issues}))
        _tell(written)
        print(printable(f"Wrote {counted(written.issues, 'issue')} to {out} again, without what is withdrawn."))


def _tell(written: Written) -> None:
    if unfit := written.without_images:
        say(
            *listed(f"The format pdf cannot hold {counted(len(unfit), 'issue')} with no page images", unfit, len(unfit))
        )
    for fault in written.faults:
        say(fault)


def _announce(store: StoredScans, out: Path) -> tuple[int, str]:
    """Warn of what may be in copyright. Return how many scans are exported, and a sentence on those that are not."""
    readable = {item.key for item in held_items(store.home, SCANS, store.shards)}
    exported, withheld = _by_year(store.exported(), readable), _by_year(store.withheld_issues(), readable)
    sentences = []
    if unready := sum(1 for _ in store.every_scan()) - exported.total() - withheld.total():
        sentences.append(f"Left out {counted(unready, 'scan')} that a step rejected.")
    if withheld:
        sentences.append(
            f"Withheld {counted(withheld.total(), 'scan')}: {_breakdown(withheld, store.published_before or 0)}."
        )
    if not exported:
        say(*sentences)
        remedy = "Name a later year, or give dates with --metadata." if withheld else "`typecase status` says why."
        raise BadSetting(f"There is no scan to export, so {out} is unchanged. {remedy}")
    if store.published_before is None and any(not year or year >= PUBLIC_DOMAIN_BEFORE for year in exported):
        say(
            f"Warning: some scans may be in copyright: {_breakdown(exported, PUBLIC_DOMAIN_BEFORE)}. "
            f"`--published-before {PUBLIC_DOMAIN_BEFORE}` withholds them."
        )
    return exported.total(), " ".join(sentences) or _NONE_LEFT_OUT


def _by_year(issues: Iterable[Issue], readable: Collection[str]) -> Counter[int | None]:
    """Count the issues' readable scans by year."""
    return Counter(issue.facts.year for issue in issues for scan in issue.scans if scan.scan_id in readable)


def _breakdown(scans: Counter[int | None], cut_off: int) -> str:
    later = sum(count for year, count in scans.items() if year and year >= cut_off)
    return f"{later:,} from {cut_off} on, and {scans[None]:,} undated"


def _left_behind(out: Path, style: str, store: StoredScans) -> list[Path]:
    """Return the files of withheld scans that an earlier export wrote. Fail if any is not this export's to remove."""
    if not (withheld := store.withheld()):
        return []
    files = [*withheld_files(out, store), *withheld_issue_files(out, store)]
    # A dataset replaces all its own files.
    others = [other for other in LAYOUTS if other != style]
    in_the_way = dataset_holding(out, others, withheld)
    if files and not holds_exports(store.home, out):
        in_the_way = files[0]
    if in_the_way:
        raise BadSetting(
            f"{in_the_way} holds a scan that --published-before withholds, and this export would not replace it. "
            "Remove the export that it belongs to, or name another folder."
        )
    return files


def _remove(left_behind: Sequence[Path], out: Path) -> None:
    remove_unfinished(out)
    for path in left_behind:
        path.unlink()
    if left_behind:
        say(f"Removed {counted(len(left_behind), 'file')} of scans that are now withheld.")


def _warn(contents: Contents) -> None:
    for kind in contents.mixed_vectors:
        models = " and ".join(model for model, _ in contents.vectors[kind])
        say(
            f"Warning: the {kind} embeddings come from {models}, and cannot be compared. The card says so. "
            "`typecase run` makes them with one model, for every scan whose source is there."
        )
    if faults := contents.image_faults:
        say(f"Wrote {counted(len(faults), 'scan')} with a null image. The first: {faults[0]}")
