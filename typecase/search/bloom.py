"""A split-block Bloom filter: a key sets one bit in each eighth of one block, so one small read answers for it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

BLOCK_BYTES = 32
_KEYS_IN_BLOCK = 12
"""About one absent key in 4,000 then passes."""
_LANES, _LANE_BITS, _BITS_TO_CHOOSE = 8, 32, 5


class Probe(NamedTuple):
    """What a key's hash says of it, which is the same for a filter of any size."""

    block: int
    mask: int


def probe_for(key: str) -> Probe:
    hashed = xxh3_64_intdigest(key.encode())
    bits = (lane * _LANE_BITS + (hashed >> lane * _BITS_TO_CHOOSE) % _LANE_BITS for lane in range(_LANES))
    return Probe(hashed >> _LANES * _BITS_TO_CHOOSE, sum(1 << bit for bit in bits))


def bloom_filter(keys: Iterable[str]) -> bytes:
    """Return the filter of these keys. Its bits are inverted, so that a stretch that a crash zeroed denies nothing."""
    hashes = np.fromiter(map(xxh3_64_intdigest, map(str.encode, keys)), np.uint64)
    lanes = np.zeros((len(hashes) // _KEYS_IN_BLOCK + 1, _LANES), "<u4")
    blocks = ((hashes >> _LANES * _BITS_TO_CHOOSE) % len(lanes)).astype(np.intp)
    for lane in range(_LANES):
        bits = (hashes >> lane * _BITS_TO_CHOOSE).astype(np.uint32) % _LANE_BITS
        np.bitwise_or.at(lanes[:, lane], blocks, np.uint32(1) << bits)
    return (~lanes).tobytes()


def may_hold(block_at: Callable[[int], bytes], size: int, probe: Probe) -> bool:
    """Tell whether a filter of `size` bytes may hold a key. `block_at` reads the block at an offset."""
    return not int.from_bytes(block_at(probe.block * BLOCK_BYTES % size), "little") & probe.mask
