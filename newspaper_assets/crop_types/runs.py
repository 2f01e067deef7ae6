"""Weighs each crop's type against its neighbours', since types come in runs.

A masthead opens the page, a heading leads to text, and adverts stand together.

This is a hidden Markov chain down the reading order. Its state is a crop's type together with its department: the last
of masthead, news and adverts that has been seen. So a run of adverts is not forgotten at a picture or a blot.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newspaper_assets.crop_types.tables import ADVERT, CONTENT, MASTHEAD, TYPES

Floats = NDArray[np.floating[Any]]

_DEPARTMENTS = (MASTHEAD, CONTENT, ADVERT)
_STATES = [(name, last) for name in TYPES for last in _DEPARTMENTS if name == last or name not in _DEPARTMENTS]
_TYPE_OF_STATE = np.array([TYPES.index(name) for name, _ in _STATES])
_NEXT = np.array(
    [[_STATES.index((name, name if name in _DEPARTMENTS else last)) for name in TYPES] for _, last in _STATES]
)
_START = _STATES.index((MASTHEAD, MASTHEAD))
_MIN_ODDS, _MAX_ODDS = 0.15, 4
"""These bound the learnt odds.

The sample pages seldom set a lone advert among the news, and their few pictures are mostly in pieces.
"""
_SMOOTHING = 0.005
"""This is added to every probability, so that no type is ruled out by its crop alone."""


def learn_runs(pages: Iterable[Sequence[str]]) -> Floats:
    """Return, for each state, how many times likelier than usual each type is to come next."""
    counts = np.zeros(_NEXT.shape)
    for types in pages:
        state = _START
        for number in map(TYPES.index, types):
            counts[state, number] += 1
            state = _NEXT[state, number]
    usual = (counts.sum(axis=0) + 1) / (counts.sum() + len(TYPES))
    counts += 5 * usual
    return np.asarray(counts / counts.sum(axis=1, keepdims=True) / usual).clip(_MIN_ODDS, _MAX_ODDS)


def in_context(alone: Floats, runs: Floats) -> Floats:
    """Return each crop's probabilities given the whole page, from those of the crops alone, in reading order."""
    steps = np.zeros((len(_STATES), len(_STATES)))
    np.put_along_axis(steps, _NEXT, runs, axis=1)
    seen = alone[:, _TYPE_OF_STATE] + _SMOOTHING
    forward, backward = np.empty_like(seen), np.ones_like(seen)
    # An inner page may have no running head, so the first crop can be anything.
    expected = steps[_START] + steps[_STATES.index((CONTENT, CONTENT))] + steps[_STATES.index((ADVERT, ADVERT))]
    for place in range(len(seen)):
        forward[place] = expected * seen[place] / (expected @ seen[place])
        expected = forward[place] @ steps
    for place in reversed(range(len(seen) - 1)):
        backward[place] = steps @ (seen[place + 1] * backward[place + 1])
        backward[place] /= backward[place].sum()
    found = forward * backward @ np.eye(len(TYPES))[_TYPE_OF_STATE]
    return np.asarray(found / found.sum(axis=1, keepdims=True))
