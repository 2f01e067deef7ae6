"""Reads a leaf column by column: next comes the leftmost box that has nothing unread above it.

A headline across columns lies under what ends above it and over what it heads, so it needs no rule of its own. A
printed rule is a box without text, and parts a feuilleton from the news in the same way.
"""

from collections.abc import Sequence

import numpy as np

from newspaper_assets.reading_order.geometry import Boxes, Indices, column_width, cores, lean, levelled
from newspaper_assets.reading_order.pieces import pieces, widened
from newspaper_assets.reading_order.sections import section_breaks


def column_order(boxes: Boxes, rules: Boxes, texts: Sequence[str]) -> list[int]:
    slope = lean(boxes, column_width(boxes))
    boxes, rules = levelled(boxes, slope), levelled(rules, slope)
    column = column_width(boxes)
    boxes, members = pieces(boxes, column)
    breaks = section_breaks(boxes, column, [texts[own[0]] for own in members])
    wide, rules = widened(boxes, column), cores(rules, column)
    order = _sweep(np.vstack((wide, rules, *([-np.inf, level, np.inf, level] for level in breaks))))
    return [member for piece in order if piece < len(members) for member in members[piece]]


def _sweep(boxes: Boxes) -> Indices:
    downwards = np.lexsort((boxes[:, 3], boxes[:, 2], boxes[:, 0], boxes[:, 1]))
    left, _, right, _ = boxes[downwards].T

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
