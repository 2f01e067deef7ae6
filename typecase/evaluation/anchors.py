"""Finds the runs of words that a transcription shares with a reading, wherever they stand in either."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

_SEED_WORDS = 3
# Two runs belong to one chain if they are this near, and have about as many words between them in both texts.
_MAX_GAP_WORDS, _MAX_SKEW_WORDS = 60, 10
_RUNS_LOOKED_BACK = 8
# Unrelated texts share set phrases, but seldom a chain of this many words.
_MIN_CHAIN_WORDS = 8
_MIN_SHARE_OF_SHORT_TEXT = 0.8


class Match(NamedTuple):
    """A range of the transcription's tokens, and the range of the reading's words that has the same text."""

    truth_start: int
    truth_stop: int
    start: int
    stop: int

    @property
    def length(self) -> int:
        return self.truth_stop - self.truth_start


class Index:
    """The runs of a few words that occur only once in a reading."""

    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = keys
        self._places: dict[tuple[str, ...], int | None] = {}
        for place, seed in enumerate(_seeds(keys)):
            self._places[seed] = None if seed in self._places else place

    def chains(self, truth: Sequence[str]) -> list[list[Match]]:
        """Return the chains of shared runs that are too long to be chance, longest first."""
        chains: list[list[Match]] = []
        recent: list[list[Match]] = []
        for run in self._runs(truth):
            chain = next((each for each in reversed(recent) if _follows(run, each[-1])), None)
            if chain is None:
                chains.append(chain := [])
            chain.append(run)
            recent = [*(each for each in recent if each is not chain), chain][-_RUNS_LOOKED_BACK:]
        least = min(_MIN_CHAIN_WORDS, _MIN_SHARE_OF_SHORT_TEXT * len(truth))
        return sorted((chain for chain in chains if words_in(chain) >= least), key=words_in, reverse=True)

    def anchors(self, truth: Sequence[str]) -> list[Match]:
        """Return shared runs in the transcription's order. No word of either text is in two of them."""
        in_truth, in_reading = bytearray(len(truth)), bytearray(len(self._keys))
        anchors = []
        for run in (run for chain in self.chains(truth) for run in chain):
            shift = run.start - run.truth_start
            taken = [in_truth[i] or in_reading[i + shift] for i in range(run.truth_start, run.truth_stop)]
            start = run.truth_start
            for is_taken, group in groupby(taken):
                stop = start + len(list(group))
                if not is_taken and stop - start >= _SEED_WORDS:
                    anchors.append(Match(start, stop, start + shift, stop + shift))
                    in_truth[start:stop] = in_reading[start + shift : stop + shift] = b"\1" * (stop - start)
                start = stop
        return sorted(anchors)

    def _runs(self, truth: Sequence[str]) -> list[Match]:
        keys, runs, stop = self._keys, [], 0
        for at, seed in enumerate(_seeds(truth)):
            if at < stop or (place := self._places.get(seed)) is None:
                continue
            shift, start, reached, stop = place - at, at, stop, at + _SEED_WORDS
            while start > max(reached - _MAX_GAP_WORDS, 0, -shift) and truth[start - 1] == keys[start - 1 + shift]:
                start -= 1
            while stop < min(len(truth), len(keys) - shift) and truth[stop] == keys[stop + shift]:
                stop += 1
            runs.append(Match(start, stop, start + shift, stop + shift))
        return runs


def words_in(matches: Sequence[Match]) -> int:
    """Return how many of the transcription's tokens the matches hold."""
    return sum(match.length for match in matches)


def _seeds(keys: Sequence[str]) -> "zip[tuple[str, ...]]":
    return zip(*(keys[i:] for i in range(_SEED_WORDS)), strict=False)


def _follows(run: Match, last: Match) -> bool:
    truth_gap, gap = run.truth_start - last.truth_stop, run.start - last.stop
    return run.stop > last.stop and truth_gap <= _MAX_GAP_WORDS and abs(gap - truth_gap) <= _MAX_SKEW_WORDS
