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


def leaf_pitch(scan: Grey) -> float:
    """As `page_pitch`, for a page that may hold one line, such as a half-title. Its letters' bars pass for lines."""
    pitch, height = page_pitch(scan), _letter_height(scan)
    return pitch if height < pitch else 1.7 * height


def _letter_height(scan: Grey) -> float:
    """The usual height of marks that stand beside their like, as letters do and dust does not. 0 if there are none."""
    from scipy.spatial import KDTree  # type: ignore[import-untyped]

    scale = min(1, 1600 / max(scan.shape))
    stats = cv2.connectedComponentsWithStats((even(resized(scan, scale), 3 * LINE) < INK).view(np.uint8))[2][1:]
    lefts, tops, widths, heights, _ = np.asarray(stats[stats[:, 3] >= 5], np.float64).T
    if len(heights) < 3:
        return 0
    feet = np.column_stack([lefts + widths / 2, 4 * (tops + heights)])
    distances, nearest = (np.asarray(found)[:, 1] for found in KDTree(feet).query(feet, k=2))
    letters = heights[(distances < 2 * heights) & (np.abs(np.log(heights[nearest] / heights)) < 0.5)]
    if len(letters) < 3:
        return 0
    return float(np.quantile(letters, 0.5, weights=letters, method="inverted_cdf")) / scale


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
