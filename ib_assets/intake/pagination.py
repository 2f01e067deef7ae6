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

DEFAULT_PAGE = 2000
"""Characters on a page, where the text gives no clue."""
SHORTEST_PAGE, LONGEST_PAGE = 150, 12_000
SMALL_PAGE = 700
LONGEST_HEAD = 70
MOST_SKIPPED = 8
"""The longest step between two page numbers that still belong to one run."""
NEW_RUN_COST = 3.5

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


@dataclass(frozen=True, slots=True)
class _Text:
    lines: list[str]
    """Those that are not blank."""
    gaps: list[int]
    """The blank lines before each, and one more entry for the end."""
    starts: list[int]
    """The characters before each, and one more entry for the end."""
    heads: set[int]
    """Short lines, set apart, whose words recur."""


@dataclass(frozen=True, slots=True)
class _Folio:
    line: int
    value: int
    weight: float
    alone: bool


def infer_pages(text: str) -> list[str]:
    """Cut soft-normalised text into pages. Every line that is not blank is on exactly one."""
    raw = text.split("\n")
    kept = [i for i, line in enumerate(raw) if line]
    lines = [raw[i] for i in kept]
    gaps = [3, *(b - a - 1 for a, b in pairwise(kept)), 3]
    book = _Text(lines, gaps, [0, *accumulate(map(len, lines))], _recurring(lines, gaps))
    if not lines:
        return [""]

    folios = _folios(book)
    # Numbers within heads are surer than those alone, so they measure the page if they can.
    headed = [folio for folio in folios if not folio.alone and folio.line in book.heads]
    size = (
        _page_size(book, _best_run(book, headed, None), 1 / 4)
        or _page_size(book, _best_run(book, folios, None), 1 / 8)
        or _head_spacing(book)
    )
    run = _best_run(book, folios, size)
    at_foot = _numbered_at_foot(book, run)
    turns = {0: 0, len(lines): 0} | {_turn(book, folio, at_foot): folio.value for folio in run}
    cuts = []
    for (start, first), (end, last) in pairwise(sorted(turns.items())):
        counted = last - first if first and 0 < last - first <= MOST_SKIPPED else None
        cuts += [start, *_unnumbered_turns(book, start, end, size, counted)]
    return ["\n".join(raw[kept[a] : kept[b - 1] + 1]) for a, b in pairwise([*cuts, len(lines)])]


def _recurring(lines: list[str], gaps: list[int]) -> set[int]:
    apart = (i for i, line in enumerate(lines) if gaps[i] and gaps[i + 1] and len(line) <= LONGEST_HEAD)
    words = {i: _NOT_LETTERS.sub("", lines[i]) for i in apart}
    counts = Counter(words.values())
    return {i for i, key in words.items() if len(key) >= 5 and counts[key] >= 3 and not _DIVISION.fullmatch(lines[i])}


def _folios(book: _Text) -> list[_Folio]:
    """Every number that could be a page's, weighted by how much its line looks like a head or foot."""
    folios = []
    for i, line in enumerate(book.lines):
        if len(line) > LONGEST_HEAD:
            continue
        before, after = book.gaps[i], book.gaps[i + 1]
        weight = 0.25 * bool(before) + 0.25 * bool(after) + 0.5 * (max(before, after) > 1)
        if alone := len(line) < 16 and _ALONE.fullmatch(line):
            folios.append(_Folio(i, _value(alone[1]), weight + 0.6, True))
            continue
        weight += 0.6 * (i in book.heads) + 0.4 * line.isupper()
        leading = _LEADING.match(line)
        trailing = _TRAILING.search(line, max(0, len(line) - 11))
        if (leading or trailing) and not _DIVISION.fullmatch(line):
            if leading:  # A stop after the number marks an item of a list.
                folios.append(_Folio(i, _value(leading[1]), weight - (1.0 if leading[2] else -0.1), False))
            if trailing:
                folios.append(_Folio(i, _value(trailing[1]), weight + 0.1, False))
    return [folio for folio in folios if folio.weight > 0]


def _value(number: str) -> int:
    if number.isdigit():
        return int(number)
    digits = [_ROMAN[letter] for letter in number.lower()]
    return _ROMAN_SERIES + sum(-a if a < b else a for a, b in pairwise([*digits, 0]))


def _best_run(book: _Text, folios: list[_Folio], size: float | None) -> list[_Folio]:
    """The heaviest sequence of numbers that rise by a page's length of text. It may start afresh, at a cost."""
    scores: list[float] = []
    previous: list[int | None] = []
    by_value: dict[int, list[int]] = defaultdict(list)
    best: int | None = None
    settled = 0
    for i, folio in enumerate(folios):
        here = book.starts[folio.line]
        while settled < i and here - book.starts[folios[settled].line] >= SHORTEST_PAGE:
            if scores[settled] > (0 if best is None else scores[best]):
                best = settled
            settled += 1
        score, origin = (0 if best is None else scores[best]) - NEW_RUN_COST, best
        for step in range(1, MOST_SKIPPED + 1):
            for j in by_value.get(folio.value - step, [])[-4:]:
                length = (here - book.starts[folios[j].line]) / step
                if (size / 20 if size else SHORTEST_PAGE) <= length <= LONGEST_PAGE:
                    linked = scores[j] - 0.15 * (step - 1) - _misfit(length, size)
                    if linked > score:
                        score, origin = linked, j
        scores.append(score + folio.weight)
        previous.append(origin)
        by_value[folio.value].append(i)
    last = max(range(len(folios)), key=scores.__getitem__, default=None)
    if last is None or scores[last] <= 0:
        return []
    run = []
    while last is not None:
        run.append(folios[last])
        last = previous[last]
    return run[::-1]


def _misfit(length: float, size: float | None) -> float:
    """The cost of a page of this length. Numbers that rise every few lines count a table's rows, not pages."""
    if not size:
        return 2 * max(0, math.log(SMALL_PAGE / length))
    return 2 * math.log(length / size) if length > size else 0.7 * math.log(size / length)


def _page_size(book: _Text, run: list[_Folio], least_share: float) -> float | None:
    steps = ((book.starts[b.line] - book.starts[a.line], b.value - a.value) for a, b in pairwise(run))
    lengths = [length / pages for length, pages in steps if 0 < pages <= 2 for _ in range(pages)]
    return _typical(book, lengths, least_share)


def _head_spacing(book: _Text) -> float:
    spans = (book.starts[b] - book.starts[a] for a, b in pairwise(sorted(book.heads)))
    return _typical(book, [span for span in spans if SMALL_PAGE <= span <= LONGEST_PAGE], 1 / 8) or DEFAULT_PAGE


def _typical(book: _Text, lengths: list[float], least_share: float) -> float | None:
    # A few numbered pages in a long text are more likely a list or a table.
    return median(lengths) if len(lengths) >= 2 and sum(lengths) > least_share * book.starts[-1] else None


def _numbered_at_foot(book: _Text, run: list[_Folio]) -> bool:
    """A number that stands alone is taken for a head, unless the wider gap or the running head tends to follow it."""
    alone = [folio.line for folio in run if folio.alone]
    wider_after = sum((book.gaps[i + 1] > book.gaps[i]) - (book.gaps[i + 1] < book.gaps[i]) for i in alone)
    return wider_after > len(alone) / 3


def _turn(book: _Text, folio: _Folio, at_foot: bool) -> int:
    """The first line of the page that begins at this number."""
    if at_foot and folio.alone:
        return folio.line + 1
    line = folio.line
    # The OCR may put a head's parts on lines of their own, with the number second.
    above = line - 1
    if folio.alone and above >= 0:
        text = book.lines[above]
        if above in book.heads or (book.gaps[above] and text.isupper() and len(text) <= LONGEST_HEAD):
            return above
    return line


def _unnumbered_turns(book: _Text, start: int, end: int, size: float, counted: int | None) -> list[int]:
    """Turns between two known ones: at the most head-like line near each place where a page should end."""
    length = book.starts[end] - book.starts[start]
    if counted and length / counted < 2 * size:
        count = min(counted, math.ceil(length / size + 0.3))
    else:
        count, counted = round(length / size), None
    turns: list[int] = []
    line = start
    while count > 1:
        here = book.starts[line]
        page = (book.starts[end] - here) / count if counted else size
        low = bisect_left(book.starts, here + 0.3 * page, line + 1, end)
        high = max(bisect_left(book.starts, here + 1.5 * page, low, end), min(low + 1, end))
        if low >= high:
            break
        line = max(range(low, high), key=lambda i: _turn_score(book, i) - 3 * abs((book.starts[i] - here) / page - 1))
        turns.append(line)
        count = count - 1 if counted else round((book.starts[end] - book.starts[line]) / size)
    return turns


def _turn_score(book: _Text, line: int) -> float:
    text, gap = book.lines[line], book.gaps[line]
    short = len(text) <= LONGEST_HEAD and book.gaps[line + 1] > 0
    numbered = short and (text[0].isdigit() or text[-1].isdigit())
    # The second part of a head is no turn, as the first part is.
    follows_head = line - 1 in book.heads or (book.gaps[line - 1] > 1 and len(book.lines[line - 1]) < 6)
    head = 2.0 * (line in book.heads) + 0.3 * (short and gap > 0) + 0.7 * (short and text.isupper()) + 0.7 * numbered
    return 0.6 * min(gap, 3) + head - 1.0 * follows_head
