"""A byte n-gram language model with interpolated Kneser-Ney smoothing.

An n-gram is one integer, its last byte lowest, so counting is sorting. A model is built in a fraction of a second,
which is why text is stored in place of counts, and why leaving a text out is simply building again without it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from typecase.text.normalise import fold

ORDER = 5
_DISCOUNT = 0.85
# A text is read as if a sentence had just ended.
_OPENING = b". ".rjust(ORDER - 1)
_CAPITAL_IN_A_WORD = re.compile("(?<=[a-z])(?=[A-Z])")
_ALIKE = bytes.maketrans(b"\n123456789", b" 000000000")

Grams = NDArray[np.int64]
Reals = NDArray[np.float64]


@dataclass(frozen=True)
class _Level:
    """The n-grams of one length."""

    grams: Grams
    shares: Reals
    """Each one's discounted share of its context."""
    contexts: Grams
    escapes: Reals
    """The share that each context leaves to the shorter n-grams."""


@dataclass(frozen=True)
class ByteModel:
    levels: tuple[_Level, ...]
    """Shortest first. A model of no text has none, and finds all bytes equally likely."""


def train(texts: Sequence[str]) -> ByteModel:
    grams, counts = np.unique(_grams(list(map(_encoded, texts))), return_counts=True)
    levels = []
    for length in range(ORDER, 0, -1) if len(grams) else ():
        starts = np.flatnonzero(np.diff(grams >> 8, prepend=-1))
        totals, kinds = np.add.reduceat(counts, starts), np.diff(starts, append=len(grams))
        shares = (counts - _DISCOUNT) / np.repeat(totals, kinds)
        levels.append(_Level(grams, shares, grams[starts] >> 8, _DISCOUNT * kinds / totals))
        # A shorter n-gram counts once for each byte that was seen before it.
        grams, counts = np.unique(_last_bytes(grams, length - 1), return_counts=True)
    return ByteModel(tuple(reversed(levels)))


def bits_per_byte(model: ByteModel, texts: Sequence[str]) -> list[float]:
    """Each text is scored alone. None may be empty."""
    if not texts:
        return []
    encoded = list(map(_encoded, texts))
    sizes = np.array(list(map(len, encoded)))
    bits = -np.log2(_probabilities(model.levels, _grams(encoded)))
    return [float(total) for total in np.add.reduceat(bits, np.cumsum(sizes) - sizes) / sizes]


def _probabilities(levels: Sequence[_Level], grams: Grams) -> Reals:
    """Of each n-gram's last byte, given the others."""
    if not levels:
        return np.full(len(grams), 1 / 256)
    *shorter, level = levels
    # Distinct and sorted, the look-ups are few and stay in the processor's cache.
    grams, places = np.unique(_last_bytes(grams, len(levels)), return_inverse=True)
    share = _look_up(level.grams, level.shares, grams, 0)
    escape = _look_up(level.contexts, level.escapes, grams >> 8, 1)
    return (share + escape * _probabilities(shorter, grams))[places]


def _look_up(keys: Grams, values: Reals, wanted: Grams, absent: float) -> Reals:
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], absent)


def _encoded(text: str) -> bytes:
    """Line breaks, curly quotes, long s, capitals and the value of a digit are no sign of noise.

    A capital inside a word is one, so it leaves a mark.
    """
    return _CAPITAL_IN_A_WORD.sub("^", fold(text)).lower().encode(errors="replace").translate(_ALIKE)


def _grams(texts: Sequence[bytes]) -> Grams:
    """The n-gram that ends at each byte of each text."""
    joined = np.frombuffer(b"".join(_OPENING + text for text in texts), np.uint8)
    grams = joined.astype(np.int64)
    for back in range(1, ORDER):
        grams[back:] |= joined[:-back].astype(np.int64) << 8 * back
    runs = [size for text in texts for size in (len(_OPENING), len(text))]
    return np.compress(np.repeat(np.arange(len(runs)) % 2 == 1, runs), grams)


def _last_bytes(grams: Grams, count: int) -> Grams:
    return grams & (1 << 8 * count) - 1
