"""Gathers letters into lines, lines into strips of one column, and cuts the strips where an article begins."""

from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

import numpy as np

from newspaper_assets.crops import Crop, Shape
from newspaper_assets.segment.marks import Marks
from newspaper_assets.segment.masks import LINE, Blobs, Boxes, around, as_boxes, painted, without
from newspaper_assets.segment.walls import Columns, bounds, wall_mask
from typecase.formats.records import Box

_LARGER_TYPE = 1.35


@dataclass(frozen=True)
class Row:
    """A printed line, or as much of it as hangs together."""

    box: Box
    size: float
    """The height of its letters."""
    weight: float
    """The thickness of their strokes."""
    letters: int
    cell: tuple[int, int]
    """The walls to its left and right."""

    @property
    def middle(self) -> float:
        return (self.box[1] + self.box[3]) / 2

    @property
    def width(self) -> int:
        return self.box[2] - self.box[0]


def find_blocks(marks: Marks, columns: Columns) -> list[Crop]:
    pieces = _pieces(marks, columns)
    if not pieces:
        return []
    counts = [piece.letters for piece in pieces]
    size, weight = (
        float(np.quantile(values, 0.5, weights=counts, method="inverted_cdf"))
        for values in ([piece.size for piece in pieces], [piece.weight for piece in pieces])
    )
    return [crop for strip in _strips(pieces) for crop in _cut(_rows(strip), marks, size, weight)]


def _pieces(marks: Marks, columns: Columns) -> list[Row]:
    letters, shape = marks.letters, marks.text.shape
    heights = letters[:, 3] - letters[:, 1]
    x, y = letters[:, ::2].sum(axis=1) // 2, letters[:, 1::2].sum(axis=1) // 2
    # Only a letter's waist reaches out, so that it meets its neighbours and not the line below.
    reach, waist = np.clip(heights * 3 // 4, LINE * 2 // 3, 3 * LINE), np.clip(heights // 6, 2, LINE)
    waist[(heights > 1.2 * LINE) & ~np.isin(y * shape[1] + x, _centres(marks.display, shape[1]))] = 1
    bars = np.column_stack((letters[:, 0] - reach, y - waist, letters[:, 2] + reach, y + waist))
    chains = Blobs(without(painted(shape, bars), wall_mask(columns.walls, shape)))
    chain = np.maximum(chains.labels[y, x], chains.labels[y, (x + 3).clip(max=shape[1] - 1)])
    by_chain = np.argsort(chain, kind="stable")
    groups = [g for g in np.split(by_chain, np.flatnonzero(np.diff(chain[by_chain])) + 1) if len(g) and chain[g[0]]]
    groups = [g for g in groups if not _is_speck(letters[g])]
    if not groups:
        return []
    at = np.array([group[np.argsort(x[group])[len(group) // 2]] for group in groups])
    cells = bounds(columns.walls, x[at], y[at], shape[1]).tolist()
    return [
        Row(box := around(letters[g]), float(np.quantile(heights[g], 0.6)), _weight(marks, box), len(g), (left, right))
        for g, (left, right) in zip(groups, cells, strict=True)
    ]


def _centres(boxes: Boxes, width: int) -> Boxes:
    return np.asarray(boxes[:, 1::2].sum(axis=1) // 2 * width + boxes[:, ::2].sum(axis=1) // 2)


def _is_speck(letters: Boxes) -> bool:
    sizes = letters[:, 2:] - letters[:, :2]
    return len(letters) < 3 and sizes[:, 1].max() < 0.35 * LINE and sizes[:, 0].sum() < LINE


def _weight(marks: Marks, box: Box) -> float:
    ink = marks.text[box[1] : box[3], box[0] : box[2]]
    return int(np.count_nonzero(ink)) / max(1, int(np.count_nonzero(ink[:, 1:] > ink[:, :-1])))


@dataclass
class _Strip:
    pieces: list[Row] = field(default_factory=list)
    is_open: bool = True


def _strips(pieces: list[Row]) -> list[list[Row]]:
    """Runs of pieces between the same two walls."""
    strips: list[_Strip] = []
    reached: list[_Strip] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        own = None
        for strip in reached:
            last = strip.pieces[-1]
            if all(abs(a - b) < 2.5 * LINE for a, b in zip(last.cell, piece.cell, strict=True)):
                own = strip
            elif piece.letters > 3 and piece.middle > last.box[3] and _across(last.cell, piece.box[::2]) > 2 * LINE:
                strip.is_open = False
        if own is None:
            strips.append(own := _Strip())
            reached.append(own)
        own.pieces.append(piece)
        reached = [strip for strip in reached if strip.is_open]
    return [strip.pieces for strip in strips]


def _across(one: tuple[int, ...], other: tuple[int, ...]) -> int:
    return min(one[1], other[1]) - max(one[0], other[0])


def _rows(pieces: list[Row]) -> list[Row]:
    """Joins the pieces that stand on one line."""
    lines: list[list[Row]] = []
    for piece in pieces:
        longest = max(lines[-1], key=lambda other: other.width) if lines else None
        if longest and (piece.middle < longest.box[3] or longest.middle > piece.box[1]):
            lines[-1].append(piece)
        else:
            lines.append([piece])
    rows = []
    for line in lines:
        longest = max(line, key=lambda piece: piece.width)
        box = around(as_boxes([piece.box for piece in line]))
        rows.append(Row(box, longest.size, longest.weight, sum(piece.letters for piece in line), longest.cell))
    return rows


def _cut(rows: list[Row], marks: Marks, size: float, weight: float) -> list[Crop]:
    """An article ends at a rule, a heading or a wide space. Its own headings, and their dashes, stay with it."""
    measure = float(np.quantile([row.width for row in rows], 0.8))
    gaps = [2 * LINE, *(below.box[1] - above.box[3] for above, below in pairwise(rows))]
    usual_gap = median(gaps)
    crops: list[Crop] = []
    run: list[tuple[Row, bool]] = []
    opening_rule = None
    for i, row in enumerate(rows):
        above = rows[i - 1].middle if i else row.box[1] - 2.5 * LINE
        rule = _rule_between(marks.rules, above, row)
        spaced = gaps[i] > usual_gap + 0.25 * LINE or rule is not None
        heading = _is_heading(row, size, weight, spaced or bool(run and run[-1][1]))
        body = sum(not is_heading for _, is_heading in run)
        ruled_off = rule is not None and (body >= 2 or rule[2] - rule[0] > 0.8 * measure)
        if run and (ruled_off or (heading and body >= 2) or gaps[i] > max(2.5 * LINE, 1.5 * row.size)):
            crops.append(_crop(run, opening_rule))
            run = []
        if not run:
            opening_rule = rule
        run.append((row, heading))
    return [*crops, _crop(run, opening_rule)]


def _rule_between(rules: Boxes, above: float, row: Row) -> Box | None:
    left, right = row.cell
    middles = rules[:, 1::2].mean(axis=1)
    # A long rule on a warped page has a tall box.
    slack = (rules[:, 3] - rules[:, 1] - 6).clip(0) / 2
    inside = np.minimum(rules[:, 2], right) - np.maximum(rules[:, 0], left)
    over_row = (rules[:, 0] < row.box[2] + 6 * LINE) & (rules[:, 2] > row.box[0] - 6 * LINE)
    found = np.flatnonzero((middles > above - slack / 4) & (middles < row.middle) & (inside >= 2 * LINE) & over_row)
    return around(rules[[found[(rules[found, 2] - rules[found, 0]).argmax()]]]) if len(found) else None


def _is_heading(row: Row, size: float, weight: float, spaced: bool) -> bool:
    if row.width < 2 * LINE:
        return False
    left, right = row.box[0] - row.cell[0], row.cell[1] - row.box[2]
    centred = min(left, right) > 1.3 * LINE and abs(left - right) < 0.8 * LINE + 0.1 * min(left, right)
    bold = row.weight > 1.2 * weight
    larger = row.size > _LARGER_TYPE * size and (row.size > 1.15 * LINE or bold or centred)
    return (larger and (spaced or bold)) or (centred and spaced) or (centred and bold)


def _crop(run: list[tuple[Row, bool]], rule: Box | None) -> Crop:
    rows = [row for row, _ in run]
    size = float(np.quantile([r.size for r in rows], 0.5, weights=[r.width for r in rows], method="inverted_cdf"))
    shape: Shape = "heading" if all(heading for _, heading in run) else "text"
    return Crop(around(as_boxes([row.box for row in rows])), shape, type_size=size, rule_above=rule, headed=run[0][1])
