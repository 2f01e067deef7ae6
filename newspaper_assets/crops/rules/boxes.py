"""Makes one crop of all that a frame holds."""

import numpy as np

from newspaper_assets.crops.records import Crop
from newspaper_assets.crops.rules.components import Marks
from newspaper_assets.crops.rules.masks import LINE, area, around, as_boxes, centred_in, opened, shared
from newspaper_assets.crops.rules.separators import Columns, bounds
from typecase.formats.records import Box


def with_boxes(blocks: list[Crop], marks: Marks, columns: Columns) -> list[Crop]:
    crops = blocks + [Crop((x0, y0, x1, y1), "picture") for x0, y0, x1, y1 in marks.pictures.tolist()]
    for x0, y0, x1, y1 in sorted(marks.frames.tolist(), key=area):
        if _is_box(frame := (x0, y0, x1, y1), marks, columns):
            crops = _boxed(crops, frame)
    for x0, y0, x1, y1 in sorted(marks.broken_frames.tolist(), key=area):
        if _is_display(frame := (x0, y0, x1, y1), marks, columns):
            crops = _boxed(crops, frame)
    return crops


def _is_box(frame: Box, marks: Marks, columns: Columns) -> bool:
    """Column rules and the rules between articles also close rectangles, and so may the border of the page."""
    x0, y0, x1, y1 = frame
    displayed = bool(centred_in(marks.display, frame).any() or centred_in(marks.pictures, frame).any())
    squat = y1 - y0 < 2 * (x1 - x0)
    return ((displayed and squat) or _has_corners(frame, marks)) and not _holds_columns(frame, marks, columns)


def _is_display(frame: Box, marks: Marks, columns: Columns) -> bool:
    """A frame with gaps has to stand within its column's rules, or hold large type and be no part of them."""
    x0, y0, x1, y1 = frame
    if _holds_columns(frame, marks, columns):
        return False
    ((left, right),) = bounds(
        columns.walls, np.array([(x0 + x1) // 2]), np.array([(y0 + y1) // 2]), marks.text.shape[1]
    )
    if 0.7 * columns.width < x1 - x0 < columns.width - 1.3 * LINE and left < x0 - 0.4 * LINE < x1 + 0.4 * LINE < right:
        return True
    displayed = bool(centred_in(marks.display, frame).any()) and y1 - y0 > 12 * LINE
    if not displayed or x1 - x0 > 1.3 * columns.width:
        return displayed
    heights = marks.letters[:, 3] - marks.letters[:, 1]
    larger = np.median(heights[centred_in(marks.letters, frame)]) > 1.15 * np.median(heights)
    return bool(larger) and _has_corners(frame, marks)


def _has_corners(frame: Box, marks: Marks) -> bool:
    """A box's sides end with it, where column rules go on. A whole column is too tall for a box."""
    x0, y0, x1, y1 = frame
    beyond = [slice(max(0, y0 - 4 * LINE), max(0, y0 - LINE)), slice(y1 + LINE, y1 + 4 * LINE)]
    sides = [marks.uprights[rows, max(0, x - 9) : x + 10].any(axis=1) for rows in beyond for x in (x0 - 5, x1 + 5)]
    return sum(int(side.sum()) > 2.5 * LINE for side in sides) < 2 and y1 - y0 < 3.5 * (x1 - x0)


def _holds_columns(frame: Box, marks: Marks, columns: Columns) -> bool:
    x0, y0, x1, y1 = frame
    inner = columns.between_texts[max(0, y0) : y1, x0 + 3 * LINE : max(x0 + 3 * LINE + 1, x1 - 3 * LINE)]
    return area(frame) > 0.6 * marks.text.size or bool(inner.size and opened(np.pad(inner, 1), 1, 9 * LINE).any())


def _boxed(crops: list[Crop], frame: Box) -> list[Crop]:
    inside = [crop for crop in crops if shared(crop.box, frame) > 0.7 * area(crop.box)]
    if not inside or any(0.2 * area(frame) < shared(crop.box, frame) < 0.7 * area(crop.box) for crop in crops):
        return crops
    box = around(as_boxes([frame, *(crop.box for crop in inside)]))
    texts = [crop for crop in inside if crop.shape != "picture"]
    drawn = sum(area(crop.box) for crop in inside if crop.shape == "picture")
    if not texts or (drawn > 0.7 * area(frame) and len(texts) < len(inside)):
        whole = Crop(box, "picture")
    elif len(inside) == 1 and texts[0].shape == "heading" and frame[3] - frame[1] < 5 * LINE:
        whole = texts[0]
    else:
        usual, first = max(texts, key=lambda crop: area(crop.box)), min(texts, key=lambda crop: crop.box[1])
        whole = Crop(box, "boxed", type_size=usual.type_size, headed=first.headed)
    return [crop for crop in crops if crop not in inside] + [whole]
