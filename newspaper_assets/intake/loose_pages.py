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
from typecase.intake.ordering import natural_key


@dataclass(frozen=True, slots=True)
class _Sheet:
    """The best of the files that share a stem."""

    member: Member
    image: Member | None
    xml: Member | None
    pages: int


def loose_issues(folder: Location, members: Iterable[Member], limits: Limits, doubles: list[str]) -> Iterator[Issue]:
    """`doubles` gains the images that are passed over for a better one of the same page."""
    by_stem: dict[str, list[Member]] = defaultdict(list)
    for each in members:
        by_stem[each.stem].append(each)
    groups: dict[tuple[Facts, str], list[_Sheet]] = defaultdict(list)
    for stem in sorted(by_stem, key=natural_key):
        image, xml = best_image(by_stem[stem]), best_xml(by_stem[stem])
        if not (member := image or xml) or member.kind == "damaged":
            continue
        doubles += [other.location.address for other in by_stem[stem] if other.kind == "image" and other is not image]
        sheet = _Sheet(member, image, xml, page_count(member, limits))
        facts = path_facts(member.location.address)
        stands_alone = sheet.pages > 1 and not (
            facts.date and (find_date(stem) or names_whole_issue(stem, folder.name))
        )
        groups[facts, stem if stands_alone else series_of(stem, bool(facts.date))].append(sheet)
    parted = ((facts, *part) for (facts, series), sheets in groups.items() for part in _by_paper(series, sheets))
    for facts, series, sheets in parted:
        scans = tuple(_scans(folder, sheets, bool(facts.date), doubles))
        key, name = f"{facts.title_id}/{facts.date}/{facts.edition}/{series}", _name(folder, sheets, facts, series)
        yield Issue("", _source(folder, sheets, facts), folder.address, key, name, scans, facts)


def _by_paper(series: str, sheets: list[_Sheet]) -> Iterable[tuple[str, list[_Sheet]]]:
    """Two first pages of one day are of two titles or editions, where the rest of their names says which."""
    numbers = Counter(filter(None, (page_number_of(sheet.member.stem, is_dated=True) for sheet in sheets)))
    papers: dict[str, list[_Sheet]] = defaultdict(list)
    for sheet in sheets:
        papers[without_page(sheet.member.stem)].append(sheet)
    return papers.items() if 1 < len(papers) == max(numbers.values(), default=0) else [(series, sheets)]


def _scans(folder: Location, sheets: list[_Sheet], is_dated: bool, doubles: list[str]) -> Iterator[Scan]:
    singles = [sheet for sheet in sheets if sheet.pages == 1]
    whole = next((s for s in sheets if s.pages > 1 and names_whole_issue(s.member.stem, folder.name)), None)
    texts: list[Member | None] = []
    if whole and singles:
        # The issue is there twice: as one file, and page by page.
        spare = [whole] if sum(bool(sheet.image) for sheet in singles) >= whole.pages else singles
        doubles += [sheet.image.location.address for sheet in spare if sheet.image]
        sheets = [sheet for sheet in sheets if sheet not in spare]
        texts = [sheet.xml for sheet in singles] if len(singles) == whole.pages else []
    for sheet in sheets:
        if sheet.pages == 1:
            yield scan_of(sheet.image, sheet.xml, 0, page_number_of(sheet.member.stem, is_dated))
            continue
        for frame in range(sheet.pages):
            yield scan_of(sheet.image, texts[frame] if texts and sheet is whole else None, frame)


def _source(folder: Location, sheets: list[_Sheet], facts: Facts) -> str:
    if facts.date and path_facts(folder.path).date == facts.date:
        return dated_folder(folder.path) or folder.path
    return sheets[0].member.location.path if len(sheets) == 1 else folder.path


def _name(folder: Location, sheets: list[_Sheet], facts: Facts, series: str) -> str:
    if facts.date:
        return "_".join(filter(None, (series, facts.date.replace("-", ""))))
    if len(sheets) == 1:
        return sheets[0].member.stem
    shared = series.partition("#")[0].strip(" ._-")
    return shared if len(shared) > len("page") else ARCHIVE_ENDING.sub("", folder.name)
