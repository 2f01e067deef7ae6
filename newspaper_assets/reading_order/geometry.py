"""Boxes as arrays, and the measures of a page that they give."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.float64]
"""A row of left, top, right and bottom for each box."""
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

LINE = 0.04
"""A line of text, in column widths. Newspaper columns are 20 to 30 lines wide."""
_MAX_SLOPE = 0.1
_BOXES_IN_A_BAND = 50
_MAX_FOLD_SHARE_OF_WIDTH = 0.55
_MIN_FOLD_SHARE_OF_WIDTH = 0.45

# The lean is measured on pairs of full-width boxes in one column.
_MAX_WIDTH_DIFFERENCE_IN_COLUMNS = 0.15
_MIN_PAIR_DROP_IN_COLUMNS = 0.5
_MAX_PAIR_DRIFT_IN_COLUMNS = 0.4
_MIN_PAIRS = 3


def as_boxes(boxes: Sequence[Sequence[float]]) -> Boxes:
    corners = np.array(boxes, np.float64).reshape(len(boxes), 2, 2)
    if not np.isfinite(corners).all():
        raise ValueError("a box has an edge that is not a finite number")
    return np.sort(corners, axis=1).reshape(-1, 4)


def mirrored(boxes: Boxes, width: float) -> Boxes:
    return np.column_stack((width - boxes[:, 2], boxes[:, 1], width - boxes[:, 0], boxes[:, 3]))


def column_width(boxes: Boxes) -> float:
    """Return the width of the usual line: the median, with each box counted by its height."""
    widths, heights = boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1] + 1
    return max(float(np.quantile(widths, 0.5, weights=heights, method="inverted_cdf")), 1.0)


def cores(boxes: Boxes, column: float) -> Boxes:
    """Return the boxes less the fringe by which neighbours overlap: a tenth of a column wide, half a line deep."""
    sizes = boxes[:, 2:] - boxes[:, :2]
    fringe = np.minimum(sizes * (0.25, 0.3), (0.1 * column, LINE * column / 2))
    return np.hstack((boxes[:, :2] + fringe, boxes[:, 2:] - fringe))


def gaps(starts: NDArray[np.float64], ends: NDArray[np.float64]) -> list[tuple[float, float]]:
    """Return the stretches between intervals that none of them covers."""
    by_start = np.argsort(starts)
    reached, following = np.maximum.accumulate(ends[by_start])[:-1], starts[by_start][1:]
    clear = reached < following
    return list(zip(reached[clear].tolist(), following[clear].tolist(), strict=True))


def leaves_of(boxes: Boxes, width: float, height: float) -> Indices:
    """Return 1 for each box beyond the fold of a spread, and 0 for the others.

    The fold is a clear strip near the middle of a scan that is wider than tall.
    """
    core = cores(boxes, column_width(boxes))
    strips = [
        (a, b)
        for a, b in gaps(core[:, 0], core[:, 2])
        if a < _MAX_FOLD_SHARE_OF_WIDTH * width and b > _MIN_FOLD_SHARE_OF_WIDTH * width
    ]
    if width <= height or not strips:
        return np.zeros(len(boxes), np.intp)
    fold, _ = max(strips, key=lambda strip: strip[1] - strip[0])
    return (core[:, 0] > fold).astype(np.intp)


def lean(boxes: Boxes, column: float) -> float:
    """Return how far the columns drift to the right for each step down."""
    widths = boxes[:, 2] - boxes[:, 0]
    full = boxes[np.abs(widths - column) < _MAX_WIDTH_DIFFERENCE_IN_COLUMNS * column]
    centres = (full[:, :2] + full[:, 2:]) / 2
    centres = centres[np.lexsort(centres.T)][:: 1 + len(full) // 300]
    across, down = (centres[:, None] - centres).reshape(-1, 2).T
    paired = (down > _MIN_PAIR_DROP_IN_COLUMNS * column) & (
        np.abs(across) < np.minimum(_MAX_PAIR_DRIFT_IN_COLUMNS * column, _MAX_SLOPE * down)
    )
    return float(np.median(across[paired] / down[paired])) if paired.sum() >= _MIN_PAIRS else 0.0


def levelled(boxes: Boxes, slope: float) -> Boxes:
    """Return the boxes that the same print would have on a straight page.

    A tilted block's box is larger than the block.
    """
    (x, y), sizes = ((boxes[:, :2] + boxes[:, 2:]) / 2).T, boxes[:, 2:] - boxes[:, :2]
    centres = np.column_stack((x - slope * y, y + slope * x))
    sizes = np.maximum(sizes - abs(slope) * sizes[:, ::-1], sizes / 4)
    return np.hstack((centres - sizes / 2, centres + sizes / 2))


class Bands:
    """Finds the boxes near a height, so that the work for one box does not grow with the depth of the page."""

    def __init__(self, boxes: Boxes) -> None:
        self._edges = np.sort(boxes[:, 1])[_BOXES_IN_A_BAND::_BOXES_IN_A_BAND]
        first, last = np.searchsorted(self._edges, boxes[:, 1::2].T)
        self._members = [np.flatnonzero((first <= band) & (band <= last)) for band in range(len(self._edges) + 1)]

    def near(self, top: float, bottom: float) -> Indices:
        """Return, in order, the indices of all the boxes that reach between these heights, and of some that do not."""
        first, last = np.searchsorted(self._edges, (top, bottom))
        return np.unique(np.concatenate(self._members[first : last + 1])) if first < last else self._members[first]


def overlaps(boxes: Boxes, box: Boxes) -> NDArray[np.float64]:
    """Return the width and the height that each of the boxes shares with one box. A gap is negative."""
    return np.asarray(np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2]))
