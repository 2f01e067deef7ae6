"""Counts of words, tokens and n-grams, as the Institutional Books dataset defines them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import polars as pl

# The tokenizer refuses a text of over 200,000 tokens, and a character takes at most four. It never joins a space to
# what stands before it, so a cut there changes no count.
_PIECE = re.compile(r".{1,40000}\Z|.{1,40000}(?<=\S)(?= )|.{40000}", re.DOTALL)


@dataclass(frozen=True)
class TextCounts:
    token_count: int
    char_count: int
    word_count: int
    bigram_count: int
    bigram_count_unique: int
    trigram_count: int
    trigram_count_unique: int
    tokenizability_ratio: float


def count_text(text: str) -> TextCounts:
    words = pl.Series("word", list(split_words(text)), pl.String).str.to_lowercase()
    word_tokens = sum(count * count_tokens(word) for word, count in words.value_counts().iter_rows())
    return TextCounts(
        token_count=count_tokens(text),
        char_count=len(text),
        word_count=len(words),
        bigram_count=max(len(words) - 1, 0),
        bigram_count_unique=_distinct_runs(words, 2),
        trigram_count=max(len(words) - 2, 0),
        trigram_count_unique=_distinct_runs(words, 3),
        tokenizability_ratio=min(100.0, 125 * len(words) / word_tokens) if word_tokens else 0.0,
    )


def split_words(text: str) -> Iterator[str]:
    """What lies between ICU's word breaks, punctuation included and spaces left out."""
    from icu4py.breakers import WordBreaker

    return filter(None, map(str.strip, WordBreaker(text, "")))


def count_tokens(text: str) -> int:
    """In `o200k_base`, with no token treated as special."""
    return sum(len(_tokenizer().encode_ordinary(piece)) for piece in _PIECE.findall(text))


@cache
def _tokenizer() -> Any:
    import bpe_openai  # type: ignore[import-untyped]

    return bpe_openai.get_encoding("o200k_base")


def _distinct_runs(words: pl.Series, length: int) -> int:
    count = len(words) - length + 1
    return pl.DataFrame({str(at): words.slice(at, count) for at in range(length)}).n_unique() if count > 0 else 0
