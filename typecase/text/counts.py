"""Counts of words, tokens and n-grams, as the Institutional Books dataset defines them."""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

import numpy as np
import polars as pl
from icu4py.breakers import WordBreaker

from typecase.text.numbering import Keys, distinct_texts, numbered, ranges

# Neither ICU nor the tokenizer joins a space to a character before it that is not white, so a cut there changes no
# count. A chunk runs from one such cut to the next.
_CHUNK = r"\s*(?:\S+[^\S ]\s*)*\S*"
_LONGEST_PIECE = 40_000
_PIECE = re.compile(r".{1,N}\Z|.{1,N}(?<=\S)(?= )|.{N}".replace("N", str(_LONGEST_PIECE)), re.DOTALL)


@dataclass(frozen=True)
class TextCounts:
    """The counts of one text, named as the dataset's columns are."""

    token_count: int
    char_count: int
    word_count: int
    bigram_count: int
    bigram_count_unique: int
    trigram_count: int
    trigram_count_unique: int
    tokenizability_ratio: float


def count_text(text: str) -> TextCounts:
    """Return a text's counts. Most of a book's chunks are repeats, so each distinct one is read once."""
    chunks, order = distinct_texts(pl.Series([text]).str.extract_all(_CHUNK)[0])
    own_words, sizes = _words_of(chunks)
    spellings, numbers = distinct_texts(own_words.str.to_lowercase())
    words = numbers[ranges((sizes.cumsum() - sizes)[order], sizes[order])]
    word_tokens = int(np.dot(np.bincount(words), list(map(_word_tokens, spellings.to_list()))))
    bigrams, bigram = numbered(words[:-1] << 32 | words[1:])
    trigrams, _ = numbered(words[2:] << 32 | bigram[:-1])
    # They stay in order, so one that lacks a space before it is still first.
    alike = (
        pl.DataFrame({"chunk": chunks, "times": np.bincount(order)}).group_by("times").agg(pl.col("chunk").str.join())
    )
    return TextCounts(
        token_count=sum(times * count_tokens(joined) for times, joined in alike.rows()),
        char_count=len(text),
        word_count=len(words),
        bigram_count=max(len(words) - 1, 0),
        bigram_count_unique=len(bigrams.keys),
        trigram_count=max(len(words) - 2, 0),
        trigram_count_unique=len(trigrams.keys),
        tokenizability_ratio=min(100.0, 125 * len(words) / word_tokens) if word_tokens else 0.0,
    )


def split_words(text: str) -> Iterator[str]:
    """Yield what lies between ICU's word breaks, punctuation included and spaces left out."""
    return filter(None, map(str.strip, WordBreaker(text, "")))


def count_tokens(text: str) -> int:
    """Return the number of tokens in `o200k_base`, with no token treated as special."""
    count: Callable[[str], int] = _tokenizer().count
    return count(text) if len(text) <= _LONGEST_PIECE else sum(map(count, _PIECE.findall(text)))


_word_tokens = lru_cache(maxsize=1 << 16)(count_tokens)


@cache
def _tokenizer() -> Any:
    """Return the tokenizer from `bpe_openai`'s extension module, without importing the package around it.

    The package takes a second to build three vocabularies that counting never reads, and has no way to count alone.
    """
    name = "bpe_openai._bindings"
    if name not in sys.modules:
        package = find_spec("bpe_openai")
        spec = package and PathFinder.find_spec(name, package.submodule_search_locations)
        if not (spec and spec.loader):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name].tokenizer_for_encoding("o200k_base")


def _words_of(chunks: pl.Series) -> tuple[pl.Series, Keys]:
    """Return the words of all the chunks, and how many each chunk has."""
    segments = list(WordBreaker(chunks.str.join().item(), ""))
    words, stops = pl.Series(list(map(str.strip, segments)), dtype=pl.String), np.cumsum(list(map(len, segments)))
    kept = (words != "").to_numpy()
    reached = stops[kept].searchsorted(chunks.str.len_chars().cum_sum().to_numpy(), "right")
    return words.filter(kept), np.diff(reached, prepend=0)
