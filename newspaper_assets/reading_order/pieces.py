"""Joins small boxes to what they are read with, and gives headings the width that they govern."""

import numpy as np

from newspaper_assets.reading_order.geometry import LINE, Boxes, cores, overlaps


def pieces(boxes: Boxes, column: float) -> tuple[Boxes, list[list[int]]]:
    """Larger boxes, and for each the original boxes that it holds, in reading order."""
    members = _with_insets(boxes, column)
    joined = boxes.copy()
    for row in _rows(boxes, sorted(members), column):
        joined[row[0]] = (*boxes[row, :2].min(axis=0), *boxes[row, 2:].max(axis=0))
        members[row[0]] = [member for i in row for member in members.pop(i)]
    return joined[list(members)], list(members.values())


def _with_insets(boxes: Boxes, column: float) -> dict[int, list[int]]:
    """A box within another, such as a notice's number, is read before it if in its first lines, and else after."""
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    widths = boxes[:, 2] - boxes[:, 0]
    insets: dict[int, list[int]] = {}
    for i in np.argsort(-areas, kind="stable").tolist():
        shared = overlaps(boxes, boxes[i]).clip(0).prod(axis=1)
        within = (shared > 0.7 * areas[i]) & (areas > 3 * areas[i]) & (widths < 1.5 * column)
        hosts = [host for host in np.flatnonzero(within).tolist() if host in insets]
        if hosts and boxes[i, 3] - boxes[i, 1] < 3 * LINE * column:
            insets[max(hosts, key=lambda host: shared[host])].append(i)
        else:
            insets[i] = []
    members = {}
    for host, own in insets.items():
        own.sort(key=lambda i: (boxes[i, 1], boxes[i, 0]))
        before = [i for i in own if boxes[i, 1] < boxes[host, 1] + 1.5 * LINE * column]
        members[host] = [*before, host, *own[len(before) :]]
    return members


def _rows(boxes: Boxes, free: list[int], column: float) -> list[list[int]]:
    """Runs of short boxes on one line of one column, from left to right."""
    own = boxes[free]
    core, (widths, heights) = cores(own, column), (own[:, 2:] - own[:, :2]).T
    short = (heights < 2.5 * LINE * column) & (widths < 0.8 * column)
    full = (widths >= 0.8 * column) & (widths < 1.3 * column)
    rows = []
    for i in np.lexsort((own[:, 1], own[:, 0])):
        if not short[i]:
            continue
        shared = overlaps(core, core[i])
        holders = np.flatnonzero(full & (own[:, 0] <= core[i, 0]) & (own[:, 2] >= core[i, 2]))
        if not len(holders):
            continue
        left, _, right, _ = own[holders[shared[holders, 1].argmax()]]
        row = np.flatnonzero(short & (shared[:, 1] > 0) & (shared[:, 0] <= 0) & (core[:, 0] >= left) & (core[:, 2] <= right))
        if len(row):
            row = np.append(i, row[np.argsort(own[row, 0])])
            short[row] = False
            rows.append([free[j] for j in row])
    return rows


def widened(boxes: Boxes, column: float) -> Boxes:
    """The boxes' cores, with short ones stretched over the empty space beside them.

    One that lies within the box above or below takes that box's width. One that is not flush with a column is taken
    for a centred heading, and grows equally both ways until it meets something.
    """
    core = cores(boxes, column)
    wide = core.copy()
    tall = boxes[:, 3] - boxes[:, 1] > 5 * LINE * column
    for i in np.flatnonzero(~tall):
        x0, _, x1, _ = core[i]
        across, down = overlaps(core, core[i]).T
        beside = (down > 0) & (across <= 0)
        left = core[beside & (core[:, 0] < x0), 2].max(initial=core[:, 0].min())
        right = core[beside & (core[:, 0] > x0), 0].min(initial=core[:, 2].max())
        holders = np.flatnonzero((boxes[:, 0] <= x0) & (boxes[:, 2] >= x1) & (core[:, 2] - core[:, 0] > x1 - x0) & (tall | (boxes[:, 2] - boxes[:, 0] > 0.8 * column)))
        own = core[holders[down[holders].argmax()]] if len(holders) else core[i]
        alone = not beside.any()
        offset = abs(x0 + x1 - left - right) / 2
        if alone and offset < 0.1 * column:
            wide[i, ::2] = left, right
        elif len(holders) and down[holders].max() > -column:
            wide[i, ::2] = max(own[0], left), min(own[2], right)
        else:
            reach = max(min(x0 - left, right - x1) - 0.2 * column, 0)
            wide[i, ::2] = x0 - reach, x1 + reach
        wide[i, ::2] = min(wide[i, 0], x0), max(wide[i, 2], x1)
    return wide
