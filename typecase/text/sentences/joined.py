"""A book's blocks as one text, so that its sentences are handled as arrays of offsets."""

from collections.abc import Iterable, Sequence

import numpy as np

from typecase.text.numbering import Keys
from typecase.text.tokens import WHITE_SPACE, character_table, code_points

LOOK_AHEAD = 3
"""The number of line breaks after the last block, which lets a rule look that far past any character."""


class Joined:
    """Texts with a line break after each."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts, self.whole = texts, "\n".join([*texts, "\n" * (LOOK_AHEAD - 1)])
        self.codes = code_points(self.whole)
        self.is_space = character_table(WHITE_SPACE).take(self.codes, mode="clip")
        sizes = np.fromiter(map(len, texts), np.int64, len(texts))
        self.stops = np.cumsum(sizes + 1) - 1
        self.starts = self.stops - sizes

    def owners(self, offsets: Keys) -> Keys:
        """Return the text in which each offset lies."""
        return np.searchsorted(self.starts, offsets, "right") - 1

    def offsets(self, places: Iterable[tuple[int, Sequence[int]]]) -> Keys:
        """Return the offsets in the whole, given some of the texts' numbers, each with offsets in that text."""
        return np.concatenate([self.starts[:0], *(self.starts[text] + np.array(own) for text, own in places if own)])

    def trimmed(self, starts: Keys, stops: Keys) -> tuple[Keys, Keys]:
        """Return the stretches without the white space at their ends, and without those that hold nothing else."""
        starts, stops = starts.copy(), stops.copy()
        for edges, step, inside in ((starts, 1, 0), (stops, -1, -1)):
            moving = np.arange(len(edges))
            while len(moving := moving[self.is_space[edges[moving] + inside] & (starts[moving] < stops[moving])]):
                edges[moving] += step
        return starts[starts < stops], stops[starts < stops]
