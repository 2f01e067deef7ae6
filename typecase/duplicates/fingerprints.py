"""A sample of an item's runs of letters. Two copies sample the same runs, whatever surrounds them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numba import njit
from numpy.typing import NDArray

GRAM = 16
"""Letters in a run. With one letter in ten misread, one run in five is still whole."""
SPACING = 12
"""A run is sampled when, of its 12 five-letter cores, the middle one hashes lowest: one in 12, and never in a clump."""
_FEWEST_DISTINCT = 5
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Sample:
    parts: pl.DataFrame
    """For each part: start, stop, digits, and how many of the `fingerprints`, and of those with `figures`, it holds."""
    prints: pl.DataFrame
    """bucket (8 bits of the run's hash), hash (32 more), position, and whether it holds a figure."""


def letters_of(texts: Sequence[str]) -> pl.Series:
    """Spaces, marks, accents and case are what two readings most often differ in, so they are left out."""
    letters = pl.Series(texts, dtype=pl.String).str.normalize("NFKD").str.to_lowercase()
    letters = letters.str.replace_all(r"[^\p{L}\p{N}]+", "")
    # One engine reads a long s as f, and another as s. An ideograph says as much as three letters.
    return letters.str.replace_all("f", "s", literal=True).str.replace_all(r"\p{Han}", "$0$0$0")


def codes_of(letters: str) -> NDArray[np.uint32]:
    return np.frombuffer(letters.encode("utf-32-le"), np.uint32)


def sample_of(texts: Sequence[str], gram: int = GRAM, spacing: int = SPACING) -> Sample:
    letters = letters_of(texts)
    lengths = letters.str.len_chars().to_numpy().astype(np.int32)
    stops = lengths.cumsum(dtype=np.int32)
    codes = codes_of("".join(letters.to_list()))
    is_digit = np.isin(codes, [code for code in np.unique(codes[codes > 127]) if chr(code).isdecimal()])
    is_digit |= (codes >= ord("0")) & (codes <= ord("9"))
    positions, hashes, digits = _sample(codes, is_digit, gram, spacing)
    part, figure = stops.searchsorted(positions + gram // 2, "right"), digits >= 2
    parts = {
        "start": stops - lengths,
        "stop": stops,
        "digits": letters.str.count_matches(r"\d"),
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


@njit(cache=True, nogil=True)
def _sample(
    codes: NDArray[np.uint32], is_digit: NDArray[np.bool_], gram: int, spacing: int
) -> tuple[NDArray[np.int32], NDArray[np.uint64], NDArray[np.int32]]:
    core = gram - spacing + 1
    cores = np.empty(max(len(codes) - core + 1, 0), np.uint64)
    for start in range(len(cores)):
        cores[start] = _hash(codes, start, core)
    # A sampled run's middle core is below those before it and no higher than those after, which keeps them apart.
    most = len(codes) // (spacing // 2) + 1
    positions, hashes, digits = np.empty(most, np.int32), np.empty(most, np.uint64), np.empty(most, np.int32)
    count = 0
    for start in range(len(codes) - gram + 1):
        if _middle_is_lowest(cores, start, spacing):
            digits[count] = is_digit[start : start + gram].sum()
            # Tables of numbers, and leaders that were read as letters, match each other without being copies.
            if 2 * digits[count] <= gram and _is_varied(codes, start, gram):
                positions[count], hashes[count] = start, _hash(codes, start, gram)
                count += 1
    return positions[:count], hashes[:count], digits[:count]


@njit(cache=True, inline="always")
def _middle_is_lowest(cores: NDArray[np.uint64], start: int, spacing: int) -> bool:
    middle = start + spacing // 2 - 1
    lowest = True
    for index in range(start, start + spacing):
        lowest &= cores[middle] < cores[index] if index < middle else cores[middle] <= cores[index]
    return lowest


@njit(cache=True, inline="always")
def _is_varied(codes: NDArray[np.uint32], start: int, gram: int) -> bool:
    distinct = 0
    for index in range(start, start + gram):
        new = True
        for earlier in range(start, index):
            new &= codes[earlier] != codes[index]
        distinct += new
        if distinct == _FEWEST_DISTINCT:
            return True
    return False


@njit(cache=True, inline="always")
def _hash(codes: NDArray[np.uint32], start: int, length: int) -> np.uint64:
    mixed = _MIX
    for index in range(start, start + length):
        mixed = (mixed ^ np.uint64(codes[index])) * _MIX
        mixed ^= mixed >> np.uint64(29)
    return mixed * _MIX
