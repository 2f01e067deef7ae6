"""Estimates how many lines lost letters at one edge, as they do where a scan runs into the binding."""

import math
from dataclasses import dataclass
from enum import Enum

import numpy as np

from typecase.text.numbering import Keys, Mask, is_in, numbered
from typecase.text.spellings import Spellings

_LETTERS_LOST = (1, 2, 3)
_MIN_COMMONER_RATIO = 10
_MIN_LINES = 20
_MIN_RECOGNISED_SHARE = 0.1


class Edge(Enum):
    """The start or the end of a printed line."""

    START = "first"
    END = "last"


@dataclass(frozen=True)
class CutEdge:
    """The estimate of what was cut off at one edge of a text's lines."""

    stumps: Mask
    """For each word, whether it stands at this edge and looks like what is left of a longer one."""
    cut: float
    """The number of words that were cut, as estimated."""
    share: float
    """The share of the lines whose word at this edge was cut."""


@dataclass(frozen=True)
class Vocabulary:
    """The distinct words of a text and of a sample of its language."""

    spellings: Spellings
    inner: Keys
    """How often each stands inside a line of the text."""
    sampled: Keys
    """How often each is in the sample."""


def judge_edge(words: Keys, at_edge: Mask, vocabulary: Vocabulary, edge: Edge) -> CutEdge:
    """Estimate how many words were cut at one edge. `words` are the text's, as indexes into the vocabulary.

    The words inside lines are the control: as they stand they show how many look like stumps by chance, and with
    letters taken off they show how many true stumps are recognised.
    """
    spellings, inner = vocabulary.spellings, vocabulary.inner
    known = np.maximum(inner, vocabulary.sampled)
    cut_keys, cut_counts = _cut_forms(spellings, np.where(known >= _MIN_COMMONER_RATIO, known, 0), edge)
    forms, form = numbered(cut_keys)
    longer = np.zeros(len(forms.keys), np.int64)
    np.maximum.at(longer, form, cut_counts)
    keys = spellings.keys()
    is_stump = forms.look_up(keys, longer, -1) >= _MIN_COMMONER_RATIO * known**2
    # A cut form that is no known word is a stump too.
    looks_cut = ~is_in(forms.keys, keys[~is_stump])
    stumps, lines = is_stump[words] & at_edge, int(at_edge.sum())

    inner_keys, inner_counts = _cut_forms(spellings, inner, edge)
    by_chance = _share(inner, is_stump)
    recognised = _share(inner_counts, forms.look_up(inner_keys, looks_cut, False)) - by_chance
    if lines < _MIN_LINES or recognised < _MIN_RECOGNISED_SHARE:
        return CutEdge(np.zeros_like(stumps), 0, 0)
    # Two standard errors are taken off, so that chance alone rarely shows as a cut.
    excess = int(stumps.sum()) - by_chance * lines - 2 * math.sqrt(by_chance * lines + 1)
    share = min(max(excess / lines / recognised, 0), 1)
    return CutEdge(stumps, share * lines, share)


def _cut_forms(spellings: Spellings, counts: Keys, edge: Edge) -> tuple[Keys, Keys]:
    """Return the keys of what may be left of the words that have a count, and that count for each."""
    counted = np.flatnonzero(counts)
    cuts = [spellings[counted].cut(*((lost, 0) if edge is Edge.START else (0, lost))) for lost in _LETTERS_LOST]
    left = np.concatenate([cut.sizes > 0 for cut in cuts])
    return np.concatenate([cut.keys() for cut in cuts])[left], np.tile(counts[counted], len(cuts))[left]


def _share(counts: Keys, chosen: Mask) -> float:
    return int(counts[chosen].sum()) / max(int(counts.sum()), 1)
