"""The words that a text uses, counted without the halves that line ends leave."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numba import njit
from numpy.typing import NDArray

from typecase.text.tokens import SPACE, Codes, character_table, code_points, count_tokens

_LETTER = r"[\p{L}\p{M}]"
# A line that ends in a letter may have lost its hyphen, and OCR reads some hyphens as other marks.
_MAY_BREAK = r"[\p{L}\-¬=*^»]"
_HYPHEN_FORMS = {"⸗": "-", "‐": "-", "\u00ad\n": "-\n", "\u00ad": ""}
_HYPHEN, _LINE_END = ord("-"), ord("\n")


def matching_form(word: str) -> str:
    return word.lower().replace("ſ", "s")


@dataclass(frozen=True)
class Vocabulary:
    counts: Mapping[str, int]
    """By `matching_form`. A compound is counted whole, with its hyphens."""

    def __getitem__(self, word: str) -> int:
        return self.counts.get(word, 0)

    @cached_property
    def total(self) -> int:
        return sum(self.counts.values())

    @cached_property
    def compound_parts(self) -> Counter[str]:
        """In how many different compounds each `first-`, `-last` and `inner-pair` occurs."""
        parts = []
        for word in self.counts:
            if "-" in word:
                for first, second in pairwise(word.split("-")):
                    parts += (f"{first}-", f"-{second}", f"{first}-{second}")
        return Counter(parts)


def count_words(lines: Sequence[str]) -> Vocabulary:
    """Count the words of consecutive printed lines, but for those on either side of a possible break."""
    text = "\n".join([*lines, ""])
    for form, plain in _HYPHEN_FORMS.items():
        if form[0] in text:
            text = text.replace(form, plain)
    codes = code_points(text).copy()
    _blank_broken_words(codes, character_table(_MAY_BREAK))
    _blank_all_but_words(codes, character_table(_LETTER))
    spellings, uses = count_tokens(codes)
    counts: dict[str, int] = {}
    for word, count in zip(matching_form(spellings).split(), uses, strict=True):
        counts[word] = counts.get(word, 0) + count
    return Vocabulary(counts)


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
