"""Reads the lines of a text layer that an OCR engine wrote.

Such a layer gives each word a size of its own and a rough place, so its geometry is a poor guide. The engine has
already found the lines and the columns, and its order is kept wherever the page does not contradict it.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from typecase.formats.pdf.columns import Column, Row
from typecase.formats.pdf.words import Word, runs_of

# Distances are in heights of the type.
_MIN_GUTTER, _MAX_WORD_GAP, _MAX_LINE_SPACING = 0.9, 1000, 3
_MIN_SHARE_IN_ORDER = 0.5
"""The share of lines that must lie under the one before them in the file."""
_MIN_COLUMN_LINES, _MAX_BLOCKS_SORTED = 3, 40


class _Block(NamedTuple):
    rows: list[Row]
    left: float
    top: float
    right: float
    bottom: float


def engine_columns(words: Sequence[Word], right_to_left: bool) -> list[Column] | None:
    """Return the engine's blocks of lines, or None if the file does not go down the page line by line."""
    pieces = runs_of(words, _MIN_GUTTER)
    if sum(map(_lies_under, pieces[1:], pieces)) < _MIN_SHARE_IN_ORDER * (len(pieces) - 1):
        return None
    rows = [sorted(run, key=lambda word: word.left) for run in runs_of(words, _MAX_WORD_GAP)]
    starts = [place for place, row in enumerate(rows) if not place or not _lies_under(row, rows[place - 1])]
    blocks: list[_Block] = []
    for start, stop in pairwise([*starts, len(rows)]):
        own = rows[start:stop]
        left, right = min(row[0].left for row in own), max(row[-1].right for row in own)
        block = _Block(own, left, own[0][0].baseline, right, own[-1][0].baseline)
        later = (place for place, other in enumerate(blocks) if _comes_before(block, other, right_to_left))
        blocks.insert(next(later, len(blocks)) if len(starts) <= _MAX_BLOCKS_SORTED else len(blocks), block)
    return [Column(block.rows) for block in blocks]


def _lies_under(row: Sequence[Word], above: Sequence[Word]) -> bool:
    (left, right), (other_left, other_right) = (
        (min(w.left for w in own), max(w.right for w in own)) for own in (row, above)
    )
    return (
        0 < row[0].baseline - above[0].baseline < _MAX_LINE_SPACING * row[0].size
        and left < other_right
        and right > other_left
    )


def _comes_before(block: _Block, other: _Block, right_to_left: bool) -> bool:
    """Tell whether a block stands over another in its column, or is the column before it."""
    across = min(block.right, other.right) - max(block.left, other.left)
    if across > 0:
        return block.bottom < other.top and 2 * across > max(block.right - block.left, other.right - other.left)
    down = min(block.bottom, other.bottom) - max(block.top, other.top)
    are_columns = min(len(block.rows), len(other.rows)) >= _MIN_COLUMN_LINES
    is_beside = 2 * down > max(block.bottom - block.top, other.bottom - other.top)
    return are_columns and is_beside and (block.left < other.left) != right_to_left
