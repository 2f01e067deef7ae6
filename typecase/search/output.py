"""Formats hits as text, CSV or JSON Lines. `viewer` is the address that their links begin with."""

import csv
import io
import json
from collections.abc import Iterable, Iterator

import polars as pl

from typecase.search.finding import Found
from typecase.search.hits import CONTEXT_WIDTH, Hit
from typecase.wording import as_cell, counted, printable

_ITEMS = {"books": "volume", "newspapers": "newspaper page"}
_FIELDS = (
    *("collection", "id", "title", "author", "date", "language", "printed_page", "page", "block", "crop"),
    *("snippet", "citation", "link"),
)


def as_text(hits: Iterable[Hit], viewer: str) -> Iterator[str]:
    return (f"{printable(hit.citation)}\n  {printable(hit.snippet)}\n  {viewer}{hit.link}\n\n" for hit in hits)


def as_jsonl(hits: Iterable[Hit], viewer: str) -> Iterator[str]:
    return (
        json.dumps(dict(zip(_FIELDS, _values(hit, viewer), strict=True)), ensure_ascii=False) + "\n" for hit in hits
    )


def as_csv(hits: Iterable[Hit], viewer: str) -> Iterator[str]:
    # Without the byte-order mark, Excel would misread every accent.
    yield "\ufeff" + _csv_line(_FIELDS)
    yield from (_csv_line(_values(hit, viewer)) for hit in hits)


def in_context(occurrences: pl.DataFrame, style: str, viewer: str) -> Iterator[str]:
    """Yield the lines of a concordance as `text`, `csv` or `jsonl`."""
    occurrences = occurrences.with_columns(link=viewer + pl.col("link"))
    if style == "csv":
        yield "\ufeff" + _csv_line(occurrences.columns)
        yield from map(_csv_line, occurrences.iter_rows())
        return
    for row in occurrences.iter_rows(named=True):
        if style == "jsonl":
            yield json.dumps(row, ensure_ascii=False) + "\n"
        else:
            keyword = f"{row['left']:>{CONTEXT_WIDTH}}[{row['match']}]{row['right']:<{CONTEXT_WIDTH}}"
            paragraph = "" if row["paragraph"] is None else f" Paragraph {row['paragraph'] + 1}."
            yield printable(f"{keyword}  {row['citation']}{paragraph}") + "\n"


def summary(found: Found) -> str:
    """Return the sentences that say how many hits there are, and what the search left out."""
    message = "No hits."
    if found.total:
        places = " and ".join(counted(count, _ITEMS[kind]) for kind, count in found.items.items())
        message = f"{counted(found.total, 'hit')} in {places}."
    if found.unindexed:
        message += f" Not searched: {counted(found.unindexed, 'item')} that `typecase run` has yet to index."
    if found.undated:
        message += f" Left out by the years: {counted(found.undated, 'undated item')}."
    return message


def _values(hit: Hit, viewer: str) -> tuple[object, ...]:
    holding = hit.holding
    unit = (hit.unit, None) if holding.kind == "books" else (None, hit.unit)
    described = holding.kind, holding.item, holding.title, holding.author, holding.date, holding.language
    return *described, hit.printed_page, hit.page, *unit, hit.snippet, hit.citation, viewer + hit.link


def _csv_line(values: Iterable[object]) -> str:
    csv.writer(line := io.StringIO()).writerow(as_cell(each) if isinstance(each, str) else each for each in values)
    return line.getvalue()
