"""Sorts a page's ink into letters, rules, pictures and frames. Specks and dark borders are none of them."""

from dataclasses import dataclass

import cv2
import numpy as np

from newspaper_assets.segment.masks import (
    LINE,
    Blobs,
    Boxes,
    Mask,
    as_boxes,
    centred_in,
    closed,
    grown,
    opened,
    painted,
    without,
)
from newspaper_assets.segment.pictures import find_pictures, is_border, is_display_type, is_hollow
from typecase.formats.records import Box
from typecase.images.contrast import box
from typecase.images.prepare import FAINT_INK, INK
from typecase.images.straight import Grey


@dataclass(frozen=True)
class Marks:
    letters: Boxes
    """Letters that touch are one."""
    text: Mask
    display: Boxes
    """The letters of headlines."""
    uprights: Mask
    """Vertical rules."""
    rules: Boxes
    """Horizontal rules."""
    ruled: Mask
    pictures: Boxes
    frames: Boxes
    """Rectangles that are closed on all sides, whether or not they were set as boxes."""


def find_marks(page: Grey) -> Marks:
    ink, faint = (page < INK).view(np.uint8), (page < FAINT_INK).view(np.uint8)
    upright = np.ascontiguousarray(_long_rules(np.ascontiguousarray(faint.T), 5 * LINE).T)
    level = _long_rules(faint, 7 * LINE)

    blobs = Blobs(without(ink, grown(upright | level, 3, 3)))
    widths, heights = blobs.widths, blobs.heights
    border = is_border(blobs, page.shape)
    flat = (widths >= 0.6 * LINE) & (heights <= 0.22 * LINE + widths / 40) & (heights < 0.6 * LINE) & ~border
    thin = (heights > 1.5 * LINE) & (widths <= 3 + heights / 25)
    speck = (blobs.areas < 6) | (heights < 4)
    letter = ~(border | flat | thin | speck)
    tall = letter & (heights > 1.3 * LINE)
    display = is_display_type(blobs, tall)
    drawn = tall & ~display & (np.maximum(widths, heights) > 3 * LINE) & (np.minimum(widths, heights) > 2.3 * LINE)
    hollow = is_hollow(blobs, drawn)
    tone = opened(without(faint, grown(blobs.mask(border | display), LINE, LINE)), LINE, 1.5 * LINE)
    clutter = tall & ~display & ~hollow & (heights > 1.8 * LINE)
    pictures = find_pictures(blobs.mask(drawn & ~hollow) | tone, blobs.mask(clutter), upright | level)

    covered = painted(page.shape, pictures)
    letter &= ~hollow
    for picture in pictures.tolist():
        letter &= ~centred_in(blobs.boxes, picture)
    text = blobs.mask(letter)
    lines = Blobs(without(closed(level | without(blobs.mask(flat), grown(text, LINE, 1)), LINE, 1), covered))
    is_rule = lines.widths >= 2 * LINE
    return Marks(
        blobs.boxes[letter],
        text,
        blobs.boxes[letter & display],
        without(upright, covered),
        lines.boxes[is_rule],
        lines.mask(is_rule),
        pictures,
        _frames(upright | level | blobs.mask(hollow | flat | thin)),
    )


def _long_rules(ink: Mask, length: int) -> Mask:
    """Horizontal runs that are thin, and have paper beside them as the strokes of a picture do not."""
    runs = opened(closed(grown(ink, 1, 3), 3, 1), length, 1)
    runs = without(runs, grown(opened(runs, 1, 0.9 * LINE), 1, 3))
    shade = cv2.blur(ink * np.uint8(255), (3 * LINE | 1, 1))
    lightest = cv2.erode(shade, box(1, 0.6 * LINE))
    # The serifs of a line of text run together too, but stems rise from them.
    stems = opened(ink ^ np.roll(ink, 1, axis=1), 1, 3)
    roughness = cv2.blur(stems * np.uint8(255), (4 * LINE | 1, 7))
    return opened(runs & (lightest < 60) & (roughness < 12), length / 2, 1)


def _frames(drawn: Mask) -> Boxes:
    contours, nesting = cv2.findContours(grown(drawn, 7, 7), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    frames: list[Box] = []
    for contour, (*_, parent) in zip(contours, nesting[0] if contours else (), strict=True):
        x, y, width, height = cv2.boundingRect(contour)
        if parent >= 0 and width > 4 * LINE and height > 2 * LINE and cv2.contourArea(contour) > 0.8 * width * height:
            frames.append((x, y, x + width, y + height))
    return as_boxes(frames)
