"""Finds the lines that could be rows of a table."""

import numpy as np
import polars as pl
from numba import njit
from numpy.typing import NDArray

from ib_assets.layout.lines import MAX_LINE_CHARACTERS, Line, Texts
from typecase.text.tokens import SPACE, Codes, character_table, code_points

Characters = NDArray[np.bool_]

_LEADERS = r"(?:\. ?){5}|\t|\|.*\|.*\|"
_NO_ROW = r"[,;]$|^\d{1,3}[.)] \p{L}{3,}\.$"
"""A line that goes on in the next, or an item of a numbered list."""
_LINE_END = ord("\n")

_MIN_WORD_LETTERS = 3


def figure_rows(all_lines: Texts) -> set[Line]:
    """Return the lines with a digit in which at least half of the cells are figures, or leaders part the cells."""
    numbered = all_lines.texts.str.contains(r"\d") & (all_lines.texts.str.len_chars() <= MAX_LINE_CHARACTERS)
    texts = all_lines.texts.filter(numbered)
    codes = code_points(texts.str.join("\n").item() + "\n")
    classes = map(character_table, (r"\d", r"\p{L}", r"[\p{L}\p{Nl}\p{No}]"))
    mostly_figures = pl.Series(_mostly_figures(codes, len(texts), *classes))
    is_row = (mostly_figures & ~texts.str.contains(_NO_ROW)) | texts.str.contains(_LEADERS)
    return set(all_lines.at(numbered.arg_true().filter(is_row)))


@njit(cache=True, nogil=True)
def _mostly_figures(codes: Codes, lines: int, digits: Characters, letters: Characters, wordy: Characters) -> Characters:
    """Tell for each line whether at least half of its cells are figures.

    A cell is a figure if it has a digit, and neither three letters in a row nor one at its end.
    """
    found = np.zeros(lines + 1, np.bool_)
    line = balance = run = 0
    has_digit = has_word = False
    previous = SPACE
    for at in range(len(codes)):
        code = min(int(codes[at]), len(digits) - 1)
        if code > SPACE:
            run = run + 1 if wordy[code] else 0
            has_digit, has_word = has_digit or bool(digits[code]), has_word or run >= _MIN_WORD_LETTERS
        else:
            if previous > SPACE:
                balance += 1 if has_digit and not has_word and not letters[previous] else -1
            run, has_digit, has_word = 0, False, False
            if code == _LINE_END:
                found[line] = balance >= 0
                line, balance = line + 1, 0
        previous = code
    return found[:lines]
