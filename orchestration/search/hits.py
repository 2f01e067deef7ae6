"""Each hit's snippet and citation, from the text of its block or crop."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import polars as pl

from ib_assets import tables as books
from newspaper_assets import tables as papers
from newspaper_assets.review.anchors import boxes_of
from orchestration.library import Holding, Library
from orchestration.search.citations import book_citation, book_link, crop_citation, crop_link
from orchestration.search.finding import Found
from typecase.search.query import Query, Span, spans_by_phrase
from typecase.tables import Table

Row = dict[str, Any]

_BEFORE, _AFTER = 90, 170


@dataclass(frozen=True)
class Hit:
    holding: Holding
    unit: int
    """The block or the crop."""
    page: int | None
    """The scanned page of a book."""
    printed_page: str | None
    snippet: str
    spans: list[Span]
    citation: str
    link: str


class _Match(NamedTuple):
    row: Row
    spans: list[Span]
    focus: Span
    """The first place of the phrase that is rarest there."""


def hits_of(library: Library, query: Query, found: Found, *, cited: bool = False) -> Iterator[Hit]:
    """With `cited`, a book's link carries the hash of its line, which costs a read of the page."""
    for holding, units in found.wanted:
        if holding.kind == "books":
            blocks = _numbered(library, books.BLOCKS, holding, units.tolist())
            yield from _in_volume(library, holding, _matches(blocks.values(), query), cited)
        else:
            crops = library.rows(papers.BEST_TEXT, holding).filter(pl.col("crop").is_in(units.tolist())).sort("crop")
            plain = crops.with_columns(pl.col("text").str.replace_all("(?m)^# ", ""))
            yield from _on_scan(library, holding, _matches(plain.to_dicts(), query))


def _matches(rows: Iterable[Row], query: Query) -> list[_Match]:
    """A text that a run has changed since it was indexed may no longer hold the words."""
    found = ((row, spans_by_phrase(row["text"], query)) for row in rows)
    return [
        _Match(row, sorted(chain(*own)), min(own, key=lambda spans: (len(spans), spans[0][0] - spans[0][1]))[0])
        for row, own in found
        if all(own)
    ]


def _numbered(library: Library, table: Table, volume: Holding, wanted: list[int]) -> dict[int, Row]:
    """Blocks or pages, of which only the stretch that holds them is read."""
    if not wanted:
        return {}
    rows, number = library.rows(table, volume, min(wanted), max(wanted) - min(wanted) + 1), table.key[1]
    return {row[number]: row for row in rows.filter(pl.col(number).is_in(wanted)).to_dicts()}


def _in_volume(library: Library, volume: Holding, matches: list[_Match], cited: bool) -> Iterator[Hit]:
    places = [
        block["lines"][bisect_right(block["lines"], focus[0], key=lambda line: line["start"]) - 1]
        for block, _, focus in matches
    ]
    printed = dict(library.rows(books.PAGE_NUMBERS, volume)["page", "printed"].rows())
    pages = _numbered(library, books.PAGES, volume, [place["page"] for place in places if cited])
    for match, place in zip(matches, places, strict=True):
        page, line = place["page"], place["line"]
        link = book_link(volume, page, line, pages[page]["text"] if page in pages else "")
        citation = book_citation(volume, page, line, printed.get(page))
        yield Hit(volume, match.row["block"], page, printed.get(page), *_snippet(match), citation, link)


def _on_scan(library: Library, scan: Holding, matches: list[_Match]) -> Iterator[Hit]:
    boxes = boxes_of(library.rows(papers.CROPS, scan))
    for match in matches:
        if box := boxes.get(crop := match.row["crop"]):
            yield Hit(
                scan, crop, None, scan.page_number, *_snippet(match), crop_citation(scan, box), crop_link(scan, box)
            )


def _snippet(match: _Match) -> tuple[str, list[Span]]:
    """Whole words around the focus, with the matches that lie among them."""
    text, (first, last) = match.row["text"], match.focus
    start = max(text.find(" ", first - _BEFORE, first) + 1, first - _BEFORE) if first > _BEFORE else 0
    stop = len(text)
    if stop > last + _AFTER:
        stop = space if (space := text.rfind(" ", last, last + _AFTER)) > 0 else last + _AFTER
    opening, closing = "… " * (start > 0), " …" * (stop < len(text))
    shift = len(opening) - start
    inside = [(begin + shift, end + shift) for begin, end in match.spans if start <= begin and end <= stop]
    return opening + text[start:stop].replace("\n", " ") + closing, inside
