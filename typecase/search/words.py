"""What counts as a word, and which spellings count as the same one."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import polars as pl
import regex  # type: ignore[import-untyped]

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_SPACED = rf"[[\p{{L}}\p{{Nd}}]--[{_UNSPACED}]]"
WORD = rf"{_SPACED}[{_SPACED}\p{{M}}\u00ad\u200c\u200d]*|[{_UNSPACED}]"
"""The pattern of a word, for both Polars and `regex`. In a script without spaces, each character counts as a word."""
LONGEST_WORD = 40
HYPHENS = "-\u2010\u2011¬⸗"

_LONE_HYPHEN = regex.compile(f"[{HYPHENS}](?![{HYPHENS}])")
_WORD = regex.compile(WORD, regex.V1)
# Accents, Hebrew and Arabic vowel points, and what only shapes a word. The vowel signs of Indic scripts stay.
_IGNORED = regex.compile("[\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u0640\u00ad\u200c\u200d]")
_LETTERS = {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ꝛ": "r", "ß": "ss", "ς": "σ"}
_PLAIN = str.maketrans(_LETTERS)


@lru_cache(100_000)
def folded(word: str) -> str:
    """Return the word without case, accents, ligatures or long s."""
    bare: str = _IGNORED.sub("", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN)[:LONGEST_WORD]


def folded_texts(texts: pl.Expr) -> pl.Expr:
    """Return whole texts, such as titles, without case, accents, ligatures or long s."""
    bare = texts.str.normalize("NFKD").str.to_lowercase().str.replace_all(_IGNORED.pattern, "")
    return bare.str.normalize("NFC").str.replace_many(_LETTERS)


def words_in(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each word, folded, with its start and stop."""
    return ((folded(found[0]), found.start(), found.end()) for found in _WORD.finditer(text))


def joined_words(text: str, words: Sequence[tuple[str, int, int]]) -> dict[int, str]:
    """Return each pair of `words` that a hyphen parts as one word, by the number of its first half.

    Two hyphens are a dash, and a hyphen beside a digit makes no word.
    """
    return {
        number: (first + second)[:LONGEST_WORD]
        for number, ((first, _, stop), (second, *_)) in enumerate(pairwise(words))
        if _LONE_HYPHEN.match(text, stop) and first and second and not (first[-1].isdecimal() or second[0].isdecimal())
    }
