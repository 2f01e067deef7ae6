"""A model of how a language spells, which says how likely an unknown string is to be a word."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from typecase.text.mending.letters import Reals
from typecase.text.tokens import WordList, mixed

Counts = NDArray[np.float32]
"""Hashed runs of letters: how often each occurs, and how many different letters follow it."""

_ORDER = 6
_ALPHABET = 200
_EDGE = 1
_SMOOTHING = 3.0


def count_letters(words: WordList) -> Counts:
    """Return the counts of the runs of letters in the words."""
    letters = int((words.stops - words.starts + 1).sum())
    counts = np.zeros((1 << max(12, (2 * letters).bit_length()), 2), np.float32)
    _count(words, counts)
    return counts


@njit(cache=True, nogil=True)
def _slot(key: np.uint64, counts: Counts) -> np.uint64:
    return key >> np.uint64(32) & np.uint64(len(counts) - 1)


@njit(cache=True, nogil=True)
def _count(words: WordList, counts: Counts) -> None:
    runs = np.zeros(_ORDER + 1, np.uint64)
    for word in range(len(words.starts)):
        start, stop = words.starts[word], words.stops[word]
        runs[0] = mixed(np.uint64(0), _ORDER)
        runs[1] = mixed(runs[0], _EDGE + 1)
        counts[_slot(runs[1], counts), 0] += 1
        counts[_slot(runs[0], counts), 0] += stop - start + 1
        for at in range(start, stop + 1):
            letter = words.codes[at] if at < stop else _EDGE
            for size in range(min(at - start + 1, _ORDER - 1), -1, -1):
                runs[size + 1] = mixed(runs[size], letter)
                slot = _slot(runs[size + 1], counts)
                counts[_slot(runs[size], counts), 1] += counts[slot, 0] == 0
                counts[slot, 0] += 1


@njit(cache=True, nogil=True)
def likelihoods(words: WordList, counts: Counts, is_counted: NDArray[np.bool_]) -> Reals:
    """Return the chance of each word's spelling, by Witten-Bell smoothing. A counted word does not vouch for itself."""
    chances, runs = np.ones(len(words.starts)), np.zeros(_ORDER + 1, np.uint64)
    before = runs.copy()
    for word in range(len(chances)):
        start, stop, own = words.starts[word], words.stops[word], 1.0 * is_counted[word]
        runs[0] = before[0] = mixed(np.uint64(0), _ORDER)
        runs[1] = mixed(runs[0], _EDGE + 1)
        for at in range(start, stop + 1):
            letter, chance = words.codes[at] if at < stop else _EDGE, 1 / _ALPHABET
            longest = min(at - start + 1, _ORDER - 1)
            for size in range(longest, -1, -1):
                before[size], runs[size + 1] = runs[size], mixed(runs[size], letter)
            for size in range(longest + 1):
                history = _slot(before[size], counts)
                seen = counts[history, 0] - own
                if seen <= 0:
                    break
                count = min(max(counts[_slot(runs[size + 1], counts), 0] - own, 0), seen)
                weight = _SMOOTHING * max(counts[history, 1], 1)
                chance = (count + weight * chance) / (seen + weight)
            chances[word] *= chance
    return chances
