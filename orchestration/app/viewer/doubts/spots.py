"""The doubts about one volume or scan that still stand, given the corrections that are saved now."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ib_assets.intake.tables import PAGES
from ib_assets.review.citations import lines_of, page_anchor
from ib_assets.review.doubts.answers import Answers
from ib_assets.review.doubts.records import DoubtedPage, Mark
from ib_assets.review.tables import DOUBTS as BOOK_DOUBTS
from newspaper_assets.crop_types.tables import ADVERT
from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.review.citations import boxes_of, spelt_box
from newspaper_assets.review.doubts import left_of
from newspaper_assets.review.tables import DOUBTS as SCAN_DOUBTS
from orchestration.app.viewer.corrections import EXCERPT_CHARACTERS, line_place
from typecase.home.corrections import CONFIRMED, corrections_file
from typecase.home.snapshots import version_of
from typecase.home.storage import partition_path
from typecase.search.library import Holding, Library

Stated = dict[str, Any]
"""The fields of a correction, but for its item and time."""

_CACHED_ITEMS = 2048


@dataclass(frozen=True)
class Spot:
    """A page that looks wrong."""

    holding: Holding
    page: int | None
    """The scanned page of a book."""
    doubt: str
    entry: int
    """The spots of one volume or issue that share this and `doubt` are one entry."""
    reason: str
    marks: list[int]
    """The lines or crops that look wrong."""
    place: dict[str, object]
    """The parameters of an address that lead to the first of them."""
    remedy: str | None
    """The role, matter or type that would mend it, where that is known."""
    anchor: str

    @property
    def name(self) -> str:
        """Return what a form calls this page."""
        return f"{self.page} {self.holding.item}"


def spots_of(library: Library, holding: Holding) -> tuple[Spot, ...]:
    """Return the item's doubted pages that no correction answers, whether or not a run has taken it up."""
    tables = (BOOK_DOUBTS, PAGES) if holding.kind == "books" else (SCAN_DOUBTS, CROPS, SCANS)
    files = [partition_path(library.home, table, holding.shard) for table in tables]
    files.append(corrections_file(library.home, holding.kind, holding.item))
    return _cached_spots(library, holding, tuple(map(version_of, files)))


@lru_cache(_CACHED_ITEMS)
def _cached_spots(library: Library, holding: Holding, versions: object) -> tuple[Spot, ...]:
    """Return the item's spots. `versions` only keys the cache."""
    return tuple((_book_spots if holding.kind == "books" else _scan_spots)(library, holding))


def _book_spots(library: Library, volume: Holding) -> Iterator[Spot]:
    if not (rows := BOOK_DOUBTS.filled(library.rows(BOOK_DOUBTS, volume)).to_dicts()):
        return
    pages, answers = library.rows(PAGES, volume)["text"].to_list(), Answers(library.corrections(volume))
    for row in rows:
        page, doubt = row["page"], row["kind"]
        # In the middle of a run, the doubt may be about the page as it was.
        if page >= len(pages) or row["anchor"] not in (None, anchor := page_anchor(pages, page)):
            continue
        marks = tuple(Mark(**mark) for mark in row["marks"] or ())
        if left := answers.left_of(doubt, DoubtedPage(page, row["reason"], marks)):
            lines, entry = [mark.line for mark in left.marks], page if row["entry"] is None else row["entry"]
            place = {"page": page, "line": next(iter(lines), None)}
            yield Spot(volume, page, doubt, entry, left.reason, lines, place, row["remedy"], anchor)


def _scan_spots(library: Library, scan: Holding) -> Iterator[Spot]:
    for row in SCAN_DOUBTS.filled(library.rows(SCAN_DOUBTS, scan)).to_dicts():
        crops = {box: crop for crop, box in boxes_of(library.rows(CROPS, scan)).items()}
        stored = row["marks"] or []
        marks = {crops[box]: mark for mark in stored if (box := tuple(mark["box"])) in crops}
        left = left_of(library.corrections(scan), row["kind"], list(marks))
        if left is None or len(marks) < len(stored):
            continue
        first = marks[left[0]] if left else None
        reason, place = (first or row)["reason"], {"at": first and spelt_box(first["box"])}
        anchor = library.rows(SCANS, scan)["checksum"][0]
        # Articles and adverts have different remedies, and so are different entries.
        yield Spot(scan, None, row["kind"], int(row["remedy"] == ADVERT), reason, left, place, row["remedy"], anchor)


def confirmations(spots: list[Spot]) -> list[Stated]:
    """Return the corrections which say that these pages of one item are right as they are."""
    return [{"kind": CONFIRMED, "page": each.page, "value": each.doubt, "anchor": each.anchor} for each in spots]


def remedies(library: Library, spots: list[Spot]) -> list[Stated]:
    """Return the corrections that mend these pages of one item, each by its remedy."""
    if (holding := spots[0].holding).kind == "newspapers":
        boxes, (spot,) = boxes_of(library.rows(CROPS, holding)), spots
        return [{"kind": "type", "boxes": [boxes[n]], "value": spot.remedy, "anchor": spot.anchor} for n in spot.marks]
    pages, stated = library.rows(PAGES, holding)["text"].to_list(), list[Stated]()
    for spot in spots:
        assert spot.page is not None
        text, same = pages[spot.page], {"page": spot.page, "value": spot.remedy}
        if spot.doubt == "matter":
            about = " ".join(text[:EXCERPT_CHARACTERS].split())
            stated.append({"kind": "matter", "anchor": spot.anchor, "about": about, **same})
        else:
            stated += [{"kind": "role", **line_place(lines_of(text), line), **same} for line in spot.marks]
    return stated
