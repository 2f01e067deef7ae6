"""Leads the `rules` segmenter from a scan to its crops."""

from dataclasses import replace

import numpy as np

from newspaper_assets.crops.records import Crop
from newspaper_assets.crops.rules.blocks import find_blocks
from newspaper_assets.crops.rules.boxes import with_boxes
from newspaper_assets.crops.rules.components import find_marks
from newspaper_assets.crops.rules.masks import LINE, Mask
from newspaper_assets.crops.rules.merging import tidied
from newspaper_assets.crops.rules.separators import find_columns
from typecase.formats.records import Box
from typecase.images.measure import skew_of
from typecase.images.prepare import small_letters, turned, working_copy
from typecase.images.straight import Frame, Grey

_MARGIN_IN_PIXELS = 3
_MIN_SPREAD_ASPECT_RATIO = 1.1
_MIN_SPREAD_WIDTH_IN_LINES = 30
_MIN_FOLD_SHARE_OF_WIDTH = 0.42
_MAX_FOLD_SHARE_OF_WIDTH = 0.58
_MAX_FOLD_TO_TEXT_INK_RATIO = 0.15


def segment(scan: Grey) -> list[tuple[Frame, list[Crop]]]:
    """Return each leaf's crops, with the frame that straightens it. The leaves of a spread seldom lie at one angle."""
    page, scale = working_copy(scan)
    letters = small_letters(page)
    skew = skew_of(letters, LINE)
    sides = _leaves(letters, skew)
    leaves = []
    for leaf, side in enumerate(sides):
        own = np.where(side, page, np.uint8(255)) if len(sides) > 1 else page
        frame = Frame(scan.shape[1], scan.shape[0], skew_of(letters & side, LINE) if len(sides) > 1 else skew)
        crops = _crops(turned(own, frame.skew))
        leaves.append((frame, [replace(_full_size(crop, scale, frame), leaf=leaf) for crop in crops]))
    return leaves


def _leaves(letters: Mask, skew: float) -> list[Mask]:
    """Return a mask for each leaf: two for a spread, and else one.

    A spread is wider than tall, and has a strip with no text, much wider than a gutter, near its middle.
    """
    height, width = letters.shape
    whole = [np.ones_like(letters)]
    if width < _MIN_SPREAD_ASPECT_RATIO * height or width < _MIN_SPREAD_WIDTH_IN_LINES * LINE:
        return whole
    profile = np.convolve(turned(letters, skew, 0).mean(axis=0), np.ones(3 * LINE) / (3 * LINE), "same")
    first, last = round(_MIN_FOLD_SHARE_OF_WIDTH * width), round(_MAX_FOLD_SHARE_OF_WIDTH * width)
    fold = first + int(profile[first:last].argmin())
    sides = min(np.quantile(profile[:fold], 0.7), np.quantile(profile[fold:], 0.7))
    if profile[fold] >= _MAX_FOLD_TO_TEXT_INK_RATIO * sides:
        return whole
    x, y = np.arange(width)[None, :], np.arange(height)[:, None]
    right = x + (y - height / 2) * np.tan(np.radians(skew)) >= fold
    return [(~right).view(np.uint8), right.view(np.uint8)]


def _crops(page: Grey) -> list[Crop]:
    marks = find_marks(page)
    if not len(marks.letters):
        return [Crop((x0, y0, x1, y1), "picture") for x0, y0, x1, y1 in marks.pictures.tolist()]
    columns = find_columns(marks)
    crops = tidied(with_boxes(find_blocks(marks, columns), marks, columns), marks)
    crops.sort(key=lambda crop: (crop.box[1], crop.box[0]))
    return [replace(crop, confidence=_clear_share(marks.text, crop.box)) for crop in crops]


def _clear_share(text: Mask, box: Box) -> float:
    """Return the share of a crop's edge that cuts through no letter."""
    x0, y0, x1, y1 = np.add(box, (-_MARGIN_IN_PIXELS, -_MARGIN_IN_PIXELS, _MARGIN_IN_PIXELS, _MARGIN_IN_PIXELS)).clip(
        0, np.tile(text.shape[::-1], 2) - 1
    )
    return round(1 - float(np.concatenate((text[[y0, y1], x0:x1].ravel(), text[y0:y1, [x0, x1]].ravel())).mean()), 3)


def _full_size(crop: Crop, scale: float, frame: Frame) -> Crop:
    """Return a crop of the working copy in the pixels of the full-size scan."""

    def placed(box: Box, margin: int) -> Box:
        edges = np.add(box, (-margin, -margin, margin, margin)) / scale
        x0, y0, x1, y1 = edges.round().clip(0, (frame.width, frame.height) * 2).astype(int).tolist()
        return x0, y0, x1, y1

    return replace(
        crop,
        box=placed(crop.box, _MARGIN_IN_PIXELS),
        type_size=crop.type_size and round(crop.type_size / scale, 1),
        rule_above=crop.rule_above and placed(crop.rule_above, 0),
    )
