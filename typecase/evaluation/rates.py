"""Counts the character and word errors in one stretch of text, and lists its differences."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import regex  # type: ignore[import-untyped]
from rapidfuzz.distance import Levenshtein

from typecase.evaluation.tokens import BREAK
from typecase.search.words import WORD

_WHOLE_WORD = rf"(?:{WORD})(?:['\-](?:{WORD}))*"
_WORDS = regex.compile(_WHOLE_WORD, regex.V1)
_WORDS_AND_MARKS = regex.compile(rf"(?:{_WHOLE_WORD}|\S) ?", regex.V1)
_SPACE_BY_MARK = regex.compile(r"(?<![\p{L}\p{M}\p{N}]) | (?![\p{L}\p{M}\p{N}])")
_BROKEN = regex.compile(rf"(\w{{0,6}}){BREAK}(?=(\w{{0,3}}))")


@dataclass(frozen=True, slots=True)
class Count:
    """A number of characters and a number of words."""

    characters: int = 0
    words: int = 0

    def __add__(self, other: "Count") -> "Count":
        return Count(self.characters + other.characters, self.words + other.words)

    def __sub__(self, other: "Count") -> "Count":
        return Count(self.characters - other.characters, self.words - other.words)


class Difference(NamedTuple):
    """A stretch of the transcription and what the other text has for it. They are equal where it is right."""

    truth: str
    read: str


def size_of(text: str) -> Count:
    """Return the length of a text, as the rates count it."""
    text = _joined(text, "")
    return Count(len(_SPACE_BY_MARK.sub("", text)), len(_WORDS.findall(text)))


def errors_in(read: str, truth: str) -> Count:
    """Return the fewest insertions, deletions and substitutions that turn a text into its transcription."""
    read, truth = _joined(read, truth), _joined(truth, read)
    # The hint makes the work follow the number of errors, and does not change the result.
    characters = Levenshtein.distance(_SPACE_BY_MARK.sub("", truth), _SPACE_BY_MARK.sub("", read), score_hint=1)
    return Count(characters, Levenshtein.distance(_WORDS.findall(truth), _WORDS.findall(read), score_hint=1))


def differences(read: str, truth: str) -> Iterator[Difference]:
    """Yield the whole of both texts, as stretches that are equal and stretches that are not."""
    found, wanted = _WORDS_AND_MARKS.findall(_joined(read, truth)), _WORDS_AND_MARKS.findall(_joined(truth, read))
    edits = Levenshtein.opcodes([each.strip() for each in wanted], [each.strip() for each in found])
    for is_equal, group in groupby(edits, lambda edit: edit.tag == "equal"):
        run = list(group)
        own = "".join(wanted[run[0].src_start : run[-1].src_end])
        yield Difference(own, own if is_equal else "".join(found[run[0].dest_start : run[-1].dest_end]))


def _joined(text: str, other: str) -> str:
    """Join a text's broken words. The print does not say whether the hyphen belongs, so the other text decides."""

    def join(found: "regex.Match[str]") -> str:
        before, after = found[1], found[2]
        if not (before and after) or f"{before}{after}" in other:
            return str(before)
        # With a space, the hyphen stands for a shared ending, as in "Geburts- oder Namenstag".
        return f"{before}- " if f"{before}- {after}" in other else f"{before}-" if f"{before}-" in other else before

    return str(_BROKEN.sub(join, text) if BREAK in text else text).strip().removesuffix("-")
