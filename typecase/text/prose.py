"""Tells running text from rosters, indexes and columns of figures, by its shape alone and so in any language."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex  # type: ignore[import-untyped]

from typecase.text.word_faults import UNSPACED, tokens_of

_MIN_RUN_WORDS, _MIN_LINE_WORDS, _MAX_CAPITALS_IN_A_ROW = 7, 4, 4
# German, which capitalises its nouns, has about a third. Curt dialogue has a mark after every third word.
_MAX_CAPITALISED_SHARE, _MAX_PUNCTUATED_SHARE = 0.55, 0.5
_WORDS_PER_UNSPACED_CHARACTER = 0.5

_FIRST_LETTER = regex.compile(r"\P{L}*(\p{L})")
_PUNCTUATION = regex.compile(r"\p{P}+")
# Figures, symbols and abbreviations such as "p." or "(v." are what entries are made of.
_OF_AN_ENTRY = regex.compile(r"[\p{N}\p{Sm}^|]|^\P{L}*\p{Ll}\.\P{L}*$|\p{L}\.[,;:)]")
_CLOSES = regex.compile(r"\p{P}$")


class _Token(NamedTuple):
    size: int
    words: float
    """How many words it counts for. Punctuation that stands alone is none."""
    is_capitalised: bool
    is_punctuated: bool
    is_of_entry: bool


def prose_share(text: str) -> float:
    """Return the share of a text's characters that lie in runs of ordinary words."""
    lines = [list(map(_described, tokens_of(line))) for line in text.split("\n")]
    whole = sum(token.size for line in lines for token in line)
    running = sum(token.size for run in _runs(lines) if _is_prose(run) for token in run)
    return running / whole if whole else 0.0


@lru_cache(1 << 16)
def _described(token: str) -> _Token:
    if _PUNCTUATION.fullmatch(token):
        return _Token(len(token), 0, False, True, False)
    first = _FIRST_LETTER.match(token)
    words = _WORDS_PER_UNSPACED_CHARACTER if UNSPACED.match(token) else 1
    is_of_entry = not first or bool(_OF_AN_ENTRY.search(token))
    return _Token(len(token), words, bool(first and first[1].isupper()), bool(_CLOSES.search(token)), is_of_entry)


def _runs(lines: Sequence[Sequence[_Token]]) -> Iterator[list[_Token]]:
    """Yield the stretches between figures, strings of names, and lines too short to be part of a sentence."""
    run: list[_Token] = []
    capitals = 0
    for line in filter(None, lines):
        is_entry = sum(token.words for token in line) < _MIN_LINE_WORDS and not line[-1].is_punctuated
        for token in line:
            capitals = capitals + 1 if token.is_capitalised else 0 if token.words else capitals
            if is_entry or token.is_of_entry or capitals > _MAX_CAPITALS_IN_A_ROW:
                yield run
                run = []
            else:
                run.append(token)
    yield run


def _is_prose(run: Sequence[_Token]) -> bool:
    words = sum(token.words for token in run)
    return (
        words >= _MIN_RUN_WORDS
        and sum(token.is_capitalised for token in run) <= _MAX_CAPITALISED_SHARE * words
        and sum(token.is_punctuated for token in run) <= _MAX_PUNCTUATED_SHARE * words
    )
