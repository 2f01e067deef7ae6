"""Texts as arrays of code points, and their tokens counted without making a string of each."""

from functools import cache

import numpy as np
import regex  # type: ignore[import-untyped]
from numba import njit
from numpy.typing import NDArray

Codes = NDArray[np.uint32]

SPACE = ord(" ")
# Unicode has no letter beyond its first four planes, so a table's last entry stands for all the rest.
_TABLED = 0x40000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def code_points(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def text_of(codes: Codes) -> str:
    return codes.tobytes().decode("utf-32-le", "surrogatepass")


@cache
def character_table(characters: str) -> NDArray[np.bool_]:
    """Whether each code point is in a class of `regex`, such as `[a-z]`."""
    table = np.zeros(_TABLED, np.bool_)
    for run in regex.finditer(f"{characters}+", text_of(np.arange(_TABLED, dtype=np.uint32))):
        table[run.start() : run.end()] = True
    return table


def count_tokens(codes: Codes) -> tuple[str, list[int]]:
    """The distinct runs between spaces, each followed by a space, and how often each occurs."""
    spelt, counts = _count(np.append(codes, np.uint32(SPACE)))
    return text_of(spelt), counts.tolist()


@njit(cache=True, nogil=True)
def _count(codes: Codes) -> tuple[Codes, NDArray[np.int64]]:
    """Tokens are told apart by a 64-bit hash, in a table with linear probing."""
    most, bits = len(codes) // 2 + 1, 1
    while 1 << bits <= most:
        bits += 1
    slots = np.zeros(1 << bits, np.int32)  # A token's number plus one.
    hashes, counts = np.empty(most, np.uint64), np.empty(most, np.int64)
    spelt = np.empty(len(codes), np.uint32)
    distinct = written = start = 0
    mixed = _MIXER
    for at in range(len(codes)):
        if codes[at] != SPACE:
            mixed = (mixed ^ mixed >> np.uint64(29) ^ np.uint64(codes[at])) * _MIXER
            continue
        if at > start:
            slot = np.int64(mixed >> np.uint64(64 - bits))
            while slots[slot] and hashes[slots[slot] - 1] != mixed:
                slot = (slot + 1) & (len(slots) - 1)
            if not slots[slot]:
                hashes[distinct], counts[distinct] = mixed, 0
                distinct += 1
                slots[slot] = distinct
                for letter in range(start, at + 1):
                    spelt[written] = codes[letter]
                    written += 1
            counts[slots[slot] - 1] += 1
        start, mixed = at + 1, _MIXER
    return spelt[:written], counts[:distinct]
