"""Makes one crop of all that a frame holds."""

import numpy as np

from newspaper_assets.crops.records import Crop
from newspaper_assets.crops.rules.components import Marks
from newspaper_assets.crops.rules.masks import LINE, area, around, as_boxes, centred_in, opened, shared
from newspaper_assets.crops.rules.separators import Columns, bounds
from typecase.formats.records import Box

# A frame with gaps is a display advert's by its place in the column, or by its type.
_MIN_WIDTH_IN_COLUMNS = 0.7
_MIN_NARROWING_IN_LINES = 1.3
_MIN_INSET_IN_LINES = 0.4
_MIN_DISPLAY_HEIGHT_IN_LINES = 12
_MAX_ONE_COLUMN_WIDTH_IN_COLUMNS = 1.3
_MIN_LARGER_TYPE_RATIO = 1.15

# These tell a box from the rules and the border of the page.
_MIN_RULE_OVERRUN_IN_LINES = 2.5
_MAX_HEIGHT_IN_WIDTHS = 3.5
_MAX_SHARE_OF_PAGE = 0.6
_MIN_GUTTER_LENGTH_IN_LINES = 9

# These decide which crops a box takes in, and what shape it then has.
_MIN_SHARE_OF_CROP_INSIDE = 0.7
_MAX_STRADDLED_SHARE_OF_FRAME = 0.2
_MIN_PICTURE_SHARE_OF_FRAME = 0.7
_MAX_BOXED_HEADING_HEIGHT_IN_LINES = 5


def with_boxes(blocks: list[Crop], marks: Marks, columns: Columns) -> list[Crop]:
    """Return the blocks and the pictures as crops, with those inside each printed box made into one."""
    crops = blocks + [Crop((x0, y0, x1, y1), "picture") for x0, y0, x1, y1 in marks.pictures.tolist()]
    for x0, y0, x1, y1 in sorted(marks.frames.tolist(), key=area):
        if _is_box(frame := (x0, y0, x1, y1), marks, columns):
            crops = _boxed(crops, frame)
    for x0, y0, x1, y1 in sorted(marks.broken_frames.tolist(), key=area):
        if _is_display(frame := (x0, y0, x1, y1), marks, columns):
            crops = _boxed(crops, frame)
    return crops


def _is_box(frame: Box, marks: Marks, columns: Columns) -> bool:
    """Tell whether a closed frame was set as a box.

    Column rules and the rules between articles also close rectangles, and so may the border of the page.
    """
    x0, y0, x1, y1 = frame
    displayed = bool(centred_in(marks.display, frame).any() or centred_in(marks.pictures, frame).any())
    squat = y1 - y0 < 2 * (x1 - x0)
    return ((displayed and squat) or _has_corners(frame, marks)) and not _holds_columns(frame, marks, columns)


def _is_display(frame: Box, marks: Marks, columns: Columns) -> bool:
    """Tell whether a broken frame is a display advert's.

    A frame with gaps has to stand within its column's rules, or hold large type and be no part of them.
    """
    x0, y0, x1, y1 = frame
    if _holds_columns(frame, marks, columns):
        return False
    ((left, right),) = bounds(
        columns.separators, np.array([(x0 + x1) // 2]), np.array([(y0 + y1) // 2]), marks.text.shape[1]
    )
    if (
        _MIN_WIDTH_IN_COLUMNS * columns.width < x1 - x0 < columns.width - _MIN_NARROWING_IN_LINES * LINE
        and left < x0 - _MIN_INSET_IN_LINES * LINE < x1 + _MIN_INSET_IN_LINES * LINE < right
    ):
        return True
    displayed = bool(centred_in(marks.display, frame).any()) and y1 - y0 > _MIN_DISPLAY_HEIGHT_IN_LINES * LINE
    if not displayed or x1 - x0 > _MAX_ONE_COLUMN_WIDTH_IN_COLUMNS * columns.width:
        return displayed
    heights = marks.letters[:, 3] - marks.letters[:, 1]
    larger = np.median(heights[centred_in(marks.letters, frame)]) > _MIN_LARGER_TYPE_RATIO * np.median(heights)
    return bool(larger) and _has_corners(frame, marks)


def _has_corners(frame: Box, marks: Marks) -> bool:
    """Tell whether a frame's sides end with it, where column rules would go on. A whole column is too tall to count."""
    x0, y0, x1, y1 = frame
    beyond = [slice(max(0, y0 - 4 * LINE), max(0, y0 - LINE)), slice(y1 + LINE, y1 + 4 * LINE)]
    sides = [marks.uprights[rows, max(0, x - 9) : x + 10].any(axis=1) for rows in beyond for x in (x0 - 5, x1 + 5)]
    return sum(
        int(side.sum()) > _MIN_RULE_OVERRUN_IN_LINES * LINE for side in sides
    ) < 2 and y1 - y0 < _MAX_HEIGHT_IN_WIDTHS * (x1 - x0)


def _holds_columns(frame: Box, marks: Marks, columns: Columns) -> bool:
    """Tell whether a frame takes up most of the page, or has a gutter inside it."""
    x0, y0, x1, y1 = frame
    inner = columns.between_texts[max(0, y0) : y1, x0 + 3 * LINE : max(x0 + 3 * LINE + 1, x1 - 3 * LINE)]
    return area(frame) > _MAX_SHARE_OF_PAGE * marks.text.size or bool(
        inner.size and opened(np.pad(inner, 1), 1, _MIN_GUTTER_LENGTH_IN_LINES * LINE).any()
    )


def _boxed(crops: list[Crop], frame: Box) -> list[Crop]:
    """Return the crops with those inside the frame made into one, or unchanged if another crop straddles it."""
    inside = [crop for crop in crops if shared(crop.box, frame) > _MIN_SHARE_OF_CROP_INSIDE * area(crop.box)]
    if not inside or any(
        _MAX_STRADDLED_SHARE_OF_FRAME * area(frame)
        < shared(crop.box, frame)
        < _MIN_SHARE_OF_CROP_INSIDE * area(crop.box)
        for crop in crops
    ):
        return crops
    box = around(as_boxes([frame, *(crop.box for crop in inside)]))
    texts = [crop for crop in inside if crop.shape != "picture"]
    drawn = sum(area(crop.box) for crop in inside if crop.shape == "picture")
    if not texts or (drawn > _MIN_PICTURE_SHARE_OF_FRAME * area(frame) and len(texts) < len(inside)):
        whole = Crop(box, "picture")
    elif (
        len(inside) == 1
        and texts[0].shape == "heading"
        and frame[3] - frame[1] < _MAX_BOXED_HEADING_HEIGHT_IN_LINES * LINE
    ):
        whole = texts[0]
    else:
        usual, first = max(texts, key=lambda crop: area(crop.box)), min(texts, key=lambda crop: crop.box[1])
        whole = Crop(box, "boxed", type_size=usual.type_size, headed=first.headed)
    return [crop for crop in crops if crop not in inside] + [whole]
