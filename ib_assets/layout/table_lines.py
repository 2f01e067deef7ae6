"""Marks the lines of a page's tables: rows of figures, and the labels, entries and column heads that go with them."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby, islice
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
    if loose := {line for line in entries if line.role == "body"}:
        for is_entry, own in groupby(body, entries.__contains__):
            if is_entry and len(run := list(own)) >= _MIN_ENTRIES:
                for line in loose.intersection(run):
                    line.mark("table", "in a list of items with figures")
        _extend(body, lambda place: body[place] in loose, "an item with a figure, next to a table")
    if _has_lone_cells(body):
        _extend(body, partial(_is_cell, body), "a short line, next to a table that has a line for each cell")


def _entries(body: Sequence[Line], cues: TableCues) -> set[Line]:
    """Return the lines that pair words with a figure, and are not in the middle or at the end of a sentence."""

    def is_prose(place: int) -> bool:
        return 0 <= place < len(body) and body[place] not in cues.entries and body[place] not in cues.rows

    return {
        line
        for place, line in enumerate(body)
        if line in cues.entries
        and not (is_prose(place + 1) and opens_lower(body[place + 1].text))
        and not (is_prose(place - 1) and not line.gap and _goes_on(body[place - 1]))
        and not _is_title(line)
    }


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
        if runs and (place == (end := runs[-1][-1] + 1) or _are_labels(body[end:place], entries)):
            runs[-1].append(place)
        else:
            runs.append([place])
    return [(run[0], run[-1] + 1) for run in runs if len(run) >= _MIN_ROWS or (len(run) == 2 and body[run[0]].gap)]


def _are_labels(lines: Sequence[Line], entries: set[Line]) -> bool:
    """Tell whether the lines between two rows are few, and none of them is prose."""
    return len(lines) <= _MAX_LABEL_LINES and all(line.fill < _MAX_LABEL_FILL or line in entries for line in lines)


def _has_lone_cells(body: Sequence[Line]) -> bool:
    """Tell whether a page's tables were read a cell to a line."""
    cells = (line for line in body if line.role == "table" and " " not in line.text)
    return len(list(islice(cells, _MIN_LONE_CELLS))) == _MIN_LONE_CELLS


def _is_cell(body: Sequence[Line], place: int) -> bool:
    """Tell whether a line is short enough to be a cell, and is no title and no end of a paragraph."""
    line, above = body[place], body[place - 1]
    ends_paragraph = place > 0 and above.role == "body" and not line.gap and _goes_on(above)
    return len(line.text) <= _MAX_CELL_CHARACTERS and not ends_paragraph and not _is_title(line)


def _extend(body: Sequence[Line], belongs: Callable[[int], bool], reason: str) -> None:
    """Let each table take in the lines that belong with it, downwards and then upwards. `belongs` tests a place."""
    free = [place for place, line in enumerate(body) if line.role == "body"]
    for places, step in ((free, 1), (free[::-1], -1)):
        for place in places:
            is_beside = 0 <= place - step < len(body) and body[place - step].role == "table"
            if is_beside and body[place].role == "body" and belongs(place):
                body[place].mark("table", reason)
