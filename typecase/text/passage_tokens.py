"""The tokens of a volume's passages, numbered so that each distinct one is judged once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from typecase.text.numbering import Keys, Mask, distinct_texts

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_TOKEN = rf"{UNSPACED}|[^\s\x1c-\x1f—–{UNSPACED}]+"


@dataclass(frozen=True)
class Tokens:
    """What stands between spaces and dashes. In a script without spaces, each character stands alone."""

    distinct: pl.Series
    number: Keys
    """Each token's index in `distinct`, in the order of the text."""
    line: Keys
    passage: Keys
    """The line and the passage in which each token stands."""
    passage_count: int

    def matching(self, pattern: str) -> Mask:
        """Tell, for each token, whether it holds a match for a Polars pattern."""
        return np.asarray(self.distinct.str.contains(pattern).to_numpy()[self.number])

    def by_passage(self, weights: NDArray[np.generic] | None = None) -> NDArray[np.float64]:
        """Return the number of tokens in each passage, or the sum of their weights."""
        return np.bincount(self.passage, weights, self.passage_count).astype(np.float64)


def tokens_of(texts: Sequence[str]) -> Tokens:
    """Return the tokens of consecutive passages."""
    lines = pl.Series(texts, dtype=pl.String).str.normalize("NFC").str.split("\n")
    tokens = lines.explode().str.extract_all(_TOKEN)
    line = np.repeat(np.arange(len(tokens)), tokens.list.len())
    passage = np.repeat(np.arange(len(lines)), lines.list.len())[line]
    return Tokens(*distinct_texts(tokens.explode().drop_nulls()), line, passage, len(texts))


def opens_group(groups: Keys) -> Mask:
    """Tell, for each token, whether it is the first of its line or passage, given the numbers of those."""
    return np.asarray(np.diff(groups, prepend=-1) != 0)


def closes_group(groups: Keys) -> Mask:
    """Tell, for each token, whether it is the last of its line or passage, given the numbers of those."""
    return np.asarray(np.diff(groups, append=-1) != 0)
