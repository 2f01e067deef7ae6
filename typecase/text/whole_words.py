"""The words of printed lines, but for those on either side of a possible break."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from typecase.text.tokens import SPACE, Codes, character_table, code_points, count_tokens

_LETTER = r"[\p{L}\p{M}]"
# A line that ends in a letter may have lost its hyphen, and OCR reads some hyphens as other marks.
_MAY_BREAK = r"[\p{L}\-¬=*^»]"
_HYPHEN_FORMS = {"⸗": "-", "‐": "-", "\u00ad\n": "-\n", "\u00ad": ""}
_HYPHEN, _LINE_END = ord("-"), ord("\n")


def count_spellings(lines: Sequence[str]) -> tuple[str, list[int]]:
    """The distinct words as written, each followed by a space, and how often each occurs."""
    text = "\n".join([*lines, ""])
    for form, plain in _HYPHEN_FORMS.items():
        if form[0] in text:
            text = text.replace(form, plain)
    codes = code_points(text).copy()
    _blank_broken_words(codes, character_table(_MAY_BREAK))
    _blank_all_but_words(codes, character_table(_LETTER))
    return count_tokens(codes)


@njit(cache=True, nogil=True)
def _blank_broken_words(codes: Codes, may_break: NDArray[np.bool_]) -> None:
    start, was_broken = 0, False
    for end in range(len(codes)):
        if codes[end] != _LINE_END:
            continue
        is_broken = end > start and bool(may_break[min(codes[end - 1], len(may_break) - 1)])
        first, last = start, end - 1
        while was_broken and first < end and codes[first] != SPACE:
            codes[first] = SPACE
            first += 1
        while is_broken and last >= start and codes[last] != SPACE:
            codes[last] = SPACE
            last -= 1
        start, was_broken = end + 1, is_broken


@njit(cache=True, nogil=True)
def _blank_all_but_words(codes: Codes, letters: NDArray[np.bool_]) -> None:
    """A word is a run of letters, or several with a hyphen between each two. The text ends in a line end."""
    top = len(letters) - 1
    for at in range(len(codes)):
        code = codes[at]
        if code == _HYPHEN and at and codes[at - 1] != SPACE and letters[min(codes[at + 1], top)]:
            continue
        codes[at] = code if letters[min(code, top)] else SPACE
