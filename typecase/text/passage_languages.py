"""The language of each of a document's passages, with neighbours deciding the short ones."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from typecase.text.language import UNDETERMINED, language_shares
from typecase.text.tokens import code_points, text_of

# In bytes of letters, so that an ideograph counts as three. A long passage never takes its neighbours' language.
_SHORT, _LONG = 50, 250
_LEAST_LETTER_SHARE = 0.3
_SURE_PERCENT = 75
_FEWEST_USUAL, _LEAST_USUAL_SHARE = 3, 0.02


class Verdict(NamedTuple):
    language: str
    basis: Literal["text", "neighbours", "volume"] | None


@dataclass(frozen=True)
class _Reading:
    """What a passage says for itself."""

    shares: Sequence[tuple[str, int]]
    certainty: Literal["sure", "mixed", "guess", "figures"]
    size: int
    script: str | None


def passage_languages(texts: Sequence[str], volume_language: str = UNDETERMINED) -> list[Verdict]:
    readings = list(map(_read, texts, _letters(texts)))
    usual = _usual_languages(readings) | {volume_language}
    settled = [_settled(reading, usual) for reading in readings]
    before, after = _nearest(settled, readings), _nearest(settled[::-1], readings[::-1])[::-1]
    # The volume's script is not known, so its language is of use only where no passage speaks for itself.
    fallback = None if any(settled) or volume_language == UNDETERMINED else volume_language
    return [
        Verdict(language, "text") if language else _from_context(reading, neighbours, fallback, usual)
        for reading, language, *neighbours in zip(readings, settled, before, after, strict=True)
    ]


def _letters(texts: Sequence[str]) -> list[str]:
    """Each text with its letters alone."""
    codes = code_points("".join(texts))
    is_letter = np.bincount(codes) > 0
    is_letter[is_letter] = [chr(code).isalpha() for code in np.flatnonzero(is_letter)]
    kept = np.flatnonzero(is_letter.take(codes))
    letters, edges = text_of(codes[kept]), kept.searchsorted(np.cumsum([0, *map(len, texts)]))
    return [letters[start:stop] for start, stop in pairwise(edges.tolist())]


@cache
def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def _read(text: str, letters: str) -> _Reading:
    scripts = Counter(map(_script, letters[:: 1 + len(letters) // 9]))
    size, script = len(letters.encode()), max(scripts, key=scripts.__getitem__, default=None)
    if len(text) >= _SHORT and len(letters) < _LEAST_LETTER_SHARE * len(text):
        return _Reading((), "figures", size, script)
    shares = language_shares(text)
    if shares and shares[0][1] >= _SURE_PERCENT:
        return _Reading(shares, "sure", size, script)
    return _Reading(language_shares(text, best_effort=True), "mixed" if shares else "guess", size, script)


def _usual_languages(readings: Sequence[_Reading]) -> set[str]:
    sure = Counter(each.shares[0][0] for each in readings if each.certainty == "sure" and each.size >= _SHORT)
    least = max(_FEWEST_USUAL, _LEAST_USUAL_SHARE * sure.total())
    return {language for language, count in sure.items() if count >= least}


def _own_language(reading: _Reading, usual: Collection[str]) -> str | None:
    """Old spelling and OCR noise make a language look like its relatives, so a close call goes to a usual one."""
    if not reading.shares:
        return None
    main, most = reading.shares[0]
    return next((language for language, percent in reading.shares if language in usual and 2 * percent >= most), main)


def _settled(reading: _Reading, usual: Collection[str]) -> str | None:
    """Lists of names, and languages that CLD2 does not know, draw wild guesses."""
    own = _own_language(reading, usual)
    if reading.size < _SHORT:
        return own if reading.certainty == "sure" and own in usual else None
    return own if reading.certainty != "guess" or own in usual else None


def _nearest(settled: Sequence[str | None], readings: Sequence[_Reading]) -> list[str | None]:
    """For each passage, the last language settled before it in its own script, or in any if it has no letters."""
    last: dict[str | None, str] = {}
    nearest = []
    for language, reading in zip(settled, readings, strict=True):
        nearest.append(last.get(reading.script))
        if language:
            last[reading.script] = last[None] = language
    return nearest


def _from_context(
    reading: _Reading, neighbours: Sequence[str | None], fallback: str | None, usual: Collection[str]
) -> Verdict:
    own = _own_language(reading, usual)
    # Between two languages, a short passage is most often the heading of what follows.
    neighbour = neighbours[1] or neighbours[0]
    if own and (own in neighbours or (not neighbour and (not fallback or reading.certainty == "sure"))):
        return Verdict(own, "text")
    if reading.certainty != "figures" and reading.size < _LONG:
        if neighbour:
            return Verdict(neighbour, "neighbours")
        if fallback and reading.script:
            return Verdict(fallback, "volume")
    return Verdict(UNDETERMINED, None)
