"""The words that a text uses, counted without the halves that line ends leave."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

_WORD = r"[\p{L}\p{M}]+(?:-[\p{L}\p{M}]+)*"


def matching_form(word: str) -> str:
    return word.lower().replace("ſ", "s")


@dataclass(frozen=True)
class Vocabulary:
    counts: Mapping[str, int]
    """By `matching_form`. A compound is counted whole, with its hyphens."""

    def __getitem__(self, word: str) -> int:
        return self.counts.get(word, 0)

    @cached_property
    def total(self) -> int:
        return sum(self.counts.values())

    @cached_property
    def compound_parts(self) -> Counter[str]:
        """In how many different compounds each `first-`, `-last` and `inner-pair` occurs."""
        parts: Counter[str] = Counter()
        for word in self.counts:
            if "-" in word:
                pieces = word.split("-")
                parts.update(f"{piece}-" for piece in pieces[:-1])
                parts.update(f"-{piece}" for piece in pieces[1:])
                parts.update(f"{pieces[i]}-{pieces[i + 1]}" for i in range(len(pieces) - 1))
        return parts


def count_words(lines: Sequence[str]) -> Vocabulary:
    """Count the words of consecutive printed lines, but for those on either side of a possible break."""
    line = pl.col("line")
    # A line that ends in a letter may have lost its hyphen, and OCR reads some hyphens as other marks.
    broken = line.str.slice(-1).str.contains(r"[\p{L}\-¬⸗=\u00ad‐*^»]")
    tokens = line.str.to_lowercase().str.split(" ")
    first = broken.shift(1, fill_value=False).cast(pl.Int64)
    count = (tokens.list.len().cast(pl.Int64) - first - broken.cast(pl.Int64)).clip(0)
    counted = (
        pl.LazyFrame({"line": lines}, {"line": pl.String})
        .select(word=tokens.list.slice(first, count))
        .explode("word")
        # Splitting first leaves the costly pattern only the distinct tokens.
        .group_by("word")
        .len()
        .with_columns(
            pl.col("word").str.replace_many(["ſ", "⸗", "‐", "\u00ad"], ["s", "-", "-", ""]).str.extract_all(_WORD)
        )
        .explode("word")
        .drop_nulls()
        .group_by("word")
        .agg(pl.col("len").sum())
        .collect()
    )
    return Vocabulary(dict(zip(counted["word"].to_list(), counted["len"].to_list(), strict=True)))
