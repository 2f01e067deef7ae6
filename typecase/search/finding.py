"""Finds the blocks and crops that hold a query, in every shard's index."""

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
from typecase.search.library import KINDS, Holding, Kind, Library, Rows, as_holdings, lookup_for
from typecase.search.matching import Matches, Units, matching_units
from typecase.search.query import Query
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
    if filters.item and not any(library.holding(kind, filters.item) for kind in KINDS):
        raise BadSetting(f"No volume or scan has the id {filters.item!r}.")
    shards, end = _counted(library, query, filters, found := Found()), None if limit is None else skip + limit
    if order == "relevance":
        _select_by_relevance(found, shards, skip, end)
    else:
        _select_by_date(found, shards, skip, end, is_newest_first=order == "newest")
    return found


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
        every = library.holdings(kind)
        if filters.years:
            found.undated += replace(filters, years=None).apply(every)["year"].null_count()
        for (shard,), holdings in filters.apply(every).group_by("shard", maintain_order=True):
            with snapshot(partition_path(library.home, lookup_for(kind).index, str(shard))) as index:
                indexed = [item for item in holdings["item"] if index and index.holds(item)]
                units = matching_units(index, query, indexed) if index and indexed else {}
            found.unindexed += holdings.height - len(indexed)
            yield [(each, units[each.item]) for each in as_holdings(holdings) if each.item in units]


def _date_order(holding: Holding) -> tuple[int, str, str]:
    """Return a key that puts stated dates first, then guessed years, and then items that have neither."""
    return holding.year or (10_000 if holding.date else 10_001), holding.date or "", holding.item
