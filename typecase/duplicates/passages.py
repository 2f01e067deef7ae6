"""Chains an item's pairs into passages. In a copy, matches follow each other at the same distances on both sides."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection as Database
from numba import njit
from numpy.typing import NDArray
from polars import col

from typecase.duplicates.database import by_item
from typecase.duplicates.fingerprints import SPACING
from typecase.duplicates.runs import GRAM

SCHEMA = pl.Schema(
    {"item": pl.String}
    | dict.fromkeys(("part", "start", "stop"), pl.Int32)
    | {"of_item": pl.String}
    | dict.fromkeys(("of_start", "of_stop"), pl.Int32)
)

_MAX_GAP_LETTERS = 400
"""The longest gap between two matches that noise alone may explain."""
_MAX_GAP_IN_USUAL_GAPS = 9
"""Matches fall at random, so a gap of this many times a run's mean comes by chance once in 8,000."""
_NEARBY_LETTERS = 3000
"""About a page, within which two readings may put columns, notes and captions in another order."""
_MAX_MARGIN_LETTERS = 48
_SHORT_RUN_MATCH_SHARE, _LONG_RUN_LETTERS = 0.75, 1500
"""The share of fingerprints that must match falls from the first, as the longest run nearby nears the second.

Entries written to one formula differ about as much as noisy copies, but only a copy stays in step for long.
"""
_MAX_DIGIT_SHARE = 0.4
# Drift is the change in shift between two matches. It may be a few letters, and one more for so many letters of gap.
_FREE_DRIFT_LETTERS, _LETTERS_PER_ALLOWED_DRIFT = 6, 8
_GAP_LETTERS_PER_DRIFT = 50
"""In choosing which chain to continue, a gap of this many letters costs as much as one letter of drift."""
# A part's numbers differ if at least so many should have matched, and fewer than one in so many did.
_MIN_EXPECTED_NUMBERS, _EXPECTED_PER_MATCHED_NUMBER = 4, 4


def passages(database: Database, shortest: int, least_match: float) -> Iterator[pl.DataFrame]:
    """Yield each item's passages, cut at the edges of its own parts. It reads `pairs` and `parts`.

    `shortest` is in letters. `least_match` is the share of a part's fingerprints that other text must hold for noise to
    explain the rest.
    """
    parts = by_item(database, "select * from parts order by item, part")
    query = "from pairs where item in (select item from parts) order by item, of_item, position, of_position"
    for item, pairs in by_item(database, query):
        own = next(rows for key, rows in parts if key == item)
        if (found := _passages_of(pairs, own, shortest, least_match)).height:
            yield found.with_columns(item=pl.lit(item)).select(SCHEMA.names()).cast(SCHEMA)


def _passages_of(pairs: pl.DataFrame, parts: pl.DataFrame, shortest: int, least_match: float) -> pl.DataFrame:
    matches = _in_runs(pairs)
    runs = _trusted(matches, shortest)
    if not runs.height:
        return runs
    index = parts["stop"].search_sorted(matches["position"] + GRAM // 2, "right").clip(upper_bound=parts.height - 1)
    matches = matches.with_columns(part=parts["part"].gather(index))
    matches = matches.join(runs.select("run", "support"), on="run")
    # In a list of such entries each stays in step with the one before, so length proves little within one item.
    matches = matches.with_columns(
        support=pl.when(col("item") == col("of_item"))
        .then(col("support").clip(0, _LONG_RUN_LETTERS // 3))
        .otherwise("support")
    )
    counts = matches.group_by("part").agg(col("support").max(), matched=col("position").n_unique())
    counts = parts.join(counts, on="part", how="left")
    needed = (_SHORT_RUN_MATCH_SHARE * (1 - col("support").fill_null(_LONG_RUN_LETTERS) / _LONG_RUN_LETTERS)).clip(
        least_match
    )
    # Numbers give no fingerprints, and count as unmatched.
    is_faint = col("matched").fill_null(0) < needed * (col("fingerprints") + col("digits") // SPACING)
    is_table = col("digits") > _MAX_DIGIT_SHARE * (col("stop") - col("start"))
    return (
        _cut(runs, matches, parts)
        .join(counts.filter(is_faint | is_table), on="part", how="anti")
        .join(_with_other_numbers(matches, parts), on=("part", "of_item"), how="anti")
        .group_by("part", "of_item", "start", "of_start")
        .agg(col("stop").max(), col("of_stop").max())
        .sort("part", "of_item", "start", "of_start")
    )


def _in_runs(pairs: pl.DataFrame) -> pl.DataFrame:
    """Return the pairs, ordered by their runs. A gap that a run's own noise cannot explain ends it."""
    pairs = pairs.with_columns(other=col("of_item").rle_id(), shift=col("of_position") - col("position"))
    chain = _chain(*(pairs[name].to_numpy().astype(np.int64) for name in ("other", "position", "shift")))
    first = col("chain").diff().fill_null(1) > 0
    gap = pl.when(~first).then(col("position").diff())
    return (
        pairs.with_columns(chain=chain)
        .sort("chain", "position")
        .with_columns(gap=gap)
        .with_columns(ends=col("gap") > _MAX_GAP_IN_USUAL_GAPS * _usual_gap().over("chain"))
        .with_columns(gap=pl.when(~col("ends")).then("gap"))
        .with_columns(run=col("gap").is_null().cum_sum())
    )


def _usual_gap() -> pl.Expr:
    """Return the mean gap, capped by what the median implies, so that one long gap in a short run is no excuse."""
    return pl.min_horizontal(col("gap").mean(), 1.5 * col("gap").median()).fill_null(0).clip(SPACING)


@njit(cache=True, nogil=True)
def _chain(other: NDArray[np.int64], position: NDArray[np.int64], shift: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return each match's chain: that of the recent match whose shift is most like its own, or a new one."""
    chain = np.arange(len(position))
    continued = np.zeros(len(position), np.bool_)
    for index in range(len(position)):
        best, least = -1, np.inf
        for earlier in range(index - 1, -1, -1):
            gap = position[index] - position[earlier]
            if other[earlier] != other[index] or gap > _MAX_GAP_LETTERS or gap / _GAP_LETTERS_PER_DRIFT > least:
                break
            drift = abs(shift[index] - shift[earlier])
            if (
                gap
                and not continued[earlier]
                and drift <= _FREE_DRIFT_LETTERS + gap / _LETTERS_PER_ALLOWED_DRIFT
                and drift + gap / _GAP_LETTERS_PER_DRIFT < least
            ):
                best, least = earlier, drift + gap / _GAP_LETTERS_PER_DRIFT
        if best >= 0:
            chain[index], continued[best] = chain[best], True
    return chain


def _trusted(matches: pl.DataFrame, shortest: int) -> pl.DataFrame:
    """Return the runs too long to be a stock phrase, and short ones beside them, widened to their likely ends."""
    runs = matches.group_by("run").agg(
        col("of_item", "other", "shift").first(),
        start=col("position").first(),
        stop=col("position").last() + GRAM,
        matched=col("gap").fill_null(GRAM).clip(upper_bound=GRAM).sum(),
        margin=_usual_gap().clip(upper_bound=_MAX_MARGIN_LETTERS).cast(pl.Int32),
    )
    runs = runs.sort("start", "run")
    is_long = (col("stop") - col("start") + SPACING >= shortest) & (2 * col("matched") >= shortest)
    long, short = runs.filter(is_long), runs.filter(~is_long).drop("margin")
    longest_nearby = (col("stop") - col("start")).rolling_max_by("start", f"{_NEARBY_LETTERS}i").over("other")
    longest_ahead = (col("stop") - col("start")).rolling_max_by(-col("start"), f"{_NEARBY_LETTERS}i").over("other")
    long = long.with_columns(support=pl.max_horizontal(longest_nearby, longest_ahead))
    anchors = long.select("other", "start", "margin", "support", begins="start", ends="stop", near_shift="shift")
    beside = [
        short.join_asof(anchors, on="start", by="other", strategy=side, check_sortedness=False)
        .filter(
            col("start").is_between(col("begins") - _NEARBY_LETTERS, col("ends") + _NEARBY_LETTERS),
            (col("shift") - col("near_shift")).abs() <= _NEARBY_LETTERS,
        )
        .select(long.columns)
        for side in ("backward", "forward")
    ]
    trusted = pl.concat([long, *beside]).unique("run", keep="first")
    return trusted.select(
        "run", "of_item", "support", start=col("start") - col("margin"), stop=col("stop") + col("margin")
    )


def _cut(runs: pl.DataFrame, matches: pl.DataFrame, parts: pl.DataFrame) -> pl.DataFrame:
    """Return a piece for each part that a run crosses. Its edges map to the other item by the nearest match's shift."""
    first = parts["stop"].search_sorted(runs["start"], "right")
    pieces = (
        runs.with_columns(index=pl.int_ranges(first, parts["start"].search_sorted(runs["stop"]), dtype=pl.UInt32))
        .explode("index")
        .join(parts.select("part", lowest="start", highest="stop").with_row_index(), on="index")
        .with_columns(col("start", "stop").clip("lowest", "highest"))
    )
    shifts = matches.select("run", "position", "shift").sort("position")
    for edge in ("start", "stop"):
        pieces = (
            pieces.sort(edge)
            .join_asof(shifts, left_on=edge, right_on="position", by="run", strategy="nearest", check_sortedness=False)
            .with_columns((col(edge) + col("shift")).alias(f"of_{edge}"))
            .drop("position", "shift")
        )
    # A margin may reach back past the other item's first letter.
    before = (-col("of_start")).clip(0)
    pieces = pieces.with_columns(col("start", "of_start") + before)
    return pieces.filter(col("stop") > col("start"), col("of_stop") > col("of_start"))


def _with_other_numbers(matches: pl.DataFrame, parts: pl.DataFrame) -> pl.DataFrame:
    """Return the parts whose words match and whose numbers do not, such as one year's report and the next's."""
    expected = col("figures") * col("words") / (col("fingerprints") - col("figures")).clip(1)
    return (
        matches.unique(("of_item", "position"))
        .group_by("part", "of_item")
        .agg(numbers=col("figure").sum(), words=(~col("figure")).sum())
        .join(parts, on="part")
        .filter(expected >= _MIN_EXPECTED_NUMBERS, col("numbers") < expected / _EXPECTED_PER_MATCHED_NUMBER)
    )


def _shared_letters_query(start: str, stop: str) -> str:
    """Return the SQL for the letters that each two items share, counting overlapping passages only once."""
    return f"""
        select item, of_item, sum(greatest({stop} - greatest({start}, reached), 0)) as letters from (
            select *, max({stop}) over (
                partition by item, of_item order by {start}, {stop} rows between unbounded preceding and 1 preceding
            ) as reached
            from passages where item <> of_item
        ) group by all"""


RELATED = f"""
    with sizes as (select item, max(stop) as size from parts group by item having size > 0)
    select item, of_item, own.letters::integer as shared_letters, least(own.letters / sizes.size, 1)::float as overlap,
           least(other.letters / of_sizes.size, 1)::float as of_overlap
    from ({_shared_letters_query("start", "stop")}) own
    join ({_shared_letters_query("of_start", "of_stop")}) other using (item, of_item)
    join sizes using (item) join (select item as of_item, size from sizes) of_sizes using (of_item)"""
"""The SQL for each two items that share text: how many letters, and what share of each item that is."""
