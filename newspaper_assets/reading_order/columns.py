"""Reads a leaf column by column: next comes the leftmost box that has nothing unread above it.

A headline across columns lies under what ends above it and over what it heads, so it needs no rule of its own. A
printed rule is a box without text, and parts a feuilleton from the news in the same way.
"""

from collections.abc import Sequence

import numpy as np

from newspaper_assets.reading_order.continuation import ends_open, opens_midway
from newspaper_assets.reading_order.geometry import LINE, Boxes, Indices, Mask, column_width, cores, lean, levelled
from newspaper_assets.reading_order.pieces import in_rows, widened, with_insets
from newspaper_assets.reading_order.sections import section_breaks

_MIN_WIDTH_IN_COLUMNS, _MAX_ONE_COLUMN_WIDTH_IN_COLUMNS = 0.8, 1.2
_MIN_WIDE_WIDTH_IN_COLUMNS = 1.8
_MAX_GAP_IN_LINES = 1.5


def column_order(boxes: Boxes, rules: Boxes, texts: Sequence[str], pictures: Mask) -> list[int]:
    """Return the indices of one leaf's boxes in reading order."""
    slope = lean(boxes, column_width(boxes))
    boxes, rules = levelled(boxes, slope), levelled(rules, slope)
    column = column_width(boxes)
    boxes = _kept_to_columns(boxes, texts, column)
    members = with_insets(boxes, column)
    breaks = section_breaks(boxes[list(members)], column, [texts[i] for i in members])
    boxes, members = in_rows(boxes, members, column)
    kept = list(members)
    across_leaf = [(-np.inf, level, np.inf, level) for level in breaks]
    swept = np.vstack((widened(boxes[kept], column), cores(rules, column), *across_leaf))
    for picture in np.flatnonzero(pictures[kept]):
        _let_text_pass(swept, swept[picture].copy(), [texts[i] for i in kept], column)
    return [member for piece in _sweep(swept) if piece < len(kept) for member in members[kept[piece]]]


def _kept_to_columns(boxes: Boxes, texts: Sequence[str], column: float) -> Boxes:
    """Return the boxes, with each wide one confined to a column that runs through it in mid-sentence.

    Such a box was cut wrongly, and has taken in something beside the column. Left wide, it would break the column off.
    """
    kept, (x0, y0, x1, y1) = boxes.copy(), boxes.T
    is_column = (x1 - x0 < _MAX_ONE_COLUMN_WIDTH_IN_COLUMNS * column) & (x1 - x0 > _MIN_WIDTH_IN_COLUMNS * column)
    reach = _MAX_GAP_IN_LINES * LINE * column
    for wide in np.flatnonzero(x1 - x0 > _MIN_WIDE_WIDTH_IN_COLUMNS * column).tolist():
        if not opens_midway(texts[wide]):
            continue
        is_flush = is_column & (np.minimum(abs(x0 - x0[wide]), abs(x1 - x1[wide])) < reach)
        below = np.flatnonzero(is_flush & (abs(y0 - y1[wide]) < 2 * reach))
        for above in np.flatnonzero(is_flush & (abs(y1 - y0[wide]) < reach)).tolist():
            if ends_open(texts[above]) and (abs(x0[below] - x0[above]) < reach).any():
                kept[wide, ::2] = x0[above], x1[above]
                break
    return kept


def _let_text_pass(boxes: Boxes, picture: Boxes, texts: Sequence[str], column: float) -> None:
    """Confine a wide picture, with its caption and rules, to its first column if a sentence there jumps over it."""
    left, top, right, _ = picture
    x0, y0, x1, y1 = boxes[: len(texts)].T
    in_column = (x1 > left) & (x0 < left + column / 2) & (x1 - x0 < _MAX_ONE_COLUMN_WIDTH_IN_COLUMNS * column)
    above, below = np.flatnonzero(in_column & (y0 < top)), np.flatnonzero(in_column & (y0 > top))
    if right - left < _MAX_ONE_COLUMN_WIDTH_IN_COLUMNS * column or not len(above) or not len(below):
        return
    before, after = above[y0[above].argmax()], below[y0[below].argmin()]
    if ends_open(texts[before]) and opens_midway(texts[after]):
        between = (boxes[:, 1] > y1[before]) & (boxes[:, 1] < y0[after])
        within = (boxes[:, 0] > left - column / 2) & (boxes[:, 2] < right + column / 2)
        boxes[between & within, ::2] = x0[after], x1[after]


def _sweep(boxes: Boxes) -> Indices:
    """Return the indices of the boxes, taking each time the leftmost that has nothing unread above it."""
    downwards = np.lexsort((boxes[:, 3], boxes[:, 2], boxes[:, 0], boxes[:, 1]))
    left, _, right, _ = boxes[downwards].T.copy()

    def under(i: int) -> Indices:
        return i + 1 + np.flatnonzero((left[i + 1 :] < right[i]) & (right[i + 1 :] > left[i]))

    unread_above = np.zeros(len(boxes), np.intp)
    for i in range(len(boxes)):
        unread_above[under(i)] += 1
    order = []
    for _ in boxes:
        i = int(np.where(unread_above == 0, left, np.inf).argmin())
        order.append(i)
        unread_above[i] = -1
        unread_above[under(i)] -= 1
    return downwards[order]
