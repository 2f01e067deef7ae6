"""The working copy of a scan, on which its layout is found."""

import cv2
import numpy as np
from numpy.typing import NDArray

from typecase.images.contrast import even
from typecase.images.measure import line_pitch, resized
from typecase.images.straight import Frame, Grey

LINE = 18
"""Pixels between the lines of a working copy, so that one set of distances serves every resolution."""
INK, FAINT_INK = 165, 205
_MOST_PIXELS = 30e6


def page_pitch(scan: Grey) -> float:
    return line_pitch(scan) or max(LINE, max(scan.shape) / 100)


def working_copy(scan: Grey, pitch: float | None = None) -> tuple[Grey, float]:
    """The scan with even contrast and its lines `LINE` apart, and the scale that made it so."""
    scale = min(LINE / (pitch or page_pitch(scan)), (_MOST_PIXELS / scan.size) ** 0.5)
    return even(resized(scan, scale), LINE), scale


def small_letters(page: Grey) -> NDArray[np.uint8]:
    """A mask of what is the size of text on a working copy."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats((page < INK).view(np.uint8))
    widths, heights = stats[:, 2], stats[:, 3]
    chosen = (heights >= 4) & (heights < 1.5 * LINE) & (widths < 5 * LINE)
    chosen[0] = False
    return np.asarray(chosen[np.asarray(labels, np.int32)], np.uint8)


def turned(page: Grey, skew: float, outside: int = 255) -> Grey:
    height, width = page.shape
    matrix = Frame(width, height, skew).matrix()
    return np.asarray(cv2.warpAffine(page, matrix, (width, height), borderValue=(outside,)), np.uint8)
