"""Reads a leaf column by column: next comes the leftmost box that has nothing unread above it.

A headline across columns lies under what ends above it and over what it heads, so it needs no rule of its own. A
printed rule is a box without text, and parts a feuilleton from the news in the same way.
"""

import numpy as np

from newspaper_assets.reading_order.geometry import Boxes, Indices, column_width, cores


def column_order(boxes: Boxes, rules: Boxes) -> Indices:
    column = column_width(boxes)
    order = _sweep(cores(np.vstack((boxes, rules)), column))
    return order[order < len(boxes)]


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
