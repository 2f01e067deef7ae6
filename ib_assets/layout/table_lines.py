"""Marks the lines of a page's tables: rows of figures, and the labels, entries and column heads that go with them."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from ib_assets.layout.cues import DIVISION, ends_sentence, opens_lower
from ib_assets.layout.figure_rows import figure_rows
from ib_assets.layout.lines import FULL_FILL, MAX_LINE_CHARACTERS, Line, Texts

_PRICED = r"(?: |\.\.)\d(?:[\d,.]*\d)?$"
"""A line that ends in a figure, as in a price list or a table of contents. A full stop would end a sentence."""
_COUNTED = r"^\d(?:[\d,.]*\d)? \p{Ll}.{0,35}$"
"""A short line that opens with a quantity, as in an inventory."""
_TITLE = re.compile(r"(?i:tab(?:le|elle|leau|ula|la)?)\.? (?:\d|[IVXLC]+\b)")

_MAX_LABEL_LINES = 3
_MAX_LABEL_FILL = 0.7
_MIN_ROWS = 3  # Two will do under a gap.
_MIN_ENTRIES = 4
_MIN_LONE_CELLS = 20
"""A table with this many lines of one word was read a cell to a line, and so were the heads of its columns."""
_MAX_CELL_CHARACTERS = 30


class TableCues(NamedTuple):
    """The lines of a volume that could belong to a table."""

    rows: set[Line]
    """Those that are mostly figures."""
    entries: set[Line]
    """Those that pair words with a figure. A line of prose may do so by chance."""


def table_cues(all_lines: Texts) -> TableCues:
    """Return the lines of a volume that could belong to a table."""
    priced = {line for line in all_lines.matching(_PRICED) if len(line.text) <= MAX_LINE_CHARACTERS}
    return TableCues(figure_rows(all_lines), priced.union(all_lines.matching(_COUNTED)))


def mark_tables(body: Sequence[Line], cues: TableCues) -> None:
    """Mark the tables among a page's unclaimed lines."""
    entries = _entries(body, cues)
    for start, stop in _runs_of_rows(body, cues.rows, entries):
        for line in body[start:stop]:
            line.mark("table", "among rows of figures")
    for is_entry, own in groupby(body, entries.__contains__):
        if is_entry and len(run := list(own)) >= _MIN_ENTRIES:
            for line in (line for line in run if line.role == "body"):
                line.mark("table", "in a list of items with figures")
    _extend(body, entries.__contains__, "an item with a figure, next to a table")
    if sum(line.role == "table" and " " not in line.text for line in body) >= _MIN_LONE_CELLS:
        _extend(body, _cell_test(body), "a short line, next to a table that has a line for each cell")


def _entries(body: Sequence[Line], cues: TableCues) -> set[Line]:
    """Return the lines that pair words with a figure, and are not in the middle or at the end of a sentence."""
    entries = {line for line in body if line in cues.entries and not _is_title(line)}
    for above, line in pairwise(body if entries else ()):
        if line not in cues.entries and line not in cues.rows and opens_lower(line.text):
            entries.discard(above)
        elif above not in cues.entries and above not in cues.rows and _goes_on(above) and not line.gap:
            entries.discard(line)
    return entries


def _is_title(line: Line) -> bool:
    """Tell whether a line names a table, or only numbers a division, as "Chapter 3" does."""
    if line.text[0].isdigit():  # Most rows of figures open so, and the patterns are slow.
        return False
    division = DIVISION.match(line.text)
    return bool(_TITLE.match(line.text) or (division and division.end() >= len(line.text) - 1))


def _goes_on(line: Line) -> bool:
    """Tell whether a line of prose reaches the margin in the middle of a sentence."""
    is_full = line.fill > FULL_FILL and len(line.text) > _MAX_CELL_CHARACTERS
    return is_full and not ends_sentence(line.text) and line.text[-1] not in ":—"


def _runs_of_rows(body: Sequence[Line], rows: set[Line], entries: set[Line]) -> list[tuple[int, int]]:
    """Return where each run of rows starts and stops. Labels between rows belong to it, and prose ends it."""
    runs: list[list[int]] = []
    for place in [place for place, line in enumerate(body) if line in rows and not _is_title(line)]:
        between = body[runs[-1][-1] + 1 : place] if runs else ()
        are_labels = all(line.fill < _MAX_LABEL_FILL or line in entries for line in between)
        if runs and len(between) <= _MAX_LABEL_LINES and are_labels:
            runs[-1].append(place)
        else:
            runs.append([place])
    return [(run[0], run[-1] + 1) for run in runs if len(run) >= _MIN_ROWS or (len(run) == 2 and body[run[0]].gap)]


def _cell_test(body: Sequence[Line]) -> Callable[[Line], bool]:
    """Return a test of whether a line is short enough to be a cell, and is no title and no end of a paragraph."""
    endings = {line for above, line in pairwise(body) if above.role == "body" and _goes_on(above) and not line.gap}
    return lambda line: len(line.text) <= _MAX_CELL_CHARACTERS and line not in endings and not _is_title(line)


def _extend(body: Sequence[Line], belongs: Callable[[Line], bool], reason: str) -> None:
    """Let each table take in the lines that belong with it, downwards and then upwards."""
    for lines in (body, body[::-1]):
        for neighbour, line in pairwise(lines):
            if neighbour.role == "table" and line.role == "body" and belongs(line):
                line.mark("table", reason)
