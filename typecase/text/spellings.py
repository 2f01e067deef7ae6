"""Words as stretches of one array of code points, so that their parts and joins are compared as integers."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numba import njit
from numpy.typing import NDArray

from typecase.text.numbering import Keys, ranges
from typecase.text.tokens import Codes, code_points

_BASE = 0x1E3779B97F4A7C15


@dataclass(frozen=True)
class Spellings:
    """A list of words, each with a key: the sum of its letters, each times the next power of one base, in 64 bits."""

    codes: Codes
    starts: Keys
    sizes: Keys

    @classmethod
    def of(cls, words: pl.Series, margin: str = "") -> Self:
        """Return the spellings of the words, with `margin` put before and after each."""
        sizes = words.str.len_chars().to_numpy().astype(np.int64) + 2 * len(margin)
        return cls(code_points(margin + words.str.join(2 * margin).item() + margin), sizes.cumsum() - sizes, sizes)

    def __getitem__(self, chosen: NDArray[Any]) -> "Spellings":
        return Spellings(self.codes, self.starts[chosen], self.sizes[chosen])

    def keys(self) -> Keys:
        return _keys(self.codes, self.starts, self.sizes)

    def joined_keys(self, left: Keys, right: Keys) -> Keys:
        """Return the key of each word of `left` followed by the matching word of `right`. Both hold indexes."""
        keys = self.keys()
        return keys[left] + _powers(self.sizes)[left] * keys[right]

    def cut(self, front: int, back: int) -> "Spellings":
        """Return the words with that many letters lost at each end. A word that has too few is left empty."""
        return Spellings(self.codes, self.starts + front, np.maximum(self.sizes - front - back, 0))

    def gapped_keys(self, counts: Keys) -> tuple[Keys, Keys]:
        """Return each word's key with a gap at each of its first `counts` letters, and the word that each key is of."""
        owners, at = _places(counts)
        return self.keys()[owners] - self.codes[self.starts[owners] + at] * _powers(at), owners

    def run_keys(self, length: int) -> tuple[Keys, Keys]:
        """Return the key of each run of `length` letters, and the word that each is of."""
        owners, at = _places(np.maximum(self.sizes - length + 1, 0))
        return _keys(self.codes, self.starts[owners] + at, np.full(len(at), length)), owners


def _places(counts: Keys) -> tuple[Keys, Keys]:
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, ranges(np.zeros_like(counts), counts)


def _powers(exponents: Keys) -> Keys:
    return np.append(1, np.full(exponents.max(initial=0), _BASE).cumprod())[exponents]


@njit(cache=True, nogil=True)
def _keys(codes: Codes, starts: Keys, sizes: Keys) -> Keys:
    keys = np.empty(len(starts), np.int64)
    for word, start in enumerate(starts):
        key = np.uint64(0)
        for place in range(start + sizes[word] - 1, start - 1, -1):
            key = key * np.uint64(_BASE) + np.uint64(codes[place])
        keys[word] = key
    return keys
