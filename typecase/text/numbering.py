"""Numbers distinct values, so that work is done once for each. Hashing is several times quicker than `np.unique`."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numba import njit
from numpy.typing import NDArray

Keys = NDArray[np.int64]
Numbers = NDArray[np.int32]
Mask = NDArray[np.bool_]

ABSENT = -1
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Numbering(NamedTuple):
    keys: Keys
    """Each once, in the order of first sight. A key's number is its place here."""
    slots: Numbers
    """The hash table, of numbers."""

    def find(self, keys: Keys) -> Numbers:
        """Each one's number, or `ABSENT`."""
        return _probe(self.slots, self.keys, keys, False)[0]

    def look_up(self, keys: Keys, values: NDArray[Any], absent: float) -> NDArray[Any]:
        """`values` has one for each number."""
        return np.append(values, np.array(absent, values.dtype)).take(self.find(keys))


def numbered(keys: Keys) -> tuple[Numbering, Numbers]:
    """The numbering, and the number of each of `keys`."""
    slots, distinct = np.full(1 << (3 * len(keys) // 2 + 1).bit_length(), ABSENT, np.int32), np.empty_like(keys)
    numbers, count = _probe(slots, distinct, keys, True)
    return Numbering(distinct[:count].copy(), slots), numbers


def among(keys: Keys, others: Keys) -> Mask:
    return np.asarray(numbered(others)[0].find(keys) != ABSENT)


def distinct_texts(texts: pl.Series) -> tuple[pl.Series, Keys]:
    """Each text once, in the order of first sight, and the place among those of each of `texts`."""
    # Among a million distinct texts, two share their 64 bits less than once in ten million times.
    numbers = numbered(texts.hash().to_numpy(writable=True).view(np.int64))[1].astype(np.int64)
    return texts.filter(np.diff(np.maximum.accumulate(numbers), prepend=ABSENT) > 0), numbers


@njit(cache=True, nogil=True)
def ranges(starts: Keys, sizes: Keys) -> Keys:
    """`range(start, start + size)` for each, one after another."""
    places, count = np.empty(sizes.sum(), np.int64), 0
    for start, size in zip(starts, sizes):  # noqa: B905 (Numba has no `strict`)
        for place in range(start, start + size):
            places[count] = place
            count += 1
    return places


@njit(cache=True, nogil=True)
def _probe(slots: Numbers, distinct: Keys, keys: Keys, add: bool) -> tuple[Numbers, int]:
    numbers, count, last = np.empty(len(keys), np.int32), 0, len(slots) - 1
    for place, key in enumerate(keys):
        mixed = np.uint64(key) * _MIXER
        slot = np.int64((mixed ^ mixed >> np.uint64(32)) * _MIXER >> np.uint64(32)) & last
        while slots[slot] != ABSENT and distinct[slots[slot]] != key:
            slot = (slot + 1) & last
        if add and slots[slot] == ABSENT:
            slots[slot], distinct[count] = count, key
            count += 1
        numbers[place] = slots[slot]
    return numbers, count
