"""Finds the text that a reader has vouched for, which no other scan's reading may replace."""

from bisect import bisect_right
from collections import defaultdict

import polars as pl

from ib_assets.review.corrections import rejected_mendings, typed_lines


class Vouched:
    """A volume's typed lines, and its words whose mending was rejected."""

    def __init__(self, blocks: pl.DataFrame, corrections: pl.DataFrame) -> None:
        self._blocks, self._typed = blocks, typed_lines(corrections)
        self._rejected: dict[tuple[int, int], list[str]] = defaultdict(list)
        for page, line, word in rejected_mendings(corrections):
            self._rejected[page, line].append(word)

    def touches(self, block: int, start: int, stop: int) -> bool:
        """Tell whether a stretch of a block has any such text. A word that a line's end broke lies in both lines."""
        if not (self._typed or self._rejected):
            return False
        text, lines = self._blocks["text"][block], self._blocks["lines"][block].to_list()
        starts = [line["start"] for line in lines]
        own = lines[max(bisect_right(starts, start) - 1, 0) : bisect_right(starts, stop - 1)]
        cited = [(line["page"], line["line"]) for line in own]
        words = (word for line in cited for word in self._rejected.get(line, ()))
        return any(line in self._typed for line in cited) or any(
            word in text[max(start - len(word) + 1, 0) : stop + len(word) - 1] for word in words
        )
