"""Measures a page's line pitch and skew, on which layout and OCR rest."""

import cv2
import numpy as np
from numpy.typing import NDArray

from typecase.images.straight import Grey

STEEPEST = 12.0
"""The largest skew that is looked for, in degrees."""
_MAX_SIDE_IN_PIXELS = 4000
_TILE_ROWS = 512
_MIN_PITCH_IN_PIXELS = 7
_MAX_SAMPLED_POINTS = 60_000
_MIN_LINES_IN_TILE = 4
_MIN_TILE_DEVIATION = 1.5
_MIN_PEAK_AUTOCORRELATION = 0.25
_MIN_SHARE_OF_HIGHEST_PEAK = 0.85
_MAX_PITCH_DEVIATION_SHARE = 0.15
_MIN_AGREEING_VOTE_SHARE = 0.4
_MIN_INK_IN_SQUARE_LINES = 4
_MIN_SKEW_IN_DEGREES = 0.06


def resized(grey: Grey, scale: float) -> Grey:
    if scale == 1:
        return grey
    size = max(1, round(grey.shape[1] * scale)), max(1, round(grey.shape[0] * scale))
    return np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC), np.uint8)


def line_pitch(grey: Grey) -> float | None:
    """Return the pixels from one line of body text to the next, or None where no lines follow one another.

    Each narrow tile votes for the period of its light and dark rows, which needs no threshold and survives skew.
    """
    step = -(-max(grey.shape) // _MAX_SIDE_IN_PIXELS)
    height = grey.shape[0] // step
    rows = min(_TILE_ROWS, height)
    if rows < _MIN_LINES_IN_TILE * _MIN_PITCH_IN_PIXELS:
        return None
    strips = max(1, round(60 * grey.shape[1] / max(grey.shape)))
    profiles = cv2.resize(grey, (strips, height), interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = profiles - cv2.blur(profiles, (1, rows // 5 | 1))
    tiles = np.vstack([detail[top : top + rows].T for top in range(0, height - rows + 1, rows // 2)])
    tiles = tiles[tiles.std(axis=1) > _MIN_TILE_DEVIATION]
    autocorrelation = np.fft.irfft(np.abs(np.fft.rfft(tiles, 2 * rows)) ** 2)[:, : rows // 3]
    autocorrelation /= autocorrelation[:, :1]
    # A period counts only by how far it rises above the trough before it.
    rise = autocorrelation - np.minimum.accumulate(autocorrelation, axis=1)
    rise[:, :_MIN_PITCH_IN_PIXELS] = 0
    peaks = (
        (rise > np.roll(rise, 1, axis=1))
        & (rise >= np.roll(rise, -1, axis=1))
        & (autocorrelation > _MIN_PEAK_AUTOCORRELATION)
    )
    peaks &= rise >= _MIN_SHARE_OF_HIGHEST_PEAK * rise.max(axis=1, keepdims=True, initial=0)
    voting = peaks.any(axis=1)
    if not voting.any():
        return None
    periods = peaks[voting].argmax(axis=1)
    weights = autocorrelation[voting, periods] ** 2
    low, usual = np.quantile(periods, (0.2, 0.5), weights=weights, method="inverted_cdf")
    # On a page of adverts no spacing prevails, and the small type must not be lost.
    agreed = (
        np.average(np.abs(periods - usual) <= _MAX_PITCH_DEVIATION_SHARE * usual, weights=weights)
        > _MIN_AGREEING_VOTE_SHARE
    )
    return float(step * (usual if agreed else low))


def skew_of(letters: NDArray[np.uint8], pitch: float) -> float:
    """Return the degrees anticlockwise that straighten a page, from a mask of its letters."""
    down, across = np.nonzero(letters)
    if len(down) < _MIN_INK_IN_SQUARE_LINES * pitch**2:
        return 0.0
    chosen = np.random.default_rng(0).integers(len(down), size=min(len(down), _MAX_SAMPLED_POINTS))
    # Without the jitter, the pixel grid itself would make 0 the sharpest angle.
    x, y = np.array([across[chosen], down[chosen]]) + np.random.default_rng(1).random((2, len(chosen)))

    def sharpest(angles: NDArray[np.float64], strip: float, columns: float) -> float:
        scores = []
        for angle in np.radians(angles):
            level, plumb = y * np.cos(angle) - x * np.sin(angle), x * np.cos(angle) + y * np.sin(angle)
            score = _sharpness(level / (pitch / 5), x // strip)
            scores.append(score + columns * _sharpness(plumb / (pitch / 5), 0 * y) if columns else score)
        return float(angles[np.argmax(scores)])

    # Lines of neighbouring columns need not align, so each strip is judged alone.
    rough = sharpest(np.arange(-STEEPEST, STEEPEST + 0.1, 0.5), 8 * pitch, 0)
    # On a warped page the column edges have a say, since a crop is taller than it is wide.
    fine = round(sharpest(rough + np.arange(-1, 1.01, 0.05), 16 * pitch, 1), 2)
    return fine if abs(fine) > _MIN_SKEW_IN_DEGREES else 0.0


def _sharpness(place: NDArray[np.float64], strip: NDArray[np.float64]) -> float:
    """Return how sharply the points bunch into rows, strip by strip. It peaks where the lines are level."""
    bins = (place - place.min()).astype(np.intp)
    counts = np.bincount(bins + strip.astype(np.intp) * (bins.max() + 1)).astype(np.float64)
    return float(np.square(counts[2:] - counts[:-2]).sum())
