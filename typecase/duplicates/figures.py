"""Extends shared passages over the tables in them, whose figures give too few fingerprints to be matched."""

import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import polars as pl
from rapidfuzz.distance import Levenshtein

from typecase.duplicates.confirming import Words

_LETTERS_PER_MISREADING = 8
_NOT_DIGITS = re.compile(r"\D+")


def with_same_figures(passages: pl.DataFrame, parts: pl.DataFrame, words_of: Callable[[str], Words]) -> pl.DataFrame:
    """Return one item's passages, and a piece for each unmatched part that goes on from one with the same figures."""
    ending: dict[int, list[dict[str, Any]]] = defaultdict(list)
    for piece in passages.filter(pl.col("item") != pl.col("of_item")).iter_rows(named=True):
        ending[piece["stop"]].append(piece)
    unmatched = parts.filter(pl.col("digits") > 0, ~pl.col("part").is_in(passages["part"].implode()))
    added = []
    for part, start, stop in unmatched.sort("start").select("part", "start", "stop").rows():
        for before in ending[start]:
            of_start, of_stop = before["of_stop"], before["of_stop"] + stop - start
            own, other = words_of(before["item"]).letters, words_of(before["of_item"]).letters
            if of_stop <= len(other) and _is_same_table(own[start:stop], other[of_start:of_stop]):
                piece = before | {"part": part, "start": start, "stop": stop, "of_start": of_start, "of_stop": of_stop}
                added.append(piece)
                ending[stop].append(piece)
    return pl.concat([passages, pl.DataFrame(added, passages.schema)]).sort("part", "of_item", "start", "of_start")


def _is_same_table(own: str, other: str) -> bool:
    """Tell whether two texts have exactly the same digits, and letters that differ only as misreadings may."""
    digits = _NOT_DIGITS.sub("", own)
    allowed = (len(own) - len(digits)) // _LETTERS_PER_MISREADING
    return digits == _NOT_DIGITS.sub("", other) and Levenshtein.distance(own, other, score_cutoff=allowed) <= allowed
