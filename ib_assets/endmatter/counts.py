"""What each page is made of, counted in one compiled pass over its characters. No count needs to know the language."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numba import njit
from numpy.typing import NDArray

from typecase.text.tokens import code_points

# Classes of character, and the first columns of the counts.
SPACE, BREAK, LOWER, UPPER, IDEOGRAPH, DIGIT, STOP, COMMA, DASH, PUNCTUATION, SYMBOL = range(11)
(
    LINES,
    SCRAP_LINES,
    LONG_LINES,
    LOWER_STARTS,
    DIGIT_STARTS,
    NUMBER_ENDS,
    STOP_ENDS,
    DASH_ENDS,
    RISING_ENDS,
    SAME_INITIALS,
    NUMBERS,
    YEARS,
    LOCATORS,
    DECIMALS,
    LEADERS,
    CAPITALISED,
    INITIALS,
    LONG_WORDS,
    LONE_LETTERS,
    CLAUSE_LETTERS,
    COLUMNS,
) = range(11, 32)

_BY_CATEGORY = {"Lu": UPPER, "Lt": UPPER, "Nd": DIGIT, "Pd": DASH, "L": LOWER, "M": LOWER, "P": PUNCTUATION}
_BY_CHARACTER = {
    "\n": BREAK,
    **dict.fromkeys(" \t\r", SPACE),
    **dict.fromkeys(".。．।۔…", STOP),
    **dict.fromkeys(",，、،", COMMA),
    **dict.fromkeys("*\\/_{}#%@•", SYMBOL),
    "¬": DASH,
}


def count_pages(pages: Sequence[str]) -> NDArray[np.float64]:
    """One row for each page, with the columns named above."""
    counts = np.zeros((len(pages), COLUMNS))
    for page, row in zip(pages, counts, strict=True):
        _count(code_points(page + "\n"), _classes(), row)
    return counts


@cache
def _classes() -> NDArray[np.uint8]:
    # The gaps hold kana and ideographs, and so, mostly, do the planes beyond this table.
    classes = np.full(0x10000, IDEOGRAPH, np.uint8)
    for code in (*range(0x3040), *range(0xA000, 0xAC00), *range(0xD800, 0xF900), *range(0xFB00, 0xFFFF)):
        category = unicodedata.category(chr(code))
        classes[code] = _BY_CHARACTER.get(chr(code), _BY_CATEGORY.get(category, _BY_CATEGORY.get(category[0], SYMBOL)))
    return classes


@njit(cache=True, nogil=True)
def _count(codes: NDArray[np.uint32], classes: NDArray[np.uint8], row: NDArray[np.float64]) -> None:
    kinds = np.empty(len(codes), np.uint8)
    for at in range(len(codes)):
        kinds[at] = classes[min(codes[at], 0xFFFF)]
    _count_runs(codes, kinds, row)
    _count_lines(codes, kinds, row)


@njit(cache=True)
def _count_runs(codes: NDArray[np.uint32], kinds: NDArray[np.uint8], row: NDArray[np.float64]) -> None:
    """Counts over runs of one class: words, numbers and punctuation."""
    start, clause = 0, 0
    before, before_that = BREAK, BREAK  # The last two runs that were not spaces.
    for end in range(1, len(kinds) + 1):
        kind = int(kinds[start])
        if end < len(kinds) and kinds[end] == kind:
            continue
        size = end - start
        row[kind] += size
        if kind in (LOWER, IDEOGRAPH):
            letters = size if kind == LOWER else 3 * size
            clause += letters
            row[CAPITALISED] += start > 0 and kinds[start - 1] == UPPER
            # A longer run than this is several words of a script without spaces.
            row[LONG_WORDS] += size >= 4 if kind == LOWER and size < 20 else letters / 9
            row[LONE_LETTERS] += size == 1 and kind == LOWER
        elif kind == DIGIT:
            row[NUMBERS] += 1
            row[YEARS] += size == 4 and 1450 <= _value(codes, start, end) < 2100
            row[LOCATORS] += size < 4 and before == COMMA
            row[DECIMALS] += before in (STOP, DASH) and before_that == DIGIT
        elif kind == STOP:
            row[LEADERS] += size > 1 or before == STOP
            row[INITIALS] += before == UPPER and before_that != UPPER and start > 1 and kinds[start - 2] != UPPER
        if kind in (DIGIT, STOP, SYMBOL, UPPER) or end == len(kinds):
            # Forty letters with no capital, figure or full stop are running text.
            row[CLAUSE_LETTERS] += clause if clause >= 40 else 0
            clause = 0
        if kind != SPACE:
            before, before_that = kind, before
        start = end


@njit(cache=True)
def _count_lines(codes: NDArray[np.uint32], kinds: NDArray[np.uint8], row: NDArray[np.float64]) -> None:
    start, initial, locator = 0, 0, 0
    for end in range(len(kinds)):
        if kinds[end] != BREAK:
            continue
        if end > start:
            row[LINES] += 1
            row[SCRAP_LINES] += end - start <= 4
            row[LONG_LINES] += end - start >= 35
            row[LOWER_STARTS] += kinds[start] in (LOWER, IDEOGRAPH)
            row[DIGIT_STARTS] += kinds[start] == DIGIT
            row[STOP_ENDS] += kinds[end - 1] == STOP
            row[DASH_ENDS] += kinds[end - 1] == DASH
            if kinds[start] == UPPER and end - start > 4:
                row[SAME_INITIALS] += codes[start] == initial
                initial = codes[start]
            last = end - 1 if kinds[end - 1] in (STOP, COMMA) else end
            first = last
            while first > start and kinds[first - 1] == DIGIT:
                first -= 1
            if 0 < last - first < 4:
                row[NUMBER_ENDS] += first > start
                number = _value(codes, first, last)
                row[RISING_ENDS] += 0 <= number - locator <= 40
                locator = number
        start = end + 1


@njit(cache=True)
def _value(codes: NDArray[np.uint32], start: int, end: int) -> int:
    value = 0
    for at in range(start, end):
        # Every script's digits run from 0 to 9. The Indic ones start six places into a block of sixteen.
        value = 10 * value + (int(codes[at]) - (6 if 0x966 <= codes[at] < 0xE00 else 0)) % 16
    return value
