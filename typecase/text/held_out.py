"""Bits per byte under an n-gram model that has seen nothing of the text that it scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, pairwise

import numpy as np
from numba import njit
from numpy.typing import NDArray

from typecase.text.byte_ngrams import ByteModel, bits_per_byte, count_grams, model_without, train
from typecase.text.numbering import Keys, Mask, is_in
from typecase.text.tokens import code_points

LEAST_SAMPLE = 100_000
"""With fewer characters of other documents than this, a document is also scored against the rest of itself."""
_PARTS = 4
_MAX_OWN_CHARACTERS = 400_000
# Unrelated prose shares about 1% of its runs of 24 characters. Two readings with 4% of errors between them share 38%.
_MIN_COPY_SHARE = 0.15
_RUN_KEPT_ONE_IN = 8
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Scores:
    """The scores of one document's texts, and whether its own text helped to train the model."""

    bpb: list[float | None]
    """The bits per byte of each text, or None where there was no other text to learn from."""
    used_own_text: bool


def score_held_out(texts: Sequence[str], sample: Sequence[str], own: Sequence[int] = ()) -> Scores:
    """Score one document's texts. `own` are the indexes in `sample` of the passages that were taken from it.

    Those are left out of the model, as are other passages that the document holds too, such as another scan's.
    """
    sample = tuple(sample)
    left_out = _seen_in(texts, sample)
    left_out[list(own)] = True
    others = tuple(compress(sample, ~left_out))
    if sum(map(len, others)) >= LEAST_SAMPLE:
        model = model_without(_counted(sample), left_out) if left_out.any() else _whole_model(sample)
        return Scores(list(bits_per_byte(model, texts)), used_own_text=False)
    scores: list[float | None] = []
    for start, stop in pairwise(len(texts) * part // _PARTS for part in range(_PARTS + 1)):
        part, rest = texts[start:stop], (*texts[:start], *texts[stop:])
        rest = rest[:: 1 + sum(map(len, rest)) // _MAX_OWN_CHARACTERS]
        known = (*others, *compress(rest, ~_seen_in(part, rest)))
        scores += bits_per_byte(train(known), part) if known else [None] * len(part)
    return Scores(scores, used_own_text=True)


_counted = lru_cache(maxsize=3)(count_grams)


@lru_cache(maxsize=3)
def _whole_model(sample: tuple[str, ...]) -> ByteModel:
    """Return the model of a whole sample, which nearly all documents of a large collection share, being outside it."""
    return model_without(_counted(sample), np.zeros(len(sample), np.bool_))


def _seen_in(texts: Sequence[str], passages: tuple[str, ...]) -> Mask:
    """Tell, for each passage, whether the texts hold a copy of it."""
    runs, owners = _runs_by_passage(passages)
    seen = is_in(runs, _runs(" ".join(texts))[0])
    shared, total = (np.bincount(each, minlength=len(passages)) for each in (owners[seen], owners))
    return np.asarray(shared > _MIN_COPY_SHARE * total)


@lru_cache(maxsize=8)
def _runs_by_passage(passages: tuple[str, ...]) -> tuple[Keys, NDArray[np.intp]]:
    runs, starts = _runs("".join(passages))
    edges = np.cumsum([0, *map(len, passages)])
    return runs, np.repeat(np.arange(len(passages)), np.diff(starts.searchsorted(edges)))


def _runs(text: str) -> tuple[Keys, NDArray[np.intp]]:
    """Return hashes of some runs of 24 characters, chosen by their content, and where each starts."""
    hashes = code_points(text.replace("\n", " ")).astype(np.uint64)
    for reach in (1, 2, 4, 8, 8):
        hashes = _lengthened(hashes, reach)
    starts = np.flatnonzero(hashes < np.uint64(2**64 // _RUN_KEPT_ONE_IN))
    return hashes[starts].view(np.int64), starts


@njit(cache=True, nogil=True)
def _lengthened(hashes: NDArray[np.uint64], reach: int) -> NDArray[np.uint64]:
    """Mix each hash, in place, with the one `reach` further on, and return those that had one."""
    later = hashes[reach:]
    for place in range(len(later)):
        hashes[place] = (hashes[place] + (later[place] << np.uint64(21) | later[place] >> np.uint64(43))) * _MIXER
    return hashes[: len(later)]
