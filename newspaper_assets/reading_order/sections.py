"""Finds, from the boxes alone, where a rule probably crosses the leaf: under the masthead, or over a feuilleton."""

from collections.abc import Sequence
from itertools import pairwise
from math import prod

import numpy as np

from newspaper_assets.reading_order.continuation import opens_midway
from newspaper_assets.reading_order.geometry import LINE, Boxes, cores, gaps, overlaps

_MAX_MASTHEAD_SHARE_OF_HEIGHT = 0.3
"""The most of a leaf's height that a masthead takes."""
_SLACK_IN_COLUMNS = 0.06
"""How far, in column widths, a box may be off and still be flush or centred: about an indent."""
_MIN_SECTION_HEIGHT_IN_COLUMNS = 8 * LINE
"""Nobody sets a section of under eight lines across all the columns."""
_MAX_CHANCE = 0.1
"""A strip is taken for a rule if fewer than one page in ten would have one as wide by chance."""

_LINE_TO_CLEARANCE_RATIO = 4

# A masthead is set without regard to the blocks of text under it.
_MIN_BLOCK_HEIGHT_IN_LINES = 3
_MIN_BLOCK_WIDTH_IN_COLUMNS = 0.6
_MAX_FLUSH_SHARE_OF_WIDTH = 0.7
_MAX_NAMEPLATE_OFFSET_IN_COLUMNS = 0.1
_MAX_ONE_COLUMN_WIDTH_IN_COLUMNS = 1.1

# A row of headings stands close over the columns that it heads.
_MAX_HEADINGS_HEIGHT_IN_LINES = 8
_MAX_COLUMN_TOP_OFFSET_IN_LINES = 4
_MIN_HEADED_WIDTH_IN_COLUMNS = 0.7


def section_breaks(boxes: Boxes, column: float, texts: Sequence[str]) -> list[float]:
    """Return the heights at which everything above is read before anything below."""
    core = cores(boxes, column)
    levels = [(top + bottom) / 2 for top, bottom in gaps(core[:, 1], core[:, 3])]
    band_of = np.searchsorted(levels, core[:, 1])
    bands = [boxes[band_of == band] for band in range(len(levels) + 1)]
    top, bottom = boxes[:, 1].min(), boxes[:, 3].max()
    holes = _holes(boxes, core, column)

    unlikely, spaced, masthead = [], [], -np.inf
    for i, (level, (above, below)) in enumerate(zip(levels, pairwise(bands), strict=True)):
        under, clearance = boxes[band_of > i], below[:, 1].min() - above[:, 3].max()
        if _heads_columns(above, under, column):
            continue
        if level < top + _MAX_MASTHEAD_SHARE_OF_HEIGHT * (bottom - top) and _is_off_columns(above, under, column):
            masthead = level
        if clearance > LINE * column / _LINE_TO_CLEARANCE_RATIO:
            spaced.append(level)
        first = np.flatnonzero(band_of == i + 1)[np.lexsort((below[:, 1], below[:, 0] // (column / 2)))[0]]
        runs_on = opens_midway(texts[first])
        if not runs_on and (chance := _by_chance(holes, clearance, bottom - top)) < _MAX_CHANCE:
            unlikely.append((chance, level))
    breaks: list[float] = []
    for _, level in sorted(unlikely):
        if all(
            abs(level - other) > _MIN_SECTION_HEIGHT_IN_COLUMNS * column for other in (top, bottom, masthead, *breaks)
        ):
            breaks.append(level)
    # The lines of a masthead's ears lie close, and are not read across. Its rows lie apart.
    return [level for level in levels if level in breaks or level == masthead or (level < masthead and level in spaced)]


def _holes(boxes: Boxes, core: Boxes, column: float) -> list[list[float]]:
    """Return the heights of the spaces in each column, with those at its top and foot."""
    left, right = boxes[:, 0].min(), boxes[:, 2].max()
    count = int(np.clip(round((right - left) / column - 0.2), 1, 20))
    top, bottom = boxes[:, 1].min(), boxes[:, 3].max()
    holes = []
    for middle in left + (np.arange(count) + 0.5) * (right - left) / count:
        met = boxes[(core[:, 0] < middle + column / 4) & (core[:, 2] > middle - column / 4)]
        spaces = gaps(np.append(met[:, 1], (top, bottom)), np.append(met[:, 3], (top, bottom)))
        holes.append([end - start for start, end in spaces])
    return holes


def _by_chance(holes: list[list[float]], clearance: float, height: float) -> float:
    """Return how many clear strips this wide would cross the leaf if each column placed its spaces independently."""
    if clearance <= 0:
        return np.inf
    room = [[hole - clearance for hole in column if hole >= clearance] for column in holes]
    shares = [sum(column) / height for column in room]
    return sum(len(column) * prod(shares[:i] + shares[i + 1 :]) for i, column in enumerate(room))


def _is_off_columns(band: Boxes, under: Boxes, column: float) -> bool:
    """Tell whether a band is set without regard to the columns under it, as a nameplate or a date line is."""
    tall = under[
        (under[:, 3] - under[:, 1] > _MIN_BLOCK_HEIGHT_IN_LINES * LINE * column)
        & (under[:, 2] - under[:, 0] > _MIN_BLOCK_WIDTH_IN_COLUMNS * column)
    ]
    flush = np.array([(np.abs(tall[:, ::2] - box[::2]) < _SLACK_IN_COLUMNS * column).all(axis=1).any() for box in band])
    text = band[flush]
    if len(text):
        covered = np.ptp(text[:, ::2]) - sum(end - start for start, end in gaps(text[:, 0], text[:, 2]))
        if covered > _MAX_FLUSH_SHARE_OF_WIDTH * np.ptp(under[:, ::2]) or np.ptp(text[:, 1::2]) > column:
            return False
    middles = tall[:, ::2].mean(axis=1)
    centred = (np.abs(band[:, ::2].mean(axis=1)[:, None] - middles) < _SLACK_IN_COLUMNS * column).any(axis=1)
    off_middle = abs(band[0, ::2].mean() - (under[:, 0].min() + under[:, 2].max()) / 2)
    if len(band) == 1 and off_middle < _MAX_NAMEPLATE_OFFSET_IN_COLUMNS * column:
        return True
    return not (centred & (band[:, 2] - band[:, 0] < _MAX_ONE_COLUMN_WIDTH_IN_COLUMNS * column)).all()


def _heads_columns(band: Boxes, under: Boxes, column: float) -> bool:
    """Tell whether a band is a row of headings, each centred over its own columns, with no column left out."""
    if (
        len(gaps(band[:, 0], band[:, 2])) == 0
        or band[:, 3].max() - band[:, 1].min() > _MAX_HEADINGS_HEIGHT_IN_LINES * LINE * column
    ):
        return False
    near = under[
        (under[:, 1] < under[:, 1].min() + _MAX_COLUMN_TOP_OFFSET_IN_LINES * LINE * column)
        & (under[:, 2] - under[:, 0] > _MIN_HEADED_WIDTH_IN_COLUMNS * column)
    ]
    core, headed = cores(near, column), np.zeros(len(near), bool)
    for box in band:
        own = overlaps(core, box)[:, 0] > 0
        if (
            not own.any()
            or abs(near[own, 0].min() + near[own, 2].max() - box[0] - box[2]) / 2 > _SLACK_IN_COLUMNS * column
        ):
            return False
        headed |= own
    return bool(headed.all())
