"""Counts what each page is made of, in one compiled pass over its characters. No count needs the language."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numba import njit
from numpy.typing import NDArray

from typecase.text.tokens import code_points

# These are the classes of character, and also the first columns of the counts.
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

# An ideograph does the work of about three letters.
LETTERS_PER_IDEOGRAPH = 3

_BY_CATEGORY = {"Lu": UPPER, "Lt": UPPER, "Nd": DIGIT, "Pd": DASH, "L": LOWER, "M": LOWER, "P": PUNCTUATION}
_BY_CHARACTER = {
    "\n": BREAK,
    **dict.fromkeys(" \t\r", SPACE),
    **dict.fromkeys(".。．।۔…", STOP),
    **dict.fromkeys(",，、،", COMMA),
    **dict.fromkeys("*\\/_{}#%@•", SYMBOL),
    "¬": DASH,
}
# The code points from the Devanagari zero up to the Thai block.
_INDIC_START, _INDIC_END = 0x966, 0xE00

_MIN_LONG_WORD_LETTERS = 4
_MIN_UNSPACED_RUN_LETTERS = 20  # So long a run is several words of a script without spaces.
_UNSPACED_LETTERS_PER_LONG_WORD = 9
_YEAR_DIGITS = 4
_FIRST_YEAR = 1450
_END_YEAR = 2100
_MIN_CLAUSE_LETTERS = 40  # So many letters with no capital, figure or full stop are running text.
_MAX_SCRAP_LINE_CHARACTERS = 4
_MIN_LONG_LINE_CHARACTERS = 35
_MAX_RISE_IN_PAGES = 40


def count_pages(pages: Sequence[str]) -> NDArray[np.float64]:
    """Return one row for each page, with the columns named above."""
    counts = np.zeros((len(pages), COLUMNS))
    for page, row in zip(pages, counts, strict=True):
        _count(code_points(page + "\n"), _classes(), row)
    return counts


@cache
def _classes() -> NDArray[np.uint8]:
    """Return the class of each code point in the Basic Multilingual Plane."""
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
    """Add to `row` the counts over runs of one class: words, numbers and punctuation."""
    start, clause = 0, 0
    before, before_that = BREAK, BREAK  # The last two runs that were not spaces.
    for end in range(1, len(kinds) + 1):
        kind = int(kinds[start])
        if end < len(kinds) and kinds[end] == kind:
            continue
        size = end - start
        row[kind] += size
        if kind in (LOWER, IDEOGRAPH):
            letters = size if kind == LOWER else LETTERS_PER_IDEOGRAPH * size
            clause += letters
            row[CAPITALISED] += start > 0 and kinds[start - 1] == UPPER
            is_one_word = kind == LOWER and size < _MIN_UNSPACED_RUN_LETTERS
            row[LONG_WORDS] += (
                size >= _MIN_LONG_WORD_LETTERS if is_one_word else letters / _UNSPACED_LETTERS_PER_LONG_WORD
            )
            row[LONE_LETTERS] += size == 1 and kind == LOWER
        elif kind == DIGIT:
            row[NUMBERS] += 1
            row[YEARS] += size == _YEAR_DIGITS and _FIRST_YEAR <= _value(codes, start, end) < _END_YEAR
            row[LOCATORS] += size < _YEAR_DIGITS and before == COMMA
            row[DECIMALS] += before in (STOP, DASH) and before_that == DIGIT
        elif kind == STOP:
            row[LEADERS] += size > 1 or before == STOP
            row[INITIALS] += before == UPPER and before_that != UPPER and start > 1 and kinds[start - 2] != UPPER
        if kind in (DIGIT, STOP, SYMBOL, UPPER) or end == len(kinds):
            row[CLAUSE_LETTERS] += clause if clause >= _MIN_CLAUSE_LETTERS else 0
            clause = 0
        if kind != SPACE:
            before, before_that = kind, before
        start = end


@njit(cache=True)
def _count_lines(codes: NDArray[np.uint32], kinds: NDArray[np.uint8], row: NDArray[np.float64]) -> None:
    """Add to `row` the counts of how lines start and end, and of their lengths."""
    start, initial, locator = 0, 0, 0
    for end in range(len(kinds)):
        if kinds[end] != BREAK:
            continue
        if end > start:
            row[LINES] += 1
            row[SCRAP_LINES] += end - start <= _MAX_SCRAP_LINE_CHARACTERS
            row[LONG_LINES] += end - start >= _MIN_LONG_LINE_CHARACTERS
            row[LOWER_STARTS] += kinds[start] in (LOWER, IDEOGRAPH)
            row[DIGIT_STARTS] += kinds[start] == DIGIT
            row[STOP_ENDS] += kinds[end - 1] == STOP
            row[DASH_ENDS] += kinds[end - 1] == DASH
            if kinds[start] == UPPER and end - start > _MAX_SCRAP_LINE_CHARACTERS:
                row[SAME_INITIALS] += codes[start] == initial
                initial = codes[start]
            last = end - 1 if kinds[end - 1] in (STOP, COMMA) else end
            first = last
            while first > start and kinds[first - 1] == DIGIT:
                first -= 1
            if 0 < last - first < _YEAR_DIGITS:
                row[NUMBER_ENDS] += first > start
                number = _value(codes, first, last)
                row[RISING_ENDS] += 0 <= number - locator <= _MAX_RISE_IN_PAGES
                locator = number
        start = end + 1


@njit(cache=True)
def _value(codes: NDArray[np.uint32], start: int, end: int) -> int:
    """Return the number that a run of digits spells, in any script."""
    value = 0
    for at in range(start, end):
        # Every script's digits run from 0 to 9. The Indic ones start six places into a block of sixteen.
        value = 10 * value + (int(codes[at]) - (6 if _INDIC_START <= codes[at] < _INDIC_END else 0)) % 16
    return value
