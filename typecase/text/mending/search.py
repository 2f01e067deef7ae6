"""Finds the words that OCR could have misread as a given string, by a bounded search of a trie.

The trie is walked from a string's start. Its end prunes the walk, since the last edit must leave the ending of a word.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from typecase.text.mending.letters import Reals
from typecase.text.mending.trie import LetterSets, Nodes, Trie, bit, descend, known_ending, length_class
from typecase.text.numbering import ABSENT, Keys
from typecase.text.tokens import Codes, WordList

MAX_EDITS, MAX_LETTERS = 3, 30
PRINTED, READ, PLACE = slice(0, 2), slice(2, 5), 5
"""The columns of an edit: up to two printed letters, up to three that were read, and where those start in the word."""
Edits = NDArray[np.uint32]

_MAX_CANDIDATES, _MAX_SHORTENING = 5, 2
_RIVAL_SHARE = 0.005  # A candidate with less than this share of the best one's score cannot change the outcome.
_LEAST_CHANCE = 1e-10
_ROUNDING = 1 - 1e-9  # This keeps a bound from ruling out, by rounding, what would just reach the floor.
_STATE = np.dtype(
    [("chance", "f8"), *((name, "i4") for name in ("node", "at", "edits", "first", "second", "taken"))],
    align=True,
)
"""A place in the trie and in the string, just after an edit that read `first` and `second` as `taken` letters."""
_STATES, _HEADROOM = 8192, 256
_FIT = np.dtype([("rate", "f8"), ("ahead", "f8"), *((name, "i4") for name in ("first", "second", "taken", "may_end"))])
"""A confusion that fits at a place in the string, and whether it may be the last edit.

`ahead` is the highest rate that the last edit can have, if another follows.
"""
_States = NDArray[np.void]
_Fits = NDArray[np.void]


class Channel(NamedTuple):
    """The edits that a search may make."""

    edits: Edits
    """The known confusions, in the order of the first letter read and then from the commonest down."""
    firsts: Keys
    """For each code point, where the edits that read it first begin."""
    rates: Reals
    guess_rate: float
    """The rate of any other edit of one letter, which is tried only as a word's first. With 0, none is tried."""
    double_guess_rate: float
    """The same, for one letter read as two or two as one."""


@njit(cache=True, nogil=True, error_model="numpy")
def search(trie: Trie, channel: Channel, read: WordList, lower: Codes, floors: Reals) -> tuple[Keys, Keys, Edits]:
    """Return the likeliest words for each string that was read: whose each is, which word, and the edits between.

    A word's weight times its edits' rates must reach the string's floor. `lower` is the strings' text in lower case.
    """
    nodes, weights, codes, rates = trie.nodes, trie.weights, read.codes, channel.rates
    room, count = _MAX_CANDIDATES * len(floors), 0
    owners, words, scores = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    paths = np.empty((room, MAX_EDITS, PLACE + 1), np.uint32)
    stack, path = np.zeros(_STATES, _STATE), np.zeros(MAX_EDITS + 1, _STATE)
    fits, ends = np.zeros(MAX_LETTERS * len(rates) + 1, _FIT), np.zeros(MAX_LETTERS + 2, np.int64)
    before, most_edits = np.zeros(MAX_LETTERS + 3, np.uint64), MAX_EDITS - (channel.guess_rate > 0)
    least_rates = np.zeros(MAX_LETTERS + 1)
    for owner in range(len(floors)):
        start, size, floor, first = read.starts[owner], read.stops[owner] - read.starts[owner], floors[owner], count
        if size > MAX_LETTERS:
            continue
        long = length_class(size - _MAX_SHORTENING)
        tail = known_ending(trie.endings, lower, start, size, before)
        _find_least_rates(nodes, channel, codes, lower, start, size, floor, least_rates)
        _list_fits(channel, least_rates, codes, start, size, tail, before, fits, ends)
        if not ends[0] and channel.guess_rate < least_rates[0]:
            continue
        top = _push(stack, 0, 1.0, 0, 0, 0, 0, 0, 0)
        while top:
            top -= 1
            state = stack[top]
            node, at, edits, chance = state["node"], state["at"], state["edits"], state["chance"]
            path[edits] = state
            while nodes[node]["best"][long] * chance >= floor:
                least_rate = max(floor / nodes[node]["best"][long], _LEAST_CHANCE) / chance
                if edits < most_edits and top < _STATES - len(rates) - _HEADROOM:
                    for place in range(ends[at + 1], ends[at]):
                        fit = fits[place]
                        if fit["rate"] < least_rate:
                            break
                        ahead = fit["ahead"] * (edits + 1 < most_edits)
                        if not fit["may_end"] and fit["rate"] * ahead < least_rate:
                            continue
                        one, two, taken = fit["first"], fit["second"], fit["taken"]
                        under = descend(nodes, node, one) if one else node
                        under = descend(nodes, under, two) if under and two else under
                        if one and not under:
                            continue
                        bound, rest = nodes[under]["best"][long] * chance * fit["rate"], at + taken
                        if bound < floor:
                            continue
                        if bound * ahead < floor:
                            bound *= fit["may_end"] and _completes(nodes, under, lower, start, rest, size)
                        elif not _goes_on(nodes, under, lower, start, rest, size):
                            bound *= fits[ends[rest + 1]]["rate"] * (ends[rest + 1] < ends[rest])
                        if bound >= floor:
                            top = _push(stack, top, chance * fit["rate"], under, at, edits + 1, one, two, taken)
                    if not edits and channel.guess_rate >= least_rate and at + 2 >= tail:
                        single, double = channel.guess_rate, channel.double_guess_rate
                        top = _guess(nodes, stack, top, node, at, single, double, floor, lower, start, size, before)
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


@njit(cache=True, nogil=True, forceinline=True)
def _find_least_rates(
    nodes: Nodes, channel: Channel, codes: Codes, lower: Codes, start: int, size: int, floor: float, least_rates: Reals
) -> None:
    """Find for each place of a string the least that the rates of the edits from there on may multiply to.

    The words within reach either begin as the string does, or have paid for an earlier edit.
    """
    long, node, after_edit = length_class(size - _MAX_SHORTENING), 0, 0.0
    for at in range(size):
        unedited = nodes[node]["best"][long] * np.float64(node > 0 or at == 0)
        least_rates[at] = _ROUNDING * floor / max(unedited, after_edit, floor)
        first, stop = _rules_for(channel, codes[start + at])
        after_edit = max(after_edit, unedited * max(channel.rates[first] if first < stop else 0.0, channel.guess_rate))
        node = descend(nodes, node, lower[start + at]) if unedited else 0


@njit(cache=True, nogil=True, forceinline=True)
def _rules_for(channel: Channel, letter: int) -> tuple[np.uint64, np.uint64]:
    """Return where the edits that read this letter first start and stop."""
    last = len(channel.firsts) - 1
    return np.uint64(channel.firsts[min(letter, last)]), np.uint64(channel.firsts[min(letter + 1, last)])


@njit(cache=True, nogil=True, forceinline=True)
def _list_fits(
    channel: Channel,
    least_rates: Reals,
    codes: Codes,
    start: int,
    size: int,
    tail: int,
    before: LetterSets,
    fits: _Fits,
    ends: Keys,
) -> None:
    """List the known confusions that may lead to a word, for each place of a string from the last to the first.

    `ends` says where each place's list ends. `tail` and `before` are those of `known_ending`.
    """
    rules, rates, count = channel.edits, channel.rates, 0
    ends[size + 1] = ends[size] = 0
    # The highest rate of an edit that may be the last, from one, two and three letters further on.
    next_best = second_best = third_best = 0.0
    for at in range(size - 1, -1, -1):
        (first, stop), least_rate, best = _rules_for(channel, codes[start + at]), least_rates[at], next_best
        second = codes[start + at + 1] if at + 1 < size else 0
        third = codes[start + at + 2] if at + 2 < size else 0
        most_ahead = 1.0 if at + 3 >= tail else next_best
        for rule in range(first, stop):
            rate, has_second, has_third = rates[rule], rules[rule, 3] > 0, rules[rule, 4] > 0
            if rate * most_ahead < least_rate:
                break
            is_read = (~has_second | (rules[rule, 3] == second)) & (~has_third | (rules[rule, 4] == third))
            taken, last = 1 + has_second + has_third, rules[rule, 1] if rules[rule, 1] else rules[rule, 0]
            may_end = is_read & (at + taken >= tail) & ((last == 0) | (before[at + taken] & bit(last) != 0))
            ahead = third_best if has_third else second_best if has_second else next_best
            fit = fits[count]
            fit["first"], fit["second"], fit["taken"] = rules[rule, 0], rules[rule, 1], taken
            fit["rate"], fit["ahead"], fit["may_end"] = rate, ahead, may_end
            count += may_end | is_read & (rate * ahead >= least_rate)
            best = max(best, rate * may_end)
        ends[at], next_best, second_best, third_best = count, best, next_best, second_best


@njit(cache=True, nogil=True, forceinline=True)
def _push(
    stack: _States, top: int, chance: float, node: int, at: int, edits: int, one: int, two: int, taken: int
) -> int:
    """Put on the stack the state after an edit at `at`, and return the stack's new height."""
    state = stack[top]
    state["chance"], state["node"], state["at"], state["edits"] = chance, node, at + taken, edits
    state["first"], state["second"], state["taken"] = one, two, taken
    return top + 1


@njit(cache=True, nogil=True, forceinline=True)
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
    before: LetterSets,
) -> int:
    """Push each single edit that makes the string a word, and return the stack's new height."""
    long = length_class(size - _MAX_SHORTENING)
    here = lower[start + at] if at < size else 0
    if at < size and _completes(nodes, node, lower, start, at + 1, size):
        top = _push(stack, top, single, node, at, 1, 0, 0, 1)
    # The letters that may stand before the string's rest, once none, one or two of its own are taken.
    lost, swapped, split = before[at], before[at + 1] * np.uint64(at < size), before[at + 2] * np.uint64(at + 1 < size)
    for first in range(nodes[node]["first"], nodes[node]["stop"]):
        letter, best = nodes[first]["letter"], nodes[first]["best"][long]
        if not bit(letter) & (lost | swapped | split) | nodes[first]["letters"] & swapped:
            continue
        if letter == here or best * single < floor or top > _STATES - _HEADROOM:
            continue
        if bit(letter) & lost and _completes(nodes, first, lower, start, at, size):
            top = _push(stack, top, single, first, at, 1, letter, 0, 0)
        if bit(letter) & swapped and _completes(nodes, first, lower, start, at + 1, size):
            top = _push(stack, top, single, first, at, 1, letter, 0, 1)
        if at == size or best * double < floor:
            continue
        if (
            bit(letter) & split
            and letter != lower[start + at + 1]
            and _completes(nodes, first, lower, start, at + 2, size)
        ):
            top = _push(stack, top, double, first, at, 1, letter, 0, 2)
        if not nodes[first]["letters"] & swapped:
            continue
        for second in range(nodes[first]["first"], min(nodes[first]["stop"], nodes[first]["first"] + _HEADROOM // 2)):
            other = nodes[second]["letter"]
            is_likely = (bit(other) & swapped != 0) & (other != here) & (nodes[second]["best"][long] * double >= floor)
            if is_likely and _completes(nodes, second, lower, start, at + 1, size):
                top = _push(stack, top, double, second, at, 1, letter, other, 1)
    return top


@njit(cache=True, nogil=True, forceinline=True)
def _completes(nodes: Nodes, node: int, lower: Codes, start: int, at: int, size: int) -> bool:
    """Tell whether the rest of the string leads from the node to a word."""
    for place in range(start + at, start + size):
        node = descend(nodes, node, lower[place])
        if not node:
            return False
    return bool(nodes[node]["word"] != ABSENT)


@njit(cache=True, nogil=True, forceinline=True)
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


@njit(cache=True, nogil=True, forceinline=True)
def _write_edits(paths: Edits, slot: int, path: _States, edits: int, codes: Codes, start: int) -> None:
    paths[slot] = 0
    for edit in range(edits):
        state = path[edit + 1]
        at = state["at"] - state["taken"]
        paths[slot, edit, 0], paths[slot, edit, 1], paths[slot, edit, PLACE] = state["first"], state["second"], at
        for letter in range(state["taken"]):
            paths[slot, edit, 2 + letter] = codes[start + at + letter]
