"""Puts a volume's mended words into its blocks, and records each beside the other edits."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from ib_assets.text.tables import BLOCKS, EDIT
from typecase.graph.tables import INTEGER, REAL, TEXT
from typecase.text.mending.lexicon import Lexicon
from typecase.text.mending.mender import Mending, find_misreadings, mended_texts

_MENDINGS = pl.Schema({"block": INTEGER, "start": INTEGER, "stop": INTEGER, "added": TEXT, "confidence": REAL})
_block, _start = pl.col("block"), pl.col("start")
# Finer figures would change with every volume added to the language's sample, and make all later steps stale.
_ROUNDED_CONFIDENCE = pl.col("confidence").round(2).clip(upper_bound=0.99)
_PLACE = _block.cast(pl.Int64) * 2**32 + _start


def mend_blocks(
    blocks: pl.DataFrame,
    lexicon: Lexicon,
    rejected: Collection[tuple[int, int, str]],
    typed: Collection[tuple[int, int]],
) -> pl.DataFrame:
    """Return the blocks with their misread words mended.

    `rejected` has the page, line and source text of each word that a reader has said is right, and `typed` the page
    and line of each line that one has typed.
    """
    texts: list[str] = blocks["text"].to_list()
    lines = _flat(blocks, "lines")
    found = find_misreadings(texts, lexicon)
    if found and (rejected or typed):
        found = _unopposed(found, texts, lines, rejected, typed)
    if not found:
        return blocks
    removed = pl.Series([texts[each.text][each.start : each.stop] for each in found])
    mendings = pl.DataFrame(found, _MENDINGS, orient="row").with_columns(
        kind=pl.lit("misreading"), removed=removed, confidence=_ROUNDED_CONFIDENCE
    )
    edits = pl.concat([_flat(blocks, "edits"), mendings.select("block", *EDIT)])
    return blocks.with_columns(
        text=pl.Series(mended_texts(texts, found), dtype=TEXT),
        lines=_nested(_moved(lines, mendings), "lines", blocks),
        edits=_nested(_moved(edits.sort("block", "start", maintain_order=True), mendings), "edits", blocks),
    )


def _flat(blocks: pl.DataFrame, column: str) -> pl.DataFrame:
    return blocks.select("block", column).explode(column).drop_nulls(column).unnest(column)


def _nested(rows: pl.DataFrame, column: str, blocks: pl.DataFrame) -> pl.Series:
    grouped = rows.group_by("block", maintain_order=True).agg(pl.struct(pl.exclude("block")).alias(column))
    every = blocks.select("block").join(grouped, "block", "left", maintain_order="left")
    return every[column].fill_null([]).cast(BLOCKS.schema[column])


def _unopposed(
    found: Sequence[Mending],
    texts: Sequence[str],
    lines: pl.DataFrame,
    rejected: Collection[tuple[int, int, str]],
    typed: Collection[tuple[int, int]],
) -> list[Mending]:
    """Return the mendings that no correction speaks against. A word that a line's end broke lies in both lines."""
    places, cited = lines.select(_PLACE).to_series().to_numpy(), lines.select("page", "line").rows()
    kept = []
    for each in found:
        first, last = np.searchsorted(places, [(each.text << 32) + at for at in (each.start, each.stop - 1)], "right")
        read = texts[each.text][each.start : each.stop]
        if not any(line in typed or (*line, read) in rejected for line in cited[first - 1 : last]):
            kept.append(each)
    return kept


def _moved(rows: pl.DataFrame, mendings: pl.DataFrame) -> pl.DataFrame:
    """Return the rows with each `start` where it lies in the mended text. One inside a mended word stays inside it."""
    length, start, stop = pl.col("added").str.len_chars().cast(INTEGER), pl.col("mended_start"), pl.col("stop")
    growth = length - (pl.col("stop") - _start)
    shifts = mendings.select(
        "stop",
        place=_PLACE,
        mended_block=_block,
        mended_start=_start,
        growth=growth,
        shift=growth.cum_sum().over("block"),
    )
    shift = pl.col("shift").fill_null(0)
    inside = pl.min_horizontal(_start, pl.max_horizontal(stop + pl.col("growth") - 1, start)) + shift - pl.col("growth")
    moved = (
        pl.when(_block.ne_missing(pl.col("mended_block")))
        .then(_start)
        .when(_start < stop)
        .then(inside)
        .otherwise(_start + shift)
    )
    placed = rows.with_columns(place=_PLACE).join_asof(shifts, on="place")
    return placed.with_columns(start=moved.cast(INTEGER)).select(rows.columns)
