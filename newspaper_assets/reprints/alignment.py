"""Turns pairs of fingerprints into passages, by following two texts outwards for as long as they stay alike."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection as Database
from numba import njit
from numpy.typing import NDArray

from typecase.duplicates.database import batches_of
from typecase.duplicates.runs import letters_of
from typecase.home.settings import Reprints
from typecase.text.tokens import code_points

Codes = NDArray[np.uint32]

_EDIT_COST = 3
_MATCH_SCORE = 2
"""With these scores, a stretch adds to an alignment while under 40% of it is edits.

Two copies that each have a tenth of their letters misread have 20%.
"""
_MAX_SCORE_DROP = 60 * _EDIT_COST
"""How far the score may fall below its best. It carries an alignment over a lost or garbled line."""
_MIN_LIKENESS = 0.15
_UNREACHABLE = -(1 << 30)
_ARTICLES_AT_ONCE = 512

# Two matches support one passage if they lie near, and about as far apart in both texts.
_MAX_SEED_GAP_IN_LETTERS = 1000
_MAX_DRIFT_IN_LETTERS = 6
_LETTERS_PER_LETTER_OF_DRIFT = 8

# Overlapping runs are one phrase, so a match counts only for the letters that it adds to the one before.
_CANDIDATES = f"""
    insert into candidates
    with steps as (
        select *, position - lag(position) over along as gap, of_position - lag(of_position) over along as of_gap
        from unsettled where shard = $shard window along as (partition by item, of_item order by position)
    )
    select item, of_item, list([position, of_position]) from steps
    where gap <= {_MAX_SEED_GAP_IN_LETTERS}
      and abs(gap - of_gap) <= {_MAX_DRIFT_IN_LETTERS} + gap / {_LETTERS_PER_LETTER_OF_DRIFT}
    group by all having sum(least(gap, $run)) >= $run"""

_WITH_TEXT = """
    select candidates.item, of_item, list_sort(seeds) as seeds, own.text, other.text as of_text
    from candidates join texts own using (item) join texts other on other.item = of_item"""


class Passage(NamedTuple):
    """A span of letters in an article, the span that matches it in an earlier one, and how alike they are."""

    start: int
    stop: int
    of_start: int
    of_stop: int
    likeness: float


def aligned(own: Codes, other: Codes, seeds: Iterable[tuple[int, int]], shortest: int) -> Iterator[Passage]:
    """Yield the passages that two texts share, which do not overlap in `own`.

    A seed is a position in each text, and the seeds come in the order of `own`.
    """
    tried = taken = 0
    for position, of_position in seeds:
        if position < tried:
            continue
        ahead, of_ahead, score = _extend(own[position:], other[of_position:], 1)
        back, of_back, score_back = _extend(own[taken:position], other[:of_position], -1)
        tried, lengths = position + ahead, (ahead + back, of_ahead + of_back)
        worth = (score + score_back) / _MATCH_SCORE
        # Chance words can stretch a stock phrase to the length of a passage, so part of two longer texts needs more.
        is_enough = 2 * worth >= shortest or 2 * min(lengths) > min(len(own), len(other))
        if min(lengths) >= shortest and is_enough and (likeness := worth / max(lengths)) >= _MIN_LIKENESS:
            taken = tried
            yield Passage(position - back, tried, of_position - of_back, of_position + of_ahead, likeness)


@njit(cache=True, nogil=True)
def _extend(own: Codes, other: Codes, direction: int) -> tuple[int, int, int]:
    """Return how many letters of each text their best alignment takes, and its score.

    It runs from their starts if `direction` is 1, and back from their ends if it is -1.
    """
    own, other = own[::direction], other[::direction]
    # One row of the table, of which only `first` to `last` are near enough to the best to be worth going on from.
    scores = np.empty(len(other) + 1, np.int32)
    first, last = 0, min(_MAX_SCORE_DROP // _EDIT_COST, len(other))
    for column in range(last + 1):
        scores[column] = -column * _EDIT_COST
    best = (0, 0, 0)
    for row in range(len(own)):
        diagonal = left = _UNREACHABLE
        begin, end = first, last
        first = -1
        for column in range(begin, len(other) + 1):
            above = scores[column] if column <= end else _UNREACHABLE
            matched = _MATCH_SCORE if column and own[row] == other[column - 1] else -_EDIT_COST
            left = max(diagonal + matched, above - _EDIT_COST, left - _EDIT_COST)
            scores[column], diagonal = left, above
            if left >= best[2] - _MAX_SCORE_DROP:
                first, last = column if first < 0 else first, column
                if left > best[2]:
                    best = (row + 1, column, left)
            elif column > end:
                break
        if first < 0:
            break
    return best


def passages_of(database: Database, settings: Reprints) -> Iterator[tuple[Any, ...]]:
    """Yield each passage's item and of_item, then its `Passage`. It reads the pairs in `unsettled`, and `texts`."""
    database.execute("create table candidates (item varchar, of_item varchar, seeds integer[][])")
    # DuckDB cannot spill lists while it gathers them.
    for (shard,) in database.sql("select distinct shard from unsettled").fetchall():
        database.execute(_CANDIDATES, {"shard": shard, "run": settings.run_letters})
    for batch in batches_of(database, _WITH_TEXT, _ARTICLES_AT_ONCE):
        letters = batch.with_columns(letters_of(batch[name].to_list()).alias(name) for name in ("text", "of_text"))
        for item, of_item, seeds, own, other in letters.iter_rows():
            for passage in aligned(code_points(own), code_points(other), seeds, settings.shortest_passage):
                yield item, of_item, *passage
