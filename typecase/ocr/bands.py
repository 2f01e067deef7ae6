"""Cuts a block of print where its type changes size, and clears away what is not its own."""

from itertools import groupby, pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from typecase.formats.records import Box
from typecase.images.contrast import box
from typecase.images.straight import Grey

# Pixels darker than these grey levels are the ink of letters, and of rules.
_INK_GREY, _RULE_GREY = 150, 190
_TYPE_SIZE_STEP = 1.6
"""The ratio between one class of type size and the next."""
# These sizes are in line pitches.
_MIN_COLUMN_RULE_HEIGHT, _MAX_COLUMN_RULE_WIDTH = 1.2, 0.15
_MIN_CROSS_RULE_WIDTH, _MAX_CROSS_RULE_HEIGHT = 4, 0.3
_MAX_SPECK_SIZE = 0.2
_MIN_DOTS_IN_LEADER = 3
_MAX_GAP_INK_RATIO = 0.3
"""The most ink in a row between two lines, as a share of the ink in the darkest row nearby."""
_MAX_BLANK_ROW_INK_SHARE = 0.01


class Band(NamedTuple):
    """A horizontal strip of a block, whose type is of one size."""

    top: int
    bottom: int
    shrink: float
    """The scale that brings its letters near the size of the text's."""


def cleared(image: Grey, own: Box, pitch: float) -> Grey:
    """Return the image without column rules, specks, or the neighbouring letters whose middle lies outside `own`."""
    ink = (image < _INK_GREY).view(np.uint8)
    faint_ink = (image < _RULE_GREY).view(np.uint8)
    rules = cv2.morphologyEx(cv2.dilate(faint_ink, box(3, 1)), cv2.MORPH_OPEN, box(1, 4 * pitch))
    edge = round(0.6 * pitch)
    rules[:, own[0] + edge : max(0, own[2] - edge)] = 0
    _, labels, stats, _ = cv2.connectedComponentsWithStats((ink > rules).view(np.uint8))
    left, top, width, height = stats[:, :4].T
    x, y = left + width / 2, top + height / 2
    foreign = (x < own[0]) | (x > own[2]) | (y < own[1]) | (y > own[3])
    at_side = (x < own[0] + edge) | (x > own[2] - edge)
    foreign |= (height > _MIN_COLUMN_RULE_HEIGHT * pitch) & (width < _MAX_COLUMN_RULE_WIDTH * pitch) & at_side
    foreign |= (width > _MIN_CROSS_RULE_WIDTH * pitch) & (height < _MAX_CROSS_RULE_HEIGHT * pitch)
    # A speck between the lines can lead Tesseract's baseline astray.
    tiny = np.maximum(width, height) < _MAX_SPECK_SIZE * pitch
    tiny[0] = True
    near_letters = cv2.dilate((~tiny & ~foreign)[labels].view(np.uint8), box(3 * pitch, 0.5 * pitch))
    middles, dots = (y.astype(int), x.astype(int)), np.zeros_like(ink)
    dots[middles] = tiny
    in_a_leader = cv2.boxFilter(dots, -1, (round(5 * pitch) | 1, 5), normalize=False)[middles] >= _MIN_DOTS_IN_LEADER
    foreign |= tiny & (near_letters[middles] == 0) & ~in_a_leader
    foreign[0] = False
    kept = ~foreign
    kept[0] = False
    erased = cv2.dilate(foreign[labels].view(np.uint8) | rules, box(5, 5))
    erased[: own[1]], erased[own[3] :], erased[:, : own[0]], erased[:, own[2] :] = 1, 1, 1, 1
    return np.where(erased > cv2.dilate(kept[labels].view(np.uint8), box(3, 3)), np.uint8(255), image)


def gaps_between_lines(image: Grey, pitch: float) -> NDArray[np.intp]:
    """Return the rows at which the block can be cut with least harm to its letters."""
    ink = cv2.blur((image < _INK_GREY).mean(axis=1, dtype=np.float32)[:, None], (1, 3))
    window = box(1, 0.9 * pitch)
    lightest, darkest = cv2.erode(ink, window), cv2.dilate(ink, box(1, 2 * pitch))
    clear = ((ink <= lightest) & (ink <= _MAX_GAP_INK_RATIO * darkest)).ravel()
    runs = np.flatnonzero(np.diff(clear, prepend=False, append=False)).reshape(-1, 2)
    return np.asarray(runs.sum(axis=1) // 2, np.intp)


def bands_of(image: Grey, pitch: float, longest: int) -> list[Band]:
    """Return the block's bands of one type size, each at most `longest` pixels high.

    Tesseract takes a block's letters to be of one size, and drops those that are much larger than the rest.
    """
    _, _, stats, centres = cv2.connectedComponentsWithStats((image < _INK_GREY).view(np.uint8))
    letter = stats[1:, cv2.CC_STAT_HEIGHT] > _MAX_SPECK_SIZE * pitch
    heights, middles = stats[1:, cv2.CC_STAT_HEIGHT][letter], centres[1:, 1][letter]
    if not len(heights):
        return []
    blank = (image < _INK_GREY).mean(axis=1) < _MAX_BLANK_ROW_INK_SHARE
    cuts = np.flatnonzero(np.diff(blank, prepend=False, append=False)).reshape(-1, 2).sum(axis=1) // 2
    cuts = np.unique([0, *cuts, len(image)])
    line_of = np.searchsorted(cuts, middles, "right") - 1
    sizes = {line: float(np.quantile(heights[line_of == line], 0.7)) / (0.6 * pitch) for line in np.unique(line_of)}
    # One class for the text, and one for each further step in size.
    classes = {line: max(0, int(np.log(size) / np.log(_TYPE_SIZE_STEP))) for line, size in sizes.items()}
    runs = [list(lines) for _, lines in groupby(classes, classes.__getitem__)]
    edges = [0, *(int(cuts[run[0]]) for run in runs[1:]), len(image)]
    bands = []
    for run, (top, bottom) in zip(runs, pairwise(edges), strict=True):
        shrink = 1.2 / float(np.median([sizes[line] for line in run])) if classes[run[0]] else 1
        # A long column is read in parts, and never made smaller.
        gaps = gaps_between_lines(image[top:bottom], pitch) + top if bottom - top > longest else ()
        while bottom - top > longest:
            cut = max((int(gap) for gap in gaps if top + longest / 2 < gap <= top + longest), default=top + longest)
            bands.append(Band(top, cut, shrink))
            top = cut
        bands.append(Band(top, bottom, shrink))
    return bands
