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
"""One for each blob."""


def is_border(blobs: Blobs, shape: tuple[int, ...]) -> Flags:
    """The scanner's bed, the film or the binding: large, at the edge, and not filling a box as a picture does."""
    height, width = shape
    sides = np.column_stack((blobs.boxes[:, :2] < 4, blobs.boxes[:, 2:] > (width - 4, height - 4))).sum(axis=1)
    long, short = np.maximum(blobs.widths, blobs.heights), np.minimum(blobs.widths, blobs.heights)
    picture = (sides == 1) & (short > 6 * LINE) & (long < 3 * short) & (blobs.areas > 0.25 * long * short)
    return np.asarray((sides > 0) & ((long > 3 * LINE) | (sides == 4)) & ~picture)


def is_display_type(blobs: Blobs, tall: Flags) -> Flags:
    """A large letter stands on a line with others of its kind."""
    found = np.zeros(len(tall), bool)
    others = blobs.boxes[(blobs.heights > 0.5 * LINE) & (blobs.areas > 0.15 * blobs.widths * blobs.heights)]
    others = others[np.argsort(others[:, 3])]
    bottoms = others[:, 3].copy()
    for i in np.flatnonzero(tall & (blobs.heights < 14 * LINE) & (blobs.widths < 5 * blobs.heights)):
        x0, y0, x1, y1 = blobs.boxes[i]
        height = y1 - y0
        first, last = np.searchsorted(bottoms, (y1 - 0.35 * height, y1 + 0.35 * height))
        left, top, right, bottom = others[first:last].T
        gap = np.maximum(left - x1, x0 - right)
        alike = (bottom - top > 0.45 * height) & (bottom - top < 1.8 * height) & (gap > -0.25 * min(height, x1 - x0))
        found[i] = (alike & (gap < 0.6 * height)).any() and (alike & (gap < 2.5 * height)).sum() > 1
    return found


def is_hollow(blobs: Blobs, drawn: Flags) -> Flags:
    """An ornamental frame, a corner, a crease or a pen stroke: its box is mostly other things."""
    found = np.zeros(len(drawn), bool)
    for i in np.flatnonzero(drawn):
        x0, y0, x1, y1 = blobs.boxes[i]
        own = (blobs.labels[y0:y1, x0:x1] == i + 1).view(np.uint8)
        solid = closed(np.pad(own, 2 * LINE), 3 * LINE, 3 * LINE)[2 * LINE : -2 * LINE, 2 * LINE : -2 * LINE]
        down, across = own.shape[0] // 5, own.shape[1] // 5
        found[i] = solid[down:-down, across:-across].mean() < 0.25 or own.mean() < 0.04
    return found


def find_pictures(sure: Mask, clutter: Mask, rules: Mask, small: Mask) -> Boxes:
    """What is surely drawn, with the strokes around it that are no text. `small` has the text-sized blobs."""
    parts = Blobs(without(grown(sure | clutter, 1.2 * LINE, 0.8 * LINE), grown(rules, 3, 3)))
    seeded = np.bincount(parts.labels[sure > 0], minlength=len(parts.boxes) + 1)[1:] > 2 * LINE**2
    boxes = parts.boxes[seeded] + np.array([1, 1, -1, -1]) * LINE // 4
    boxes = as_boxes([_clear_of_text(box, sure, small) for box in boxes.tolist()])
    # Anything smaller is an initial or an ornament.
    return _merged(boxes[(boxes[:, 2:] - boxes[:, :2] > 3.8 * LINE).all(axis=1)])


def _clear_of_text(box: Box, sure: Mask, small: Mask) -> Box:
    """A tear or a flourish can carry a picture's box over the column beside it, whose text would then be lost."""
    x0, y0, x1, y1 = box
    drawn = sure[y0:y1, x0:x1]
    if min(drawn.shape) < 3 * LINE:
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
    return sides[kept.index(max(kept))] if max(kept) > 0.6 * drawn.sum() else box


def is_lettering(pictures: Boxes, display: Boxes) -> Flags:
    """An ornate or broken letter of a nameplate, known by the plain ones beside it."""
    found = np.zeros(len(pictures), bool)
    left, top, right, bottom = display.T
    for i, (x0, y0, x1, y1) in enumerate(pictures.tolist()):
        height, gap = y1 - y0, np.maximum(left - x1, x0 - right)
        level = (np.minimum(bottom, y1) - np.maximum(top, y0) > 0.6 * (bottom - top)) & (bottom - top > 0.3 * height)
        found[i] = (
            height < 14 * LINE and (level & (gap < 0.3 * height)).any() and (level & (gap < 2 * height)).sum() > 1
        )
    return found


def _merged(boxes: Boxes) -> Boxes:
    kept = as_boxes([])
    for box in boxes:
        while (met := ((kept[:, :2] < box[2:] + 2) & (kept[:, 2:] > box[:2] - 2)).all(axis=1)).any():
            box, kept = np.array(around(np.vstack((kept[met], box)))), kept[~met]
        kept = np.vstack((kept, box))
    return kept
