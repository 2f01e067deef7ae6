"""Gathers pages that no METS file describes into issues, by their paths."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from newspaper_assets.intake.members import Member, best_image, best_xml, page_count, scan_of
from newspaper_assets.intake.names import (
    dated_folder,
    find_date,
    names_whole_issue,
    page_number_of,
    path_facts,
    series_of,
    without_page,
)
from newspaper_assets.intake.records import Facts, Issue, Scan
from typecase.home.settings import Limits
from typecase.intake.locations import ARCHIVE_ENDING, Location
from typecase.intake.names import natural_key


@dataclass(frozen=True, slots=True)
class _FileSet:
    """The best image and the best XML of the files that share a stem."""

    member: Member
    """The image, or else the XML."""
    image: Member | None
    xml: Member | None
    pages: int


def loose_issues(folder: Location, members: Iterable[Member], limits: Limits, doubles: list[str]) -> Iterator[Issue]:
    """Yield the issues that the files make.

    `doubles` gains the images passed over for a better one of the same page.
    """
    by_stem: dict[str, list[Member]] = defaultdict(list)
    for each in members:
        by_stem[each.stem].append(each)
    groups: dict[tuple[Facts, str], list[_FileSet]] = defaultdict(list)
    for stem in sorted(by_stem, key=natural_key):
        image, xml = best_image(by_stem[stem]), best_xml(by_stem[stem])
        if not (member := image or xml) or member.kind == "damaged":
            continue
        doubles += [other.location.address for other in by_stem[stem] if other.kind == "image" and other is not image]
        files = _FileSet(member, image, xml, page_count(member, limits))
        facts = path_facts(member.location.address)
        stands_alone = files.pages > 1 and not (
            facts.date and (find_date(stem) or names_whole_issue(stem, folder.name))
        )
        groups[facts, stem if stands_alone else series_of(stem, bool(facts.date))].append(files)
    parted = ((facts, *part) for (facts, series), file_sets in groups.items() for part in _by_paper(series, file_sets))
    for facts, series, file_sets in parted:
        scans = tuple(_scans(folder, file_sets, bool(facts.date), doubles))
        key, name = f"{facts.title_id}/{facts.date}/{facts.edition}/{series}", _name(folder, file_sets, facts, series)
        yield Issue("", _source(folder, file_sets, facts), folder.address, key, name, scans, facts)


def _by_paper(series: str, file_sets: list[_FileSet]) -> Iterable[tuple[str, list[_FileSet]]]:
    """Divide one day's files by title or edition.

    Two first pages of one day are of two titles or editions, where the rest of their names says which.
    """
    numbers = Counter(filter(None, (page_number_of(files.member.stem, is_dated=True) for files in file_sets)))
    papers: dict[str, list[_FileSet]] = defaultdict(list)
    for files in file_sets:
        papers[without_page(files.member.stem)].append(files)
    return papers.items() if 1 < len(papers) == max(numbers.values(), default=0) else [(series, file_sets)]


def _scans(folder: Location, file_sets: list[_FileSet], is_dated: bool, doubles: list[str]) -> Iterator[Scan]:
    """Yield an issue's pages, each once."""
    singles = [files for files in file_sets if files.pages == 1]
    whole = next((s for s in file_sets if s.pages > 1 and names_whole_issue(s.member.stem, folder.name)), None)
    texts: list[Member | None] = []
    if whole and singles:
        # The issue is there twice: as one file, and page by page.
        spare = [whole] if sum(bool(files.image) for files in singles) >= whole.pages else singles
        doubles += [files.image.location.address for files in spare if files.image]
        file_sets = [files for files in file_sets if files not in spare]
        texts = [files.xml for files in singles] if len(singles) == whole.pages else []
    for files in file_sets:
        if files.pages == 1:
            yield scan_of(files.image, files.xml, 0, page_number_of(files.member.stem, is_dated))
            continue
        for frame in range(files.pages):
            yield scan_of(files.image, texts[frame] if texts and files is whole else None, frame)


def _source(folder: Location, file_sets: list[_FileSet], facts: Facts) -> str:
    if facts.date and path_facts(folder.path).date == facts.date:
        return dated_folder(folder.path) or folder.path
    return file_sets[0].member.location.path if len(file_sets) == 1 else folder.path


def _name(folder: Location, file_sets: list[_FileSet], facts: Facts, series: str) -> str:
    if facts.date:
        return "_".join(filter(None, (series, facts.date.replace("-", ""))))
    if len(file_sets) == 1:
        return file_sets[0].member.stem
    shared = series.partition("#")[0].strip(" ._-")
    return shared if len(shared) > len("page") else ARCHIVE_ENDING.sub("", folder.name)
