"""A byte n-gram language model with interpolated Kneser-Ney smoothing.

An n-gram is one integer, its last byte lowest, so counting is hashing. That takes a fraction of a second, which is why
text is stored in place of counts. Once counted, some of the texts can be left out of a model at little cost.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from typecase.text.normalise import fold
from typecase.text.numbering import Keys, Mask, Numbering, Numbers, numbered, ranges

ORDER = 5
_DISCOUNT = 0.85
# A text is read as if a sentence had just ended.
_OPENING = b". ".rjust(ORDER - 1)
_CAPITAL_IN_A_WORD = re.compile("[A-Z](?<=[a-z].)")
_ALIKE = bytes.maketrans(b"\n123456789", b" 000000000")

Grams = NDArray[np.int64]
Reals = NDArray[np.float64]


@dataclass(frozen=True)
class _Index:
    """The n-grams of one length."""

    grams: Numbering
    contexts: Numbering
    context: Numbers
    """The number of each n-gram's context."""
    sightings: Numbers
    """Which n-gram ends each of those a byte longer. For the longest, which ends at each byte of the texts."""


@dataclass(frozen=True)
class Counted:
    """The n-grams of some texts, from which a model of all or some of them is made."""

    indexes: tuple[_Index, ...]
    """An index for each length of n-gram, longest first."""
    counts: Keys
    """How often each of the longest n-grams occurs."""
    sizes: Keys
    """The size of each text, in bytes."""


@dataclass(frozen=True)
class _Level:
    """The smoothed probabilities of the n-grams of one length."""

    index: _Index
    shares: Reals
    """Each n-gram's discounted share of its context."""
    escapes: Reals
    """The share that each context leaves to the shorter n-grams."""


@dataclass(frozen=True)
class ByteModel:
    """A trained model, which gives the probability of a byte after the bytes before it."""

    levels: tuple[_Level, ...]
    """A level for each length, shortest first. A model of no text has none, and finds all bytes equally likely."""


def train(texts: Sequence[str]) -> ByteModel:
    return model_without(count_grams(texts), np.zeros(len(texts), np.bool_))


def count_grams(texts: Sequence[str]) -> Counted:
    seen, sizes = _grams(texts)
    indexes = []
    for length in range(ORDER, 0, -1):
        grams, sightings = numbered(seen)
        indexes.append(_Index(grams, *numbered(grams.keys >> 8), sightings))
        seen = _last_bytes(grams.keys, length - 1)
    return Counted(tuple(indexes), np.bincount(indexes[0].sightings), sizes)


def model_without(counted: Counted, left_out: Mask) -> ByteModel:
    """Return the model that training on all but the `left_out` texts would give."""
    sizes, counts = counted.sizes, counted.counts
    dropped = counted.indexes[0].sightings[ranges((sizes.cumsum() - sizes)[left_out], sizes[left_out])]
    counts = counts - np.bincount(dropped, minlength=len(counts))
    levels: list[_Level] = []
    for index in counted.indexes if counts.any() else ():
        if levels:
            # A shorter n-gram counts once for each byte that was seen before it.
            counts = np.bincount(index.sightings[counts > 0], minlength=len(index.context))
        totals, kinds = np.bincount(index.context, counts), np.bincount(index.context, counts > 0)
        divisors = np.maximum(totals, 1)
        shares = np.maximum(counts - _DISCOUNT, 0) / divisors.take(index.context)
        levels.append(_Level(index, shares, np.where(totals > 0, _DISCOUNT * kinds / divisors, 1)))
    return ByteModel(tuple(reversed(levels)))


def bits_per_byte(model: ByteModel, texts: Sequence[str]) -> list[float]:
    """Return the bits per byte of each text, scored alone. No text may be empty."""
    if not texts:
        return []
    seen, sizes = _grams(texts)
    grams, numbers = numbered(seen)
    bits = (-np.log2(_probabilities(model.levels, grams.keys))).take(numbers)
    return [float(total) for total in np.add.reduceat(bits, np.cumsum(sizes) - sizes) / sizes]


def _probabilities(levels: Sequence[_Level], grams: Grams) -> Reals:
    """Return the probability of each n-gram's last byte, given the others. Each distinct one is worked out once."""
    if not levels:
        return np.full(len(grams), 1 / 256)
    *shorter, level = levels
    endings, numbers = numbered(_last_bytes(grams, len(shorter)))
    share = level.index.grams.look_up(grams, level.shares, 0)
    escape = level.index.contexts.look_up(grams >> 8, level.escapes, 1)
    return np.asarray(share + escape * _probabilities(shorter, endings.keys).take(numbers))


def _encoded(text: str) -> bytes:
    """Return the text's bytes, with the differences that are no sign of noise flattened.

    Those are line breaks, curly quotes, long s, capitals and the value of a digit. A capital inside a word is a sign of
    noise, so it leaves a mark.
    """
    return _CAPITAL_IN_A_WORD.sub(r"^\g<0>", fold(text)).lower().encode(errors="replace").translate(_ALIKE)


def _grams(texts: Sequence[str]) -> tuple[Grams, Keys]:
    """Return the n-gram that ends at each byte of each text, and how many each text has."""
    encoded = list(map(_encoded, texts))
    sizes = np.array(list(map(len, encoded)), np.int64)
    return _rolled(np.frombuffer(b"".join(encoded), np.uint8), sizes, int.from_bytes(_OPENING)), sizes


@njit(cache=True, nogil=True)
def _rolled(joined: NDArray[np.uint8], sizes: NDArray[np.int64], opening: int) -> Grams:
    grams, start = np.empty(len(joined), np.int64), 0
    for size in sizes:
        gram = opening
        for place in range(start, start + size):
            gram = (gram << 8 | joined[place]) & (1 << 8 * ORDER) - 1
            grams[place] = gram
        start += size
    return grams


def _last_bytes(grams: Grams, count: int) -> Grams:
    return grams & (1 << 8 * count) - 1
