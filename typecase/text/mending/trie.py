"""Words in a tree of letters, each node with the weight of the commonest word under it."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from typecase.text.mending.letters import Reals
from typecase.text.numbering import ABSENT, Keys
from typecase.text.tokens import Codes, WordList, mixed

LENGTHS = (0, 4, 6, 9)
NODE = np.dtype(
    [("letters", "u8"), ("letter", "u4"), ("first", "i4"), ("stop", "i4"), ("word", "i4"), ("best", "f4", len(LENGTHS))]
)
"""Node 0 is the root. A node's children run from `first` to `stop`, in the order of their bits in `letters`.

`word` is the one that ends here. `best` has the greatest weight below, among the words of at least each of `LENGTHS`
letters: short words are far the commonest, and would otherwise keep every branch open for a long string.
"""
Nodes = NDArray[np.void]
LetterSets = NDArray[np.uint64]
"""Sets of letters, each as the sum of their `bit`s."""


class Trie(NamedTuple):
    nodes: Nodes
    weights: Reals
    endings: LetterSets
    """By the hash of each ending of a word, the letters that stand before it. A collision only adds letters."""


def build_trie(words: WordList, weights: Reals) -> Trie:
    """Return a trie of the words that have any weight."""
    chosen = np.flatnonzero(weights > 0)
    letters = int(words.sizes[chosen].sum())
    nodes, endings = np.empty(1 + letters, NODE), np.zeros(1 << (letters // 2).bit_length(), np.uint64)
    _note_endings(endings, words.chosen(chosen))
    return Trie(nodes[: _fill(nodes, words, chosen, weights)].copy(), weights, endings)


@njit(cache=True, nogil=True)
def _note_endings(endings: LetterSets, words: WordList) -> None:
    for word in range(len(words.starts)):
        key = np.uint64(0)
        for at in range(words.stops[word] - 1, words.starts[word] - 1, -1):
            endings[key >> np.uint64(32) & np.uint64(len(endings) - 1)] |= bit(words.codes[at])
            key = mixed(key, words.codes[at])


@njit(cache=True, nogil=True, forceinline=True)
def known_ending(endings: LetterSets, lower: Codes, start: int, size: int, before: LetterSets) -> int:
    """Return the first place from which a string may be the ending of a word.

    `before` is filled with the letters that a word may have before the string's rest, for each place in it.
    """
    key, tail = np.uint64(0), size
    for at in range(size):
        before[at] = 0
    while True:
        before[tail] = endings[key >> np.uint64(32) & np.uint64(len(endings) - 1)]
        if not tail or not before[tail] & bit(lower[start + tail - 1]):
            return tail
        key, tail = mixed(key, lower[start + tail - 1]), tail - 1


@njit(cache=True, nogil=True)
def bit(letter: int) -> np.uint64:
    return np.uint64(1) << np.uint64(letter & 63)


@njit(cache=True, nogil=True)
def length_class(letters: int) -> int:
    return (letters >= LENGTHS[1]) + (letters >= LENGTHS[2]) + (letters >= LENGTHS[3])


@njit(cache=True, nogil=True, forceinline=True)
def descend(nodes: Nodes, node: int, letter: int) -> int:
    """Return the node's child for a letter, or 0."""
    own = nodes[np.uint64(node)]
    if not own["letters"] & bit(letter):
        return 0
    child, lower_bits = np.int64(own["first"]), own["letters"] & bit(letter) - np.uint64(1)
    while lower_bits:  # The compiler makes one instruction of this count.
        child, lower_bits = child + 1, lower_bits & lower_bits - np.uint64(1)
    # Letters may share a bit.
    while child < own["stop"] and nodes[np.uint64(child)]["letter"] != letter:
        child += 1
    return int(child) if child < own["stop"] else 0


@njit(cache=True, nogil=True)
def _fill(nodes: Nodes, words: WordList, order: Keys, weights: Reals) -> int:
    """Build the trie level by level, by sorting each node's stretch of `order` on the next letter. Return its size."""
    codes, starts, stops = words
    spans, ranks, count = np.empty((len(nodes), 3), np.int32), np.empty(len(order), np.int64), 1
    spans[0, 0], spans[0, 1], spans[0, 2], node = 0, len(order), 0, 0
    while node < count:
        low, high, depth = spans[node, 0], spans[node, 1], spans[node, 2]
        own = nodes[node]
        own["letters"], own["first"], own["word"] = 0, count, ABSENT
        for length in range(len(LENGTHS)):
            own["best"][length] = 0
        for place in range(low, high):
            word = order[place]
            for length in range(length_class(stops[word] - starts[word]) + 1):
                own["best"][length] = max(own["best"][length], weights[word])
            letter = np.int64(codes[starts[word] + depth]) if starts[word] + depth < stops[word] else 0
            ranks[place] = (letter & 63) << 53 | letter << 32 | word
        _sort(ranks, low, high)
        for place in range(low, high):
            order[place], letter = ranks[place] & 0xFFFFFFFF, ranks[place] >> 32 & 0x1FFFFF
            if not letter:
                own["word"] = order[place] if own["word"] == ABSENT else own["word"]
                continue
            if count == own["first"] or nodes[count - 1]["letter"] != letter:
                own["letters"] |= bit(letter)
                nodes[count]["letter"], spans[count, 0], spans[count, 2] = letter, place, depth + 1
                count += 1
            spans[count - 1, 1] = place + 1
        own["stop"], node = count, node + 1
    return count


@njit(cache=True, nogil=True, forceinline=True)
def _sort(values: Keys, low: int, high: int) -> None:
    """Sort a stretch of the values. Nearly all stretches are so short that Numba's own sort takes longer to start."""
    gap = 1
    while gap < (high - low) // 3:
        gap = 3 * gap + 1
    while gap:
        for place in range(low + gap, high):
            value, at = values[place], place
            while at >= low + gap and values[at - gap] > value:
                values[at], at = values[at - gap], at - gap
            values[at] = value
        gap //= 3


@njit(cache=True, nogil=True)
def halves(nodes: Nodes, read: WordList) -> Keys:
    """Return a row for each way to cut a string into two words of the trie: whose it is, and the two words."""
    codes, cuts, count = read.codes, np.empty(((read.stops - read.starts).sum(), 3), np.int64), 0
    for owner in range(len(read.starts)):
        node, stop = 0, read.stops[owner]
        for at in range(read.starts[owner], stop - 1):
            node = descend(nodes, node, codes[at])
            if not node:
                break
            if nodes[node]["word"] != ABSENT:
                rest, later = descend(nodes, 0, codes[at + 1]), at + 2
                while rest and later < stop:
                    rest, later = descend(nodes, rest, codes[later]), later + 1
                if rest and nodes[rest]["word"] != ABSENT:
                    cuts[count, 0], cuts[count, 1], cuts[count, 2] = owner, nodes[node]["word"], nodes[rest]["word"]
                    count += 1
    return cuts[:count]
