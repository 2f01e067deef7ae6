"""Maps between the upright original and the straightened page, on which layout and OCR work."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from typecase.formats.records import Box

Grey = NDArray[np.uint8]
"""Rows of pixels, from 0 for black to 255 for white."""


def quarter_turned(image: Grey, turn: int) -> Grey:
    """Return the image turned clockwise by 0, 90, 180 or 270 degrees."""
    return np.ascontiguousarray(np.rot90(image, -turn // 90)) if turn else image


@dataclass(frozen=True, slots=True)
class Frame:
    """A page turned about its centre, on a canvas of the same size."""

    width: int
    height: int
    skew: float = 0.0
    """Degrees anticlockwise by which the original is turned to make its lines level."""

    def matrix(self) -> NDArray[np.float64]:
        """Return the affine transform from the original to the straightened page."""
        return np.asarray(cv2.getRotationMatrix2D((self.width / 2, self.height / 2), self.skew, 1), np.float64)

    def corners(self, box: Box) -> NDArray[np.float64]:
        """Return where the corners of a straight box lie in the original, clockwise from the top left."""
        x0, y0, x1, y1 = box
        points = np.array([(x0, y0, 1), (x1, y0, 1), (x1, y1, 1), (x0, y1, 1)], np.float64)
        return np.asarray(points @ cv2.invertAffineTransform(self.matrix()).T, np.float64)

    def to_original(self, box: Box) -> Box:
        """Return the smallest box of the original that holds a straight box."""
        corners = self.corners(box).round().clip(0, (self.width, self.height)).astype(int)
        (x0, y0), (x1, y1) = corners.min(axis=0).tolist(), corners.max(axis=0).tolist()
        return x0, y0, x1, y1

    def straight_corners(self, boxes: Sequence[Box]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the top left and bottom right corners on the straightened page of words' boxes in the original."""
        edges = np.array(boxes, np.float64)
        sizes = edges[:, 2:] - edges[:, :2]
        centres = np.c_[(edges[:, :2] + edges[:, 2:]) / 2, np.ones(len(edges))] @ self.matrix().T
        # A word's upright box is larger than the word by the slant of its sides.
        halves = (sizes - sizes[:, ::-1] * abs(np.sin(np.radians(self.skew)))).clip(1) / 2
        return centres - halves, centres + halves

    def cut(self, original: Grey, box: Box) -> Grey:
        """Return the pixels of a straight box. Only they are turned, so a large page is never copied."""
        x0, y0, x1, y1 = box
        if not self.skew:
            return original[y0:y1, x0:x1]
        matrix = self.matrix()
        matrix[:, 2] -= (x0, y0)
        turned = cv2.warpAffine(original, matrix, (x1 - x0, y1 - y0), borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(turned, np.uint8)
