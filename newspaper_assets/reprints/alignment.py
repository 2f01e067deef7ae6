"""Follows two texts outwards from a run that they share, for as long as they stay alike."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Codes = NDArray[np.uint32]

_EDIT = 3
_MATCH = 2
"""So a stretch adds to an alignment while under 40% of it is edits. Copies with a tenth of each misread have 20%."""
_DEEPEST_DIP = 60 * _EDIT
"""How far the score may fall below its best. It carries an alignment over a lost or garbled line."""
_LEAST_LIKENESS = 0.15
_DEAD = -(1 << 30)


class Passage(NamedTuple):
    start: int
    stop: int
    of_start: int
    of_stop: int
    likeness: float


def aligned(own: Codes, other: Codes, seeds: Iterable[tuple[int, int]], shortest: int) -> Iterator[Passage]:
    """Passages that do not overlap in `own`. A seed is a position in each text, and they come in the order of `own`."""
    tried = taken = 0
    for position, of_position in seeds:
        if position < tried:
            continue
        ahead, of_ahead, score = _extend(own[position:], other[of_position:], 1)
        back, of_back, score_back = _extend(own[taken:position], other[:of_position], -1)
        tried, lengths = position + ahead, (ahead + back, of_ahead + of_back)
        worth = (score + score_back) / _MATCH
        # Chance words can stretch a stock phrase to the length of a passage, so part of two longer texts needs more.
        is_enough = 2 * worth >= shortest or 2 * min(lengths) > min(len(own), len(other))
        if min(lengths) >= shortest and is_enough and (likeness := worth / max(lengths)) >= _LEAST_LIKENESS:
            taken = tried
            yield Passage(position - back, tried, of_position - of_back, of_position + of_ahead, likeness)


@njit(cache=True, nogil=True)
def _extend(own: Codes, other: Codes, direction: int) -> tuple[int, int, int]:
    """The letters of each in the best alignment from their starts, or back from their ends, and its score."""
    own, other = own[::direction], other[::direction]
    # One row of the table, of which only `first` to `last` are near enough to the best to be worth going on from.
    scores = np.empty(len(other) + 1, np.int32)
    first, last = 0, min(_DEEPEST_DIP // _EDIT, len(other))
    for column in range(last + 1):
        scores[column] = -column * _EDIT
    best = (0, 0, 0)
    for row in range(len(own)):
        diagonal = left = _DEAD
        begin, end = first, last
        first = -1
        for column in range(begin, len(other) + 1):
            above = scores[column] if column <= end else _DEAD
            matched = _MATCH if column and own[row] == other[column - 1] else -_EDIT
            left = max(diagonal + matched, above - _EDIT, left - _EDIT)
            scores[column], diagonal = left, above
            if left >= best[2] - _DEEPEST_DIP:
                first, last = column if first < 0 else first, column
                if left > best[2]:
                    best = (row + 1, column, left)
            elif column > end:
                break
        if first < 0:
            break
    return best
