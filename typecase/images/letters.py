"""Finds letters of any size, on a page with too few lines to measure."""

import cv2
import numpy as np
from numpy.typing import NDArray

from typecase.formats.records import Box
from typecase.images.contrast import even
from typecase.images.measure import STEEPEST, resized
from typecase.images.prepare import INK, LINE, page_pitch
from typecase.images.straight import Grey

_MAX_SIDE_IN_PIXELS = 1600
_MIN_LETTERS_IN_ROW = 3
_PITCH_OF_CAPITALS, _PITCH_OF_TEXT = 1.7, 2.0
"""The distance between lines, as a multiple of a letter's height."""

Marks = NDArray[np.float64]
"""A row for each mark: left, top, width and height."""

_MIN_LETTER_HEIGHT_IN_PIXELS = 5

# Two marks are neighbours in a row within these limits. Vertical distances count four times.
_MAX_GAP_IN_HEIGHTS = 1.5
_MAX_VERTICAL_OFFSET_IN_HEIGHTS = 1.6
_MAX_LOG_HEIGHT_RATIO = 0.7


def leaf_pitches(scan: Grey) -> list[float]:
    """Return the line pitches to try: `page_pitch`, and another if the letters are too tall for it.

    Neither is reliable alone. The bars of a half-title's letters pass for lines, and the windows in a picture pass for
    letters.
    """
    pitch, heights = page_pitch(scan), _letters(scan)[0][:, 3]
    usual = float(np.quantile(heights, 0.5, weights=heights, method="inverted_cdf")) if len(heights) else 0
    return [pitch] if usual < pitch else [pitch, _PITCH_OF_CAPITALS * usual]


def slope_of_lines(scan: Grey) -> float:
    """Return the degrees anticlockwise that level the fullest row of letters."""
    letters, rows = _letters(scan)
    if not len(rows):
        return 0.0
    lefts, tops, widths, heights = letters[rows == np.bincount(rows).argmax()].T
    centres, feet = lefts + widths / 2, tops + heights
    # Most letters stand on the line, so the median slope between those far apart ignores the ones that hang below.
    order = np.argsort(centres)
    first, second = order[: len(order) // 2], order[-(len(order) // 2) :]
    slope = np.degrees(np.median(np.arctan2(feet[second] - feet[first], centres[second] - centres[first])))
    return float(slope) if abs(slope) <= STEEPEST else 0.0


def printed_lines(straight: Grey, most: int) -> list[tuple[Box, float]]:
    """Return the rows of letters, fullest first, each with the pitch that suits its size."""
    letters, rows = _letters(straight)
    names, counts = np.unique(rows, return_counts=True)
    lines = []
    for name in names[np.argsort(-counts, kind="stable")[:most]]:
        own = letters[rows == name]
        (x0, y0), (x1, y1) = own[:, :2].min(axis=0), (own[:, :2] + own[:, 2:]).max(axis=0)
        # The margin takes in a closing stop, and accents.
        margin = float(np.median(own[:, 3]))
        edges = np.clip((x0 - margin, y0 - margin / 4, x1 + margin, y1 + margin / 4), 0, straight.shape[::-1] * 2)
        left, top, right, bottom = map(round, edges)
        lines.append(((left, top, right, bottom), _PITCH_OF_TEXT * margin))
    return lines


def _letters(scan: Grey) -> tuple[Marks, NDArray[np.int32]]:
    """Return the marks that stand in a row with their like, as letters do and dust does not, and the row of each."""
    from scipy.sparse import coo_array  # type: ignore[import-untyped]
    from scipy.sparse.csgraph import connected_components  # type: ignore[import-untyped]
    from scipy.spatial import KDTree  # type: ignore[import-untyped]

    scale = min(1, _MAX_SIDE_IN_PIXELS / max(scan.shape))
    stats = cv2.connectedComponentsWithStats((even(resized(scan, scale), 3 * LINE) < INK).view(np.uint8))[2][1:]
    marks = np.asarray(stats[stats[:, 3] >= _MIN_LETTER_HEIGHT_IN_PIXELS, :4], np.float64) / scale
    if len(marks) < _MIN_LETTERS_IN_ROW:
        return marks[:0], np.empty(0, np.int32)
    lefts, tops, widths, heights = marks.T
    centres = np.column_stack([lefts + widths / 2, 4 * (tops + heights / 2)])
    nearest = np.asarray(KDTree(centres).query(centres, k=min(7, len(marks)))[1])
    one, other = np.repeat(np.arange(len(marks)), nearest.shape[1]), nearest.ravel()
    across, down = np.abs(centres[one] - centres[other]).T / np.maximum(heights[one], heights[other])
    gaps = across - (widths[one] + widths[other]) / 2 / np.maximum(heights[one], heights[other])
    linked = (
        (gaps < _MAX_GAP_IN_HEIGHTS)
        & (down < _MAX_VERTICAL_OFFSET_IN_HEIGHTS)
        & (np.abs(np.log(heights[one] / heights[other])) < _MAX_LOG_HEIGHT_RATIO)
    )
    rows = connected_components(coo_array((linked[linked], (one[linked], other[linked])), (len(marks),) * 2))[1]
    is_letter = np.bincount(rows)[rows] >= _MIN_LETTERS_IN_ROW
    return marks[is_letter], rows[is_letter]
