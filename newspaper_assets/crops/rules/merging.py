"""Makes whole what the columns cut apart, such as a headline's words and a drawing's strokes, and drops the dirt."""

from dataclasses import replace

import numpy as np

from newspaper_assets.crops.records import Crop
from newspaper_assets.crops.rules.components import Marks
from newspaper_assets.crops.rules.masks import LINE, Boxes, area, around, as_boxes, shared

_SCRAP_LETTERS = 3


def tidied(crops: list[Crop], marks: Marks) -> list[Crop]:
    # A crop that has grown may reach others.
    while len(fewer := _joined(crops, marks)) < len(crops):
        crops = fewer
    return [crop for crop in crops if not _is_dirt(crop, crops, marks)]


def _joined(crops: list[Crop], marks: Marks) -> list[Crop]:
    kept: list[Crop] = []
    boxes = np.empty((len(crops), 4), np.int64)
    for crop in sorted(crops, key=lambda crop: -area(crop.box)):
        if (i := _host(crop, kept, boxes[: len(kept)], marks)) is None:
            boxes[len(kept)] = crop.box
            kept.append(crop)
        else:
            host = kept[i]
            upper = crop if crop.box[1] < host.box[1] - LINE / 2 and _letters(crop, marks) > _SCRAP_LETTERS else host
            headed = upper.headed and host.shape != "picture"
            kept[i] = replace(
                host, box=around(as_boxes([host.box, crop.box])), rule_above=upper.rule_above, headed=headed
            )
            boxes[i] = kept[i].box
    return kept


def _host(crop: Crop, larger: list[Crop], boxes: Boxes, marks: Marks) -> int | None:
    """The nearest larger crop that this one belongs to, and can join without covering a third."""
    apart = np.maximum(boxes[:, :2] - crop.box[2:], crop.box[:2] - boxes[:, 2:]).max(axis=1)
    for i in np.argsort(apart)[: np.count_nonzero(apart < 3 * LINE + 2 * (crop.type_size or 0))].tolist():
        host = larger[i]
        union = around(as_boxes([host.box, crop.box]))
        if _belongs(crop, host, apart[i], marks) and not any(
            shared(union, other.box) - shared(host.box, other.box) - shared(crop.box, other.box)
            > min(0.3 * area(other.box), max(6 * LINE**2, 0.03 * area(union)))
            for other in larger
            if other is not host
        ):
            return int(i)
    return None


def _belongs(small: Crop, large: Crop, apart: float, marks: Marks) -> bool:
    (x0, y0, x1, y1), (left, top, right, bottom) = small.box, large.box
    inside = shared(small.box, large.box) / max(1, area(small.box))
    size, large_size = small.type_size or LINE, large.type_size or LINE
    if small.shape == "boxed" or large.shape == "boxed":
        return large.shape == "boxed" and inside > 0.7
    if small.shape == "picture":
        is_letter = large.shape == "heading" and inside > 0.4 and y1 - y0 < 2.5 * large_size
        return is_letter or (large.shape == "picture" and apart < LINE and area(small.box) < area(large.box) / 8)
    if inside > 0.5:
        return True
    letters = _letters(small, marks)
    if large.shape == "picture":
        # Loose strokes, which make no line of text.
        beside = min(y1, bottom) - max(y0, top) > (y1 - y0) / 2
        return apart < 2 * LINE and (letters < 7 or (beside and x1 - x0 < 4 * LINE) or (y1 - y0 > letters * LINE / 5))
    if letters <= _SCRAP_LETTERS and large.shape == "heading" and size < 0.6 * large_size:
        return apart < 0.3 * large_size and y1 > top and y0 < bottom
    across, down = min(x1, right) - max(x0, left), min(y1, bottom) - max(y0, top)
    if across < 0.5 * (x1 - x0):
        return down > 0.5 * (y1 - y0) and _is_same_line(small, large, marks)
    lower = small if y0 > top else large
    if lower.rule_above or across < 0.8 * (x1 - x0):
        return False
    if small.shape == large.shape == "heading":
        return -down < min(size, large_size) and 0.7 < size / large_size < 1.4
    # A line or two that a gap in the wall left out of their column.
    same_column = abs((x1 - x0) - (right - left)) < 3 * LINE or (y1 - y0 < 2.5 * LINE and large.shape == "text")
    return -down < 0.8 * LINE and same_column and not lower.headed and size < 1.5 * large_size


def _is_same_line(small: Crop, large: Crop, marks: Marks) -> bool:
    """Words that a wall parted. A printed rule, which is taller than they are, parts two headlines for good."""
    (x0, y0, x1, y1), (left, top, right, bottom) = small.box, large.box
    size, large_size = small.type_size or LINE, large.type_size or LINE
    near, far = sorted((min(x1, right), max(x0, left)))
    ruled = marks.uprights[max(0, min(y0, top) - LINE) : max(y1, bottom) + LINE, max(0, near - 6) : far + 6]
    alike = 0.55 < size / large_size < 1.8 and bottom - top < (5 if small.shape == "heading" else 2.5) * large_size
    close = max(x0, left) - min(x1, right) < max(1.1 * min(size, large_size), 0.8 * LINE)
    return alike and close and ruled.any(axis=1).sum() < 0.6 * (max(y1, bottom) - min(y0, top) + 2 * LINE)


def _letters(crop: Crop, marks: Marks) -> int:
    return len(marks.letters_in(crop.box))


def _is_dirt(crop: Crop, every: list[Crop], marks: Marks) -> bool:
    """A few specks, a torn edge, or a sliver of the binding. A page number is as small, but is shaped like type."""
    x0, y0, x1, y1 = crop.box
    if crop.shape in ("picture", "boxed"):
        return False
    letters = marks.letters_in(crop.box)
    widths, heights = (letters[:, 2:] - letters[:, :2]).T
    if x1 - x0 < min(1.5 * LINE, (y1 - y0) / 3) or (widths.sum() < 0.15 * (x1 - x0) and len(letters) < 12):
        return True
    if len(letters) > _SCRAP_LETTERS or x1 - x0 > 2.5 * LINE:
        return not (heights >= 0.4 * LINE).any() and len(letters) < 10
    at_edge = sum(other.box[3] < y0 for other in every) < 2 or sum(other.box[1] > y1 for other in every) < 2
    return not (at_edge and (heights >= 0.45 * LINE).all() and y1 - y0 < 1.2 * heights.max(initial=0) < 3 * LINE)
