"""Makes the working copy of a scan, on which its layout is found."""

import cv2
import numpy as np
from numpy.typing import NDArray

from typecase.images.contrast import even
from typecase.images.measure import line_pitch, resized
from typecase.images.straight import Frame, Grey

LINE = 18
"""Pixels between the lines of a working copy, so that one set of distances serves every resolution."""
INK, FAINT_INK = 165, 205
"""On a working copy, a pixel that is darker than these grey levels is ink, or faint ink."""
_MAX_PIXELS = 30e6
_MIN_LETTER_HEIGHT_IN_PIXELS = 4
_MAX_LETTER_HEIGHT_IN_LINES = 1.5
_MAX_LETTER_WIDTH_IN_LINES = 5


def page_pitch(scan: Grey) -> float:
    """Return the pixels between a scan's lines, or a guess from its size if they cannot be measured."""
    return line_pitch(scan) or max(LINE, max(scan.shape) / 100)


def working_copy(scan: Grey, pitch: float | None = None) -> tuple[Grey, float]:
    """Return the scan with even contrast and its lines `LINE` apart, and the scale that made it so."""
    scale = min(LINE / (pitch or page_pitch(scan)), (_MAX_PIXELS / scan.size) ** 0.5)
    return even(resized(scan, scale), LINE), scale


def small_letters(page: Grey) -> NDArray[np.uint8]:
    """Return a mask of what is the size of text on a working copy."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats((page < INK).view(np.uint8))
    widths, heights = stats[:, 2], stats[:, 3]
    chosen = (
        (heights >= _MIN_LETTER_HEIGHT_IN_PIXELS)
        & (heights < _MAX_LETTER_HEIGHT_IN_LINES * LINE)
        & (widths < _MAX_LETTER_WIDTH_IN_LINES * LINE)
    )
    chosen[0] = False
    return np.asarray(chosen[np.asarray(labels, np.int32)], np.uint8)


def turned(page: Grey, skew: float, outside: int = 255) -> Grey:
    """Return the page turned anticlockwise by `skew` degrees, with the grey level `outside` in the corners."""
    height, width = page.shape
    matrix = Frame(width, height, skew).matrix()
    return np.asarray(cv2.warpAffine(page, matrix, (width, height), borderValue=(outside,)), np.uint8)
