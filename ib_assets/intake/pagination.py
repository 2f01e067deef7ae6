"""Finds the page turns of a text that marks none, from its run of page numbers and its running heads.

Pages that bear neither, such as plates and blank leaves, cannot be seen, so positions may differ from the scan's.
"""

import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median

_DEFAULT_PAGE_CHARS = 2000
"""The length of a page, where the text gives no clue."""
_MIN_PAGE_CHARS, _MAX_PAGE_CHARS = 150, 12_000
_SMALL_PAGE_CHARS = 700
_MAX_HEAD_CHARS = 70
_MAX_NUMBER_STEP = 8
"""The longest step between two page numbers that still belong to one run."""
_MIN_HEAD_LETTERS, _MIN_HEAD_REPEATS = 5, 3
_WIDEST_GAP_IN_LINES = 3
"""More blank lines than this are no surer a sign of a turn. The start and the end of the text count as this many."""
_LONE_NUMBER_LIMIT_CHARS, _HEAD_PART_LIMIT_CHARS = 16, 6
_TRAILING_NUMBER_CHARS = 11
# The share of the text that pages must cover to give its page size.
_MIN_SHARE_IN_HEADS, _MIN_SHARE_MEASURED = 1 / 4, 1 / 8
_MAX_NUMBERS_PER_FOOT_SIGN = 3

# The weights of the signs that a number is a page's.
_NUMBER_BY_GAP, _NUMBER_BY_WIDE_GAP = 0.25, 0.5
_NUMBER_ALONE, _NUMBER_IN_HEAD, _NUMBER_IN_CAPITALS, _NUMBER_AT_EDGE = 0.6, 0.6, 0.4, 0.1
_LIST_NUMBER_COST = 1.0

# The costs in a run of page numbers. Those of a page's length are multiplied by the logarithm of its misfit.
_NEW_RUN_COST, _SKIPPED_NUMBER_COST = 3.5, 0.15
_SMALL_PAGE_COST, _LONG_PAGE_COST, _SHORT_PAGE_COST = 2, 2, 0.7
_MAX_PAGE_SHRINKAGE = 20
"""No page of a run is more than this many times shorter than the usual one."""
_PREDECESSORS_TRIED = 4

# The weights of the signs that a page begins at a line that has no page number.
_TURN_PER_BLANK_LINE, _TURN_AT_HEAD, _TURN_SET_APART, _TURN_IN_CAPITALS, _TURN_NUMBERED = 0.6, 2.0, 0.3, 0.7, 0.7
_AFTER_HEAD_COST, _MISPLACED_TURN_COST = 1.0, 3
_NEAREST_TURN_IN_PAGES, _FURTHEST_TURN_IN_PAGES = 0.3, 1.5
_PAGE_COUNT_SLACK = 0.3

_NUMBER = r"(\d{1,4}|[ivxlc]{1,7}|[IVXLC]{2,7})"
_ALONE = re.compile(rf"\W*{_NUMBER}\W*")
_LEADING = re.compile(rf"\W{{0,2}}{_NUMBER}([.,)]?) ")
_TRAILING = re.compile(rf" {_NUMBER}\W{{0,2}}$")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_DIVISION = re.compile(
    r"(?i)\W*(chap|cap|kap|sect|book|part|psalm|hymn|lesson|no|nr|fig|plate|table|art|§)\w*\W*\w+\W*"
)
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
_ROMAN_SERIES = 100_000
"""This is added to a Roman numeral's value, so that it never continues a run of Arabic ones."""


@dataclass(frozen=True, slots=True)
class _Text:
    lines: list[str]
    """The lines that are not blank."""
    gaps: list[int]
    """The number of blank lines before each line, and one more entry for the end."""
    starts: list[int]
    """The number of characters before each line, and one more entry for the end."""
    heads: set[int]
    """The indices of the running heads."""


@dataclass(frozen=True, slots=True)
class _PageNumber:
    """A number that may be a page's. It is `alone` if its line holds nothing else."""

    line: int
    value: int
    weight: float
    alone: bool


def infer_pages(text: str) -> list[str]:
    """Cut soft-normalised text into pages. Every line that is not blank is on exactly one."""
    raw = text.split("\n")
    kept = [i for i, line in enumerate(raw) if line]
    lines = [raw[i] for i in kept]
    gaps = [_WIDEST_GAP_IN_LINES, *(b - a - 1 for a, b in pairwise(kept)), _WIDEST_GAP_IN_LINES]
    book = _Text(lines, gaps, [0, *accumulate(map(len, lines))], _running_heads(lines, gaps))
    if not lines:
        return [""]

    numbers = _page_numbers(book)
    # Numbers within heads are surer than those alone, so they measure the page if they can.
    headed = [number for number in numbers if not number.alone and number.line in book.heads]
    size = (
        _page_size(book, _best_run(book, headed, None), _MIN_SHARE_IN_HEADS)
        or _page_size(book, _best_run(book, numbers, None), _MIN_SHARE_MEASURED)
        or _head_spacing(book)
    )
    run = _best_run(book, numbers, size)
    at_foot = _numbered_at_foot(book, run)
    turns = {0: 0, len(lines): 0} | {_turn(book, number, at_foot): number.value for number in run}
    cuts = []
    for (start, first), (end, last) in pairwise(sorted(turns.items())):
        counted = last - first if first and 0 < last - first <= _MAX_NUMBER_STEP else None
        cuts += [start, *_unnumbered_turns(book, start, end, size, counted)]
    return ["\n".join(raw[kept[a] : kept[b - 1] + 1]) for a, b in pairwise([*cuts, len(lines)])]


def _running_heads(lines: list[str], gaps: list[int]) -> set[int]:
    """Return the indices of the short lines, set apart, whose words recur."""
    apart = (i for i, line in enumerate(lines) if gaps[i] and gaps[i + 1] and len(line) <= _MAX_HEAD_CHARS)
    words = {i: _NOT_LETTERS.sub("", lines[i]) for i in apart}
    counts = Counter(words.values())
    return {
        i
        for i, key in words.items()
        if len(key) >= _MIN_HEAD_LETTERS and counts[key] >= _MIN_HEAD_REPEATS and not _DIVISION.fullmatch(lines[i])
    }


def _page_numbers(book: _Text) -> list[_PageNumber]:
    """Return every number that could be a page's, weighted by how much its line looks like a head or foot."""
    numbers = []
    for i, line in enumerate(book.lines):
        if len(line) > _MAX_HEAD_CHARS:
            continue
        before, after = book.gaps[i], book.gaps[i + 1]
        weight = (
            _NUMBER_BY_GAP * bool(before)
            + _NUMBER_BY_GAP * bool(after)
            + _NUMBER_BY_WIDE_GAP * (max(before, after) > 1)
        )
        if alone := len(line) < _LONE_NUMBER_LIMIT_CHARS and _ALONE.fullmatch(line):
            numbers.append(_PageNumber(i, _value(alone[1]), weight + _NUMBER_ALONE, True))
            continue
        weight += _NUMBER_IN_HEAD * (i in book.heads) + _NUMBER_IN_CAPITALS * line.isupper()
        leading = _LEADING.match(line)
        trailing = _TRAILING.search(line, max(0, len(line) - _TRAILING_NUMBER_CHARS))
        if (leading or trailing) and not _DIVISION.fullmatch(line):
            if leading:  # A stop after the number marks an item of a list.
                cost = _LIST_NUMBER_COST if leading[2] else -_NUMBER_AT_EDGE
                numbers.append(_PageNumber(i, _value(leading[1]), weight - cost, False))
            if trailing:
                numbers.append(_PageNumber(i, _value(trailing[1]), weight + _NUMBER_AT_EDGE, False))
    return [number for number in numbers if number.weight > 0]


def _value(number: str) -> int:
    if number.isdigit():
        return int(number)
    digits = [_ROMAN[letter] for letter in number.lower()]
    return _ROMAN_SERIES + sum(-a if a < b else a for a, b in pairwise([*digits, 0]))


def _best_run(book: _Text, numbers: list[_PageNumber], size: float | None) -> list[_PageNumber]:
    """Return the heaviest sequence of numbers that rise once for each page of text. It may restart, at a cost."""
    scores: list[float] = []
    previous: list[int | None] = []
    by_value: dict[int, list[int]] = defaultdict(list)
    best: int | None = None
    settled = 0
    for i, number in enumerate(numbers):
        here = book.starts[number.line]
        while settled < i and here - book.starts[numbers[settled].line] >= _MIN_PAGE_CHARS:
            if scores[settled] > (0 if best is None else scores[best]):
                best = settled
            settled += 1
        score, origin = (0 if best is None else scores[best]) - _NEW_RUN_COST, best
        for step in range(1, _MAX_NUMBER_STEP + 1):
            for j in by_value.get(number.value - step, [])[-_PREDECESSORS_TRIED:]:
                length = (here - book.starts[numbers[j].line]) / step
                if (size / _MAX_PAGE_SHRINKAGE if size else _MIN_PAGE_CHARS) <= length <= _MAX_PAGE_CHARS:
                    linked = scores[j] - _SKIPPED_NUMBER_COST * (step - 1) - _misfit(length, size)
                    if linked > score:
                        score, origin = linked, j
        scores.append(score + number.weight)
        previous.append(origin)
        by_value[number.value].append(i)
    last = max(range(len(numbers)), key=scores.__getitem__, default=None)
    if last is None or scores[last] <= 0:
        return []
    run = []
    while last is not None:
        run.append(numbers[last])
        last = previous[last]
    return run[::-1]


def _misfit(length: float, size: float | None) -> float:
    """Return the cost of a page of this length. Numbers that rise every few lines count a table's rows, not pages."""
    if not size:
        return _SMALL_PAGE_COST * max(0, math.log(_SMALL_PAGE_CHARS / length))
    return _LONG_PAGE_COST * math.log(length / size) if length > size else _SHORT_PAGE_COST * math.log(size / length)


def _page_size(book: _Text, run: list[_PageNumber], least_share: float) -> float | None:
    """Return the usual number of characters between a run's page numbers, or None if they cover too little text."""
    steps = ((book.starts[b.line] - book.starts[a.line], b.value - a.value) for a, b in pairwise(run))
    lengths = [length / pages for length, pages in steps if 0 < pages <= 2 for _ in range(pages)]
    return _typical(book, lengths, least_share)


def _head_spacing(book: _Text) -> float:
    """Return the usual number of characters between running heads, or else the default length of a page."""
    spans = (book.starts[b] - book.starts[a] for a, b in pairwise(sorted(book.heads)))
    lengths: list[float] = [span for span in spans if _SMALL_PAGE_CHARS <= span <= _MAX_PAGE_CHARS]
    return _typical(book, lengths, _MIN_SHARE_MEASURED) or _DEFAULT_PAGE_CHARS


def _typical(book: _Text, lengths: list[float], least_share: float) -> float | None:
    # A few numbered pages in a long text are more likely a list or a table.
    return median(lengths) if len(lengths) >= 2 and sum(lengths) > least_share * book.starts[-1] else None


def _numbered_at_foot(book: _Text, run: list[_PageNumber]) -> bool:
    """Tell whether the numbers that stand alone end their pages.

    They are taken for heads, unless the wider gap tends to follow them.
    """
    alone = [number.line for number in run if number.alone]
    wider_after = sum((book.gaps[i + 1] > book.gaps[i]) - (book.gaps[i + 1] < book.gaps[i]) for i in alone)
    return wider_after > len(alone) / _MAX_NUMBERS_PER_FOOT_SIGN


def _turn(book: _Text, number: _PageNumber, at_foot: bool) -> int:
    """Return the first line of the page that begins at this number."""
    if at_foot and number.alone:
        return number.line + 1
    line = number.line
    # The OCR may put a head's parts on lines of their own, with the number second.
    above = line - 1
    if number.alone and above >= 0:
        text = book.lines[above]
        if above in book.heads or (book.gaps[above] and text.isupper() and len(text) <= _MAX_HEAD_CHARS):
            return above
    return line


def _unnumbered_turns(book: _Text, start: int, end: int, size: float, counted: int | None) -> list[int]:
    """Return the turns between two known ones, each at the most head-like line near where a page should end."""
    length = book.starts[end] - book.starts[start]
    if counted and length / counted < 2 * size:
        count = min(counted, math.ceil(length / size + _PAGE_COUNT_SLACK))
    else:
        count, counted = round(length / size), None
    turns: list[int] = []
    line = start
    while count > 1:
        here = book.starts[line]
        page = (book.starts[end] - here) / count if counted else size
        low = bisect_left(book.starts, here + _NEAREST_TURN_IN_PAGES * page, line + 1, end)
        high = max(bisect_left(book.starts, here + _FURTHEST_TURN_IN_PAGES * page, low, end), min(low + 1, end))
        if low >= high:
            break
        line = max(
            range(low, high),
            key=lambda i: _turn_score(book, i) - _MISPLACED_TURN_COST * abs((book.starts[i] - here) / page - 1),
        )
        turns.append(line)
        count = count - 1 if counted else round((book.starts[end] - book.starts[line]) / size)
    return turns


def _turn_score(book: _Text, line: int) -> float:
    """Score how much a line looks like the first of a page."""
    text, gap = book.lines[line], book.gaps[line]
    short = len(text) <= _MAX_HEAD_CHARS and book.gaps[line + 1] > 0
    numbered = short and (text[0].isdigit() or text[-1].isdigit())
    # The second part of a head is no turn, as the first part is.
    follows_head = line - 1 in book.heads or (
        book.gaps[line - 1] > 1 and len(book.lines[line - 1]) < _HEAD_PART_LIMIT_CHARS
    )
    head = (
        _TURN_AT_HEAD * (line in book.heads)
        + _TURN_SET_APART * (short and gap > 0)
        + _TURN_IN_CAPITALS * (short and text.isupper())
        + _TURN_NUMBERED * numbered
    )
    return _TURN_PER_BLANK_LINE * min(gap, _WIDEST_GAP_IN_LINES) + head - _AFTER_HEAD_COST * follows_head
