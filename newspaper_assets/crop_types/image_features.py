"""Measures what the shipped image classifier sees of a crop: its place, its ink, its letters and its lines.

Lengths are in heights of the page's usual letter, so the scan's resolution does not matter. Nothing comes from the
segmenter but the box.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from newspaper_assets.crop_types.runs import Floats
from typecase.formats.records import Box
from typecase.images.straight import Frame, Grey

_MAX_SIDE_IN_PIXELS = 2600
_INK = 165
"""A pixel darker than this is ink, where paper is 255 and the page's usual ink is about 60."""
_MARK_HEIGHTS = (0, 0.45, 0.8, 1.25, 1.7, 2.5, 4, 8, 16, np.inf)
_SURROUNDINGS_IN_LETTERS = 40

# These choose the marks from which the usual letter is measured.
_MIN_MARK_HEIGHT_IN_PIXELS = 4
_MIN_PAGE_TO_MARK_HEIGHT_RATIO = 20
_MIN_MARK_INK_IN_PIXELS = 10
_MIN_MEASURED_MARKS = 20

# These sort marks into letters and rules.
_MIN_FULL_HEIGHT_IN_LETTERS = 0.8
_MAX_MARK_TO_CROP_RATIO = 1.2
_MIN_HEIGHT_IN_LETTERS = 0.7
_MAX_LETTER_WIDTH_IN_HEIGHTS = 3
_MAX_LETTER_HEIGHT_IN_WIDTHS = 4
_MAX_RULE_THICKNESS_IN_LETTERS = 0.6
_MIN_RULE_LENGTH_IN_LETTERS = 8
_MIN_RULE_SHARE_OF_WIDTH = 0.4

# Shades are in grey levels, out of 255.
_FAINT_INK_ALLOWANCE = 30
_MIN_MIDTONE = 90
_MAX_MIDTONE = 200

# These find a crop's lines, and how each is aligned.
_MIN_COLUMN_RULE_INK_SHARE = 0.7
_MIN_RULED_HEIGHT_IN_LETTERS = 4
_MIN_ROW_INK_SHARE = 0.01
_MIN_ROW_INK_RATIO = 0.25
_FULL_ROW_PERCENTILE = 80
_MIN_LINE_HEIGHT_IN_LETTERS = 0.5
_MIN_LINE_END_INK_SHARE = 0.1
_MAX_FLUSH_MARGIN_IN_LETTERS = 1.5
_MIN_LEFT_GAP_IN_LETTERS = 5
_MIN_RIGHT_GAP_IN_LETTERS = 4


@dataclass(frozen=True)
class _Page:
    tone: Grey
    marks: Floats
    """Centre x, centre y, width, height and ink of each connected mark, from left to right."""
    letter: float
    """The height of the usual letter, in pixels."""
    printed: Floats
    """The box that holds the letters."""


def image_features(image: Grey, skew: float, boxes: Sequence[Box]) -> Floats:
    """Return a row of features for each box of the page, once that is turned by `skew`."""
    scale = min(1, _MAX_SIDE_IN_PIXELS / max(image.shape))
    page = _measured(_levelled(image, scale, skew))
    height, width = page.tone.shape
    whole = _marks(page, (0, 0, width, height))
    rows = []
    for box in boxes:
        x0, y0, x1, y1 = (round(edge * scale) for edge in box)
        x0, y0 = min(max(x0, 0), width - 1), min(max(y0, 0), height - 1)
        x1, y1 = max(x0 + 1, min(x1, width)), max(y0 + 1, min(y1, height))
        own, reach = (x0, y0, x1, y1), round(_SURROUNDINGS_IN_LETTERS * page.letter)
        # Most measures look only up and down the crop's own column, and a page may have 100,000 marks.
        column = replace(page, marks=page.marks[slice(*np.searchsorted(page.marks[:, 0], (x0, x1)))])
        around = _marks(column, (x0, max(0, y0 - reach), x1, min(height, y1 + reach)))
        marks, tone = _marks(column, own), page.tone[y0:y1, x0:x1]
        # Heavier or wider type than the page's own says more than its weight does.
        context = (*np.subtract(marks, whole)[-3:], *np.subtract(around, whole)[2:])
        setting = (*_type_sizes(column, own), *_lines(tone, page.letter))
        rows.append([*_place(page, own), *marks, *context, *_texture(tone, page.letter), *_rules(page, own), *setting])
    return np.array(rows)


def _levelled(image: Grey, scale: float, skew: float) -> Grey:
    """Return the page small and straight, with white paper and dark ink whatever the exposure."""
    size = [max(1, round(side * scale)) for side in image.shape[::-1]]
    small = np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8)
    small = Frame(size[0], size[1], skew).cut(small, (0, 0, size[0], size[1]))
    coarse = cv2.dilate(cv2.medianBlur(np.ascontiguousarray(small[::8, ::8]), 3), np.ones((9, 9), np.uint8))
    # A dark picture is not shaded paper.
    coarse = np.maximum(cv2.blur(coarse, (15, 15)), max(1, int(0.75 * np.median(coarse))))
    flat = cv2.divide(small, cv2.resize(coarse, size), scale=255)
    ink, paper = np.percentile(flat[::4, ::4], (2, 70))
    # The least contrast keeps a blank page's grain from being taken for ink.
    curve = 255 - (paper - np.arange(256)) * 215 / max(paper - ink, 60)
    return np.asarray(cv2.LUT(flat, curve.clip(0, 255).astype(np.uint8)), np.uint8)


def _measured(tone: Grey) -> _Page:
    """Find a page's marks, the height of its usual letter and its printed area."""
    _, _, stats, _ = cv2.connectedComponentsWithStats((tone < _INK).astype(np.uint8))
    x, y, width, height, ink = np.asarray(stats[1:][np.argsort(2 * stats[1:, 0] + stats[1:, 2])], np.float64).T
    marks = np.array([x + width / 2, y + height / 2, width, height, ink]).T
    sized = (
        (height >= _MIN_MARK_HEIGHT_IN_PIXELS)
        & (height < len(tone) / _MIN_PAGE_TO_MARK_HEIGHT_RATIO)
        & (ink >= _MIN_MARK_INK_IN_PIXELS)
    )
    if sized.sum() < _MIN_MEASURED_MARKS:
        return _Page(tone, marks, max(4, len(tone) / 200), np.array([0, 0, *tone.shape[::-1]], np.float64))
    letter = float(np.quantile(height[sized], 0.4, weights=width[sized].clip(0, 30), method="inverted_cdf"))
    letters = marks[sized & (height > _MIN_FULL_HEIGHT_IN_LETTERS * letter), :2]
    return _Page(tone, marks, letter, np.percentile(letters, (0.3, 99.7), axis=0).ravel())


def _place(page: _Page, box: Box) -> list[float]:
    """Measure a crop's size, its place in the printed area, and how much print lies above it."""
    x0, y0, x1, y1 = box
    size = np.maximum(page.printed[2:] - page.printed[:2], 1)
    (left, top), (right, bottom) = ((np.reshape(box, (2, 2)) - page.printed[:2]) / size).clip(-0.1, 1.1)
    x, y, _, height, _ = page.marks.T
    letters = height > _MIN_FULL_HEIGHT_IN_LETTERS * page.letter
    over = np.count_nonzero(letters & (x > x0) & (x < x1) & (y < y0))
    wide, deep = np.log((x1 - x0) / page.letter), np.log((y1 - y0) / page.letter)
    return [
        *(top, bottom, right - left, abs(left + right - 1), wide, deep, min(deep, 2), abs(wide - deep)),
        *(np.exp(-max(edge, 0) / depth) for edge in (top, bottom) for depth in (0.03, 0.15)),
        np.log1p(over * page.letter / (x1 - x0)),
        np.log1p(100 * np.count_nonzero(letters & (y < y1)) / (np.count_nonzero(letters) or 1)),
    ]


def _marks(page: _Page, box: Box) -> list[float]:
    """Measure how the ink is shared among marks of each height, how many letters there are, and how they are made."""
    x0, y0, x1, y1 = box
    x, y, width, height, _ = page.marks.T
    inside = (
        (x >= x0)
        & (x < x1)
        & (y >= y0)
        & (y < y1)
        & (width < _MAX_MARK_TO_CROP_RATIO * (x1 - x0))
        & (height < _MAX_MARK_TO_CROP_RATIO * (y1 - y0))
    )
    width, height, ink = (page.marks[inside, 2:] / (page.letter, page.letter, page.letter**2)).T
    is_rule = ink < _MAX_RULE_THICKNESS_IN_LETTERS * np.maximum(width, height)
    is_rule &= np.maximum(width, height) > _MIN_RULE_LENGTH_IN_LETTERS
    shares = np.histogram(height[~is_rule], _MARK_HEIGHTS, weights=ink[~is_rule])[0] / (ink[~is_rule].sum() + 1)
    letters, area = (height > _MIN_HEIGHT_IN_LETTERS) & ~is_rule, (x1 - x0) * (y1 - y0) / page.letter**2
    sizes = np.log(height[letters]) if letters.any() else np.zeros(1)
    return [
        np.log1p(letters.sum()),
        min(np.log1p(letters.sum()), 2.5),
        *np.sqrt(shares),
        np.sqrt(is_rule.sum() / area * 100),
        *np.percentile(sizes, (25, 50, 90, 100)),
        sizes.std(),
        np.sqrt(letters.sum() / area),
        np.sqrt(ink[~is_rule].sum() / area),
        np.log(np.median(ink[letters] / np.maximum(height, width)[letters])) if letters.any() else -1,
    ]


def _rules(page: _Page, box: Box) -> list[float]:
    """Measure how near and how frequent the rules around a crop are.

    Adverts are ruled off from one another from side to side. The decks of a headline are parted by dashes.
    """
    x0, y0, x1, y1 = box
    reach = round(_SURROUNDINGS_IN_LETTERS * page.letter)
    top = max(0, y0 - reach)
    ink = (page.tone[top : y1 + reach, x0:x1] < _INK + _FAINT_INK_ALLOWANCE).astype(np.uint8)
    # Thickened first, since a rule is seldom quite level.
    long = cv2.erode(cv2.dilate(ink, np.ones((3, 2), np.uint8)), np.ones((1, round(7 * page.letter)), np.uint8))
    cover = np.asarray(long).mean(axis=1)
    rules = top + np.flatnonzero(np.diff(np.r_[0, cover > _MIN_RULE_SHARE_OF_WIDTH]) == 1)
    nearest = (np.log1p(np.abs(rules - edge).min(initial=reach) / page.letter) for edge in (y0, y1))
    return [*nearest, np.sqrt(100 * len(rules) * page.letter / len(ink))]


def _type_sizes(page: _Page, box: Box) -> list[float]:
    """Measure a large initial, and the size of type at the crop's head, at its foot, and just above and below it."""
    x0, y0, x1, y1 = box
    x, y, width, height, ink = page.marks.T
    letters = (
        (x >= x0)
        & (x < x1)
        & (height > _MIN_HEIGHT_IN_LETTERS * page.letter)
        & (width < _MAX_LETTER_WIDTH_IN_HEIGHTS * height)
        & (height < _MAX_LETTER_HEIGHT_IN_WIDTHS * width)
    )
    x, y, height, ink = x[letters], y[letters], height[letters] / page.letter, ink[letters] / page.letter**2
    band = 4 * page.letter
    initial = height[(x < x0 + band) & (y >= y0) & (y < min(y1, y0 + 2 * band))].max(initial=1)
    found = [np.log(initial / np.median(height[own])) if (own := (y >= y0) & (y < y1)).any() else 0]
    for top, bottom in ((y0 - 3 * band, y0), (y0, y0 + band), (y1 - band, y1), (y1, y1 + 3 * band)):
        within = (y >= top) & (y < bottom)
        density = np.sqrt(within.sum() * page.letter**2 / ((bottom - top) * (x1 - x0)))
        found += [density, *(np.log(np.median(each[within])) if within.any() else 0 for each in (height, ink))]
    return found


def _texture(tone: Grey, letter: float) -> list[float]:
    """Measure a crop's greys, the direction of its strokes, and its frame.

    Photographs have even greys, drawings have slanting strokes, and adverts have frames and white space.
    """
    ink = tone < _INK
    cells = [max(1, round(side / (2 * letter))) for side in tone.shape[::-1]]
    shades = np.asarray(cv2.resize(tone, cells, interpolation=cv2.INTER_AREA), np.float64)
    across, down = (np.abs(cv2.Sobel(tone, cv2.CV_32F, dx, 1 - dx)) for dx in (1, 0))
    edges = float(across.sum() + down.sum()) + 1e3
    rim = max(1, round(1.5 * letter))
    sides = (ink[:rim].any(0), ink[-rim:].any(0), ink[:, :rim].any(1), ink[:, -rim:].any(1))
    framed = sorted(side.mean() for side in sides)
    return [
        np.sqrt(ink.mean()),
        *np.sqrt(np.histogram(shades, (0, 70, 130, 180, 220, 245, 256))[0] / shades.size),
        shades.std() / 50,
        ((tone > _MIN_MIDTONE) & (tone < _MAX_MIDTONE)).mean(),
        across.sum() / edges,
        np.minimum(across, down).sum() / edges,
        np.log1p(edges / tone.size * letter / 100),
        framed[0],
        framed[2],
    ]


def _lines(tone: Grey, letter: float) -> list[float]:
    """Measure the height, alignment, weight and rhythm of a crop's lines.

    News is set in even lines that fill the column. Adverts centre theirs, and change size.
    """
    ink = tone < _INK
    # A column rule would join every line to the next.
    ink = (
        ink[:, ink.mean(axis=0) < _MIN_COLUMN_RULE_INK_SHARE]
        if len(ink) > _MIN_RULED_HEIGHT_IN_LETTERS * letter
        else ink
    )
    profile = ink.mean(axis=1) if ink.size else np.zeros(1)
    inked = np.r_[
        False,
        profile > max(_MIN_ROW_INK_SHARE, _MIN_ROW_INK_RATIO * np.percentile(profile, _FULL_ROW_PERCENTILE)),
        False,
    ]
    spans = [
        (a, b) for a, b in np.flatnonzero(np.diff(inked)).reshape(-1, 2) if b - a > _MIN_LINE_HEIGHT_IN_LETTERS * letter
    ]
    if not spans:
        return [0.0] * 15
    heights = np.log(np.diff(spans).ravel() / letter)
    ends = np.array(
        [
            np.percentile(np.flatnonzero(ink[a:b].mean(axis=0) > _MIN_LINE_END_INK_SHARE).tolist() or [0], (1, 99))
            for a, b in spans
        ]
    )
    left, right = (ends[:, 0] - ends[:, 0].min()) / letter, (ends[:, 1].max() - ends[:, 1]) / letter
    weight = np.array([ink[a:b].mean() for a, b in spans])
    wave = profile - profile.mean()
    autocorrelations = [wave[lag:] @ wave[:-lag] for lag in range(int(1.3 * letter), min(len(wave), int(4 * letter)))]
    return [
        np.log(len(spans)),
        float(len(spans) == 1),
        *(np.median(heights), heights.max(), heights.std(), heights[0]),
        ((left < _MAX_FLUSH_MARGIN_IN_LETTERS) & (right < _MAX_FLUSH_MARGIN_IN_LETTERS)).mean(),
        ((left > 2) & (right > 2)).mean(),
        ((left > _MIN_LEFT_GAP_IN_LETTERS) & (right < _MAX_FLUSH_MARGIN_IN_LETTERS)).mean(),
        ((left < _MAX_FLUSH_MARGIN_IN_LETTERS) & (right > _MIN_RIGHT_GAP_IN_LETTERS)).mean(),
        float(right[-1] < 2),
        weight.std() / (weight.mean() + 0.01),
        np.log((weight[0] + 0.01) / (np.median(weight) + 0.01)),
        max(autocorrelations, default=0) / (wave @ wave + 1e-6),
        inked.mean(),
    ]
