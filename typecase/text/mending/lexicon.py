"""What is known of a language's words before a text is read: a published list, and the collection's own sample."""

from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from typecase.text.array_cache import Arrays, cached_arrays
from typecase.text.mending.letter_model import Counts, count_letters
from typecase.text.mending.letters import Reals, sums, word_list
from typecase.text.mending.trie import Trie, build_trie
from typecase.text.numbering import Keys, Numbering, numbered
from typecase.text.tokens import WordList, character_table, keys_of
from typecase.text.word_lists import list_code

# `wordfreq` lists words in steps of a hundredth of a power of ten. Its rarest are largely misprints and misreadings.
_STEPS_LISTED, _STEPS_PROPOSED, _STEPS_SPELT = 750, 680, 640
_SHORT_LETTERS, _SHORT_STEPS_PROPOSED = 3, 470  # Rarer strings of so few letters are mostly initials and codes.
_BUILT_BY = ("mending/lexicon", "mending/letters", "mending/letter_model", "mending/trie", "numbering", "tokens")
"""The modules of `typecase.text` whose code shapes a list's cached arrays."""
_ARRAYS = 10


@dataclass(frozen=True)
class Frequencies:
    """A figure for each of some words, by its key."""

    numbering: Numbering
    values: Reals

    def of(self, keys: Keys) -> Reals:
        return self.numbering.look_up(keys, self.values, 0)


@dataclass(frozen=True)
class ListedWords:
    """A language's words in `wordfreq`, commonest first. There are none for a language that it lacks."""

    words: WordList
    shares: Frequencies
    """The share of running text that each word makes up."""
    trie: Trie
    """The words that are common enough to be proposed, weighted by their shares."""
    letters: Counts

    @property
    def has_words(self) -> bool:
        return bool(len(self.words.starts))


@dataclass(frozen=True)
class Lexicon:
    """The listed words of a language, and the counts of words in the collection's sample of it."""

    listed: ListedWords
    sampled: Frequencies
    sample_size: float


def lexicon_of(language: str, words: pl.Series, counts: pl.Series) -> Lexicon:
    """Return the lexicon of a language, given as ISO 639-3, with the words of a sample of its text and their counts."""
    sampled = _frequencies(keys_of(word_list(words.to_list())), counts.cast(pl.Float64).to_numpy())
    return Lexicon(_listed(language), sampled, sampled.values.sum())


def _frequencies(keys: Keys, values: Reals) -> Frequencies:
    numbering, numbers = numbered(keys)
    return Frequencies(numbering, sums(numbers, values))


@lru_cache(maxsize=4)
def _listed(language: str) -> ListedWords:
    from wordfreq import available_languages

    if code := list_code(language):
        file, package = available_languages()[code], Path(__file__).parents[1]
        sources = [Path(file), *(package / f"{module}.py" for module in _BUILT_BY)]
        arrays = cached_arrays(f"words-{code}", _ARRAYS, sources, partial(_arrays_of, code))
    else:
        arrays = _arrays_of(None)
    codes, starts, stops, keys, slots, shares, nodes, weights, endings, letters = arrays
    return ListedWords(
        WordList(codes, starts, stops),
        Frequencies(Numbering(keys, slots), shares),
        Trie(nodes, weights, endings),
        letters,
    )


def _arrays_of(code: str | None) -> Arrays:
    """Return the arrays of `ListedWords`, for a language's code in `wordfreq`."""
    from wordfreq import available_languages, read_cBpack

    by_step = read_cBpack(available_languages()[code])[:_STEPS_LISTED] if code else []
    words = word_list(list(chain.from_iterable(by_step)))
    steps = np.repeat(np.arange(len(by_step)), list(map(len, by_step)))
    marks = np.append(0, np.cumsum(~character_table(r"[\p{L}\p{M}]").take(words.codes, mode="clip")))
    is_plain = marks[words.stops] == marks[words.starts]
    shares = 10.0 ** (-steps / 100)
    trie = build_trie(
        words,
        shares * is_plain * (steps < np.where(words.sizes <= _SHORT_LETTERS, _SHORT_STEPS_PROPOSED, _STEPS_PROPOSED)),
    )
    by_key, letters = _frequencies(keys_of(words), shares), count_letters(words.chosen(steps < _STEPS_SPELT))
    return *words, *by_key.numbering, by_key.values, *trie, letters
