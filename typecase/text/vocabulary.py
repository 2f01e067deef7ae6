"""The words that a text uses, counted without the halves that line ends leave."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numba import njit
from numpy.typing import NDArray

from typecase.text.tokens import SPACE, Codes, Spans, character_table, code_points, count_spans

_LETTER = r"[\p{L}\p{M}]"
# A line that ends in a letter may have lost its hyphen, and OCR reads some hyphens as other marks.
_MAY_BREAK = r"[\p{L}\-¬=*^»]"
_HYPHEN_FORMS = {"⸗": "-", "‐": "-", "\u00ad\n": "-\n", "\u00ad": ""}
_HYPHEN, _LINE_END = ord("-"), ord("\n")


def matching_form(word: str) -> str:
    """Return the word as it is counted: in lower case, and without long s."""
    return word.lower().replace("ſ", "s")


@dataclass(frozen=True)
class Vocabulary:
    """The words of a text, with how often each occurs."""

    counts: Mapping[str, int]
    """Each word's count, by its `matching_form`. A compound is counted whole, with its hyphens."""

    def __getitem__(self, word: str) -> int:
        return self.counts.get(word, 0)

    @cached_property
    def total(self) -> int:
        return sum(self.counts.values())

    @cached_property
    def compound_parts(self) -> Counter[str]:
        """Return in how many different compounds each `first-`, `-last` and `inner-pair` occurs."""
        parts: list[str] = []
        for word in self.counts:
            if "-" in word:
                for first, second in pairwise(word.split("-")):
                    parts += (f"{first}-", f"-{second}", f"{first}-{second}")
        return Counter(parts)


def count_words(lines: Sequence[str]) -> Vocabulary:
    """Count the words of consecutive printed lines, but for those on either side of a possible break."""
    spellings, uses = count_spellings(lines)
    counts: dict[str, int] = {}
    for word, count in zip(matching_form(spellings).split(), uses, strict=True):
        counts[word] = counts.get(word, 0) + count
    return Vocabulary(counts)


def count_spellings(lines: Sequence[str]) -> tuple[str, list[int]]:
    """Return the distinct words as written, each followed by a space, and how often each occurs."""
    text = "\n".join([*lines, ""])
    for form, plain in _HYPHEN_FORMS.items():
        if form[0] in text:
            text = text.replace(form, plain)
    codes = code_points(text)
    return count_spans(codes, _whole_words(codes, character_table(_LETTER), character_table(_MAY_BREAK)))


@njit(cache=True, nogil=True)
def _whole_words(codes: Codes, letters: NDArray[np.bool_], may_break: NDArray[np.bool_]) -> Spans:
    """Return the spans of the words that no line end may have broken. The text must end in a line end.

    A word is a run of letters, or several with a hyphen between each two.
    """
    edges, count = np.empty(len(codes) + 1, np.int32), 0
    top, start, was_broken = len(letters) - 1, 0, False
    while start < len(codes):
        end = start
        while codes[end] != _LINE_END:
            end += 1
        is_broken = end > start and bool(may_break[min(codes[end - 1], top)])
        first, last = start, end
        while was_broken and first < end and codes[first] != SPACE:
            first += 1
        while is_broken and last > first and codes[last - 1] != SPACE:
            last -= 1
        in_word = False
        for at in range(np.uint64(first), np.uint64(last)):
            is_letter = letters[min(codes[at], top)]
            if codes[at] == _HYPHEN:
                is_letter = in_word and letters[min(codes[at + np.uint64(1)], top)]
            edges[count] = at
            count += is_letter != in_word
            in_word = is_letter
        edges[count] = last
        count += in_word
        start, was_broken = end + 1, is_broken
    return edges[:count].reshape(-1, 2)
