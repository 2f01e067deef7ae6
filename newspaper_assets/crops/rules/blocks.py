"""Cuts each strip of rows where an article begins."""

from itertools import pairwise
from statistics import median

import numpy as np

from newspaper_assets.crops.records import Crop, Shape
from newspaper_assets.crops.rules.components import Marks
from newspaper_assets.crops.rules.masks import LINE, Boxes, around, as_boxes
from newspaper_assets.crops.rules.pieces import Piece, find_pieces
from newspaper_assets.crops.rules.separators import Columns
from newspaper_assets.crops.rules.strips import find_strips
from typecase.formats.records import Box

_MIN_LARGER_TYPE_RATIO = 1.35

# These decide where a strip is cut.
_LINE_TO_RULE_ROOM_RATIO = 3
_MIN_EXTRA_SPACE_IN_LINES = 0.25
_MIN_FULL_RULE_SHARE_OF_WIDTH = 0.8
_MAX_GAP_IN_LINES = 2.5
_MAX_GAP_IN_TYPE_SIZES = 1.5
_MAX_RULE_OFFSET_IN_LINES = 6
_RULE_SLACK_DIVISOR = 4
_MIN_BODY_ROWS = 2
_MAX_HEADING_OVERLAP_PIXELS = 2

# These decide whether a row is a heading.
_MIN_HEADLINE_TYPE_IN_LINES = 1.5
_MIN_HEADLINE_TYPE_RATIO = 2
_MIN_HEADLINE_WIDTH_IN_TYPE_SIZES = 2
_MIN_HEADING_WIDTH_IN_LINES = 2
_MAX_HEADING_HEIGHT_IN_TYPE_SIZES = 3
_MIN_CENTRED_MARGIN_IN_LINES = 1.3
_MAX_MARGIN_DIFFERENCE_IN_LINES = 0.8
_MAX_MARGIN_DIFFERENCE_SHARE = 0.1
_MIN_BOLD_WEIGHT_RATIO = 1.2
_MIN_PLAIN_HEADING_TYPE_IN_LINES = 1.15


def find_blocks(marks: Marks, columns: Columns) -> list[Crop]:
    """Return a crop for each heading and each block of text."""
    pieces = find_pieces(marks, columns)
    if not pieces:
        return []
    counts = [piece.letters for piece in pieces]
    size, weight = (
        float(np.quantile(values, 0.5, weights=counts, method="inverted_cdf"))
        for values in ([piece.size for piece in pieces], [piece.weight for piece in pieces])
    )
    return [crop for strip in find_strips(pieces, columns.width) for crop in _cut(strip, marks, size, weight)]


def _cut(rows: list[Piece], marks: Marks, size: float, weight: float) -> list[Crop]:
    """Cut a strip into crops, given the `size` and `weight` of the page's usual type.

    An article ends at a rule, a heading or a wide space. Its own headings, and their dashes, stay with it.
    """
    measure = float(np.quantile([row.width for row in rows], 0.8))
    gaps = [2 * LINE, *(below.box[1] - above.box[3] for above, below in pairwise(rows))]
    usual_gap = median(gaps)
    left, right = min(row.cell[0] for row in rows), max(row.cell[1] for row in rows)
    rules = marks.rules[(marks.rules[:, 0] < right) & (marks.rules[:, 2] > left)]
    crops: list[Crop] = []
    run: list[tuple[Piece, bool]] = []
    opening_rule = None
    for i, row in enumerate(rows):
        above = rows[i - 1].middle if i else row.box[1] - 2.5 * LINE
        rule = _rule_between(rules, above, row)
        if i and gaps[i] < min(usual_gap + 2, LINE / _LINE_TO_RULE_ROOM_RATIO):
            rule = None  # There is no room for one: small type has run together.
        spaced = gaps[i] > usual_gap + _MIN_EXTRA_SPACE_IN_LINES * LINE or rule is not None
        heading = _is_heading(row, size, weight, spaced or bool(run and run[-1][1]))
        # The short last line of a paragraph may happen to look centred.
        heading &= i < len(rows) - 1 or not run or run[-1][1] or row.size > _MIN_LARGER_TYPE_RATIO * size
        has_body = sum(not is_heading for _, is_heading in run) >= _MIN_BODY_ROWS
        ruled_off = rule is not None and (has_body or rule[2] - rule[0] > _MIN_FULL_RULE_SHARE_OF_WIDTH * measure)
        if run and (
            ruled_off
            or (heading and has_body and gaps[i] > -_MAX_HEADING_OVERLAP_PIXELS)
            or gaps[i] > max(_MAX_GAP_IN_LINES * LINE, _MAX_GAP_IN_TYPE_SIZES * row.size)
        ):
            crops.append(_crop(run, opening_rule))
            run = []
        if not run:
            opening_rule = rule
        run.append((row, heading))
    return [*crops, _crop(run, opening_rule)]


def _rule_between(rules: Boxes, above: float, row: Piece) -> Box | None:
    """Return the widest rule that lies between the height `above` and a row, if there is one."""
    left, right = row.cell
    middles = rules[:, 1::2].mean(axis=1)
    # A long rule on a warped page has a tall box.
    slack = (rules[:, 3] - rules[:, 1] - 6).clip(0) / 2
    inside = np.minimum(rules[:, 2], right) - np.maximum(rules[:, 0], left)
    over_row = (rules[:, 0] < row.box[2] + _MAX_RULE_OFFSET_IN_LINES * LINE) & (
        rules[:, 2] > row.box[0] - _MAX_RULE_OFFSET_IN_LINES * LINE
    )
    found = np.flatnonzero(
        (middles > above - slack / _RULE_SLACK_DIVISOR) & (middles < row.middle) & (inside >= 2 * LINE) & over_row
    )
    return around(rules[[found[(rules[found, 2] - rules[found, 0]).argmax()]]]) if len(found) else None


def _is_heading(row: Piece, size: float, weight: float, spaced: bool) -> bool:
    """Tell whether a row is a heading, by its size, weight and centring, and the space above it."""
    is_huge = row.size > max(_MIN_HEADLINE_TYPE_IN_LINES * LINE, _MIN_HEADLINE_TYPE_RATIO * size)
    if is_huge and row.width > _MIN_HEADLINE_WIDTH_IN_TYPE_SIZES * row.size:
        return True
    height = row.box[3] - row.box[1]
    if row.width < _MIN_HEADING_WIDTH_IN_LINES * LINE or height > _MAX_HEADING_HEIGHT_IN_TYPE_SIZES * row.size:
        return False
    left, right = row.box[0] - row.cell[0], row.cell[1] - row.box[2]
    centred = min(left, right) > _MIN_CENTRED_MARGIN_IN_LINES * LINE and abs(
        left - right
    ) < _MAX_MARGIN_DIFFERENCE_IN_LINES * LINE + _MAX_MARGIN_DIFFERENCE_SHARE * min(left, right)
    bold = row.weight > _MIN_BOLD_WEIGHT_RATIO * weight
    larger = row.size > _MIN_LARGER_TYPE_RATIO * size and (
        row.size > _MIN_PLAIN_HEADING_TYPE_IN_LINES * LINE or bold or centred
    )
    return (larger and spaced) or (centred and spaced) or (centred and bold)


def _crop(run: list[tuple[Piece, bool]], rule: Box | None) -> Crop:
    rows = [row for row, _ in run]
    size = float(np.quantile([r.size for r in rows], 0.5, weights=[r.width for r in rows], method="inverted_cdf"))
    shape: Shape = "heading" if all(heading for _, heading in run) else "text"
    return Crop(around(as_boxes([row.box for row in rows])), shape, type_size=size, rule_above=rule, headed=run[0][1])
