"""Samples an item's runs of letters as its fingerprints. Two copies sample the same runs, whatever surrounds them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numba import njit
from numpy.typing import NDArray

from typecase.duplicates.runs import GRAM, letters_of, lowered
from typecase.text.numbering import Keys, Mask
from typecase.text.tokens import Codes, code_points

SPACING = 12
"""A run is sampled when, of its 12 five-letter cores, the middle one hashes lowest: one in 12, and never in a clump."""
_MIN_DISTINCT_LETTERS = 5
_SIGMAS = "Σ\u03f9\U0001d6ba\U0001d6f4\U0001d72e\U0001d768\U0001d7a2"
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Sample:
    """An item's fingerprints, and the extent of each of its parts."""

    parts: pl.DataFrame
    """A row for each part: start, stop, and its counts of digits, fingerprints, and fingerprints with `figures`."""
    prints: pl.DataFrame
    """A row for each fingerprint: bucket (8 bits of its hash), hash (32 more), position, and if it holds a figure."""


def sample_of(texts: Sequence[str], gram: int = GRAM, spacing: int = SPACING) -> Sample:
    """Return an item's fingerprints, given its parts' texts. About one in `spacing` runs of `gram` letters is taken."""
    codes, is_digit, edges = _letter_codes(texts)
    stops = edges[1:]
    positions, hashes, digits = _sample(codes, is_digit, gram, spacing)
    part, figure = stops.searchsorted(positions + gram // 2, "right"), digits >= 2
    parts = {
        "start": edges[:-1],
        "stop": stops,
        "digits": np.diff(np.flatnonzero(is_digit).searchsorted(edges)),
        "fingerprints": np.bincount(part, minlength=len(stops)),
        "figures": np.bincount(part[figure], minlength=len(stops)),
    }
    prints = {
        "bucket": (hashes >> np.uint64(56)).astype(np.int32),
        "hash": (hashes >> np.uint64(24)).astype(np.uint32).view(np.int32),
        "position": positions,
        "figure": figure,
    }
    return Sample(pl.DataFrame(parts).cast(pl.Int32), pl.DataFrame(prints))


def _letter_codes(texts: Sequence[str]) -> tuple[Codes, Mask, Keys]:
    """Return the code points of `letters_of` the texts, whether each is a digit, and each text's edges.

    Each distinct character is converted only once.
    """
    # A capital sigma is the one letter whose lower case depends on what stands beside it.
    texts = [lowered([text]).item() if any(map(text.__contains__, _SIGMAS)) else text for text in texts]
    source = code_points("".join(texts))
    present = np.flatnonzero(np.bincount(source))
    forms = letters_of(list(map(chr, present)))
    spelt, bounds = forms.str.join().item(), np.zeros(present.max(initial=0) + 2, np.int64)
    bounds[present + 1] = forms.str.len_chars().to_numpy()
    is_digit = np.array([letter.isdecimal() for letter in spelt], np.bool_)
    return _respelt(source, np.cumsum([0, *map(len, texts)]), bounds.cumsum(), code_points(spelt), is_digit)


@njit(cache=True, nogil=True)
def _respelt(source: Codes, edges: Keys, bounds: Keys, spelt: Codes, digit: Mask) -> tuple[Codes, Mask, Keys]:
    """Return what `_letter_codes` does, by replacing each code with `spelt[bounds[code] : bounds[code + 1]]`."""
    total = 0
    for code in source:
        total += bounds[code + 1] - bounds[code]
    codes, is_digit, reached = np.empty(total, np.uint32), np.empty(total, np.bool_), np.zeros(len(edges), np.int64)
    count = 0
    for text in range(1, len(edges)):
        for code in source[edges[text - 1] : edges[text]]:
            for letter in range(bounds[code], bounds[code + 1]):
                codes[count], is_digit[count] = spelt[letter], digit[letter]
                count += 1
        reached[text] = count
    return codes, is_digit, reached


@njit(cache=True, nogil=True)
def _sample(
    codes: NDArray[np.uint32], is_digit: NDArray[np.bool_], gram: int, spacing: int
) -> tuple[NDArray[np.int32], NDArray[np.uint64], NDArray[np.int32]]:
    """Return the position, the hash and the number of digits of each sampled run."""
    lowest = _middle_is_lowest(_cores(codes, gram - spacing + 1), spacing)
    # A sampled run's middle core is below those before it and no higher than those after, which keeps them apart.
    most = len(codes) // (spacing // 2) + 1
    positions, hashes, digits = np.empty(most, np.int32), np.empty(most, np.uint64), np.empty(most, np.int32)
    count = 0
    for start in range(len(lowest)):
        if lowest[start]:
            digits[count] = is_digit[start : start + gram].sum()
            # Tables of numbers, and leaders that were read as letters, match each other without being copies.
            if 2 * digits[count] <= gram and _is_varied(codes, start, gram):
                positions[count], hashes[count] = start, _hash(codes, start, gram)
                count += 1
    return positions[:count], hashes[:count], digits[:count]


@njit(cache=True, inline="always")
def _cores(codes: Codes, length: int) -> NDArray[np.uint64]:
    """Return the `_hash` of each run of that length. A pass for each letter lets the CPU take several runs at once."""
    cores = np.full(max(len(codes) - length + 1, 0), _MIX)
    for letter in range(length):
        later, last = codes[letter:], _MIX if letter == length - 1 else np.uint64(1)
        for start in range(len(cores)):
            cores[start] = _mixed(cores[start], later[start]) * last
    return cores


@njit(cache=True, inline="always")
def _middle_is_lowest(cores: NDArray[np.uint64], spacing: int) -> Mask:
    """Tell, for each window of `spacing` cores, whether the middle one is the first of the lowest."""
    lowest, middle = np.ones(max(len(cores) - spacing + 1, 0), np.bool_), spacing // 2 - 1
    own = cores[middle:]
    for offset in range(spacing):
        other, may_tie = cores[offset:], offset >= middle
        for start in range(len(lowest)):
            lowest[start] &= (own[start] < other[start]) | (may_tie & (own[start] == other[start]))
    return lowest


@njit(cache=True, inline="always")
def _is_varied(codes: NDArray[np.uint32], start: int, gram: int) -> bool:
    distinct = 0
    for index in range(start, start + gram):
        new = True
        for earlier in range(start, index):
            new &= codes[earlier] != codes[index]
        distinct += new
        if distinct == _MIN_DISTINCT_LETTERS:
            return True
    return False


@njit(cache=True, inline="always")
def _hash(codes: NDArray[np.uint32], start: int, length: int) -> np.uint64:
    mixed = _MIX
    for index in range(start, start + length):
        mixed = _mixed(mixed, codes[index])
    return mixed * _MIX


@njit(cache=True, inline="always")
def _mixed(mixed: np.uint64, code: np.uint32) -> np.uint64:
    mixed = (mixed ^ np.uint64(code)) * _MIX
    return mixed ^ mixed >> np.uint64(29)
