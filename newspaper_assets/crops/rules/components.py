"""Sorts a page's ink into letters, rules, pictures and frames. Specks and dark borders are none of them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from newspaper_assets.crops.rules.masks import (
    LINE,
    Blobs,
    Boxes,
    Centres,
    Mask,
    as_boxes,
    centred_in,
    closed,
    grown,
    opened,
    painted,
    without,
)
from newspaper_assets.crops.rules.pictures import (
    Flags,
    find_pictures,
    is_border,
    is_display_type,
    is_hollow,
    is_lettering,
)
from typecase.formats.records import Box
from typecase.images.contrast import box
from typecase.images.prepare import FAINT_INK, INK
from typecase.images.straight import Grey

# A flat blob is a piece of a horizontal rule, and a thin one is a piece of a vertical rule.
_MIN_FLAT_WIDTH_IN_LINES = 0.6
_MAX_FLAT_THICKNESS_IN_LINES = 0.22
_FLAT_RUN_PER_PIXEL_OF_SLANT = 40
_MAX_FLAT_HEIGHT_IN_LINES = 0.6
_MIN_THIN_HEIGHT_IN_LINES = 1.5
_MAX_THIN_THICKNESS_IN_PIXELS = 3
_THIN_RUN_PER_PIXEL_OF_SLANT = 25
_MIN_LONG_THIN_HEIGHT_IN_LINES = 5
_MAX_LONG_THIN_WIDTH_IN_LINES = 0.55

# Other blobs are sorted by size, from specks to drawings.
_MIN_LETTER_AREA_IN_PIXELS = 6
_MIN_LETTER_HEIGHT_IN_PIXELS = 4
_MAX_TEXT_HEIGHT_IN_LINES = 1.3
_MIN_CLUTTER_HEIGHT_IN_LINES = 1.8
_MIN_DRAWING_LONG_SIDE_IN_LINES = 3
_MIN_DRAWING_SHORT_SIDE_IN_LINES = 2.3

# Shades are in grey levels, out of 255.
_MAX_BLACK_SHADE = 60
_MAX_SHADE_BESIDE_RULE = 60
_MAX_RULE_ROUGHNESS = 12
_MIN_FAINT_RULE_CONTRAST = 12

# A frame is nearly a rectangle, and large enough to hold text.
_MIN_FRAME_SIDE_IN_LINES = 3
_MIN_FRAME_WIDTH_IN_LINES = 4
_MIN_FRAME_SHARE_OF_BOX = 0.7


@dataclass(frozen=True)
class Marks:
    """A page's ink, sorted by what it is part of."""

    letters: Boxes
    """The box of each letter. Letters that touch count as one."""
    text: Mask
    """The ink of the letters."""
    is_display: Flags
    """For each letter, whether it is a headline's."""
    uprights: Mask
    """The ink of the vertical rules."""
    rules: Boxes
    """The box of each horizontal rule."""
    ruled: Mask
    """The ink of the horizontal rules."""
    pictures: Boxes
    frames: Boxes
    """Rectangles that are closed on all sides, whether or not they were set as boxes."""
    broken_frames: Boxes
    """Rectangles that are closed but for short gaps, or only by faint lines."""

    @cached_property
    def display(self) -> Boxes:
        """The boxes of the letters in display type."""
        return self.letters[self.is_display]

    @cached_property
    def _centres(self) -> Centres:
        return Centres(self.letters)

    def letters_in(self, outer: Box) -> Boxes:
        return self.letters[self._centres.within(outer)]


def find_marks(page: Grey) -> Marks:
    """Sort the ink of a straightened working copy."""
    ink, faint = (page < INK).view(np.uint8), (page < FAINT_INK).view(np.uint8)
    upright = np.ascontiguousarray(_long_rules(np.ascontiguousarray(page.T), 5 * LINE).T)
    # The stems of a nameplate are as long as a short rule, and thicker.
    stems = without(opened(upright, 7, 2 * LINE), opened(upright, 1, 10 * LINE))
    upright = opened(without(upright, grown(stems, 7, 2 * LINE)), 1, 2.5 * LINE)
    level = _long_rules(page, 7 * LINE)

    blobs = Blobs(without(ink, grown(upright | level, 3, 3)))
    widths, heights = blobs.widths, blobs.heights
    border = is_border(blobs, page.shape)
    flat = (
        (widths >= _MIN_FLAT_WIDTH_IN_LINES * LINE)
        & (heights <= _MAX_FLAT_THICKNESS_IN_LINES * LINE + widths / _FLAT_RUN_PER_PIXEL_OF_SLANT)
        & (heights < _MAX_FLAT_HEIGHT_IN_LINES * LINE)
        & ~border
    )
    thin = (
        (heights > _MIN_THIN_HEIGHT_IN_LINES * LINE)
        & (widths <= _MAX_THIN_THICKNESS_IN_PIXELS + heights / _THIN_RUN_PER_PIXEL_OF_SLANT)
    ) | ((heights > _MIN_LONG_THIN_HEIGHT_IN_LINES * LINE) & (widths < _MAX_LONG_THIN_WIDTH_IN_LINES * LINE))
    speck = (blobs.areas < _MIN_LETTER_AREA_IN_PIXELS) | (heights < _MIN_LETTER_HEIGHT_IN_PIXELS)
    letter = ~(border | flat | thin | speck)
    tall = letter & (heights > _MAX_TEXT_HEIGHT_IN_LINES * LINE)
    display = is_display_type(blobs, tall)
    drawn = (
        tall
        & ~display
        & (np.maximum(widths, heights) > _MIN_DRAWING_LONG_SIDE_IN_LINES * LINE)
        & (np.minimum(widths, heights) > _MIN_DRAWING_SHORT_SIDE_IN_LINES * LINE)
    )
    hollow = is_hollow(blobs, drawn)
    tone = opened(without(faint, grown(blobs.mask(border | display), LINE, LINE)), 1.4 * LINE, 2 * LINE)
    clutter = tall & ~display & ~hollow & (heights > _MIN_CLUTTER_HEIGHT_IN_LINES * LINE)
    sure = blobs.mask(drawn & ~hollow) | tone
    pictures = find_pictures(sure, blobs.mask(clutter), upright | level, blobs.mask(letter & ~tall))
    lettering = is_lettering(pictures, blobs.boxes[display])
    for word in pictures[lettering].tolist():
        display |= tall & centred_in(blobs.boxes, word)
    pictures, hollow = pictures[~lettering], hollow & ~display

    covered = painted(page.shape, pictures)
    letter &= ~hollow
    centres = Centres(blobs.boxes)
    for picture in pictures.tolist():
        letter[centres.within(picture)] = False
    text = blobs.mask(letter)
    lines = Blobs(without(closed(level | without(blobs.mask(flat), grown(text, LINE, 1)), LINE, 1), covered))
    is_rule = lines.widths >= 2 * LINE
    framing = upright | level | blobs.mask(hollow | (thin & (heights > _MIN_FRAME_SIDE_IN_LINES * LINE)))
    return Marks(
        blobs.boxes[letter],
        text,
        display[letter],
        without(upright, covered),
        lines.boxes[is_rule],
        lines.mask(is_rule),
        pictures,
        _frames(framing | blobs.mask(flat | thin), 7),
        _frames(without(framing | _faint_rules(page, text), covered), round(2.2 * LINE)),
    )


def _long_rules(page: Grey, length: int) -> Mask:
    """Return a mask of the thin horizontal runs that have paper beside them, as a picture's strokes do not."""
    ink = (page < FAINT_INK).view(np.uint8)
    runs = opened(closed(grown(ink, 1, 3), 3, 1), length, 1)
    runs = without(runs, grown(opened(runs, 1, 0.9 * LINE), 1, 3))
    # Small type blurs into a grey band. A rule as thick as that is black.
    black = cv2.erode(cv2.blur(page, (4 * LINE | 1, 1)), box(1, 9)) < _MAX_BLACK_SHADE
    runs = without(runs, grown(opened(opened(runs, 1, 7), 2 * LINE, 1), LINE, 3) & ~black)
    shade = cv2.blur(ink * np.uint8(255), (3 * LINE | 1, 1))
    lightest = cv2.erode(shade, box(1, 0.6 * LINE))
    # The serifs of a line of text run together too, but stems rise from them.
    stems = opened(ink ^ np.roll(ink, 1, axis=1), 1, 3)
    roughness = cv2.blur(stems * np.uint8(255), (4 * LINE | 1, 7))
    return opened(runs & (lightest < _MAX_SHADE_BESIDE_RULE) & (roughness < _MAX_RULE_ROUGHNESS), length / 2, 1)


def _faint_rules(page: Grey, text: Mask) -> Mask:
    """Return a mask of the dotted or worn lines, which show only in the mean along their length."""
    shade = np.where(grown(text, 5, 5), np.uint8(0), 255 - page)
    across, down = (cv2.blur(shade, size) for size in ((5 * LINE, 3), (3, 5 * LINE)))
    level = (cv2.morphologyEx(across, cv2.MORPH_TOPHAT, box(1, 13)) > _MIN_FAINT_RULE_CONTRAST).view(np.uint8)
    upright = (cv2.morphologyEx(down, cv2.MORPH_TOPHAT, box(13, 1)) > _MIN_FAINT_RULE_CONTRAST).view(np.uint8)
    return opened(level, 10 * LINE, 1) | opened(upright, 1, 10 * LINE)


def _frames(drawn: Mask, gap: int) -> Boxes:
    """Return the rectangles that the drawn lines enclose, once gaps of up to `gap` pixels are closed."""
    contours, nesting = cv2.findContours(grown(drawn, gap, gap), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    frames: list[Box] = []
    for contour, (*_, parent) in zip(contours, nesting[0] if contours else (), strict=True):
        x, y, width, height = cv2.boundingRect(contour)
        if (
            parent >= 0
            and width > _MIN_FRAME_WIDTH_IN_LINES * LINE
            and height > 2 * LINE
            and cv2.contourArea(contour) > _MIN_FRAME_SHARE_OF_BOX * width * height
        ):
            out = gap // 2 - 3
            frames.append((x - out, y - out, x + width + out, y + height + out))
    return as_boxes(frames)
