"""Makes whole what the columns cut apart: boxed adverts, headlines of several lines, and stray ends."""

from dataclasses import replace

import numpy as np

from newspaper_assets.crops import Crop
from newspaper_assets.segment.marks import Marks
from newspaper_assets.segment.masks import LINE, area, around, as_boxes, centred_in, opened, shared
from newspaper_assets.segment.walls import Columns
from typecase.formats.records import Box


def tidied(blocks: list[Crop], marks: Marks, columns: Columns) -> list[Crop]:
    crops = blocks + [Crop((x0, y0, x1, y1), "picture") for x0, y0, x1, y1 in marks.pictures.tolist()]
    for x0, y0, x1, y1 in sorted(marks.frames.tolist(), key=area):
        if _is_box(frame := (x0, y0, x1, y1), marks, columns):
            crops = _boxed(crops, frame)
    return [crop for crop in _joined(crops, marks) if not _is_debris(crop, marks)]


def _is_box(frame: Box, marks: Marks, columns: Columns) -> bool:
    """Column rules and the rules between articles also close rectangles, and so may the border of the page."""
    x0, y0, x1, y1 = frame
    if area(frame) > 0.6 * marks.text.size:
        return False
    if opened(columns.between_texts[y0:y1, x0 + 3 * LINE : max(x0 + 3 * LINE + 1, x1 - 3 * LINE)], 1, 10 * LINE).any():
        return False
    beyond = [slice(max(0, y0 - 3 * LINE), max(0, y0 - LINE)), slice(y1 + LINE, y1 + 3 * LINE)]
    goes_on = [marks.uprights[rows, max(0, x - 7) : x + 8].any() for rows in beyond for x in (x0 - 5, x1 + 5)]
    displayed = bool(centred_in(marks.display, frame).any() or centred_in(marks.pictures, frame).any())
    return sum(map(bool, goes_on)) < 2 or (displayed and y1 - y0 < 2 * (x1 - x0))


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


def _joined(crops: list[Crop], marks: Marks) -> list[Crop]:
    """Smaller crops are given to larger ones, which may then reach others."""
    kept: list[Crop] = []
    for crop in sorted(crops, key=lambda crop: -area(crop.box)):
        while other := _partner(crop, kept, marks):
            kept.remove(other)
            host, upper = max(other, crop, key=lambda c: area(c.box)), min(other, crop, key=lambda c: c.box[1])
            box = around(as_boxes([other.box, crop.box]))
            headed = upper.headed and upper.shape != "picture" and host.shape != "picture"
            crop = replace(host, box=box, rule_above=upper.rule_above, headed=headed)
        kept.append(crop)
    return kept


def _partner(crop: Crop, kept: list[Crop], marks: Marks) -> Crop | None:
    boxes = as_boxes([other.box for other in kept])
    reach = 2 * LINE + 2 * (crop.type_size or 0)
    near = ((boxes[:, :2] < np.add(crop.box[2:], reach)) & (boxes[:, 2:] > np.subtract(crop.box[:2], reach))).all(
        axis=1
    )
    for i in np.flatnonzero(near):
        large, small = sorted((kept[i], crop), key=lambda each: -area(each.box))
        union = around(as_boxes([large.box, small.box]))
        if _belongs(small, large, marks) and not any(
            shared(union, box) - shared(large.box, box) - shared(small.box, box) > min(0.3 * area(box), 6 * LINE**2)
            for box in np.delete(boxes, i, axis=0).tolist()
        ):
            return kept[i]
    return None


def _belongs(small: Crop, large: Crop, marks: Marks) -> bool:
    (x0, y0, x1, y1), (left, top, right, bottom) = small.box, large.box
    if small.shape in ("picture", "boxed"):
        return large.shape == "boxed" and shared(small.box, large.box) > 0.7 * area(small.box)
    if shared(small.box, large.box) > 0.5 * area(small.box):
        return True
    if large.shape in ("picture", "boxed"):
        return False
    across, down = min(x1, right) - max(x0, left), min(y1, bottom) - max(y0, top)
    size, other_size = small.type_size or LINE, large.type_size or LINE
    if across < 0.5 * (x1 - x0):
        # Words of one headline, or of one line.
        alike = 0.7 < size / other_size < 1.4 and bottom - top < 2.5 * other_size and down > 0.5 * (y1 - y0)
        between = marks.uprights[max(y0, top) : min(y1, bottom), min(x1, right) : max(x0, left)]
        return alike and -across < max(0.9 * size, 0.6 * LINE) and not between.any()
    lower = small if y0 > top else large
    if lower.rule_above or across < 0.8 * (x1 - x0):
        return False
    if small.shape == large.shape == "heading":
        return -down < min(size, other_size) and 0.7 < size / other_size < 1.4
    # A line or two that a gap in the wall left out of their column.
    same_column = abs((x1 - x0) - (right - left)) < 3 * LINE or y1 - y0 < 2.5 * LINE
    return (
        -down < 0.8 * LINE
        and same_column
        and not lower.headed
        and (large.shape == "text" or x1 - x0 > right - left - 3 * LINE)
    )


def _is_debris(crop: Crop, marks: Marks) -> bool:
    """A few specks, or a sliver of the binding or the next page."""
    x0, y0, x1, y1 = crop.box
    if crop.shape in ("picture", "boxed"):
        return False
    letters = marks.letters[centred_in(marks.letters, crop.box)]
    heights = letters[:, 3] - letters[:, 1]
    return (
        (not (heights >= 0.4 * LINE).any() and len(letters) < 8)
        or max(x1 - x0, y1 - y0) < 0.5 * LINE
        or x1 - x0 < min(1.5 * LINE, (y1 - y0) / 2)
    )
