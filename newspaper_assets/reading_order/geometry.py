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
_STEEPEST = 0.1
_BOXES_IN_A_BAND = 50


def as_boxes(boxes: Sequence[Sequence[float]]) -> Boxes:
    corners = np.array(boxes, np.float64).reshape(len(boxes), 2, 2)
    if not np.isfinite(corners).all():
        raise ValueError("a box has an edge that is not a finite number")
    return np.sort(corners, axis=1).reshape(-1, 4)


def mirrored(boxes: Boxes, width: float) -> Boxes:
    return np.column_stack((width - boxes[:, 2], boxes[:, 1], width - boxes[:, 0], boxes[:, 3]))


def column_width(boxes: Boxes) -> float:
    """The width of the usual line: the median, with each box counted by its height."""
    widths, heights = boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1] + 1
    return max(float(np.quantile(widths, 0.5, weights=heights, method="inverted_cdf")), 1.0)


def cores(boxes: Boxes, column: float) -> Boxes:
    """Boxes without the fringe by which neighbours overlap: a tenth of a column wide, and half a line deep."""
    sizes = boxes[:, 2:] - boxes[:, :2]
    fringe = np.minimum(sizes * (0.25, 0.3), (0.1 * column, LINE * column / 2))
    return np.hstack((boxes[:, :2] + fringe, boxes[:, 2:] - fringe))


def gaps(starts: NDArray[np.float64], ends: NDArray[np.float64]) -> list[tuple[float, float]]:
    """The stretches between intervals that none of them covers."""
    by_start = np.argsort(starts)
    reached, following = np.maximum.accumulate(ends[by_start])[:-1], starts[by_start][1:]
    clear = reached < following
    return list(zip(reached[clear].tolist(), following[clear].tolist(), strict=True))


def leaves_of(boxes: Boxes, width: float, height: float) -> Indices:
    """1 for the boxes beyond the fold of a spread: a clear strip near the middle of a scan that is wider than tall."""
    core = cores(boxes, column_width(boxes))
    strips = [(a, b) for a, b in gaps(core[:, 0], core[:, 2]) if a < 0.55 * width and b > 0.45 * width]
    if width <= height or not strips:
        return np.zeros(len(boxes), np.intp)
    fold, _ = max(strips, key=lambda strip: strip[1] - strip[0])
    return (core[:, 0] > fold).astype(np.intp)


def lean(boxes: Boxes, column: float) -> float:
    """How far the columns drift to the right for each step down, from pairs of full-width boxes in one column."""
    widths = boxes[:, 2] - boxes[:, 0]
    full = boxes[np.abs(widths - column) < 0.15 * column]
    centres = (full[:, :2] + full[:, 2:]) / 2
    centres = centres[np.lexsort(centres.T)][:: 1 + len(full) // 300]
    across, down = (centres[:, None] - centres).reshape(-1, 2).T
    paired = (down > 0.5 * column) & (np.abs(across) < np.minimum(0.4 * column, _STEEPEST * down))
    return float(np.median(across[paired] / down[paired])) if paired.sum() >= 3 else 0.0


def levelled(boxes: Boxes, slope: float) -> Boxes:
    """The boxes that the same print would have on a straight page. A tilted block's box is larger than the block."""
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
        """In order, all that reach between these heights, and some that do not."""
        first, last = np.searchsorted(self._edges, (top, bottom))
        return np.unique(np.concatenate(self._members[first : last + 1])) if first < last else self._members[first]


def overlaps(boxes: Boxes, box: Boxes) -> NDArray[np.float64]:
    """How much width and how much height each of the boxes shares with one box. Negative for a distance."""
    return np.asarray(np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2]))
