"""A byte n-gram language model with interpolated Kneser-Ney smoothing.

An n-gram is one integer, its last byte lowest, so counting is hashing. A model is built in a fraction of a second,
which is why text is stored in place of counts, and why leaving a text out is simply building again without it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numba import njit
from numpy.typing import NDArray

from typecase.text.normalise import fold
from typecase.text.numbering import Numbering, numbered

ORDER = 5
_DISCOUNT = 0.85
# A text is read as if a sentence had just ended.
_OPENING = b". ".rjust(ORDER - 1)
_CAPITAL_IN_A_WORD = re.compile("[A-Z](?<=[a-z].)")
_ALIKE = bytes.maketrans(b"\n123456789", b" 000000000")

Grams = NDArray[np.int64]
Reals = NDArray[np.float64]


@dataclass(frozen=True)
class _Level:
    """The n-grams of one length. The last of the shares, and of the escapes, is for what was never seen."""

    grams: Numbering
    shares: Reals
    """Each one's discounted share of its context."""
    contexts: Numbering
    escapes: Reals
    """The share that each context leaves to the shorter n-grams."""


@dataclass(frozen=True)
class ByteModel:
    levels: tuple[_Level, ...]
    """Shortest first. A model of no text has none, and finds all bytes equally likely."""


def train(texts: Sequence[str]) -> ByteModel:
    seen = _grams(list(map(_encoded_passage, texts)))
    levels = []
    for length in range(ORDER, 0, -1) if len(seen) else ():
        grams, numbers = numbered(seen)
        contexts, context = numbered(grams.keys >> 8)
        counts = np.bincount(numbers)
        totals, kinds = np.bincount(context, counts), np.bincount(context)
        shares, escapes = (counts - _DISCOUNT) / totals[context], _DISCOUNT * kinds / totals
        levels.append(_Level(grams, np.append(shares, 0), contexts, np.append(escapes, 1)))
        # A shorter n-gram counts once for each byte that was seen before it.
        seen = _last_bytes(grams.keys, length - 1)
    return ByteModel(tuple(reversed(levels)))


def bits_per_byte(model: ByteModel, texts: Sequence[str]) -> list[float]:
    """Each text is scored alone. None may be empty."""
    if not texts:
        return []
    encoded = list(map(_encoded, texts))
    sizes = np.array(list(map(len, encoded)))
    grams, numbers = numbered(_grams(encoded))
    bits = (-np.log2(_probabilities(model.levels, grams.keys))).take(numbers)
    return [float(total) for total in np.add.reduceat(bits, np.cumsum(sizes) - sizes) / sizes]


def _probabilities(levels: Sequence[_Level], grams: Grams) -> Reals:
    """Of each n-gram's last byte, given the others. Each distinct one is worked out once."""
    if not levels:
        return np.full(len(grams), 1 / 256)
    *shorter, level = levels
    endings, numbers = numbered(_last_bytes(grams, len(shorter)))
    share, escape = level.shares[level.grams.find(grams)], level.escapes[level.contexts.find(grams >> 8)]
    return share + escape * _probabilities(shorter, endings.keys)[numbers]


def _encoded(text: str) -> bytes:
    """Line breaks, curly quotes, long s, capitals and the value of a digit are no sign of noise.

    A capital inside a word is one, so it leaves a mark.
    """
    return _CAPITAL_IN_A_WORD.sub(r"^\g<0>", fold(text)).lower().encode(errors="replace").translate(_ALIKE)


# Each document in a sample has a model of its own, made from nearly the same passages as the last one's.
_encoded_passage = lru_cache(maxsize=4096)(_encoded)


def _grams(texts: Sequence[bytes]) -> Grams:
    """The n-gram that ends at each byte of each text."""
    sizes = np.array(list(map(len, texts)), np.int64)
    return _rolled(np.frombuffer(b"".join(texts), np.uint8), sizes, int.from_bytes(_OPENING))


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
