"""Cuts a page's words into columns and margins, along the white strips between them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from typecase.formats.pdf.words import MAX_LETTERS_WEIGHED, Word

Row = list[Word]
"""The words of one line, from left to right."""

# Distances are in heights of the type.
_MAX_BASELINE_SHIFT, _MAX_SIZE_IN_LINE = 0.5, 1.8
_MIN_GUTTER, _CLEAR_GUTTER, _WIDE_GUTTER = 0.6, 1.0, 1.5
_MIN_COLUMN_WIDTH = 8
_MAX_LEVEL_OFFSET = 0.15
_FLUSH_OFFSET = 0.25
_SET_APART = 1.75
"""Baselines this far apart have white between them, as a running head has under it."""
_SET_APART_IN_PITCHES = 1.4
"""The same bound, as a multiple of the usual distance between baselines."""
_TALL_COLUMN_LINES, _SHORT_COLUMN_LINES = 6, 3
"""A column needs some height, as the spaces of a few lines fall under each other by chance."""
_FULL_LINE_SHARE = 0.6
_LABEL = "label"
_MAX_LABEL_WORDS = 3
_MAX_MARGIN_SHARE = 0.4
"""A margin is at most this share of the width of the text beside it."""
SMALLER_TYPE = 0.92
"""Type under this share of the size of the text is smaller type."""
_GUTTERS_TRIED, _MAX_GRID_CELLS, _MAX_DEPTH = 12, 1500, 60
_RUNS_TRIED = 20 * _GUTTERS_TRIED
_MAX_BRACE_CHARS = 3
_MAX_LINE_NUMBER_DIGITS = 5
_LINE_NUMBER_STEP = 5
_MIN_LINES_PER_NUMBER = 3
_MAX_LINES_PER_RUN_ON = 3
"""Text runs on if more than one line in this many opens in lower case."""


class Column(NamedTuple):
    """Lines that are read from top to bottom. They have a role if they are not the page's main text."""

    rows: list[Row]
    role: str | None = None


def rows_of(words: Sequence[Word]) -> list[Row]:
    """Group words into lines, from the top. A raised or lowered letter stays with the larger type beside it."""
    rows: list[Row] = []
    level, size = 0.0, 0.0
    largest = _MAX_SIZE_IN_LINE * median(word.size for word in words) if words else 0
    for word in sorted(words, key=lambda word: word.baseline):
        # A brace or a large figure stands beside several lines, and must not make one of them.
        own = word.size if word.size < largest or len(word.text) > _MAX_BRACE_CHARS else largest / 2
        if rows and word.baseline - level < _MAX_BASELINE_SHIFT * max(size, own):
            rows[-1].append(word)
            level, size = (word.baseline, own) if own > size else (level, size)
        else:
            rows.append([word])
            level, size = word.baseline, own
    return [sorted(row, key=lambda word: word.left) for row in rows]


def columns_of(words: list[Word], right_to_left: bool, depth: int = 0) -> Iterator[Column]:
    """Yield the columns in reading order. `words` are in the file's order, which settles doubtful layouts."""
    labels: set[Word] = set()
    for top, bottom, x in _gutters(words) if len(words) > 1 and depth < _MAX_DEPTH else ():
        top, bottom = _without_heads([word for word in words if top <= word.baseline <= bottom], x)
        band = [word for word in words if top <= word.baseline <= bottom]
        left, right = [word for word in band if word.left < x], [word for word in band if word.left >= x]
        if not left or not right:
            continue
        narrow, wide = sorted((left, right), key=_width)
        role = (
            _LABEL
            if labels.issuperset(narrow)
            else _margin_role(narrow, wide, is_before=(narrow is left) != right_to_left)
        )
        if role == _LABEL:
            labels.update(narrow)  # A few of them, judged alone, would pass for a note.
            continue
        if role:
            middle = [*columns_of(wide, right_to_left, depth + 1), Column(rows_of(narrow), role)]
        elif _are_columns(band, left, right):
            sides = (right, left) if right_to_left else (left, right)
            middle = [column for side in sides for column in columns_of(side, right_to_left, depth + 1)]
        else:
            continue
        yield from columns_of([word for word in words if word.baseline < top], right_to_left, depth + 1)
        yield from middle
        yield from columns_of([word for word in words if word.baseline > bottom], right_to_left, depth + 1)
        return
    if words:
        yield Column(rows_of(words))


def _gutters(words: Sequence[Word]) -> Iterator[tuple[float, float, float]]:
    """Yield the top, bottom and place of the white strips that have words on both sides, the tallest first."""
    lefts, rights, baselines = np.array([(word.left, word.right, word.baseline) for word in words]).T
    size, start = median(word.size for word in words), lefts.min()
    across = max(size / 8, (rights.max() - start) / _MAX_GRID_CELLS)
    down = max(size / 2, np.ptp(baselines) / _MAX_GRID_CELLS)
    levels, row = np.unique(((baselines - baselines.min()) / down).astype(int), return_inverse=True)
    reach = _MIN_GUTTER * size / 2
    first, last = (((edge - start) / across).round().astype(int).clip(0) for edge in (lefts - reach, rights + reach))
    edges = np.zeros((len(levels), last.max() + 1), np.int32)
    np.add.at(edges, (row, first), 1)
    np.add.at(edges, (row, last), -1)
    inked = edges.cumsum(axis=1) > 0
    on_left, on_right = inked.cumsum(axis=1) > 0, inked[:, ::-1].cumsum(axis=1)[:, ::-1] > 0
    # Each white run down a column of cells gets a number, under which its rows are counted.
    runs = inked.cumsum(axis=0) + np.arange(inked.shape[1]) * (len(levels) + 1)
    counts = [np.bincount(runs[~inked & side], minlength=runs.max() + 1) for side in (on_left, on_right)]
    scores = np.where(np.minimum(*counts) > 0, np.maximum(*counts) + np.minimum(*counts) / len(levels), 0)
    tried: set[tuple[int, ...]] = set()
    for run in np.argsort(-scores, kind="stable")[: min(np.count_nonzero(scores), _RUNS_TRIED)]:
        cell = run // (len(levels) + 1)
        white = np.flatnonzero((runs[:, cell] == run) & ~inked[:, cell])
        inside, x = (row >= white[0]) & (row <= white[-1]), start + (cell + 0.5) * across
        if (cut := tuple(map(int, (white[0], white[-1], np.count_nonzero(lefts[inside] < x))))) not in tried:
            tried.add(cut)
            yield baselines[inside].min(), baselines[inside].max(), x
            if len(tried) == _GUTTERS_TRIED:
                return


def _without_heads(band: list[Word], x: float) -> tuple[float, float]:
    """Return a band's top and bottom, less the lone lines that stand apart above and below it."""
    rows = rows_of(band)
    pitch = median([b[0].baseline - a[0].baseline for a, b in pairwise(rows)] or [0])

    def widths(words: Sequence[Word]) -> tuple[float, float]:
        return _width([word for word in words if word.left < x]), _width([word for word in words if word.left >= x])

    def stands_apart(row: Row, inner: Row) -> bool:
        is_full = all(own > _FULL_LINE_SHARE * whole for own, whole in zip(widths(row), widths(band), strict=True))
        least = max(_SET_APART * inner[0].size, _SET_APART_IN_PITCHES * pitch)
        return abs(row[0].baseline - inner[0].baseline) > least and not is_full

    for _ in range(2):
        rows = rows[1:] if len(rows) > 2 and stands_apart(rows[0], rows[1]) else rows
        rows = rows[:-1] if len(rows) > 2 and stands_apart(rows[-1], rows[-2]) else rows
    return min(word.baseline for word in rows[0]), max(word.baseline for word in rows[-1])


def _width(words: Sequence[Word]) -> float:
    return max(word.right for word in words) - min(word.left for word in words) if words else 0


def type_size(words: Sequence[Word]) -> float:
    """Return the size in which most of the letters are set."""
    return median(word.size for word in words for _ in word.text[:MAX_LETTERS_WEIGHED])


def _is_prose(words: Sequence[Word], rows: Sequence[Row]) -> bool:
    """Tell whether lines of letters fill the width, as the cells of a table do not."""
    width = _width(words)
    fills = [sum(word.right - word.left for word in row) / max(width, 1) for row in rows]
    return width > _MIN_COLUMN_WIDTH * type_size(words) and median(fills) > _FULL_LINE_SHARE and not _is_figures(words)


def _is_figures(words: Sequence[Word]) -> bool:
    """Tell whether most of the words have no letter."""
    return 2 * sum(any(map(str.isalpha, word.text)) for word in words) < len(words)


def _are_columns(band: list[Word], left: list[Word], right: list[Word]) -> bool:
    """Tell whether the two sides of a gutter are read one after the other, and not across."""
    rows = rows_of(left), rows_of(right)
    shorter, taller = sorted(map(len, rows))
    size, edge = type_size(band), min(word.left for word in right)
    gutter = (edge - max(word.right for word in left)) / size
    on_left = set(left)
    crossings = sum((one in on_left) != (other in on_left) for one, other in pairwise(band))
    if crossings <= max(1, shorter // 2) and taller > 1:
        # The file itself reads down the columns. It is wrong only of a table, whose cells stand in rows.
        has_rows = 2 * _level_with(*rows) > shorter and min(_width(left), _width(right)) < _MIN_COLUMN_WIDTH * size
        has_labels = 2 * len(rows[0]) <= len(rows[1]) or shorter < taller < _TALL_COLUMN_LINES
        return not (has_rows and (_is_figures(left) or _is_figures(right) or has_labels))
    is_flush = 2 * sum(row[0].left - edge < _FLUSH_OFFSET * size for row in rows[1]) >= len(rows[1])
    is_no_chance = (
        (shorter >= _TALL_COLUMN_LINES and is_flush)
        or (taller >= _TALL_COLUMN_LINES and gutter >= _CLEAR_GUTTER)
        or (shorter >= _SHORT_COLUMN_LINES and gutter >= _WIDE_GUTTER)
    )
    return is_no_chance and _is_prose(left, rows[0]) and _is_prose(right, rows[1])


def _level_with(rows: Sequence[Row], others: Sequence[Row]) -> int:
    """Count the rows that share a baseline with one of the others."""
    levels = np.array([row[0].baseline for row in others])
    return sum(bool(np.abs(levels - row[0].baseline).min() < _MAX_LEVEL_OFFSET * row[0].size) for row in rows)


def _margin_role(narrow: list[Word], wide: list[Word], *, is_before: bool) -> str | None:
    """Return the role of a narrow column: a side note, line numbers, `_LABEL`, or None if it is no margin.

    Labels, such as speakers and list numbers, belong to the lines beside them.
    """
    if _width(narrow) > _MAX_MARGIN_SHARE * _width(wide) or _is_figures(wide):
        return None
    own, lines = rows_of(narrow), rows_of(wide)
    if len(lines) < _SHORT_COLUMN_LINES + 1:
        return None
    are_numbers = all(word.text.isdecimal() and len(word.text) <= _MAX_LINE_NUMBER_DIGITS for word in narrow)
    if are_numbers and len(narrow) == len(own):
        return "line_number" if _counts_lines(own, lines) else None
    if _is_figures(narrow) or not _is_prose(wide, lines):
        return None
    is_smaller = type_size(narrow) < SMALLER_TYPE * type_size(wide)
    if is_before and _are_labels(own, lines, is_smaller=is_smaller):
        return _LABEL
    is_sparse = 2 * len(own) <= len(lines) and (not is_before or _runs_past(own, lines))
    return "marginal_note" if is_smaller or is_sparse or 2 * _level_with(own, lines) < len(own) else None


def _are_labels(own: Sequence[Row], lines: Sequence[Row], *, is_smaller: bool) -> bool:
    """Tell whether each row of `own` stands level with a line that it introduces, as a speaker or a date does."""
    if _level_with(own, lines) < len(own) or any(len(row) > _MAX_LABEL_WORDS for row in own):
        return False
    repeat = len({tuple(word.text for word in row) for row in own}) < len(own)
    if repeat or all(row[-1].text.endswith((".", ":")) for row in own):
        return repeat or not is_smaller
    return (
        len(own) >= _SHORT_COLUMN_LINES
        and not any(row[0].text[0].islower() for row in own)
        and not _runs_past(own, lines)
    )


def _runs_past(notes: Sequence[Row], lines: Sequence[Row]) -> bool:
    """Tell whether a sentence runs on through a line that has a note beside it. It would not run past a label."""
    starts = np.array([row[0].baseline for row in notes if row[0].text[0].isupper()] or [np.inf])
    return any(row[0].text[0].islower() and np.abs(starts - row[0].baseline).min() < row[0].size / 2 for row in lines)


def _counts_lines(numbers: Sequence[Row], lines: Sequence[Row]) -> bool:
    """Tell whether the numbers count the lines: every fifth one, or each one of a long run."""
    values = [int(row[0].text) for row in numbers]
    one_step, two_steps = _LINE_NUMBER_STEP, 2 * _LINE_NUMBER_STEP
    if all(value % one_step == 0 for value in values) and _MIN_LINES_PER_NUMBER * len(values) <= len(lines) + 2:
        return all(
            later - earlier in (one_step, two_steps) or later <= two_steps for earlier, later in pairwise(values)
        )
    levels = np.array([row[0].baseline for row in lines])
    places = [int(np.abs(levels - row[0].baseline).argmin()) for row in numbers]
    in_step = [b - a == q - p for (a, b), (p, q) in zip(pairwise(values), pairwise(places), strict=True)]
    runs_on = sum(row[0].text[0].islower() for row in lines) > len(lines) / _MAX_LINES_PER_RUN_ON
    return len(values) >= _SHORT_COLUMN_LINES and all(in_step) and (runs_on or len(values) < len(lines) / 2)
