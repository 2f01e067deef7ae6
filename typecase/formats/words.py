"""The words of a printed line: the order in which they are read, and which of them have a space between them."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple, TypeVar

from typecase.formats.records import Box

Piece = TypeVar("Piece")

RIGHT_TO_LEFT = re.compile("[\u05d0-\u05f2\u0620-\u064a\u066e-\u06d3\u06fa-\u07bf\ufb1d-\ufdff\ufe70-\ufefc]")
IDEOGRAPHIC = re.compile("[\u2e80-\u30ff\u3190-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U0003ffff]")
"""Chinese and Japanese characters and their punctuation. Korean is written with spaces."""
_SPACED_BY_PHRASE = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
"""Thai, Lao, Burmese and Khmer."""
# Gaps, as multiples of the height of the type.
_MAX_IDEOGRAPH_GAP, _MAX_GAP_IN_PHRASE = 1.5, 0.3


_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_FIRST_UNSPACED_LETTER = "\u0e00"
"""No script that is written without spaces comes before Thai in Unicode."""


class Word(NamedTuple):
    text: str
    box: Box | None = None
    confidence: float | None = None


def raised(text: str) -> str:
    """Return a text with its figures as superscripts, so that they join no word or number."""
    return text.translate(_RAISED)


def line_text(words: Sequence[Word]) -> str:
    """Run words together, with spaces only where the script has them."""
    spaced = " ".join([word.text for word in words])
    if spaced.isascii() or max(spaced) < _FIRST_UNSPACED_LETTER:
        return spaced
    return words[0].text + "".join(" " * _has_space(one, other) + other.text for one, other in pairwise(words))


def _has_space(one: Word, other: Word) -> bool:
    edges = one.text[-1:] + other.text[:1]
    ideographs, gap = len(IDEOGRAPHIC.findall(edges)), _gap(one.box, other.box)
    if ideographs == 2:
        return gap is not None and gap > _MAX_IDEOGRAPH_GAP
    return gap is None or gap > _MAX_GAP_IN_PHRASE or not (ideographs or _SPACED_BY_PHRASE.search(edges))


def _gap(one: Box | None, other: Box | None) -> float | None:
    """Return the distance between two words of a level or an upright line, in heights of its type."""
    if not one or not other:
        return None
    across, down = (max(other[i] - one[i + 2], one[i] - other[i + 2]) for i in (0, 1))
    side = 1 if across >= down else 0
    return max(across, down) / max(one[side + 2] - one[side], other[side + 2] - other[side], 1)


def runs_right_to_left(text: str) -> bool:
    """Tell whether most of a text's letters are of a script that runs from right to left."""
    return not text.isascii() and 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def in_reading_direction(words: Sequence[Word]) -> Sequence[Word]:
    """Put the words of a Hebrew or Arabic line in reading order, where a file lists them from left to right."""
    text = "".join([word.text for word in words])
    if text.isascii() or not RIGHT_TO_LEFT.search(text):
        return words
    lefts = [word.box[0] for word in words if word.box]
    if len(lefts) < len(words) or lefts != sorted(lefts) or lefts[0] == lefts[-1]:
        return words
    return logical_order(words, lambda word: word.text, runs_right_to_left(text))


def logical_order(pieces: Sequence[Piece], text_of: Callable[[Piece], str], right_to_left: bool) -> list[Piece]:
    """Order words or letters that are given from left to right. A run in the other direction keeps its own order."""
    directions = [_direction(text_of(piece)) for piece in pieces]
    against, known = "L" if right_to_left else "R", [place for place, own in enumerate(directions) if own in ("L", "R")]
    is_against = [own == against for own in directions]
    for start, stop in pairwise(known):
        # Punctuation and figures between two words of a run belong to that run.
        if directions[start] == directions[stop] == against:
            is_against[start:stop] = [True] * (stop - start)
    runs = [
        (own, [piece for piece, _ in run]) for own, run in groupby(zip(pieces, is_against, strict=True), lambda p: p[1])
    ]
    ordered = [piece for own, run in runs for piece in (run[::-1] if own else run)]
    return ordered[::-1] if right_to_left else ordered


def _direction(text: str) -> str | None:
    """Return `L` or `R` for the direction of a text's first letter, or None if it has no letter."""
    classes = map(unicodedata.bidirectional, text)
    return next(("L" if each == "L" else "R" for each in classes if each in ("L", "R", "AL")), None)
