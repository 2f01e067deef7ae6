"""The 128-bit simhash of the Institutional Books pipeline, bit for bit.

Features are the lower-cased character 9-grams of the hard-normalised text, hashed with MurmurHash3 x64-128.
"""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from typecase.text.normalise import flattened

GRAM = 9
FEWEST_DISTINCT = 4
"""A 9-gram with fewer distinct characters, such as a dot leader, is no feature."""
SHORTEST_TEXT = 2 * GRAM
"""A shorter text is hashed whole."""
WINDOW = 1 << 15
"""The number of bytes hashed at a time. Each needs some 45 bytes of memory, slow to allocate for a whole book."""

_C1 = np.uint64(0x87C37B91114253D5)
_C2 = np.uint64(0x4CF5AD432745937F)
_LOW_BIT_OF_EACH_BYTE = np.uint64(0x0101010101010101)
_PADDING, _SPACE = 24, ord(" ")
_MAX_CHARACTER_BYTES, _WORD_BYTES, _BLOCK_BYTES = 4, 8, 16
# In UTF-8, these top bits mark a byte that continues a character.
_TOP_TWO_BITS, _CONTINUATION = 0xC0, 0x80


def simhashes(texts: Sequence[str]) -> list[int]:
    """Return an unsigned 128-bit hash for each text. Texts that share most of their 9-grams differ in few bits."""
    hashes = []
    for text in texts:
        encoded = flattened(text).lower().encode(errors="surrogatepass")
        low, high = _simhash(*_single_spaced(np.frombuffer(encoded, np.uint8)))
        hashes.append(int(high) << 64 | int(low))
    return hashes


@njit(cache=True, nogil=True)
def _single_spaced(utf8: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], int]:
    """Return the bytes without runs of spaces and with padding after them, and their number.

    Python would take as long to find two spaces as the hashing takes.
    """
    spaced, size = np.zeros(len(utf8) + _PADDING, np.uint8), 0
    for at in range(len(utf8)):
        spaced[size] = utf8[at]
        size += (utf8[at] != _SPACE) | (utf8[at - 1] != _SPACE)
    return spaced, size


@njit(cache=True, nogil=True)
def _simhash(utf8: NDArray[np.uint8], size: int) -> tuple[np.uint64, np.uint64]:
    """Return the low and high halves of the simhash of the first `size` bytes."""
    if size < _MAX_CHARACTER_BYTES * SHORTEST_TEXT and len(_character_starts(utf8, size)) - 1 < SHORTEST_TEXT:
        return _murmur(_words(utf8, size), 0, size)
    ones, features = np.zeros((2, 64), np.int64), 0
    start = end = 0
    while end < size:
        end = min(start + WINDOW, size)
        while utf8[end] & _TOP_TWO_BITS == _CONTINUATION:
            end -= 1
        starts = _character_starts(utf8[start:], end - start)
        features += _vote(_words(utf8[start:], end - start), starts, ones)
        # The next window opens with the first 9-gram that this one does not hold whole.
        start += starts[-GRAM]
    return _majority(ones[0], features), _majority(ones[1], features)


@njit(cache=True)
def _words(utf8: NDArray[np.uint8], size: int) -> NDArray[np.uint64]:
    """Return the eight bytes from each offset on as one integer, so that a 9-gram is read in two loads."""
    words = np.empty(size + 16, np.uint64)
    word = np.uint64(0)
    for at in range(size + 15, -1, -1):
        word = word << np.uint64(8) | np.uint64(utf8[at])
        words[at] = word
    return words


@njit(cache=True)
def _character_starts(utf8: NDArray[np.uint8], size: int) -> NDArray[np.int64]:
    """Return where each character starts, and where the last one ends."""
    starts = np.empty(size + 1, np.int64)
    count = 0
    for at in range(size):
        starts[count] = at
        count += utf8[at] & _TOP_TWO_BITS != _CONTINUATION
    starts[count] = size
    return starts[: count + 1]


@njit(cache=True)
def _vote(words: NDArray[np.uint64], starts: NDArray[np.int64], ones: NDArray[np.int64]) -> int:
    """Add the bits of the features' hashes to `ones`, and return the number of features."""
    count = len(starts) - 1
    # Each loop does one thing to every 9-gram and has no branch to speak of, so the compiler can vectorise it.
    characters = np.empty(count, np.uint32)
    for index in range(count):
        characters[index] = _first_bytes(words[starts[index]], starts[index + 1] - starts[index])
    grams = count - GRAM + 1
    lows, highs, sizes = np.empty(grams, np.uint64), np.empty(grams, np.uint64), np.empty(grams, np.int64)
    for index in range(grams):
        start = np.uint64(starts[index])
        lows[index], highs[index] = words[start], words[start + np.uint64(8)]
        sizes[index] = starts[index + GRAM] - starts[index]
    for index in range(grams):
        lows[index], highs[index] = _finish(np.uint64(0), np.uint64(0), lows[index], highs[index], sizes[index])
    features = 0
    distinct = _distinct_characters(characters)
    for index in range(grams):
        if distinct[index] < FEWEST_DISTINCT:
            lows[index] = highs[index] = 0
            continue
        features += 1
        if sizes[index] >= _BLOCK_BYTES:
            lows[index], highs[index] = _murmur(words, starts[index], sizes[index])
    _count_ones(lows, ones[0])
    _count_ones(highs, ones[1])
    return features


@njit(cache=True)
def _distinct_characters(characters: NDArray[np.uint32]) -> NDArray[np.uint8]:
    """Return the number of distinct characters in each 9-gram."""
    grams = len(characters) - GRAM + 1
    distinct, is_new = np.ones(grams, np.uint8), np.ones(len(characters), np.uint8)
    for back in range(1, GRAM):
        later, later_is_new = characters[back:], is_new[back:]
        for index in range(len(later)):
            later_is_new[index] &= later[index] != characters[index]
        for index in range(grams):
            distinct[index] += later_is_new[index]
    return distinct


@njit(cache=True)
def _count_ones(hashes: NDArray[np.uint64], ones: NDArray[np.int64]) -> None:
    # Eight counters share one integer, a byte each, and are emptied before a byte can overflow.
    for start in range(0, len(hashes), 255):
        batch = hashes[start : start + 255]
        for bit in range(8):
            counters = np.uint64(0)
            for index in range(len(batch)):
                counters += batch[index] >> np.uint64(bit) & _LOW_BIT_OF_EACH_BYTE
            for byte in range(8):
                ones[8 * byte + bit] += np.int64(counters >> np.uint64(8 * byte) & np.uint64(255))


@njit(cache=True)
def _majority(ones: NDArray[np.int64], voters: int) -> np.uint64:
    """Return the integer whose bits are set where at least half of the voters set them."""
    majority = np.uint64(0)
    for bit in range(64):
        if 2 * ones[bit] >= voters:
            majority |= np.uint64(1) << np.uint64(bit)
    return majority


@njit(cache=True, inline="always")
def _murmur(words: NDArray[np.uint64], start: int, size: int) -> tuple[np.uint64, np.uint64]:
    """Return MurmurHash3 x64-128 with seed 0, as its low and high halves."""
    low = high = np.uint64(0)
    tail = start + (size & ~15)
    while start < tail:
        low ^= _rotate(words[start] * _C1, 31) * _C2
        low = (_rotate(low, 27) + high) * np.uint64(5) + np.uint64(0x52DCE729)
        high ^= _rotate(words[start + 8] * _C2, 33) * _C1
        high = (_rotate(high, 31) + low) * np.uint64(5) + np.uint64(0x38495AB5)
        start += 16
    return _finish(low, high, words[tail], words[tail + 8], size)


@njit(cache=True, inline="always")
def _finish(
    low: np.uint64, high: np.uint64, first: np.uint64, second: np.uint64, size: int
) -> tuple[np.uint64, np.uint64]:
    """Return the hash with the bytes left after the whole blocks of 16, given as two words, mixed in."""
    low ^= _rotate(_first_bytes(first, size & 15) * _C1, 31) * _C2 ^ np.uint64(size)
    high ^= _rotate(_first_bytes(second, max((size & 15) - 8, 0)) * _C2, 33) * _C1 ^ np.uint64(size)
    low += high
    high += low
    low, high = _avalanche(low), _avalanche(high)
    low += high
    return low, high + low


@njit(cache=True, inline="always")
def _first_bytes(word: np.uint64, count: int) -> np.uint64:
    return word if count >= _WORD_BYTES else word & (np.uint64(1) << np.uint64(8 * count)) - np.uint64(1)


@njit(cache=True, inline="always")
def _rotate(word: np.uint64, bits: int) -> np.uint64:
    return word << np.uint64(bits) | word >> np.uint64(64 - bits)


@njit(cache=True, inline="always")
def _avalanche(word: np.uint64) -> np.uint64:
    word = (word ^ word >> np.uint64(33)) * np.uint64(0xFF51AFD7ED558CCD)
    word = (word ^ word >> np.uint64(33)) * np.uint64(0xC4CEB9FE1A85EC53)
    return word ^ word >> np.uint64(33)


def hex_simhashes(texts: Sequence[str]) -> list[str]:
    """Return each text's simhash as 32 hexadecimal digits."""
    return [f"{simhash:032x}" for simhash in simhashes(texts)]
