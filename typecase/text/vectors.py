"""How alike neighbouring texts are, by their words or by a Model2Vec model."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import regex  # type: ignore[import-untyped]
from numba import njit
from numpy.typing import NDArray

from typecase.models import Model
from typecase.text.embedding import static_vectors, unit
from typecase.text.tokens import Codes, code_points

Band = NDArray[np.float32]
"""`band[i, d]` is the cosine between text `i` and text `i + d`, and 0 past the last text."""

# A word's first letters stand for its stem, in any language.
_STEM_LETTERS = 5
_MIN_WORD_LETTERS = 3
_OWNER_MASK = np.uint64(2**32 - 1)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_OTHER, _LETTER, _UNSPACED = 0, 1, 2


def similarities(texts: Sequence[str], model: Model, reach: int) -> Band:
    """Return the cosines of each text with itself and the `reach - 1` texts after it."""
    if not texts:
        return np.zeros((0, reach), np.float32)
    return _lexical(texts, reach) if model.folder is None else _embedded(texts, model, reach)


def _lexical(texts: Sequence[str], reach: int) -> Band:
    """Return exact TF-IDF cosines, with the texts themselves as the collection."""
    count = len(texts)
    keys, uses = np.unique(_terms(texts), return_counts=True)
    owners = (keys & _OWNER_MASK).astype(np.int64)
    firsts = np.flatnonzero(np.r_[True, np.diff(keys & ~_OWNER_MASK) > 0][: len(keys)])
    spread = np.diff(firsts, append=len(keys))
    weights = (1 + np.log(uses)) * np.repeat(np.log((count + 1) / spread), spread)
    weights /= np.sqrt(np.bincount(owners, weights**2, count))[owners]
    weights = weights.astype(np.float32)

    band = np.zeros((count, reach), np.float32)
    _add_products(band, keys, owners, weights)
    return band


@njit(cache=True, nogil=True)
def _add_products(band: Band, keys: NDArray[np.uint64], owners: NDArray[np.int64], weights: Band) -> None:
    # Keys are sorted by term and then by text, so two that differ by under `reach` are one term in two near texts.
    reach = np.uint64(band.shape[1])
    for first in range(len(keys)):
        band[owners[first], 0] = 1
        for second in range(first + 1, len(keys)):
            if keys[second] - keys[first] >= reach:
                break
            band[owners[first], owners[second] - owners[first]] += weights[first] * weights[second]


def _terms(texts: Sequence[str]) -> NDArray[np.uint64]:
    """Return a key for each stem, or each pair of letters where words are not spaced.

    The high half of a key is the term's hash, and the low half is the number of its text.
    """
    codes = code_points(" ".join([*texts, ""]))
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    return _keys(codes, ends, *_letter_tables())


@njit(cache=True, nogil=True)
def _keys(codes: Codes, ends: NDArray[np.int64], kinds: NDArray[np.uint8], lower: Codes) -> NDArray[np.uint64]:
    keys = np.empty(len(codes), np.uint64)
    top = len(kinds) - 1
    count = owner = letters = 0
    previous = _OTHER
    for at in range(len(codes)):
        kind = kinds[min(codes[at], top)]
        if kind == _LETTER:
            letters += 1
        else:
            is_word = letters >= _MIN_WORD_LETTERS
            if is_word or (kind == _UNSPACED and previous == _UNSPACED):
                start, length = (at - letters, letters) if is_word else (at - 1, 2)
                while start >= ends[owner]:
                    owner += 1
                mixed = np.uint64(0)
                for place in range(_STEM_LETTERS):
                    letter = lower[min(codes[min(start + place, at)], top)]
                    mixed = (mixed + np.uint64(letter) * np.uint64(place < length)) * _MIXER
                keys[count] = mixed & ~_OWNER_MASK | np.uint64(owner)
                count += 1
            letters = 0
        previous = kind
    return keys[:count]


@cache
def _letter_tables() -> tuple[NDArray[np.uint8], NDArray[np.uint32]]:
    """Return the kind and the lower case of each code point of the basic plane."""
    plane = "".join(map(chr, range(0x10000)))
    kinds = np.full(len(plane), _OTHER, np.uint8)
    unspaced = r"[\p{Han}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+"
    for kind, pattern in ((_LETTER, r"[\p{L}\p{M}]+"), (_OTHER, r"\p{Hiragana}+"), (_UNSPACED, unspaced)):
        for run in regex.finditer(pattern, plane):
            kinds[run.start() : run.end()] = kind
    lower = np.array([ord(letter.casefold()[0]) for letter in plane], np.uint32)
    return kinds, lower


def _embedded(texts: Sequence[str], model: Model, reach: int) -> Band:
    """Return the cosines of the texts' Model2Vec vectors."""
    vectors = static_vectors(texts, model)
    # What the whole book has in common says nothing about where its subject changes.
    vectors = unit(vectors - vectors.mean(axis=0))
    band = np.zeros((len(texts), reach), np.float32)
    for distance in range(min(reach, len(texts))):
        count = len(texts) - distance
        band[:count, distance] = np.einsum("ij,ij->i", vectors[:count], vectors[distance:])
    return band
