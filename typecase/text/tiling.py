"""Where the subject changes in a run of texts: Hearst's TextTiling and Choi's C99."""

from bisect import bisect
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from typecase.models import Model
from typecase.text.vectors import Band, similarities

Method = Literal["texttiling", "c99"]
Scores = NDArray[np.float64]
Mask = NDArray[np.bool_]

_WINDOW = 5
_C99_BAND, _C99_MARGIN, _C99_MASK = 80, 16, 9
_C99_SHORTEST = 3
# Puts C99's usual cut-off, 1.2 standard deviations, at 1, so that callers need one scale for both methods.
_C99_SHIFT = 0.2
_UNCHOSEN = -9.0


def strengths(texts: Sequence[str], method: Method, vectors: Model, breaks: Mask, free: Mask) -> Scores:
    """Return how strongly the subject changes before each text, in standard deviations.

    A cut may fall before a text that is marked in `breaks`, where print already has one, or in `free`, where the method
    must find the exact place itself. Elsewhere the strength is minus infinity.
    """
    if len(texts) < 2:
        return np.full(len(texts), -np.inf)
    allowed = breaks | free
    allowed[0] = False
    if method == "c99":
        scores = _c99(similarities(texts, vectors, _C99_BAND), allowed)
    else:
        depths, valleys = _depths(_cohesion(similarities(texts, vectors, 2 * _WINDOW)))
        # A slope is no place to cut, unless nothing better is in reach.
        scores = _standardised(depths) + np.where(breaks | valleys, 0, _UNCHOSEN)
    return np.where(allowed, scores, -np.inf)


def choose_cuts(
    scores: Scores, sizes: Sequence[int], *, cutoff: float, shortest: int, longest: int, fixed: Sequence[int] = ()
) -> list[int]:
    """Return each segment's first text. Strong cuts go first; a weak one is made only in a segment over `longest`."""
    if not len(sizes):
        return []
    offsets = [0, *np.cumsum(sizes).tolist()]
    cuts = sorted({0, *fixed, len(sizes)})
    order = np.argsort(-scores, kind="stable")[: np.isfinite(scores).sum()]
    for index, strong in zip(order.tolist(), (scores[order] >= cutoff).tolist(), strict=True):
        place = bisect(cuts, index)
        before, after = offsets[index] - offsets[cuts[place - 1]], offsets[cuts[place]] - offsets[index]
        if before >= shortest and after >= shortest and (strong or before + after > longest):
            cuts.insert(place, index)
    return cuts[:-1]


def _cohesion(band: Band) -> Scores:
    """Return, before each text, the cosine between the sums of the `_WINDOW` vectors on either side, smoothed."""
    count = len(band)
    sums = np.cumsum(np.pad(band, ((_WINDOW + 1, _WINDOW), (0, 0))), axis=0, dtype=np.float64).T

    def pairs(distance: int, first: int, stop: int) -> Scores:
        """Return, for each gap, the sum of `band[i, distance]` over `gap + first <= i < gap + stop`."""
        column: Scores = sums[distance]
        return column[_WINDOW + stop :][:count] - column[_WINDOW + first :][:count]

    across, left, right = np.zeros((3, count))
    for distance in range(2 * _WINDOW):
        across += pairs(distance, max(-_WINDOW, -distance), min(0, _WINDOW - distance))
        if distance < _WINDOW:
            times = 2 if distance else 1
            left += times * pairs(distance, -_WINDOW, -distance)
            right += times * pairs(distance, 0, _WINDOW - distance)
    cosines = (across / np.sqrt(np.maximum(left * right, 1e-6)))[1:]
    smooth = np.convolve(np.pad(cosines, 1, mode="edge"), [0.25, 0.5, 0.25], mode="valid")
    # Rounding keeps the error of the running sums from making valleys in a flat stretch.
    return np.round(np.concatenate([smooth[:1], smooth]), 7)


def _depths(cohesion: Scores) -> tuple[Scores, Mask]:
    """Return the climb from each gap to the peak on its left plus that on its right, and which gaps are valleys."""
    left, right = _climb(cohesion), _climb(cohesion[::-1])[::-1]
    return left + right, (left > 0) & (right > 0)


def _climb(values: Scores) -> Scores:
    is_peak = np.concatenate([[True], values[1:] > values[:-1]])
    peaks = np.maximum.accumulate(np.where(is_peak, np.arange(len(values)), 0))
    return np.asarray(values[peaks] - values)


def _standardised(values: Scores) -> Scores:
    return (values - values.mean()) / max(float(values.std()), 1e-9) if len(values) else values


def _c99(band: Band, allowed: Mask) -> Scores:
    """Return C99's score for each gap. It is quadratic, so it runs in overlapping windows and uses their middles."""
    count = len(band)
    scores = np.full(count, _UNCHOSEN)
    for start in range(0, max(1, count - 2 * _C99_MARGIN), _C99_BAND - 2 * _C99_MARGIN):
        stop = min(start + _C99_BAND, count)
        indices = np.arange(stop - start)
        matrix = band[start + np.minimum.outer(indices, indices), abs(np.subtract.outer(indices, indices))]
        skip = _C99_MARGIN if start else 0
        scores[start + skip : stop] = _divide(_ranks(matrix), allowed[start:stop])[skip:]
    return scores


def _ranks(matrix: Band) -> Scores:
    """Return each cell as the share of the cells around it that are lower."""
    size, radius = len(matrix), _C99_MASK // 2
    padded = np.pad(matrix, radius, constant_values=np.inf)
    around = np.lib.stride_tricks.sliding_window_view(padded, (size, size))
    inside = np.convolve(np.ones(size), np.ones(_C99_MASK))[radius : radius + size]
    return np.asarray((around < matrix).sum(axis=(0, 1), dtype=np.uint8) / (np.outer(inside, inside) - 1))


def _divide(ranks: Scores, allowed: Mask) -> Scores:
    """Cut again and again where it raises the density of ranks inside segments most. A cut's score is its gain."""
    size = len(ranks)
    sums = np.pad(ranks.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    inside = np.add.outer(sums.diagonal(), sums.diagonal()) - sums - sums.T  # The square between any two edges.
    gaps = np.flatnonzero(allowed)
    left, right = np.zeros_like(gaps), np.full_like(gaps, size)
    total, area = inside[0, size], size**2
    cuts, densities = [], [total / area]
    while (room := np.minimum(gaps - left, right - gaps) >= _C99_SHORTEST).any():
        gaps, left, right = gaps[room], left[room], right[room]
        totals = total - inside[left, right] + inside[left, gaps] + inside[gaps, right]
        areas = area - 2 * (gaps - left) * (right - gaps)
        best = (totals / areas).argmax()
        cut, total, area = gaps[best], totals[best], areas[best]
        if total / area <= densities[-1]:
            break
        left = np.where((left < cut) & (cut <= gaps), cut, left)
        right = np.where((gaps < cut) & (cut < right), cut, right)
        cuts.append(cut)
        densities.append(total / area)
    scores = np.full(size, _UNCHOSEN)
    # A cut is at least as strong as any later one, which it made possible.
    scores[cuts] = np.maximum.accumulate(_standardised(np.diff(densities))[::-1])[::-1] - _C99_SHIFT
    return scores
