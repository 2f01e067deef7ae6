"""Finds the blocks and crops that hold a query, in the index of each shard that may have its words."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Literal

import numpy as np
import polars as pl

from typecase.errors import BadSetting
from typecase.home.snapshots import snapshot
from typecase.home.storage import partition_path
from typecase.search.bloom import Probe
from typecase.search.library import KINDS, Holding, Kind, Library, Rows, as_holdings, lookup_for
from typecase.search.matching import Matches, Units, matching_units
from typecase.search.query import Query
from typecase.search.summaries import TALLY, Summary, item_probe, summaries, word_probe
from typecase.text.ranges import Bounds, read_years

Order = Literal["oldest", "newest", "relevance"]
_Shards = Iterator[list[tuple[Holding, Matches]]]

_MAX_TOP_ITEMS = 8


@dataclass(frozen=True)
class Filters:
    """The limits that a user has put on a search. A field that is None limits nothing."""

    kind: Kind | None = None
    language: str | None = None
    years: Bounds | None = None
    item: str | None = None

    def apply(self, holdings: Rows) -> Rows:
        """Return the rows of `holdings` that pass every filter."""
        tests = [pl.col(name) == value for name in ("language", "item") if (value := getattr(self, name))]
        if self.years:
            tests.append(pl.col("year").is_between(self.years.least or 0, self.years.most or 9999))
        return holdings.filter(tests or True)


@dataclass
class Found:
    """The counts of a search's hits, and the hits that were asked for."""

    total: int = 0
    items: Counter[Kind] = field(default_factory=Counter)
    """How many volumes and scans have a hit."""
    unindexed: int = 0
    """How many volumes and scans the index has not reached."""
    undated: int = 0
    """How many volumes and scans a filter on years left out for having no date."""
    selected: list[tuple[Holding, Units]] = field(default_factory=list)
    """The hits within `skip` and `limit`, as each item with the numbers of its blocks or crops."""
    top_items: list[tuple[Holding, int]] = field(default_factory=list)
    """The items that have most hits, each with its count."""
    years: Counter[int | None] = field(default_factory=Counter)
    """How many hits each year has. None stands for the undated."""
    ranks: dict[tuple[Holding, int], int] = field(default_factory=dict)
    """Each selected hit's place in the order of relevance, if that order was asked for."""


def read_filters(kind: Kind | None, language: str | None, years: str | None, item: str | None = None) -> Filters:
    """Return the filters as the user typed them, with the language and the years checked."""
    if language and language != "und":
        from typecase.intake.arguments import checked_language

        language = checked_language(language)
    return Filters(kind, language, read_years("Years", years or None), item)


def find(
    library: Library,
    query: Query,
    filters: Filters,
    *,
    order: Order = "oldest",
    skip: int = 0,
    limit: int | None = None,
) -> Found:
    """Count every hit, and keep the `limit` hits that follow the first `skip` in the given order."""
    if filters.item and not is_held(library, filters.item):
        raise BadSetting(f"No volume or scan has the id {filters.item!r}.")
    shards, end = _counted(library, query, filters, found := Found()), None if limit is None else skip + limit
    if order == "relevance":
        _select_by_relevance(found, shards, skip, end)
    else:
        _select_by_date(found, shards, skip, end, is_newest_first=order == "newest")
    return found


def is_held(library: Library, item: str) -> bool:
    """Tell whether any volume or scan has this id."""
    listed = (library.holdings_in(kind, shard) for kind in KINDS for shard in _shards_for_item(library, kind, item))
    return any(item in holdings["item"] for holdings in listed)


def _counted(library: Library, query: Query, filters: Filters, found: Found) -> _Shards:
    """Yield each shard's matches, and add them to the counts in `found`."""
    for matches in _by_shard(library, query, filters, found):
        counts = [(holding, len(own.units)) for holding, own in matches]
        for holding, count in counts:
            found.total += count
            found.items[holding.kind] += 1
            found.years[holding.year] += count
        found.top_items = sorted(found.top_items + counts, key=lambda pair: -pair[1])[:_MAX_TOP_ITEMS]
        yield matches


def _select_by_relevance(found: Found, shards: _Shards, skip: int, end: int | None) -> None:
    def candidates() -> Iterator[tuple[float, Holding, int]]:
        for matches in shards:
            for holding, (units, scores) in matches:
                best = np.argsort(-scores, kind="stable")[:end]
                yield from zip(scores[best].tolist(), repeat(holding), units[best].tolist())

    def key(hit: tuple[float, Holding, int]) -> tuple[float, tuple[int, str, str], int]:
        return -hit[0], _date_order(hit[1]), hit[2]

    ranked = sorted(candidates(), key=key) if end is None else heapq.nsmallest(end, candidates(), key=key)
    by_item = defaultdict(list)
    for rank, (_, holding, unit) in enumerate(ranked[skip:]):
        found.ranks[holding, unit] = rank
        by_item[holding].append(unit)
    found.selected = [(holding, np.sort(units)) for holding, units in by_item.items()]


def _select_by_date(found: Found, shards: _Shards, skip: int, end: int | None, *, is_newest_first: bool) -> None:
    for matches in shards:
        every = found.selected + [(holding, own.units) for holding, own in matches]
        every.sort(key=lambda pair: _date_order(pair[0]))
        if is_newest_first:
            every.sort(key=lambda pair: (pair[0].year or 0, pair[0].date or ""), reverse=True)
        found.selected = every[:end]
    kept, before = [], 0
    for holding, units in found.selected:
        if len(own := units[max(skip - before, 0) : None if end is None else max(end - before, 0)]):
            kept.append((holding, own))
        before += len(units)
    found.selected = kept


def _by_shard(library: Library, query: Query, filters: Filters, found: Found) -> _Shards:
    """Yield each shard's matches, and count in `found` the items that are undated or not indexed."""
    for kind in [filters.kind] if filters.kind else KINDS:
        for shard in _shards_to_open(library, kind, query, filters, found):
            every = library.holdings_in(kind, shard)
            if filters.years:
                found.undated += replace(filters, years=None).apply(every)["year"].null_count()
            if (holdings := filters.apply(every)).is_empty():
                continue
            with snapshot(partition_path(library.home, lookup_for(kind).index, shard)) as index:
                indexed = [item for item in holdings["item"] if index and index.holds(item)]
                units = matching_units(index, query, indexed) if index and indexed else {}
            found.unindexed += holdings.height - len(indexed)
            yield [(each, units[each.item]) for each in as_holdings(holdings) if each.item in units]


def _shards_to_open(library: Library, kind: Kind, query: Query, filters: Filters, found: Found) -> list[str]:
    """Return the shards that may hold a hit, and count in `found` the others' items that are undated or not indexed."""
    if filters.item:
        return _shards_for_item(library, kind, filters.item)
    needed = [
        [
            [[word_probe(each, is_prefix=word.is_prefix) for each in word.spellings] for word in phrase]
            for phrase in clause.phrases
        ]
        for clause in query
        if not clause.is_excluded
    ]
    shards, left_out = [], []
    for shard, summary in summaries(library, kind):
        if summary and not all(any(_may_hold(summary, phrase) for phrase in clause) for clause in needed):
            left_out += summary.header.left_out
        else:
            shards.append(shard)
    tally = pl.DataFrame(left_out, TALLY, orient="row")
    found.unindexed += int(filters.apply(tally).filter(is_indexed=False)["count"].sum())
    if filters.years:
        found.undated += int(replace(filters, years=None).apply(tally).filter(pl.col("year").is_null())["count"].sum())
    return shards


def _may_hold(summary: Summary, phrase: list[list[Probe]]) -> bool:
    """Tell whether a shard may have some spelling of each word in a phrase."""
    return all(any(map(summary.may_hold, spellings)) for spellings in phrase)


def _shards_for_item(library: Library, kind: Kind, item: str) -> list[str]:
    """Return the shards that may list an item. A summary has the id of every item that is indexed."""
    probe = item_probe(item)
    return [
        shard
        for shard, summary in summaries(library, kind)
        if not summary or summary.may_hold(probe) or summary.has_unindexed
    ]


def _date_order(holding: Holding) -> tuple[int, str, str]:
    """Return a key that puts stated dates first, then guessed years, and then items that have neither."""
    return holding.year or (10_000 if holding.date else 10_001), holding.date or "", holding.item
