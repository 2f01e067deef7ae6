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
_SHORT_BYTES, _LONG_BYTES = 50, 250
_MIN_LETTER_SHARE = 0.3
_SURE_PERCENT = 75
_MIN_USUAL_PASSAGES, _MIN_USUAL_SHARE = 3, 0.02


class Verdict(NamedTuple):
    """A passage's language, and what it was decided from."""

    language: str
    basis: Literal["text", "neighbours", "volume"] | None


@dataclass(frozen=True)
class _Detection:
    """What a passage's own text shows of its language."""

    shares: Sequence[tuple[str, int]]
    certainty: Literal["sure", "mixed", "guess", "figures"]
    size: int
    script: str | None


def passage_languages(texts: Sequence[str], volume_language: str = UNDETERMINED) -> list[Verdict]:
    """Return the language of each of a document's passages, which are given in order."""
    detections = list(map(_detect, texts, _letters(texts)))
    usual = _usual_languages(detections) | {volume_language}
    settled = [_settled(detection, usual) for detection in detections]
    before, after = _nearest(settled, detections), _nearest(settled[::-1], detections[::-1])[::-1]
    # The volume's script is not known, so its language is of use only where no passage speaks for itself.
    fallback = None if any(settled) or volume_language == UNDETERMINED else volume_language
    return [
        Verdict(language, "text") if language else _from_context(detection, neighbours, fallback, usual)
        for detection, language, *neighbours in zip(detections, settled, before, after, strict=True)
    ]


def _letters(texts: Sequence[str]) -> list[str]:
    """Return each text with its letters alone."""
    codes = code_points("".join(texts))
    is_letter = np.bincount(codes) > 0
    is_letter[is_letter] = [chr(code).isalpha() for code in np.flatnonzero(is_letter)]
    kept = np.flatnonzero(is_letter.take(codes))
    letters, edges = text_of(codes[kept]), kept.searchsorted(np.cumsum([0, *map(len, texts)]))
    return [letters[start:stop] for start, stop in pairwise(edges.tolist())]


@cache
def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


def _detect(text: str, letters: str) -> _Detection:
    scripts = Counter(map(_script, letters[:: 1 + len(letters) // 9]))
    size, script = len(letters.encode()), max(scripts, key=scripts.__getitem__, default=None)
    if len(text) >= _SHORT_BYTES and len(letters) < _MIN_LETTER_SHARE * len(text):
        return _Detection((), "figures", size, script)
    shares = language_shares(text)
    if shares and shares[0][1] >= _SURE_PERCENT:
        return _Detection(shares, "sure", size, script)
    return _Detection(language_shares(text, best_effort=True), "mixed" if shares else "guess", size, script)


def _usual_languages(detections: Sequence[_Detection]) -> set[str]:
    """Return the languages of which the document has several sure passages."""
    sure = Counter(each.shares[0][0] for each in detections if each.certainty == "sure" and each.size >= _SHORT_BYTES)
    least = max(_MIN_USUAL_PASSAGES, _MIN_USUAL_SHARE * sure.total())
    return {language for language, count in sure.items() if count >= least}


def _own_language(detection: _Detection, usual: Collection[str]) -> str | None:
    """Return the passage's likeliest language. A close call goes to one that is usual in the document.

    Old spelling and OCR noise make a language look like its relatives.
    """
    if not detection.shares:
        return None
    main, most = detection.shares[0]
    return next((language for language, percent in detection.shares if language in usual and 2 * percent >= most), main)


def _settled(detection: _Detection, usual: Collection[str]) -> str | None:
    """Return the passage's language if its own text settles it, and otherwise None.

    Lists of names, and languages that CLD2 does not know, draw wild guesses.
    """
    own = _own_language(detection, usual)
    if detection.size < _SHORT_BYTES:
        return own if detection.certainty == "sure" and own in usual else None
    return own if detection.certainty != "guess" or own in usual else None


def _nearest(settled: Sequence[str | None], detections: Sequence[_Detection]) -> list[str | None]:
    """Return, for each passage, the last language settled before it in its script, or in any if it has no letters."""
    last: dict[str | None, str] = {}
    nearest = []
    for language, detection in zip(settled, detections, strict=True):
        nearest.append(last.get(detection.script))
        if language:
            last[detection.script] = last[None] = language
    return nearest


def _from_context(
    detection: _Detection, neighbours: Sequence[str | None], fallback: str | None, usual: Collection[str]
) -> Verdict:
    """Return the verdict on a passage that its own text does not settle."""
    own = _own_language(detection, usual)
    # Between two languages, a short passage is most often the heading of what follows.
    neighbour = neighbours[1] or neighbours[0]
    if own and (own in neighbours or (not neighbour and (not fallback or detection.certainty == "sure"))):
        return Verdict(own, "text")
    if detection.certainty != "figures" and detection.size < _LONG_BYTES:
        if neighbour:
            return Verdict(neighbour, "neighbours")
        if fallback and detection.script:
            return Verdict(fallback, "volume")
    return Verdict(UNDETERMINED, None)
