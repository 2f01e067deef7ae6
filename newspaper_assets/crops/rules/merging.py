"""Makes whole what the columns cut apart, such as a headline's words and a drawing's strokes, and drops the dirt."""

from dataclasses import replace

import numpy as np

from newspaper_assets.crops.records import Crop
from newspaper_assets.crops.rules.components import Marks
from newspaper_assets.crops.rules.masks import LINE, Boxes, area, around, as_boxes, shared

_MAX_LETTERS_IN_SCRAP = 3

# Two crops are joined only if they are near, and together cover little of a third.
_MAX_REACH_IN_LINES = 3
_MAX_COVERED_SHARE_OF_THIRD = 0.3
_MAX_COVERED_SQUARE_LINES = 6
_MAX_COVERED_SHARE_OF_UNION = 0.03

# A crop belongs to a larger one that holds enough of it.
_MIN_SHARE_INSIDE_BOX = 0.7
_MIN_SHARE_INSIDE = 0.5
_MIN_SHARE_INSIDE_HEADING = 0.4
_MAX_ORNATE_LETTER_IN_TYPE_SIZES = 2.5

# Loose strokes belong to the picture or the heading beside them.
_MIN_PICTURE_TO_PART_AREA_RATIO = 8
_MIN_LETTERS_IN_CAPTION = 7
_MAX_STROKES_WIDTH_IN_LINES = 4
_MIN_LETTERS_PER_LINE = 5
_MAX_SCRAP_SIZE_RATIO = 0.6
_MAX_SCRAP_GAP_IN_TYPE_SIZES = 0.3

# These join crops that stand side by side.
_MAX_SHARED_WIDTH_SHARE = 0.5
_MIN_SHARED_HEIGHT_SHARE = 0.5
_MIN_SAME_LINE_SIZE_RATIO = 0.55
_MAX_SAME_LINE_SIZE_RATIO = 1.8
_MAX_HEADING_HEIGHT_IN_TYPE_SIZES = 5
_MAX_LINE_HEIGHT_IN_TYPE_SIZES = 2.5
_MAX_WORD_SPACE_IN_TYPE_SIZES = 1.1
_MAX_WORD_SPACE_IN_LINES = 0.8
_MAX_RULED_SHARE_OF_GAP = 0.6

# These join crops that stand one under the other.
_MIN_STACKED_WIDTH_SHARE = 0.8
_MIN_HEADING_SIZE_RATIO = 0.7
_MAX_HEADING_SIZE_RATIO = 1.4
_MAX_WIDTH_DIFFERENCE_IN_LINES = 3
_MAX_STRAY_HEIGHT_IN_LINES = 2.5
_MAX_STRAY_GAP_IN_LINES = 0.8
_MAX_STRAY_SIZE_RATIO = 1.5

# These tell dirt from print.
_MAX_SLIVER_WIDTH_IN_LINES = 1.5
_MIN_SLIVER_HEIGHT_IN_WIDTHS = 3
_MIN_LETTERED_SHARE_OF_WIDTH = 0.15
_MIN_LETTERS_IF_SPARSE = 12
_MIN_LETTER_HEIGHT_IN_LINES = 0.4
_MIN_LETTERS_IF_TINY = 10
_MAX_PAGE_NUMBER_WIDTH_IN_LINES = 2.5
_MIN_DIGIT_HEIGHT_IN_LINES = 0.45
_MAX_PAGE_NUMBER_HEIGHT_IN_DIGITS = 1.2
_MAX_PAGE_NUMBER_HEIGHT_IN_LINES = 3


def tidied(crops: list[Crop], marks: Marks) -> list[Crop]:
    """Return the crops with the parts of each whole joined, and without those that are dirt."""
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
            upper = (
                crop if crop.box[1] < host.box[1] - LINE / 2 and _letters(crop, marks) > _MAX_LETTERS_IN_SCRAP else host
            )
            headed = upper.headed and host.shape != "picture"
            kept[i] = replace(
                host, box=around(as_boxes([host.box, crop.box])), rule_above=upper.rule_above, headed=headed
            )
            boxes[i] = kept[i].box
    return kept


def _host(crop: Crop, larger: list[Crop], boxes: Boxes, marks: Marks) -> int | None:
    """Return the index of the nearest larger crop that this one belongs to, and can join without covering a third."""
    apart = np.maximum(boxes[:, :2] - crop.box[2:], crop.box[:2] - boxes[:, 2:]).max(axis=1)
    reach = _MAX_REACH_IN_LINES * LINE + 2 * (crop.type_size or 0)
    for i in np.argsort(apart)[: np.count_nonzero(apart < reach)].tolist():
        host = larger[i]
        union = around(as_boxes([host.box, crop.box]))
        if _belongs(crop, host, apart[i], marks) and not any(
            shared(union, other.box) - shared(host.box, other.box) - shared(crop.box, other.box)
            > min(
                _MAX_COVERED_SHARE_OF_THIRD * area(other.box),
                max(_MAX_COVERED_SQUARE_LINES * LINE**2, _MAX_COVERED_SHARE_OF_UNION * area(union)),
            )
            for other in larger
            if other is not host
        ):
            return int(i)
    return None


def _belongs(small: Crop, large: Crop, apart: float, marks: Marks) -> bool:
    """Tell whether a crop is part of a larger one, which lies `apart` pixels away."""
    (x0, y0, x1, y1), (left, top, right, bottom) = small.box, large.box
    inside = shared(small.box, large.box) / max(1, area(small.box))
    size, large_size = small.type_size or LINE, large.type_size or LINE
    if small.shape == "boxed" or large.shape == "boxed":
        return large.shape == "boxed" and inside > _MIN_SHARE_INSIDE_BOX
    if small.shape == "picture":
        is_letter = (
            large.shape == "heading"
            and inside > _MIN_SHARE_INSIDE_HEADING
            and y1 - y0 < _MAX_ORNATE_LETTER_IN_TYPE_SIZES * large_size
        )
        return is_letter or (
            large.shape == "picture"
            and apart < LINE
            and area(small.box) < area(large.box) / _MIN_PICTURE_TO_PART_AREA_RATIO
        )
    if inside > _MIN_SHARE_INSIDE:
        return True
    letters = _letters(small, marks)
    if large.shape == "picture":
        # Loose strokes, which make no line of text.
        beside = min(y1, bottom) - max(y0, top) > (y1 - y0) / 2
        return apart < 2 * LINE and (
            letters < _MIN_LETTERS_IN_CAPTION
            or (beside and x1 - x0 < _MAX_STROKES_WIDTH_IN_LINES * LINE)
            or (y1 - y0 > letters * LINE / _MIN_LETTERS_PER_LINE)
        )
    if letters <= _MAX_LETTERS_IN_SCRAP and large.shape == "heading" and size < _MAX_SCRAP_SIZE_RATIO * large_size:
        return apart < _MAX_SCRAP_GAP_IN_TYPE_SIZES * large_size and y1 > top and y0 < bottom
    across, down = min(x1, right) - max(x0, left), min(y1, bottom) - max(y0, top)
    if across < _MAX_SHARED_WIDTH_SHARE * (x1 - x0):
        return down > _MIN_SHARED_HEIGHT_SHARE * (y1 - y0) and _is_same_line(small, large, marks)
    lower = small if y0 > top else large
    if lower.rule_above or across < _MIN_STACKED_WIDTH_SHARE * (x1 - x0):
        return False
    if small.shape == large.shape == "heading":
        return -down < min(size, large_size) and _MIN_HEADING_SIZE_RATIO < size / large_size < _MAX_HEADING_SIZE_RATIO
    # A line or two that a gap in the separator left out of their column.
    same_column = abs((x1 - x0) - (right - left)) < _MAX_WIDTH_DIFFERENCE_IN_LINES * LINE or (
        y1 - y0 < _MAX_STRAY_HEIGHT_IN_LINES * LINE and large.shape == "text"
    )
    return (
        -down < _MAX_STRAY_GAP_IN_LINES * LINE
        and same_column
        and not lower.headed
        and size < _MAX_STRAY_SIZE_RATIO * large_size
    )


def _is_same_line(small: Crop, large: Crop, marks: Marks) -> bool:
    """Tell whether two crops are words of one line that a separator parted.

    A printed rule, which is taller than they are, parts two headlines for good.
    """
    (x0, y0, x1, y1), (left, top, right, bottom) = small.box, large.box
    size, large_size = small.type_size or LINE, large.type_size or LINE
    near, far = sorted((min(x1, right), max(x0, left)))
    ruled = marks.uprights[max(0, min(y0, top) - LINE) : max(y1, bottom) + LINE, max(0, near - 6) : far + 6]
    tallest = _MAX_HEADING_HEIGHT_IN_TYPE_SIZES if small.shape == "heading" else _MAX_LINE_HEIGHT_IN_TYPE_SIZES
    alike = (
        _MIN_SAME_LINE_SIZE_RATIO < size / large_size < _MAX_SAME_LINE_SIZE_RATIO
        and bottom - top < tallest * large_size
    )
    close = max(x0, left) - min(x1, right) < max(
        _MAX_WORD_SPACE_IN_TYPE_SIZES * min(size, large_size), _MAX_WORD_SPACE_IN_LINES * LINE
    )
    return (
        alike
        and close
        and ruled.any(axis=1).sum() < _MAX_RULED_SHARE_OF_GAP * (max(y1, bottom) - min(y0, top) + 2 * LINE)
    )


def _letters(crop: Crop, marks: Marks) -> int:
    return len(marks.letters_in(crop.box))


def _is_dirt(crop: Crop, every: list[Crop], marks: Marks) -> bool:
    """Tell whether a crop is a few specks, a torn edge, or a sliver of the binding.

    A page number is as small, but is shaped like type.
    """
    x0, y0, x1, y1 = crop.box
    if crop.shape in ("picture", "boxed"):
        return False
    letters = marks.letters_in(crop.box)
    widths, heights = (letters[:, 2:] - letters[:, :2]).T
    is_sliver = x1 - x0 < min(_MAX_SLIVER_WIDTH_IN_LINES * LINE, (y1 - y0) / _MIN_SLIVER_HEIGHT_IN_WIDTHS)
    if is_sliver or (widths.sum() < _MIN_LETTERED_SHARE_OF_WIDTH * (x1 - x0) and len(letters) < _MIN_LETTERS_IF_SPARSE):
        return True
    if len(letters) > _MAX_LETTERS_IN_SCRAP or x1 - x0 > _MAX_PAGE_NUMBER_WIDTH_IN_LINES * LINE:
        return not (heights >= _MIN_LETTER_HEIGHT_IN_LINES * LINE).any() and len(letters) < _MIN_LETTERS_IF_TINY
    at_edge = sum(other.box[3] < y0 for other in every) < 2 or sum(other.box[1] > y1 for other in every) < 2
    return not (
        at_edge
        and (heights >= _MIN_DIGIT_HEIGHT_IN_LINES * LINE).all()
        and y1 - y0
        < _MAX_PAGE_NUMBER_HEIGHT_IN_DIGITS * heights.max(initial=0)
        < _MAX_PAGE_NUMBER_HEIGHT_IN_LINES * LINE
    )
