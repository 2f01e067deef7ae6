"""Lists of words as arrays of code points, compared without regard to case."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numba import njit
from numpy.typing import NDArray

from typecase.text.numbering import Keys, Numbers, ranges
from typecase.text.tokens import Codes, WordList, code_points, text_of

Reals = NDArray[np.float64]

_CASED_CODE_POINTS = 0x2200


def sums(groups: Keys | Numbers, values: Reals, size: int = 0) -> Reals:
    """Return the sum of the values in each group, for at least `size` groups."""
    return np.bincount(groups, values, size).astype(float, copy=False)


def word_list(words: Sequence[str]) -> WordList:
    """Return the words, none of which holds a line break, in lower case."""
    codes = folded(code_points("\n".join([*words, ""])))
    stops = np.flatnonzero(codes == ord("\n"))
    return WordList(codes, np.append(0, stops + 1)[:-1], stops)


def joined(firsts: WordList, seconds: WordList) -> WordList:
    """Return each of the first words followed by the matching second. Both lie in one text."""
    starts, sizes = np.stack([firsts.starts, seconds.starts], 1), np.stack([firsts.sizes, seconds.sizes], 1)
    stops = sizes.sum(axis=1).cumsum()
    return WordList(firsts.codes[ranges(starts.ravel(), sizes.ravel())], stops - sizes.sum(axis=1), stops)


def folded(codes: Codes) -> Codes:
    """Return the code points in lower case, with long s and final sigma as the usual letters."""
    return _mapped(codes, _lower_case())


def unaccented(codes: Codes) -> Codes:
    """Return the code points in lower case and without their accents."""
    return _mapped(codes, _base_letters())


@cache
def _lower_case() -> Codes:
    lower = "".join(chr(code).lower()[0] for code in range(_CASED_CODE_POINTS))
    return code_points(lower.replace("ſ", "s").replace("ς", "σ"))


@cache
def _base_letters() -> Codes:
    return code_points("".join(unicodedata.normalize("NFD", letter)[0] for letter in text_of(_lower_case())))


@njit(cache=True, nogil=True)
def _mapped(codes: Codes, table: Codes) -> Codes:
    mapped = np.empty(len(codes), np.uint32)
    for at, code in enumerate(codes):
        mapped[at] = table[code] if code < len(table) else code
    return mapped
