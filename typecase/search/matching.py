"""Finds a query in one shard's index, without reading any text."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from typecase.home.snapshots import Snapshot
from typecase.search.index import JOINED, UNIT_STARTS
from typecase.search.query import Phrase, Query, Word

Units = NDArray[np.intp]
"""Numbers of blocks or crops."""
Places = NDArray[np.int64]
"""Positions of words, sorted. The high half of each is the item's number, and the low half the word's place in it."""

_LAST_CHARACTER = "\U0010ffff"
_MOST_RANGES = 32
_SATURATION, _LENGTH_WEIGHT, _USUAL_WORDS = 1.2, 0.5, 100
"""BM25's k1, b and usual length. They are fixed, so that scores from different shards can be compared."""


class Matches(NamedTuple):
    """The hits in one item, and how relevant each is."""

    units: Units
    scores: NDArray[np.float64]


class _Occurrences(NamedTuple):
    """Where a word stands in one piece, and where in two with a hyphen."""

    whole: Places
    parted: Places


def matching_units(index: Snapshot, query: Query, items: list[str]) -> dict[str, Matches]:
    """Return the blocks or crops that satisfy the query, for each of `items` that has any."""
    words = {word for clause in query for phrase in clause.phrases for word in phrase}
    found = pl.collect_all([index.every_row().filter(_is_spelling_of(word)) for word in words])
    rows = dict(zip(words, found, strict=True))
    holders = {word: set(own.to_series()) for word, own in rows.items()}
    possible = (
        {item for phrase in clause.phrases for item in set.intersection(*(holders[word] for word in phrase))}
        for clause in query
        if not clause.is_excluded
    )
    if not (items := sorted(set(items).intersection(*possible))):
        return {}
    places = {word: _occurrences(own, items) for word, own in rows.items()}
    starts = _places(index.every_row().filter(pl.col("word") == UNIT_STARTS).collect(), items)
    holds_all, counts = np.ones(len(starts), bool), []
    for clause in query:
        hits = (_phrase_places(phrase, places) for phrase in clause.phrases)
        counts.append(np.sum([np.diff(np.searchsorted(own, starts), append=len(own)) for own in hits], axis=0))
        holds_all &= (counts[-1] > 0) != clause.is_excluded
    # The index does not say where an item ends, so its last block or crop is given the usual length.
    lengths = np.where(np.diff(starts >> 32, append=-1), _USUAL_WORDS, np.diff(starts, append=0) - 1)
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / _USUAL_WORDS)
    scores = np.sum([count / (count + damping) for count in counts], axis=0)
    edges = np.searchsorted(starts, np.arange(1, len(items)) << 32)
    by_item = zip(items, np.split(holds_all, edges), np.split(scores, edges), strict=True)
    return {key: Matches(np.flatnonzero(is_hit), own[is_hit]) for key, is_hit, own in by_item if is_hit.any()}


def _is_spelling_of(word: Word) -> pl.Expr:
    """Return a filter for the word's spellings. A few are given as ranges, which Parquet's statistics can rule out."""
    spellings = [mark + each for each in word.spellings for mark in ("", JOINED)]
    if not word.is_prefix and len(spellings) > _MOST_RANGES:
        return pl.col("word").is_in(spellings)
    ends = ((pl.lit(each), pl.lit(each + _LAST_CHARACTER * word.is_prefix)) for each in spellings)
    first, *others = (pl.col("word").is_between(*pair) for pair in ends)
    return first.or_(*others)


def _occurrences(rows: pl.DataFrame, items: list[str]) -> _Occurrences:
    is_joined = rows["word"].str.starts_with(JOINED)
    whole, parted = _places(rows.filter(~is_joined), items), _places(rows.filter(is_joined), items)
    return _Occurrences(whole, parted[~_are_among(parted, whole)])


def _places(rows: pl.DataFrame, items: list[str]) -> Places:
    """Return the positions that one word's rows of the index encode."""
    numbers = pl.DataFrame({rows.columns[0]: items}).with_row_index("number")
    rows = rows.join(numbers, rows.columns[0]).sort("number")
    if rows.is_empty():
        return np.empty(0, np.int64)
    places = np.frombuffer(b"".join(rows["gaps"]), "<u4").astype(np.int64)
    counts = rows["gaps"].bin.size().to_numpy().astype(np.int64) // 4
    firsts, bases = np.cumsum(counts) - counts, rows["number"].to_numpy().astype(np.int64) << 32
    # Each row's first gap is made to undo the row before, so that one running sum gives every place.
    ends = bases + np.add.reduceat(places, firsts)
    places[firsts] += bases - np.concatenate([[0], ends[:-1]])
    np.cumsum(places, out=places)
    return np.sort(places) if rows["number"].is_duplicated().any() else places


def _phrase_places(phrase: Phrase, places: dict[Word, _Occurrences]) -> Places:
    """Return where the phrase stands. It grows from its rarest word, so that the commonest is only looked up."""
    rarest = min(range(len(phrase)), key=lambda step: sum(map(len, places[phrase[step]])))
    whole, parted = places[phrase[rarest]]
    if len(phrase) == 1 and not len(parted):
        return whole
    starts, stops = np.append(whole, parted), np.append(whole + 1, parted + 2)
    for word in phrase[rarest + 1 :]:
        widths = _are_among(stops, places[word].whole) + 2 * _are_among(stops, places[word].parted)
        starts, stops = starts[widths > 0], (stops + widths)[widths > 0]
    for word in reversed(phrase[:rarest]):
        whole, parted = places[word]
        starts = np.append(starts[_are_among(starts - 1, whole)] - 1, starts[_are_among(starts - 2, parted)] - 2)
    return np.sort(starts, kind="stable")


def _are_among(wanted: Places, places: Places) -> NDArray[np.bool_]:
    if not len(places):
        return np.zeros(len(wanted), bool)
    return np.asarray(places[np.searchsorted(places, wanted).clip(max=len(places) - 1)] == wanted)
