"""What counts as a word, and which spellings count as the same one."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex  # type: ignore[import-untyped]

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_SPACED = rf"[[\p{{L}}\p{{Nd}}]--[{_UNSPACED}]]"
WORD = rf"{_SPACED}[{_SPACED}\p{{M}}\u00ad\u200c\u200d]*|[{_UNSPACED}]"
"""The pattern of a word, for both Polars and `regex`. In a script without spaces, each character counts as a word."""
LONGEST_WORD = 40

_WORD = regex.compile(WORD, regex.V1)
# Accents, Hebrew and Arabic vowel points, and what only shapes a word. The vowel signs of Indic scripts stay.
_IGNORED = regex.compile("[\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u0640\u00ad\u200c\u200d]")
_PLAIN = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ꝛ": "r"})


@lru_cache(100_000)
def folded(word: str) -> str:
    """Return the word without case, accents, ligatures or long s."""
    bare: str = _IGNORED.sub("", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN)[:LONGEST_WORD]


def words_in(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each word, folded, with its start and stop."""
    return ((folded(found[0]), found.start(), found.end()) for found in _WORD.finditer(text))
