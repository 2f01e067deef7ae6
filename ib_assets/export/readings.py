"""Puts the better readings of other scans, from `book_variants`, into a volume that is being exported."""

from bisect import bisect_right
from collections.abc import Collection, Mapping
from itertools import accumulate
from typing import Any

import polars as pl

from ib_assets.export.volume import Rows
from ib_assets.text import tables
from typecase.graph.tables import Table

_Reading = tuple[int, int, str]
"""A start and a stop in a block's text, and what takes the place of the text between them."""


def usable_readings(variants: pl.DataFrame, lenders: Collection[str], withheld: Mapping[str, set[int]]) -> pl.DataFrame:
    """Return the variants that are better in a volume among `lenders`, outside its withheld paragraphs.

    A place that two of those volumes read differently, or that one finds better as it is, is left alone.
    """
    places = variants.select("other_volume_id", "other_paragraph").rows()
    allowed = [other in lenders and paragraph not in withheld.get(other, ()) for other, paragraph in places]
    decided = variants.filter(pl.Series(allowed, dtype=pl.Boolean), pl.col("better").is_not_null())
    decided = decided.unique(["block", "start", "stop", "better_reading"], keep="first").sort("block", "start", "stop")
    start, stop = pl.col("start"), pl.col("stop")
    overlaps = (start < stop.cum_max().shift()).over("block") | (stop > start.shift(-1)).over("block")
    return decided.filter(~overlaps.fill_null(False), better="other")


def with_readings(rows: Rows, readings: pl.DataFrame) -> Rows:
    """Return the volume's tables with the readings in its blocks, and its lines, edits and paragraphs moved to fit."""
    if readings.is_empty():
        return rows
    changes = {
        block: _Change(own.select("start", "stop", "better_reading").rows())
        for (block,), own in readings.partition_by("block", as_dict=True).items()
    }
    blocks, paragraphs = rows(tables.BLOCKS), rows(tables.PARAGRAPHS)
    texts, lines, spans = blocks["text"].to_list(), blocks["lines"].to_list(), paragraphs["spans"].to_list()
    edits = blocks["edits"].to_list()
    for block, change in changes.items():
        edits[block] = change.among(edits[block] or [], texts[block])
        texts[block] = change.applied(texts[block])
        lines[block] = [change.moved(line, "start") for line in lines[block]]
    spans = [
        [changes[span["block"]].moved(span, "start", "stop") if span["block"] in changes else span for span in own]
        for own in spans
    ]
    changed = {
        tables.BLOCKS.name: blocks.with_columns(
            text=pl.Series(texts),
            lines=pl.Series(lines, dtype=blocks["lines"].dtype),
            edits=pl.Series(edits, dtype=blocks["edits"].dtype),
        ),
        tables.PARAGRAPHS.name: paragraphs.with_columns(spans=pl.Series(spans, dtype=paragraphs["spans"].dtype)),
    }

    def changed_rows(table: Table) -> pl.DataFrame:
        return changed[table.name] if table.name in changed else rows(table)

    return changed_rows


class _Change:
    """The readings of one block, in order."""

    def __init__(self, readings: list[_Reading]) -> None:
        self._readings = readings
        self._stops = [stop for _, stop, _ in readings]
        self._growth = [0, *accumulate(len(text) - (stop - start) for start, stop, text in readings)]

    def applied(self, text: str) -> str:
        kept_from = [0, *self._stops]
        parts = (text[after:start] + new for after, (start, _, new) in zip(kept_from, self._readings, strict=False))
        return "".join(parts) + text[kept_from[-1] :]

    def among(self, edits: list[dict[str, Any]], text: str) -> list[dict[str, Any]]:
        """Return a block's edits, moved, with one of the kind `variant` in place of any that each reading covers."""
        added = []
        for (start, stop, reading), growth in zip(self._readings, self._growth, strict=False):
            covered = [each for each in edits if each["added"] and start <= each["start"] < stop]
            edits, read = [each for each in edits if each not in covered], text[start:stop]
            for each in reversed(covered):
                at = each["start"] - start
                read = read[:at] + each["removed"] + read[at + len(each["added"]) :]
            added.append({"start": start + growth, "kind": "variant", "removed": read, "added": reading})
        return [self.moved(each, "start") for each in edits] + [each | {"confidence": None} for each in added]

    def moved(self, record: dict[str, Any], *names: str) -> dict[str, Any]:
        """Return the record with these offsets as they are in the changed text."""
        return record | {name: self._offset(record[name]) for name in names}

    def _offset(self, old: int) -> int:
        passed = bisect_right(self._stops, old)
        if passed < len(self._readings):
            # A line may begin inside a word that is replaced by a shorter one.
            start, _, text = self._readings[passed]
            old = min(old, start + len(text) - 1)
        return old + self._growth[passed]
