"""Finds the blocks and crops that hold a query, in every shard's index."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import polars as pl

from typecase.errors import BadSetting
from typecase.home.snapshots import snapshot
from typecase.home.storage import partition_path
from typecase.search.library import KINDS, Holding, Kind, Library, Rows, as_holdings, lookup_for
from typecase.search.matching import Units, matching_units
from typecase.search.query import Query
from typecase.text.ranges import Bounds, read_years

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


def read_filters(kind: Kind | None, language: str | None, years: str | None, item: str | None = None) -> Filters:
    """Return the filters as the user typed them, with the language and the years checked."""
    if language and language != "und":
        from typecase.intake.arguments import checked_language

        language = checked_language(language)
    return Filters(kind, language, read_years("Years", years or None), item)


def find(library: Library, query: Query, filters: Filters, *, skip: int = 0, limit: int | None = None) -> Found:
    """Count every hit, and keep the `limit` hits that follow the first `skip`, oldest first."""
    if filters.item and not any(library.holding(kind, filters.item) for kind in KINDS):
        raise BadSetting(f"No volume or scan has the id {filters.item!r}.")
    found, end = Found(), None if limit is None else skip + limit
    for matches in _by_shard(library, query, filters, found):
        counts = [(holding, len(units)) for holding, units in matches]
        found.total += sum(count for _, count in counts)
        found.items.update(holding.kind for holding, _ in counts)
        found.top_items = sorted(found.top_items + counts, key=lambda pair: -pair[1])[:_MAX_TOP_ITEMS]
        found.selected = sorted(found.selected + matches, key=lambda pair: _date_order(pair[0]))[:end]
    kept, before = [], 0
    for holding, units in found.selected:
        if len(own := units[max(skip - before, 0) : None if end is None else max(end - before, 0)]):
            kept.append((holding, own))
        before += len(units)
    found.selected = kept
    return found


def _by_shard(library: Library, query: Query, filters: Filters, found: Found) -> Iterator[list[tuple[Holding, Units]]]:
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
    return holding.year or 10_000, holding.date or "", holding.item
