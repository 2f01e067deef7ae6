"""The words of a crop's text, each with what Tesseract made of it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from newspaper_assets.ocr.readings import FirstWord, word_owners

_LETTERS = "A-Za-zÀ-ÖØ-öø-ÿſ"
_WORD = re.compile(rf"(?<![\w\u0300-\u036f])(?<!\w['’])[{_LETTERS}]{{2,40}}(?![\w\u0300-\u036f]|['’]\w)")
"""A word that touches a figure, a combining mark or another script, or that has an apostrophe, is never questioned."""
_MAX_DIFFERENCES = 3
_BROKEN_OFF = re.compile(r"-(?!\w)")


class ReadWord(NamedTuple):
    """A word at its place in one of a page's texts."""

    text: int
    start: int
    word: str
    first: str
    """Tesseract's own reading, where RapidOCR or an earlier mending has changed it, and else the word again."""
    confidence: float
    lines: tuple[int, int]
    """The printed lines on which it begins and ends."""
    fraktur: bool

    @property
    def stop(self) -> int:
        return self.start + len(self.word)


def read_words(number: int, text: str, firsts: Sequence[FirstWord], fraktur: bool) -> Iterator[ReadWord]:
    """Yield the words of a text that can be traced to the first reading, but for what may be halves of words."""
    owners = word_owners(text, firsts)
    for found in _WORD.finditer(text):
        if _BROKEN_OFF.match(text, found.end()) or (found.start() == 0 and found[0].islower()):
            continue
        numbers = sorted({each for each in owners[found.start() : found.end()] if each is not None})
        if own := [firsts[each] for each in numbers]:
            parts = [part for each in own for part in _WORD.findall(each.text)]
            is_same_word = len(parts) == len(own) and Levenshtein.distance("".join(parts), found[0]) <= _MAX_DIFFERENCES
            first, confidence = "".join(parts) if is_same_word else found[0], min(each.confidence for each in own)
            yield ReadWord(number, found.start(), found[0], first, confidence, (own[0].line, own[-1].line), fraktur)
