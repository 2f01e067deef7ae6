"""Joins small boxes to what they are read with, and gives headings the width that they govern."""

import numpy as np

from newspaper_assets.reading_order.geometry import LINE, Bands, Boxes, cores, gaps, overlaps

Members = dict[int, list[int]]
"""For each box that keeps a place of its own, the boxes that are read there, in order."""

# An inset is a small box within a larger one, its host.
_MIN_INSET_SHARE_INSIDE = 0.7
_MIN_HOST_AREA_RATIO = 3
_MAX_HOST_WIDTH_IN_COLUMNS = 1.5
_MAX_INSET_HEIGHT_IN_LINES = 3
_HOST_OPENING_IN_LINES = 1.5

# Short boxes are read across, within the width of a full one.
_MAX_SHORT_HEIGHT_IN_LINES = 2.5
_MIN_FULL_WIDTH_IN_COLUMNS = 0.8
_MAX_FULL_WIDTH_IN_COLUMNS = 1.3

# These decide which boxes are widened, and how far.
_MAX_WIDENED_HEIGHT_IN_LINES = 5
_MIN_SHARED_HEIGHT_SHARE = 0.2
_MIN_NEIGHBOUR_WIDTH_IN_COLUMNS = 0.7
_MAX_MARGIN_DIFFERENCE_IN_COLUMNS = 0.2
_CLEARANCE_IN_COLUMNS = 0.2


def with_insets(boxes: Boxes, column: float) -> Members:
    """Return the boxes that keep a place of their own, each with the small ones inside it.

    An inset, such as a notice's number, is read before its host if it is in the first lines, and else after.
    """
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    widths = boxes[:, 2] - boxes[:, 0]
    bands = Bands(boxes)
    insets: dict[int, list[int]] = {}
    for i in np.lexsort((boxes[:, 0], boxes[:, 1], -areas)).tolist():
        near = bands.near(*boxes[i, 1::2])
        shared = overlaps(boxes[near], boxes[i]).clip(0).prod(axis=1)
        within = (
            (shared > _MIN_INSET_SHARE_INSIDE * areas[i])
            & (areas[near] > _MIN_HOST_AREA_RATIO * areas[i])
            & (widths[near] < _MAX_HOST_WIDTH_IN_COLUMNS * column)
        )
        hosts = {host: area for host, area in zip(near[within].tolist(), shared[within], strict=True) if host in insets}
        if hosts and boxes[i, 3] - boxes[i, 1] < _MAX_INSET_HEIGHT_IN_LINES * LINE * column:
            insets[max(hosts, key=hosts.__getitem__)].append(i)
        else:
            insets[i] = []
    members = {}
    for host, own in insets.items():
        own.sort(key=lambda i: (boxes[i, 1], boxes[i, 0]))
        before = [i for i in own if boxes[i, 1] < boxes[host, 1] + _HOST_OPENING_IN_LINES * LINE * column]
        members[host] = [*before, host, *own[len(before) :]]
    return members


def in_rows(boxes: Boxes, members: Members, column: float) -> tuple[Boxes, Members]:
    """Make one box of the short ones on a line, so that a column of signatures or prices is read across."""
    boxes, members = boxes.copy(), dict(members)
    for row in _rows(boxes, list(members), column):
        boxes[row[0]] = (*boxes[row, :2].min(axis=0), *boxes[row, 2:].max(axis=0))
        members[row[0]] = [member for i in row for member in members.pop(i)]
    return boxes, members


def _rows(boxes: Boxes, free: list[int], column: float) -> list[list[int]]:
    """Return the runs of short boxes on one line of one column, from left to right."""
    own = boxes[free]
    core, (widths, heights) = cores(own, column), (own[:, 2:] - own[:, :2]).T
    short = (heights < _MAX_SHORT_HEIGHT_IN_LINES * LINE * column) & (widths < _MIN_FULL_WIDTH_IN_COLUMNS * column)
    full = (widths >= _MIN_FULL_WIDTH_IN_COLUMNS * column) & (widths < _MAX_FULL_WIDTH_IN_COLUMNS * column)
    bands, rows = Bands(own), []
    for i in np.lexsort((own[:, 1], own[:, 0])):
        if not short[i]:
            continue
        near = bands.near(*own[i, 1::2])
        beside = near[short[near] & (overlaps(core[near], core[i])[:, 1] > 0) & (core[near, 0] > core[i, 2])]
        if not len(beside):
            continue
        holders = np.flatnonzero(full & (own[:, 0] <= core[i, 0]) & (own[:, 2] >= core[i, 2]))
        if not len(holders):
            continue
        left, _, right, _ = own[holders[overlaps(core[holders], core[i])[:, 1].argmax()]]
        row = beside[(core[beside, 0] >= left) & (core[beside, 2] <= right)]
        if len(row):
            row = np.append(i, row[np.argsort(own[row, 0])])
            short[row] = False
            rows.append([free[j] for j in row])
    return rows


def widened(boxes: Boxes, column: float) -> Boxes:
    """Return the boxes' cores, with short ones stretched over the empty space beside them.

    A line takes the width of the column that it stands in. A heading that crosses a gutter is centred on what it
    governs, so it grows equally both ways until it meets something.
    """
    core = cores(boxes, column)
    wide = core.copy()
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    tall = heights > _MAX_WIDENED_HEIGHT_IN_LINES * LINE * column
    margins = core[:, 0].min(), core[:, 2].max()
    bands = Bands(boxes)
    for i in np.lexsort((boxes[:, 1], boxes[:, 0], -widths)):
        if tall[i]:
            continue
        x0, _, x1, _ = core[i]
        others = bands.near(boxes[i, 1] - column / 2, boxes[i, 3] + column / 2)
        outer, inner = boxes[others], core[others]
        across, down = overlaps(inner, core[i]).T
        beside = (overlaps(outer, boxes[i])[:, 1] > _MIN_SHARED_HEIGHT_SHARE * heights[i]) & (across <= 0)
        left = wide[others[beside & (inner[:, 0] < x0)], 2].max(initial=margins[0])
        right = wide[others[beside & (inner[:, 0] > x0)], 0].min(initial=margins[1])
        near = (
            (across > 0)
            & (down > -column / 2)
            & (widths[others] > _MIN_NEIGHBOUR_WIDTH_IN_COLUMNS * column)
            & (others != i)
        )
        holders = np.flatnonzero(near & (outer[:, 0] <= x0) & (outer[:, 2] >= x1))
        crossed = inner[near & (inner[:, 1] > core[i, 1])]
        if not beside.any() and abs(x0 + x1 - left - right) < _MAX_MARGIN_DIFFERENCE_IN_COLUMNS * column:
            wide[i, ::2] = left, right
        elif len(holders):
            own = inner[holders[down[holders].argmax()]]
            wide[i, ::2] = min(max(own[0], left), x0), max(min(own[2], right), x1)
        elif len(crossed) and gaps(crossed[:, 0], crossed[:, 2]):
            reach = max(min(x0 - left, right - x1) - _CLEARANCE_IN_COLUMNS * column, 0)
            wide[i, ::2] = x0 - reach, x1 + reach
    return wide
