"""Each hit's snippet and citation, from the text of its block or crop."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ib_assets import tables as books
from ib_assets.review.anchors import line_anchor, lines_of
from newspaper_assets import tables as papers
from orchestration.library import Holding, Library
from orchestration.search.citations import book_citation, book_link, crop_citation, crop_link
from orchestration.search.finding import Found
from typecase.search.query import Query, spans_in
from typecase.tables import Table

Span = tuple[int, int]

_BEFORE, _AFTER = 90, 170
_HEADING_MARK = re.compile("^# ", re.MULTILINE)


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


def hits_of(library: Library, query: Query, found: Found, *, cited: bool = False) -> Iterator[Hit]:
    """With `cited`, a book's link carries the hash of its line, which costs a read of the page."""
    for holding, units in found.wanted:
        table, number = (books.BLOCKS, "block") if holding.kind == "books" else (papers.BEST_TEXT, "crop")
        rows = _numbered(library, table, holding, number, units.tolist())
        if holding.kind == "newspapers":
            rows = {crop: row | {"text": _HEADING_MARK.sub("", row["text"])} for crop, row in rows.items()}
        # A text that a run has changed since it was indexed may no longer hold the words.
        matched = [(row, spans) for row in rows.values() if (spans := spans_in(row["text"], query))]
        yield from (
            _in_volume(library, holding, matched, cited) if number == "block" else _on_scan(library, holding, matched)
        )


def _numbered(
    library: Library, table: Table, holding: Holding, number: str, wanted: list[int]
) -> dict[int, dict[str, Any]]:
    first, last = (min(wanted), max(wanted)) if wanted and holding.kind == "books" else (0, None)
    rows = library.rows(table, holding, first, None if last is None else last - first + 1) if wanted else None
    return {} if rows is None else {row[number]: row for row in rows.filter(rows[number].is_in(wanted)).to_dicts()}


def _in_volume(
    library: Library, volume: Holding, matched: list[tuple[dict[str, Any], list[Span]]], cited: bool
) -> Iterator[Hit]:
    places = [
        block["lines"][bisect_right(block["lines"], spans[0][0], key=lambda line: line["start"]) - 1]
        for block, spans in matched
    ]
    printed = dict(library.rows(books.PAGE_NUMBERS, volume)["page", "printed"].rows())
    pages = _numbered(library, books.PAGES, volume, "page", [place["page"] for place in places if cited])
    for (block, spans), place in zip(matched, places, strict=True):
        page, line = place["page"], place["line"]
        lines = lines_of(pages[page]["text"]) if page in pages else []
        link = book_link(volume, page, line, line_anchor(lines, line) if line < len(lines) else None)
        citation = book_citation(volume, page, line, printed.get(page))
        yield Hit(volume, block["block"], page, printed.get(page), *_snippet(block["text"], spans), citation, link)


def _on_scan(library: Library, scan: Holding, matched: list[tuple[dict[str, Any], list[Span]]]) -> Iterator[Hit]:
    boxes = {crop: tuple(box) for crop, *box in library.rows(papers.CROPS, scan)["crop", "x0", "y0", "x1", "y1"].rows()}
    for crop, spans in matched:
        if box := boxes.get(crop["crop"]):
            snippet = _snippet(crop["text"], spans)
            yield Hit(
                scan, crop["crop"], None, scan.page_number, *snippet, crop_citation(scan, box), crop_link(scan, box)
            )


def _snippet(text: str, spans: list[Span]) -> tuple[str, list[Span]]:
    """Whole words around the first match, with the matches that lie among them."""
    first, last = spans[0]
    start = max(text.find(" ", first - _BEFORE, first) + 1, first - _BEFORE) if first > _BEFORE else 0
    stop = len(text)
    if stop > last + _AFTER:
        stop = space if (space := text.rfind(" ", last, last + _AFTER)) > 0 else last + _AFTER
    opening, closing = "… " * (start > 0), " …" * (stop < len(text))
    shift = len(opening) - start
    inside = [(begin + shift, end + shift) for begin, end in spans if end <= stop]
    return opening + text[start:stop].replace("\n", " ") + closing, inside
