"""Each hit's snippet and citation, from the text of its block or crop."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import polars as pl

from typecase.search.finding import Found
from typecase.search.library import Holding, Library, Place, Row, lookup_for
from typecase.search.query import Query, Span, spans_of_hit

CONTEXT_WIDTH = 60
"""The characters on either side of a keyword in context."""

_LEFT_CHARACTERS, _RIGHT_CHARACTERS = 90, 170
_CONCORDANCE = pl.Schema(
    {
        **dict.fromkeys(("left", "match", "right", "collection", "item", "title", "author", "date"), pl.String()),
        "year": pl.Int32(),
        "printed_page": pl.String(),
        **dict.fromkeys(("page", "block", "crop"), pl.Int32()),
        "citation": pl.String(),
        "paragraph": pl.Int32(),
        **dict.fromkeys(("story_id", "headline", "link"), pl.String()),
    }
)


@dataclass(frozen=True)
class Hit:
    """A block or a crop that holds the query, ready to show."""

    holding: Holding
    unit: int
    """The number of the block or the crop."""
    page: int | None
    """The scanned page of a book."""
    printed_page: str | None
    snippet: str
    spans: list[Span]
    """Where the query stands in `snippet`."""
    citation: str
    link: str


class _Match(NamedTuple):
    unit: int
    row: Row
    spans: list[Span]
    focus: Span
    """The place that is cited."""


def hits_of(library: Library, query: Query, found: Found, *, cited: bool = False) -> Iterator[Hit]:
    """Yield a hit for each block or crop. With `cited`, a book's link carries the hash of its line."""
    for holding, match, place in _in_order(library, query, found, cited=cited, each_occurrence=False):
        yield Hit(holding, match.unit, place.page, place.printed_page, *_snippet(match), place.citation, place.link)


def concordance(
    library: Library, query: Query, found: Found, width: int = CONTEXT_WIDTH, *, cited: bool = False
) -> pl.DataFrame:
    """Return a row for each occurrence of each word or phrase, with up to `width` characters on either side."""
    rows = []
    for holding, match, place in _in_order(library, query, found, cited=cited, each_occurrence=True):
        text, (first, last) = match.row["text"], match.focus
        context = (text[max(first - width, 0) : first], text[first:last], text[last : last + width])
        described = (holding.kind, holding.item, holding.title, holding.author, holding.date, holding.year)
        unit = (match.unit, None) if holding.kind == "books" else (None, match.unit)
        rows.append(
            (
                *(part.replace("\n", " ") for part in context),
                *described,
                place.printed_page,
                place.page,
                *unit,
                *(place.citation, place.paragraph, place.story_id, place.headline, place.link),
            )
        )
    return pl.DataFrame(rows, _CONCORDANCE, orient="row")


def _in_order(
    library: Library, query: Query, found: Found, *, cited: bool, each_occurrence: bool
) -> Iterable[tuple[Holding, _Match, Place]]:
    """Return the selected hits or their occurrences. Each item is read once, whatever the order."""

    def by_item() -> Iterator[tuple[Holding, _Match, Place]]:
        for holding, units in found.selected:
            matches = _matches(library, holding, units.tolist(), query)
            if each_occurrence:
                matches = [match._replace(focus=span) for match in matches for span in dict.fromkeys(match.spans)]
            yield from ((holding, *placed) for placed in _placed(library, holding, matches, cited))

    return sorted(by_item(), key=lambda each: found.ranks[each[0], each[1].unit]) if found.ranks else by_item()


def _matches(library: Library, holding: Holding, units: list[int], query: Query) -> list[_Match]:
    """Return the texts that still hold the query, each with its focus on the first place of its rarest phrase."""
    rows = lookup_for(holding.kind).texts(library, holding, units)
    found = ((unit, row, spans_of_hit(row["text"], query)) for unit, row in rows.items())
    return [
        _Match(unit, row, sorted(chain(*own)), min(own, key=lambda spans: (len(spans), spans[0][0] - spans[0][1]))[0])
        for unit, row, own in found
        if own
    ]


def _placed(library: Library, holding: Holding, matches: list[_Match], cited: bool) -> list[tuple[_Match, Place]]:
    places = lookup_for(holding.kind).places(library, holding, [(each.row, each.focus[0]) for each in matches], cited)
    return [(match, place) for match, place in zip(matches, places, strict=True) if place]


def _snippet(match: _Match) -> tuple[str, list[Span]]:
    """Return whole words around the focus, and the spans of the matches in them."""
    text, (first, last) = match.row["text"], match.focus
    start = (
        max(text.find(" ", first - _LEFT_CHARACTERS, first) + 1, first - _LEFT_CHARACTERS)
        if first > _LEFT_CHARACTERS
        else 0
    )
    stop = len(text)
    if stop > last + _RIGHT_CHARACTERS:
        stop = space if (space := text.rfind(" ", last, last + _RIGHT_CHARACTERS)) > 0 else last + _RIGHT_CHARACTERS
    opening, closing = "… " * (start > 0), " …" * (stop < len(text))
    shift = len(opening) - start
    inside = [(begin + shift, end + shift) for begin, end in match.spans if start <= begin and end <= stop]
    return opening + text[start:stop].replace("\n", " ") + closing, inside
