"""Masks and boxes on the working copy of a page, which is scaled so that its lines are `LINE` pixels apart."""

import cv2
import numpy as np
from numpy.typing import NDArray

from typecase.formats.records import Box
from typecase.images.contrast import box
from typecase.images.prepare import LINE as LINE

Mask = NDArray[np.uint8]
"""An image that is 1 where something is present, and 0 elsewhere."""
Boxes = NDArray[np.int64]
"""A row of left, top, right and bottom for each box."""


def opened(mask: Mask, width: float, height: float) -> Mask:
    """Return the parts of a mask in which a rectangle of this size fits."""
    return np.asarray(cv2.morphologyEx(mask, cv2.MORPH_OPEN, box(width, height)), np.uint8)


def closed(mask: Mask, width: float, height: float) -> Mask:
    """Return the mask, with gaps up to this size filled."""
    return np.asarray(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, box(width, height)), np.uint8)


def grown(mask: Mask, width: float, height: float) -> Mask:
    """Return the mask dilated by a rectangle of this size."""
    return np.asarray(cv2.dilate(mask, box(width, height)), np.uint8)


def without(mask: Mask, other: Mask) -> Mask:
    """Return the parts of `mask` that are not in `other`."""
    return (mask > other).view(np.uint8)


class Blobs:
    """The connected components of a mask."""

    def __init__(self, mask: Mask) -> None:
        _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
        self.labels = np.asarray(labels, np.int32)
        """For each pixel, its blob's index plus 1, or 0 for the background."""
        left, top, self.widths, self.heights, self.areas = np.asarray(stats[1:], np.int64).T
        self.boxes: Boxes = np.column_stack((left, top, left + self.widths, top + self.heights))

    def mask(self, chosen: NDArray[np.bool_]) -> Mask:
        """Return a mask of the blobs for which `chosen` is true."""
        return np.append(False, chosen).view(np.uint8)[self.labels]


class Centres:
    """Finds the boxes that are centred in a rectangle, without looking at all of a page's."""

    def __init__(self, boxes: Boxes) -> None:
        x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2).T
        self._downwards = np.argsort(y, kind="stable")
        self._x, self._y = x[self._downwards], y[self._downwards]

    def within(self, outer: Box) -> NDArray[np.intp]:
        """Return the indices of the boxes whose centres lie in `outer`."""
        first, last = np.searchsorted(self._y, outer[1::2])
        x = self._x[first:last]
        return np.asarray(self._downwards[first:last][(x >= outer[0]) & (x < outer[2])], np.intp)


def painted(shape: tuple[int, ...], boxes: Boxes) -> Mask:
    """Return a mask of this shape in which the boxes are filled."""
    mask = np.zeros(shape, np.uint8)
    for x0, y0, x1, y1 in boxes.clip(0).tolist():
        mask[y0:y1, x0:x1] = 1
    return mask


def as_boxes(boxes: list[Box]) -> Boxes:
    return np.array(boxes, np.int64).reshape(-1, 4)


def around(boxes: Boxes) -> Box:
    """Return the smallest box that holds all of these."""
    (x0, y0), (x1, y1) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
    return x0, y0, x1, y1


def centred_in(boxes: Boxes, outer: Box) -> NDArray[np.bool_]:
    """Tell, for each box, whether its centre lies in `outer`."""
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    return np.asarray(((centres >= outer[:2]) & (centres < outer[2:])).all(axis=1))


def area(box: Box) -> int:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def shared(one: Box, other: Box) -> int:
    """Return the area in which two boxes overlap."""
    return area((max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])))
