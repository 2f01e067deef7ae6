"""Finds the words that OCR could have misread as a given string, by a bounded search of a trie."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from typecase.text.mending.letters import Reals, WordList
from typecase.text.mending.trie import Nodes, Trie, bit, descend, length_class
from typecase.text.numbering import ABSENT, Keys
from typecase.text.tokens import Codes

MAX_EDITS, MAX_LETTERS = 3, 30
PRINTED, READ, PLACE = slice(0, 2), slice(2, 5), 5
"""The columns of an edit: up to two printed letters, up to three that were read, and where those start in the word."""
Edits = NDArray[np.uint32]

_MAX_CANDIDATES, _MAX_SHORTENING = 5, 2
_RIVAL_SHARE = 0.005  # A candidate with less than this share of the best one's score cannot change the outcome.
_LEAST_CHANCE = 1e-10
_STATE = np.dtype(
    [("chance", "f8"), *((name, "i4") for name in ("node", "at", "edits", "first", "second", "taken"))],
    align=True,
)
"""A place in the trie and in the string, just after an edit that read `first` and `second` as `taken` letters."""
_STATES, _HEADROOM = 8192, 256
_States = NDArray[np.void]


class Channel(NamedTuple):
    """The edits that a search may make."""

    edits: Edits
    """The known confusions, in the order of the first letter read and then from the commonest down."""
    first_read: Codes
    rates: Reals
    guess_rate: float
    """The rate of any other edit of one letter, which is tried only as a word's first. With 0, none is tried."""
    double_guess_rate: float
    """The same, for one letter read as two or two as one."""


@njit(cache=True, nogil=True)
def search(trie: Trie, channel: Channel, read: WordList, lower: Codes, floors: Reals) -> tuple[Keys, Keys, Edits]:
    """Return the likeliest words for each string that was read: whose each is, which word, and the edits between.

    A word's weight times its edits' rates must reach the string's floor. `lower` is the strings' text in lower case.
    """
    nodes, weights, codes, rules, rates = trie.nodes, trie.weights, read.codes, channel.edits, channel.rates
    room, count = _MAX_CANDIDATES * len(floors), 0
    owners, words, scores = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    paths = np.empty((room, MAX_EDITS, PLACE + 1), np.uint32)
    stack, path = np.zeros(_STATES, _STATE), np.zeros(MAX_EDITS + 1, _STATE)
    fitting, ends = np.zeros(MAX_LETTERS * len(rates) + 1, np.int64), np.zeros(MAX_LETTERS + 2, np.int64)
    highest_rate = rates.max() if len(rates) else 0.0
    for owner in range(len(floors)):
        start, size, floor, first = read.starts[owner], read.stops[owner] - read.starts[owner], floors[owner], count
        if size > MAX_LETTERS:
            continue
        long = length_class(size - _MAX_SHORTENING)
        _list_fitting(channel, floor / max(nodes[0]["best"][long], floor), codes, start, size, fitting, ends)
        top = _push(stack, 0, 1.0, 0, 0, 0, 0, 0, 0)
        while top:
            top -= 1
            state = stack[top]
            node, at, edits, chance = state["node"], state["at"], state["edits"], state["chance"]
            path[edits] = state
            while nodes[node]["best"][long] * chance >= floor:
                least_rate = max(floor / nodes[node]["best"][long], _LEAST_CHANCE) / chance
                if edits < MAX_EDITS - (channel.guess_rate > 0) and top < _STATES - len(rates) - _HEADROOM:
                    for place in range(ends[at], ends[at + 1]):
                        rule = fitting[place]
                        if rates[rule] < least_rate:
                            break
                        one, two = rules[rule, 0], rules[rule, 1]
                        under = descend(nodes, node, one) if one else node
                        under = descend(nodes, under, two) if under and two else under
                        if one and not under:
                            continue
                        taken = 1 + (rules[rule, 3] > 0) + (rules[rule, 4] > 0)
                        bound = nodes[under]["best"][long] * chance * rates[rule]
                        if bound < floor:
                            continue
                        if bound * highest_rate < floor:
                            bound *= _completes(nodes, under, lower, start, at + taken, size)
                        elif not _goes_on(nodes, under, lower, start, at + taken, size):
                            bound *= rates[fitting[ends[at + taken]]] * (ends[at + taken] < ends[at + taken + 1])
                        if bound >= floor:
                            top = _push(stack, top, chance * rates[rule], under, at, edits + 1, one, two, taken)
                    if not edits and channel.guess_rate >= least_rate:
                        single, double = channel.guess_rate, channel.double_guess_rate
                        top = _guess(nodes, stack, top, node, at, single, double, floor, lower, start, size)
                if at == size:
                    word = nodes[node]["word"]
                    score = weights[word] * chance if edits and word != ABSENT else 0.0
                    if score >= floor:
                        slot = _slot_for(words, scores, first, count, word)
                        if slot == count or score > scores[slot]:
                            owners[slot], words[slot], scores[slot] = owner, word, score
                            _write_edits(paths, slot, path, edits, codes, start)
                            count, floor = max(count, slot + 1), max(floor, score * _RIVAL_SHARE)
                    break
                node, at = descend(nodes, node, lower[start + at]), at + 1
                if not node:
                    break
    return owners[:count], words[:count], paths[:count]


@njit(cache=True, nogil=True)
def _list_fitting(
    channel: Channel, least_rate: float, codes: Codes, start: int, size: int, fitting: Keys, ends: Keys
) -> None:
    """List the known confusions that fit at each place of a string. `ends` says where each place's list ends."""
    rules, first_read, rates, count = channel.edits, channel.first_read, channel.rates, 0
    for at in range(size):
        letter = codes[start + at]
        second = codes[start + at + 1] if at + 1 < size else 0
        third = codes[start + at + 2] if at + 2 < size else 0
        rule = np.searchsorted(first_read, letter)
        while rule < len(first_read) and first_read[rule] == letter and rates[rule] >= least_rate:
            fitting[count] = rule
            count += ((rules[rule, 3] == 0) | (rules[rule, 3] == second)) & (
                (rules[rule, 4] == 0) | (rules[rule, 4] == third)
            )
            rule += 1
        ends[at + 1] = count
    ends[size + 1] = count


@njit(cache=True, nogil=True)
def _push(
    stack: _States, top: int, chance: float, node: int, at: int, edits: int, one: int, two: int, taken: int
) -> int:
    """Put on the stack the state after an edit at `at`, and return the stack's new height."""
    state = stack[top]
    state["chance"], state["node"], state["at"], state["edits"] = chance, node, at + taken, edits
    state["first"], state["second"], state["taken"] = one, two, taken
    return top + 1


@njit(cache=True, nogil=True)
def _guess(
    nodes: Nodes,
    stack: _States,
    top: int,
    node: int,
    at: int,
    single: float,
    double: float,
    floor: float,
    lower: Codes,
    start: int,
    size: int,
) -> int:
    """Push each single edit that makes the string a word, and return the stack's new height."""
    long = length_class(size - _MAX_SHORTENING)
    here = lower[start + at] if at < size else 0
    if at < size and _completes(nodes, node, lower, start, at + 1, size):
        top = _push(stack, top, single, node, at, 1, 0, 0, 1)
    for first in range(nodes[node]["first"], nodes[node]["stop"]):
        letter, best = nodes[first]["letter"], nodes[first]["best"][long]
        if letter == here or best * single < floor or top > _STATES - _HEADROOM:
            continue
        for taken in range(min(1, size - at) + 1):
            if _completes(nodes, first, lower, start, at + taken, size):
                top = _push(stack, top, single, first, at, 1, letter, 0, taken)
        if at == size or best * double < floor:
            continue
        if at + 1 < size and letter != lower[start + at + 1] and _completes(nodes, first, lower, start, at + 2, size):
            top = _push(stack, top, double, first, at, 1, letter, 0, 2)
        for second in range(nodes[first]["first"], min(nodes[first]["stop"], nodes[first]["first"] + _HEADROOM // 2)):
            is_likely = nodes[second]["letter"] != here and nodes[second]["best"][long] * double >= floor
            if is_likely and _completes(nodes, second, lower, start, at + 1, size):
                top = _push(stack, top, double, second, at, 1, letter, nodes[second]["letter"], 1)
    return top


@njit(cache=True, nogil=True)
def _completes(nodes: Nodes, node: int, lower: Codes, start: int, at: int, size: int) -> bool:
    """Tell whether the rest of the string leads from the node to a word."""
    for place in range(start + at, start + size):
        node = descend(nodes, node, lower[place])
        if not node:
            return False
    return bool(nodes[node]["word"] != ABSENT)


@njit(cache=True, nogil=True)
def _goes_on(nodes: Nodes, node: int, lower: Codes, start: int, at: int, size: int) -> bool:
    """Tell whether a word under the node may go on, or end, as the string does at this place."""
    return bool(nodes[node]["word"] != ABSENT if at == size else nodes[node]["letters"] & bit(lower[start + at]) != 0)


@njit(cache=True, nogil=True)
def _slot_for(words: Keys, scores: Reals, first: int, count: int, word: int) -> int:
    """Return the place among a string's candidates of this word, or else a new one, or else that of the worst."""
    worst = first
    for slot in range(first, count):
        if words[slot] == word:
            return slot
        worst = slot if scores[slot] < scores[worst] else worst
    return count if count - first < _MAX_CANDIDATES else worst


@njit(cache=True, nogil=True)
def _write_edits(paths: Edits, slot: int, path: _States, edits: int, codes: Codes, start: int) -> None:
    paths[slot] = 0
    for edit in range(edits):
        state = path[edit + 1]
        at = state["at"] - state["taken"]
        paths[slot, edit, 0], paths[slot, edit, 1], paths[slot, edit, PLACE] = state["first"], state["second"], at
        for letter in range(state["taken"]):
            paths[slot, edit, 2 + letter] = codes[start + at + letter]
