"""Reads a table across its rows, whether the file holds a block for each cell or for each column."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import TypeVar

from typecase.formats.layout import enclosing
from typecase.formats.records import Box
from typecase.formats.regions import Paragraph, TextLine
from typecase.formats.words import runs_right_to_left

Item = TypeVar("Item")

_MIN_COLUMN_LINES = 3
"""Blocks side by side with at least this many lines each are columns of cells, and not single cells."""
_MIN_RUN_ON_WORDS = 3
"""A sentence runs on only from a line with at least this many words."""


def rows_across(blocks: Sequence[Paragraph]) -> tuple[Paragraph, ...]:
    """Return a table as one paragraph with a line for each row. Blocks without boxes are left as they are."""
    if not blocks or not all(line.box for block in blocks for line in block):
        return tuple(blocks)
    rows: list[TextLine] = []
    bands = _bands(blocks, _box_of)
    for band in bands:
        if len(band) == 1 or (len(bands) == 1 and not any(map(_runs_on, band))) or sum(map(_is_column, band)) > 1:
            rows += map(_left_to_right, _bands([(line,) for block in band for line in block], _box_of))
        else:
            rows.append(_left_to_right(band))
    return (tuple(rows),)


def _is_column(block: Paragraph) -> bool:
    return len(block) >= _MIN_COLUMN_LINES and not _runs_on(block)


def _runs_on(block: Paragraph) -> bool:
    """Tell whether a block is one cell, whose sentence goes on from line to line."""
    going_on = sum(line.text[0].islower() and len(above.words) >= _MIN_RUN_ON_WORDS for above, line in pairwise(block))
    return 2 * going_on >= len(block) - 1 > 0


def as_row(cells: Iterable[Paragraph]) -> TextLine:
    """Run cells together into one line."""
    lines = [line for cell in cells for line in cell]
    return TextLine(tuple(word for line in lines for word in line.words), enclosing(line.box for line in lines))


def _left_to_right(cells: Sequence[Paragraph]) -> TextLine:
    return as_row(sorted(cells, key=_box_of, reverse=runs_right_to_left(as_row(cells).text)))


def _box_of(block: Paragraph) -> Box:
    return enclosing(line.box for line in block) or (0, 0, 0, 0)


def _bands(items: Sequence[Item], box_of: Callable[[Item], Box]) -> list[list[Item]]:
    """Group the items that stand side by side, from the top."""
    bands: list[list[Item]] = []
    foot = 0
    for item in sorted(items, key=lambda item: box_of(item)[1]):
        _, top, _, bottom = box_of(item)
        if bands and 2 * (foot - top) > min(bottom - top, foot - box_of(bands[-1][0])[1]):
            bands[-1].append(item)
            foot = max(foot, bottom)
        else:
            bands.append([item])
            foot = bottom
    return bands
