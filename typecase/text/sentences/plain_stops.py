"""Settles a whole book's plainest full stops at once: those between a word and a space before the next word.

It gives the verdicts that `Boundaries` and the `Judge` would give one at a time, and leaves them all the others.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from typecase.text.numbering import Keys, Mask, distinct
from typecase.text.sentences.joined import Joined
from typecase.text.sentences.judge import YEAR_DIGITS, Judge, Word
from typecase.text.tokens import SPACE, WordList, keys_of

LONGEST_WORD = 40

_OTHER, _SMALL, _CAPITAL, _ROMAN_CAPITAL, _DIGIT = range(5)
_TABLED_CODE_POINTS = 0x531  # Latin, Greek and Cyrillic. The last entry stands for all the rest.
_STOP, _COMMA = ord("."), ord(",")


def settle(book: Joined, marks: Keys, judge: Judge) -> tuple[Mask, Mask]:
    """Tell which of the book's marks surely end a sentence, and which surely do not."""
    codes = book.codes
    before, after, first, second = (_classes().take(codes[marks + step], mode="clip") for step in (-1, 1, 2, 3))
    is_stop = codes[marks] == _STOP
    follows_word = ~book.is_space[marks - 1] & (np.diff(marks, prepend=-2) > 1)
    is_plain = is_stop & follows_word & (codes[marks + 1] == SPACE) & (first != _OTHER)
    is_inner = (after == _SMALL) | (codes[marks + 1] == _COMMA) | (before == _DIGIT) & (after == _DIGIT)
    ends = np.zeros(len(marks), bool)
    goes_on = is_stop & is_inner | is_plain & (first == _SMALL) & judge.usage.capitalises

    plain = np.flatnonzero(is_plain & (first != _SMALL))
    kinds, sizes = _words_before(book, marks[plain], judge)
    first, second, is_initial = first[plain], second[plain], codes[marks[plain] + 3] == _STOP
    is_ordinary, is_number = kinds == Word.ORDINARY.value, kinds == Word.NUMBER.value
    ends[plain] = is_ordinary & ((first == _CAPITAL) | (first == _ROMAN_CAPITAL) & (second == _SMALL))
    goes_on[plain] = np.where(
        first == _DIGIT,
        ~is_ordinary & ~(is_number & (sizes == YEAR_DIGITS)),
        ~is_ordinary & ~is_number & (is_initial | (kinds == Word.TITLE.value)),
    )
    return ends, goes_on


def _words_before(book: Joined, stops: Keys, judge: Judge) -> tuple[Keys, Keys]:
    """Return the kind and the length of the token before each stop. Each distinct token is judged once."""
    spaces = np.append(-1, np.flatnonzero(book.is_space))
    starts = np.maximum(spaces[np.searchsorted(spaces, stops) - 1] + 1, stops - LONGEST_WORD)
    numbers, firsts = distinct(keys_of(WordList(book.codes, starts, stops)))
    tokens = map(book.whole.__getitem__, map(slice, starts[firsts].tolist(), stops[firsts].tolist()))
    return np.array([judge.kind(token).value for token in tokens], np.int64)[numbers], stops - starts


@cache
def _classes() -> NDArray[np.uint8]:
    return np.array([_class_of(chr(code)) for code in range(_TABLED_CODE_POINTS)], np.uint8)


def _class_of(character: str) -> int:
    if character.isdecimal():
        return _DIGIT
    if character.isalpha() and character.isupper():
        return _ROMAN_CAPITAL if character in "MDCLXVI" else _CAPITAL
    return _SMALL if character.isalpha() and character.islower() else _OTHER
