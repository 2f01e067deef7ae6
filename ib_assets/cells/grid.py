"""Arranges the words of a table on one page into rows and columns, by their boxes alone.

A row is a printed line, so a cell whose text runs over several lines gives several rows. Printed rules are not known.
"""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from typecase.formats.layout import enclosing
from typecase.formats.records import Box
from typecase.formats.words import runs_right_to_left

# Distances are in heights of the type.
_MIN_GUTTER, _MIN_GUTTER_BETWEEN_FIGURES = 0.9, 0.3
_MIN_SURE_GUTTER = 2.5
"""A gap this wide parts two cells even if no other row has it, provided that no row prints across it."""
_MAX_ROW_SHIFT = 0.6
_MAX_SPECK_HEIGHT = 0.5
_MAX_OVERHANG = 1.5
"""A cell may begin this far to the left of its column, as a long figure does."""
_MIN_SLOPED_LINE_LENGTH = 8
_MAX_SLOPE = 0.05
_MIN_PANEL_LINES = 3
_MAX_COLUMNS = 100
_LEADER = re.compile(r"[.·…,'_-]+")
_TRAILING_LEADER = re.compile(r"(?:[.·]{2,}|…)$")
_FIGURE = re.compile(r"\W*\d[\d\W½¼¾]*(?<![,;])")
_ENTRY = re.compile(r"[^\W\d_]{3}.*\d\W*$")


class Piece(NamedTuple):
    """A word or a run of words: its line on the page, where it starts and stops in the block's text, and its box."""

    line: int
    start: int
    stop: int
    box: Box


Row = dict[int, list[Piece]]
"""The pieces of each cell that is not empty, by its column."""


@dataclass(slots=True)
class _Run:
    """Words of one line with no gutter between them. Their place is on the straightened page, in heights of type."""

    piece: Piece
    left: float
    right: float
    level: float
    height: float


def grid_of(lines: Sequence[Sequence[Piece]], text: str) -> list[Row]:
    """Return the rows of a table, given the words of each of its lines in the order of the block's `text`."""
    height = max(median(word.box[3] - word.box[1] for word in _measured(lines, text)), 1)
    slope = _slope(lines, height)
    direction = -1 if runs_right_to_left(text[lines[0][0].start : lines[-1][-1].stop]) else 1

    def straightened(word: Piece) -> _Run:
        x0, y0, x1, y1 = word.box
        left, right = sorted(direction * (x + slope * (y0 + y1) / 2) / height for x in (x0, x1))
        return _Run(word, left, right, (y0 + y1 - slope * (x0 + x1)) / 2 / height, (y1 - y0) / height)

    grid = []
    for panel in _panels([_runs(list(map(straightened, line)), text) for line in lines], text):
        rows = _rows(panel)
        # Specks and dashes lie anywhere, so they take a column but do not make one.
        edges = _column_edges([[run for run in row if _is_legible(run.piece, text)] for row in rows])
        grid += [_in_columns(row, edges) for row in rows]
    return grid


def _measured(lines: Sequence[Sequence[Piece]], text: str) -> list[Piece]:
    """Return the words that show the size of the type, which dots and dashes do not."""
    words = [word for line in lines for word in line]
    return [word for word in words if _is_legible(word, text)] or words


def _is_legible(piece: Piece, text: str) -> bool:
    return any(map(str.isalnum, text[piece.start : piece.stop]))


def _slope(lines: Sequence[Sequence[Piece]], height: float) -> float:
    """Return how far the page's lines fall for each step to the right, as they do on a crooked scan."""
    ends = ((line[0].box, line[-1].box) for line in lines)
    slopes = [
        (last[3] - first[3]) / (last[0] - first[0])
        for first, last in ends
        if abs(last[0] - first[0]) > _MIN_SLOPED_LINE_LENGTH * height
    ]
    return slope if len(slopes) > 1 and abs(slope := median(slopes)) < _MAX_SLOPE else 0


def _runs(words: Sequence[_Run], text: str) -> list[_Run]:
    """Join the words of a line that stand close together. Leaders go with the words before them, and count as a gap."""
    runs = [words[0]]
    above = text[words[0].piece.start : words[0].piece.stop]
    for word in words[1:]:
        run, own = runs[-1], text[word.piece.start : word.piece.stop]
        gap = max(word.left - run.right, run.left - word.right)
        are_figures = _FIGURE.fullmatch(own) and _FIGURE.fullmatch(above)
        if _LEADER.fullmatch(own) and ("." in own or gap < _MIN_GUTTER):
            run.piece = _joined(run.piece, word.piece)
        elif gap > (_MIN_GUTTER_BETWEEN_FIGURES if are_figures else _MIN_GUTTER) or _TRAILING_LEADER.search(above):
            runs.append(word)
        else:
            run.piece = _joined(run.piece, word.piece)
            run.left, run.right = min(run.left, word.left), max(run.right, word.right)
            if run.height < _MAX_SPECK_HEIGHT:
                run.level, run.height = word.level, word.height
        above = own
    return runs


def _joined(one: Piece, following: Piece) -> Piece:
    return one._replace(stop=following.stop, box=enclosing((one.box, following.box)) or one.box)


def _level(line: Sequence[_Run]) -> float:
    """Return how far down the page a line lies. Specks, which lie above or below it, count only if it has no more."""
    return median([run.level for run in line if run.height >= _MAX_SPECK_HEIGHT] or [run.level for run in line])


def _panels(lines: list[list[_Run]], text: str) -> list[list[list[_Run]]]:
    """Part lists that stand side by side, as the columns of an index do, from one table that was read by columns.

    A list has both words and figures down its own lines. A column of a table has mostly the one or the other.
    """
    starts = [at for at, (above, line) in enumerate(pairwise(lines), 1) if _level(line) < _level(above) - 1]
    stacks = [lines[start:stop] for start, stop in pairwise([0, *starts, len(lines)])]

    def is_list(stack: list[list[_Run]]) -> bool:
        entries = sum(bool(_ENTRY.search(text[line[0].piece.start : line[-1].piece.stop])) for line in stack)
        return 2 * entries >= len(stack) >= _MIN_PANEL_LINES

    # Whatever follows a list and is none itself, such as its page numbers, belongs to it.
    panels: list[list[list[_Run]]] = [[]]
    has_list = False
    for stack in stacks:
        if is_list(stack):
            panels += [[]] if has_list else []
            has_list = True
        panels[-1] += stack
    return panels


def _rows(lines: list[list[_Run]]) -> list[list[_Run]]:
    """Gather the lines that stand side by side into rows, from the top. No line is divided between rows."""
    rows: list[list[_Run]] = []
    for line in sorted(lines, key=_level):
        if rows and _stands_beside(line, rows[-1]):
            rows[-1] += line
        else:
            rows.append(list(line))
    return [sorted(row, key=lambda run: run.left) for row in rows]


def _stands_beside(line: Sequence[_Run], row: Sequence[_Run]) -> bool:
    """Tell whether a line is level with a row and clear of its words. A speck can make a word's box much too tall."""
    shift = max(_MAX_ROW_SHIFT, *(median(run.height for run in each) / 2 for each in (line, row)))
    if len(row) >= _MAX_COLUMNS or _level(line) - _level(row) >= shift:
        return False
    return not any(one.left < other.right and other.left < one.right for one in line for other in row)


def _column_edges(rows: Sequence[Sequence[_Run]]) -> list[float]:
    """Return where columns meet: the places at which more rows have a gap than print across.

    The best place is taken first. It settles the gaps that lie over it or just before a run that does.
    """
    inked = np.array([(run.left, run.right) for row in rows for run in row]).reshape(-1, 2)
    pairs = (pair for row in rows for pair in pairwise(row))
    # Where each gap starts and stops, and where the run after it stops.
    gaps = np.array([(*sorted((one.right, other.left)), other.right) for one, other in pairs]).reshape(-1, 3)
    marks = np.unique(np.concatenate([inked.ravel(), gaps.ravel()]))
    places = (marks[1:] + marks[:-1]) / 2

    def covering(spans: NDArray[np.float64]) -> NDArray[np.intp]:
        """Count the spans that lie over each of the places."""
        return np.asarray(np.sort(spans[:, 0]).searchsorted(places) - np.sort(spans[:, 1]).searchsorted(places))

    crossing = covering(inked)
    edges: list[float] = []
    while len(gaps) and len(places) and len(edges) < _MAX_COLUMNS:
        votes = covering(gaps)
        is_sure = (covering(gaps[gaps[:, 1] - gaps[:, 0] > _MIN_SURE_GUTTER]) > 0) & (crossing == 0)
        scores = np.where((votes > 1) | is_sure, votes - crossing, 0)
        if scores.max() <= 0:
            break
        # Of places that are as good, the last lies nearest to where the next column begins.
        best = len(places) - 1 - scores[::-1].argmax()
        edge = float(max(places[best], marks[best + 1] - _MAX_OVERHANG))
        edges.append(edge)
        gaps = gaps[(gaps[:, 0] > edge) | (gaps[:, 2] < edge)]
    return sorted(edges)


def _in_columns(row: Sequence[_Run], edges: Sequence[float]) -> Row:
    """Put each run of a row in the column where it begins, so that a heading across columns is in the first."""
    cells: dict[int, list[Piece]] = {}
    for run in row:
        column = bisect(edges, run.left + min((run.right - run.left) / 2, _MAX_OVERHANG))
        if column in cells and bisect(edges, run.right) > column:
            # It is too long for the next column, and reaches back from there.
            column += 1
        cells.setdefault(column, []).append(run.piece)
    return {column: _spans(pieces) for column, pieces in sorted(cells.items())}


def _spans(pieces: Sequence[Piece]) -> list[Piece]:
    """Join the pieces of a cell that follow one another in one line of the block."""
    spans = [pieces[0]]
    for piece in pieces[1:]:
        if piece.line == spans[-1].line and piece.start == spans[-1].stop + 1:
            spans[-1] = _joined(spans[-1], piece)
        else:
            spans.append(piece)
    return spans
