"""How alike neighbouring texts are, by their words or by a Model2Vec model."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import regex  # type: ignore[import-untyped]
from numpy.typing import NDArray

from typecase.models import Model
from typecase.text.embedding import static_vectors, unit

Band = NDArray[np.float32]
"""`band[i, d]` is the cosine between text `i` and text `i + d`, and 0 past the last text."""

# A word's first letters stand for its stem, in any language.
_STEM = 5
_SHORTEST_WORD = 3
_OWNER_MASK = np.uint64(2**32 - 1)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_OTHER, _LETTER, _UNSPACED = 0, 1, 2


def similarities(texts: Sequence[str], model: Model, reach: int) -> Band:
    """The cosines of each text with itself and the `reach - 1` texts after it."""
    if not texts:
        return np.zeros((0, reach), np.float32)
    return _lexical(texts, reach) if model.folder is None else _embedded(texts, model, reach)


def _lexical(texts: Sequence[str], reach: int) -> Band:
    """Exact TF-IDF cosines, with the texts themselves as the collection."""
    count = len(texts)
    keys, uses = np.unique(_terms(texts), return_counts=True)
    owners = (keys & _OWNER_MASK).astype(np.int64)
    firsts = np.flatnonzero(np.r_[True, np.diff(keys & ~_OWNER_MASK) > 0][: len(keys)])
    spread = np.diff(firsts, append=len(keys))
    weights = (1 + np.log(uses)) * np.repeat(np.log((count + 1) / spread), spread)
    weights /= np.sqrt(np.bincount(owners, weights**2, count))[owners]
    weights = weights.astype(np.float32)

    band = np.zeros(count * reach, np.float32)
    band[owners * reach] = 1
    # Keys are sorted by term and then by text, so two that differ by under `reach` are one term in two near texts.
    near = np.flatnonzero(np.diff(keys) < reach)
    for step in range(1, reach):
        cells = owners[near] * (reach - 1) + owners[near + step]
        np.add.at(band, cells, weights[near] * weights[near + step])
        near = near[: np.searchsorted(near, len(keys) - step - 1)]
        near = near.compress(keys[near + step + 1] - keys[near] < reach)
    return band.reshape(count, reach)


def _terms(texts: Sequence[str]) -> NDArray[np.uint64]:
    """A key for each stem, or pair of letters where words are not spaced: its hash above, its text's number below."""
    whole = " " + " ".join(texts) + " " * _STEM
    codes = np.frombuffer(whole.encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds_of, lower_of = _letter_tables()
    kinds = kinds_of.take(codes, mode="clip")
    letters = kinds == _LETTER
    edges = np.flatnonzero(letters[1:] != letters[:-1]) + 1
    starts, lengths = edges[::2], edges[1::2] - edges[::2]
    kept = np.flatnonzero(lengths >= _SHORTEST_WORD)
    starts, lengths = starts[kept], lengths[kept]
    pairs = np.flatnonzero((kinds[1:] == _UNSPACED) & (kinds[:-1] == _UNSPACED))
    starts, lengths = np.r_[starts, pairs], np.r_[lengths, np.full(len(pairs), 2)]

    hashes = np.zeros(len(starts), np.uint64)
    for place in range(_STEM):
        hashes = (hashes + lower_of.take(codes[starts + place], mode="clip") * (lengths > place)) * _MIXER
    sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
    owners = np.repeat(np.arange(len(texts), dtype=np.uint32), sizes)[starts - 1]
    return np.asarray(hashes & ~_OWNER_MASK | owners)


@cache
def _letter_tables() -> tuple[NDArray[np.uint8], NDArray[np.uint32]]:
    """The kind and the lower case of each code point of the basic plane."""
    plane = "".join(map(chr, range(0x10000)))
    kinds = np.full(len(plane), _OTHER, np.uint8)
    unspaced = r"[\p{Han}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+"
    for kind, pattern in ((_LETTER, r"[\p{L}\p{M}]+"), (_OTHER, r"\p{Hiragana}+"), (_UNSPACED, unspaced)):
        for run in regex.finditer(pattern, plane):
            kinds[run.start() : run.end()] = kind
    lower = np.array([ord(letter.casefold()[0]) for letter in plane], np.uint32)
    return kinds, lower


def _embedded(texts: Sequence[str], model: Model, reach: int) -> Band:
    vectors = static_vectors(texts, model)
    # What the whole book has in common says nothing about where its subject changes.
    vectors = unit(vectors - vectors.mean(axis=0))
    band = np.zeros((len(texts), reach), np.float32)
    for distance in range(min(reach, len(texts))):
        count = len(texts) - distance
        band[:count, distance] = np.einsum("ij,ij->i", vectors[:count], vectors[distance:])
    return band
