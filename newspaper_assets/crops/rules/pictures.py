"""Tells drawings and photographs from large type, ornamental frames and the scan's dark border."""

import numpy as np
from numpy.typing import NDArray

from newspaper_assets.crops.rules.masks import (
    LINE,
    Blobs,
    Boxes,
    Mask,
    around,
    as_boxes,
    closed,
    grown,
    opened,
    without,
)
from typecase.formats.records import Box

Flags = NDArray[np.bool_]
"""A truth value for each blob."""

# These tell the scan's border from a picture at its edge.
_EDGE_IN_PIXELS = 4
_MIN_EDGE_PICTURE_SIDE_IN_LINES = 6
_MAX_EDGE_PICTURE_ASPECT_RATIO = 3
_MIN_EDGE_PICTURE_INK_SHARE = 0.25
_MIN_BORDER_LENGTH_IN_LINES = 3
_ALL_SIDES = 4

# A large letter is compared with its neighbours, in its own height.
_MAX_LETTER_HEIGHT_IN_LINES = 14
_MAX_LETTER_WIDTH_IN_HEIGHTS = 5
_MIN_NEIGHBOUR_HEIGHT_IN_LINES = 0.5
_MIN_NEIGHBOUR_INK_SHARE = 0.15
_MAX_BASELINE_SHIFT_IN_HEIGHTS = 0.35
_MIN_NEIGHBOUR_HEIGHT_RATIO = 0.45
_MAX_NEIGHBOUR_HEIGHT_RATIO = 1.8
_MAX_NEIGHBOUR_OVERLAP_SHARE = 0.25
_MAX_NEXT_GAP_IN_HEIGHTS = 0.6
_MAX_SECOND_GAP_IN_HEIGHTS = 2.5
_MIN_LETTERING_OVERLAP_SHARE = 0.6
_MIN_LETTERING_HEIGHT_RATIO = 0.3
_MAX_LETTERING_GAP_IN_HEIGHTS = 0.3

# These decide what is left as a picture.
_MAX_HOLLOW_MIDDLE_SHARE = 0.25
_MAX_HOLLOW_INK_SHARE = 0.04
_MIN_PICTURE_SIDE_IN_LINES = 3.8
_MIN_TRIMMED_SIDE_IN_LINES = 3
_MIN_KEPT_INK_SHARE = 0.6


def is_border(blobs: Blobs, shape: tuple[int, ...]) -> Flags:
    """Tell which blobs are the scanner's bed, the film or the binding.

    They are large and at the edge, and do not fill a box as a picture does.
    """
    height, width = shape
    sides = np.column_stack(
        (blobs.boxes[:, :2] < _EDGE_IN_PIXELS, blobs.boxes[:, 2:] > (width - _EDGE_IN_PIXELS, height - _EDGE_IN_PIXELS))
    ).sum(axis=1)
    long, short = np.maximum(blobs.widths, blobs.heights), np.minimum(blobs.widths, blobs.heights)
    picture = (
        (sides == 1)
        & (short > _MIN_EDGE_PICTURE_SIDE_IN_LINES * LINE)
        & (long < _MAX_EDGE_PICTURE_ASPECT_RATIO * short)
        & (blobs.areas > _MIN_EDGE_PICTURE_INK_SHARE * long * short)
    )
    return np.asarray((sides > 0) & ((long > _MIN_BORDER_LENGTH_IN_LINES * LINE) | (sides == _ALL_SIDES)) & ~picture)


def is_display_type(blobs: Blobs, tall: Flags) -> Flags:
    """Tell which tall blobs are large letters, which stand on a line with others of their kind."""
    found = np.zeros(len(tall), bool)
    others = blobs.boxes[
        (blobs.heights > _MIN_NEIGHBOUR_HEIGHT_IN_LINES * LINE)
        & (blobs.areas > _MIN_NEIGHBOUR_INK_SHARE * blobs.widths * blobs.heights)
    ]
    others = others[np.argsort(others[:, 3])]
    bottoms = others[:, 3].copy()
    for i in np.flatnonzero(
        tall
        & (blobs.heights < _MAX_LETTER_HEIGHT_IN_LINES * LINE)
        & (blobs.widths < _MAX_LETTER_WIDTH_IN_HEIGHTS * blobs.heights)
    ):
        x0, y0, x1, y1 = blobs.boxes[i]
        height = y1 - y0
        first, last = np.searchsorted(
            bottoms, (y1 - _MAX_BASELINE_SHIFT_IN_HEIGHTS * height, y1 + _MAX_BASELINE_SHIFT_IN_HEIGHTS * height)
        )
        left, top, right, bottom = others[first:last].T
        gap = np.maximum(left - x1, x0 - right)
        alike = (
            (bottom - top > _MIN_NEIGHBOUR_HEIGHT_RATIO * height)
            & (bottom - top < _MAX_NEIGHBOUR_HEIGHT_RATIO * height)
            & (gap > -_MAX_NEIGHBOUR_OVERLAP_SHARE * min(height, x1 - x0))
        )
        found[i] = (alike & (gap < _MAX_NEXT_GAP_IN_HEIGHTS * height)).any() and (
            alike & (gap < _MAX_SECOND_GAP_IN_HEIGHTS * height)
        ).sum() > 1
    return found


def is_hollow(blobs: Blobs, drawn: Flags) -> Flags:
    """Tell which drawn blobs leave their box mostly empty: an ornamental frame, a corner, a crease or a pen stroke."""
    found = np.zeros(len(drawn), bool)
    for i in np.flatnonzero(drawn):
        x0, y0, x1, y1 = blobs.boxes[i]
        own = (blobs.labels[y0:y1, x0:x1] == i + 1).view(np.uint8)
        solid = closed(np.pad(own, 2 * LINE), 3 * LINE, 3 * LINE)[2 * LINE : -2 * LINE, 2 * LINE : -2 * LINE]
        down, across = own.shape[0] // 5, own.shape[1] // 5
        found[i] = (
            solid[down:-down, across:-across].mean() < _MAX_HOLLOW_MIDDLE_SHARE or own.mean() < _MAX_HOLLOW_INK_SHARE
        )
    return found


def find_pictures(sure: Mask, clutter: Mask, rules: Mask, small: Mask) -> Boxes:
    """Return the boxes of what is surely drawn, with the strokes around it that are no text.

    `small` is the mask of the text-sized blobs.
    """
    parts = Blobs(without(grown(sure | clutter, 1.2 * LINE, 0.8 * LINE), grown(rules, 3, 3)))
    seeded = np.bincount(parts.labels[sure > 0], minlength=len(parts.boxes) + 1)[1:] > 2 * LINE**2
    boxes = parts.boxes[seeded] + np.array([1, 1, -1, -1]) * LINE // 4
    boxes = as_boxes([_clear_of_text(box, sure, small) for box in boxes.tolist()])
    # Anything smaller is an initial or an ornament.
    return _merged(boxes[(boxes[:, 2:] - boxes[:, :2] > _MIN_PICTURE_SIDE_IN_LINES * LINE).all(axis=1)])


def _clear_of_text(box: Box, sure: Mask, small: Mask) -> Box:
    """Return a picture's box, trimmed to leave out a block of text.

    A tear or a flourish can carry a picture's box over the column beside it, whose text would then be lost.
    """
    x0, y0, x1, y1 = box
    drawn = sure[y0:y1, x0:x1]
    if min(drawn.shape) < _MIN_TRIMMED_SIDE_IN_LINES * LINE:
        return box
    words = opened(closed(without(small[y0:y1, x0:x1], grown(drawn, 7, 7)), 0.8 * LINE, 1), 1.5 * LINE, 3)
    down, across = np.nonzero(opened(np.pad(closed(words, LINE, LINE), 1), 2 * LINE, 2.2 * LINE))
    if not len(down):
        return box
    left, top, right, bottom = (
        x0 + int(across.min()),
        y0 + int(down.min()),
        x0 + int(across.max()),
        y0 + int(down.max()),
    )
    sides = [(x0, y0, left, y1), (right, y0, x1, y1), (x0, y0, x1, top), (x0, bottom, x1, y1)]
    kept = [int(sure[b:d, a:c].sum()) for a, b, c, d in sides]
    return sides[kept.index(max(kept))] if max(kept) > _MIN_KEPT_INK_SHARE * drawn.sum() else box


def is_lettering(pictures: Boxes, display: Boxes) -> Flags:
    """Tell which pictures are ornate or broken letters of a nameplate, by the plain letters beside them."""
    found = np.zeros(len(pictures), bool)
    left, top, right, bottom = display.T
    for i, (x0, y0, x1, y1) in enumerate(pictures.tolist()):
        height, gap = y1 - y0, np.maximum(left - x1, x0 - right)
        level = (np.minimum(bottom, y1) - np.maximum(top, y0) > _MIN_LETTERING_OVERLAP_SHARE * (bottom - top)) & (
            bottom - top > _MIN_LETTERING_HEIGHT_RATIO * height
        )
        found[i] = (
            height < _MAX_LETTER_HEIGHT_IN_LINES * LINE
            and (level & (gap < _MAX_LETTERING_GAP_IN_HEIGHTS * height)).any()
            and (level & (gap < 2 * height)).sum() > 1
        )
    return found


def _merged(boxes: Boxes) -> Boxes:
    """Merge the boxes that touch or overlap."""
    kept = as_boxes([])
    for box in boxes:
        while (met := ((kept[:, :2] < box[2:] + 2) & (kept[:, 2:] > box[:2] - 2)).all(axis=1)).any():
            box, kept = np.array(around(np.vstack((kept[met], box)))), kept[~met]
        kept = np.vstack((kept, box))
    return kept
