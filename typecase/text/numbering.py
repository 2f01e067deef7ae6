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
    """A hash table that gives each distinct key a number, from 0."""

    keys: Keys
    """The distinct keys, in the order of first sight. A key's number is its index here."""
    slots: Numbers
    """The table's slots, each of which holds a number or `ABSENT`."""

    def find(self, keys: Keys) -> Numbers:
        """Return each key's number, or `ABSENT`."""
        return _probe(self.slots, self.keys, keys, False)[0]

    def look_up(self, keys: Keys, values: NDArray[Any], absent: float) -> NDArray[Any]:
        """Return the entry of `values` at each key's number, or `absent` for a key that has none."""
        numbers, missing = self.find(keys), np.array(absent, values.dtype)
        return np.where(numbers == ABSENT, missing, values.take(numbers) if len(values) else missing)


def numbered(keys: Keys) -> tuple[Numbering, Numbers]:
    """Return a numbering of the keys, and the number of each of them."""
    slots, distinct = np.full(1 << (3 * len(keys) // 2 + 1).bit_length(), ABSENT, np.int32), np.empty_like(keys)
    numbers, count = _probe(slots, distinct, keys, True)
    return Numbering(distinct[:count].copy(), slots), numbers


def is_in(keys: Keys, others: Keys) -> Mask:
    """Tell, for each of `keys`, whether it is one of `others`."""
    return np.asarray(numbered(others)[0].find(keys) != ABSENT)


def distinct(keys: Keys) -> tuple[Keys, Keys]:
    """Return a number for each key, the same for equal keys, and where each number first occurs."""
    numbers = numbered(keys)[1].astype(np.int64)
    return numbers, np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=ABSENT) > 0)


def distinct_texts(texts: pl.Series) -> tuple[pl.Series, Keys]:
    """Return the distinct texts in the order of first sight, and the index there of each of `texts`."""
    # Among a million distinct texts, two share their 64 bits less than once in ten million times.
    numbers, firsts = distinct(texts.hash().to_numpy(writable=True).view(np.int64))
    return texts.gather(firsts), numbers


@njit(cache=True, nogil=True)
def ranges(starts: Keys, sizes: Keys) -> Keys:
    """Return `range(start, start + size)` for each start and size, joined in one array."""
    places, count = np.empty(sizes.sum(), np.int64), 0
    for start, size in zip(starts, sizes):  # noqa: B905 (Numba has no `strict`)
        for place in range(start, start + size):
            places[count] = place
            count += 1
    return places


@njit(cache=True, nogil=True)
def _probe(slots: Numbers, distinct: Keys, keys: Keys, add: bool) -> tuple[Numbers, int]:
    """Return each key's number, and how many keys were added. With `add`, a key that is not found gets a new number."""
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
