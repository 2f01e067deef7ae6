"""Finds the lines at one edge of the page that come back on other pages, however they were misread."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process

from ib_assets.layout.cues import letters_of
from ib_assets.layout.lines import Line, PageLayout, Texts
from typecase.text.numbering import distinct_texts, ranges

NEAR_PAGES = 6
_MAX_CHARACTERS = 120

_MIN_LETTERS_FOR_LOOSE_MATCH = 5
_MIN_MATCH_PERCENT = 76


def count_inner_lines(layouts: Sequence[PageLayout], all_lines: Texts) -> Counter[str]:
    """Count the lines that stand more than once below a page's first two lines and above its last."""
    sizes = np.array([len(layout.lines) for layout in layouts], np.int64)
    inner = ranges(sizes.cumsum() - sizes + 2, np.maximum(sizes - 3, 0))
    texts, numbers = distinct_texts(all_lines.texts.gather(inner))
    counts = np.bincount(numbers)
    return Counter(dict(zip(texts.filter(pl.Series(counts > 1)).to_list(), counts[counts > 1].tolist(), strict=True)))


class Repeats:
    """An index of the lines at one edge of a volume's pages, either the top or the foot."""

    def __init__(self, edges: Sequence[Sequence[Line]], inner_counts: Counter[str]) -> None:
        """Index `edges`, which has each page's lines at the edge. `inner_counts` counts the lines at no edge."""
        self._keys = [
            {line: key for line in edge if len(line.text) <= _MAX_CHARACTERS and len(key := letters_of(line.text)) > 1}
            for edge in edges
        ]
        self._everywhere = Counter(key for keys in self._keys for key in set(keys.values()))
        self._inner_counts = inner_counts

    def near(self, place: int, line: Line) -> list[Line]:
        """Return the lines like this one at the same edge of the pages near it."""
        key = self._keys[place].get(line)
        if not key:
            return []
        others = {
            other: other_key
            for keys in self._keys[max(0, place - NEAR_PAGES) : place + NEAR_PAGES + 1]
            if line not in keys
            for other, other_key in keys.items()
        }
        least = 100 if len(key) < _MIN_LETTERS_FOR_LOOSE_MATCH else _MIN_MATCH_PERCENT
        return [
            other for _, _, other in process.extract(key, others, scorer=fuzz.ratio, score_cutoff=least, limit=None)
        ]

    def anywhere(self, place: int, line: Line) -> int:
        """Return how many pages of the whole volume have exactly these letters at this edge."""
        return self._everywhere[self._keys[place].get(line, "")]

    def belongs_to_text(self, place: int, line: Line) -> bool:
        """Tell whether a line comes back in the middle of pages too, as a refrain or a speaker's name does."""
        return self._inner_counts[line.text] >= max(2, self.anywhere(place, line) / 2)
