"""A home's volumes and scans, and any one's rows, read straight from the files so that a run may go on meanwhile."""

import pkgutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple

import polars as pl

from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.snapshots import snapshot, version_of
from typecase.home.storage import partition_path

Row = dict[str, Any]
Rows = pl.DataFrame
Kind = Literal["books", "newspapers"]
KINDS: tuple[Kind, ...] = ("books", "newspapers")

_LOOKUPS = {"books": "ib_assets.review.lookup:LOOKUP", "newspapers": "newspaper_assets.review.lookup:LOOKUP"}


@dataclass(frozen=True)
class Holding:
    """A volume or a scan, with the metadata that a list or a citation shows."""

    kind: Kind
    item: str
    shard: str
    title: str
    author: str | None
    date: str | None
    year: int | None
    language: str | None
    page_number: str | None
    """A scan's page number in its issue."""


class Place(NamedTuple):
    """Where a word is printed."""

    page: int | None
    """The scanned page of a book."""
    printed_page: str | None
    citation: str
    link: str
    """The viewer's address for it, without the host."""
    paragraph: int | None = None
    """Its paragraph in a book's body."""
    story_id: str | None = None
    headline: str | None = None


class Library:
    """Lists a home's volumes and scans, and reads their rows. It caches a summary of each shard."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self._by_shard: dict[tuple[object, str], tuple[object, Rows]] = {}

    def holdings(self, kind: Kind) -> Rows:
        """Return a row for each volume or scan, with the fields of `Holding` and more."""
        lookup = lookup_for(kind)
        return self.gathered(lookup.describe, *lookup.described_by)

    def holdings_in(self, kind: Kind, shard: str) -> Rows:
        """Return one shard's rows of `holdings`."""
        lookup = lookup_for(kind)
        return self._cached(lookup.describe, shard, lookup.described_by)

    def holding(self, kind: Kind, item: str) -> Holding | None:
        """Return the volume or scan with this id, or None if there is none."""
        return next(iter(as_holdings(self.holdings(kind).filter(item=item))), None)

    def rows(self, table: Table, holding: Holding, first: int = 0, count: int | None = None) -> Rows:
        """Return an item's rows in a table. There are none where the table has not reached the item yet."""
        with snapshot(partition_path(self.home, table, holding.shard)) as stored:
            if stored and stored.holds(holding.item):
                return stored.rows(holding.item, first, count).collect()
        return Rows(schema=table.schema)

    def corrections(self, holding: Holding) -> Rows:
        """Return the rows that the next run will give the item in its table of corrections."""
        return lookup_for(holding.kind).corrections(self, holding)

    def shards(self, table: Table) -> list[str]:
        """Return the keys of the shards for which a table has been made."""
        return sorted(file.stem for file in (self.home.tables / table.name).glob("*.parquet"))

    def gathered(self, summarise: Callable[..., pl.LazyFrame], *tables: Table) -> Rows:
        """Return every shard's `summary` in one frame. A summary is made again only when its files have changed."""
        return pl.concat([self._cached(summarise, shard, tables) for shard in self.shards(tables[0]) or [""]])

    def summary(self, summarise: Callable[..., pl.LazyFrame], shard: str, tables: Sequence[Table]) -> Rows:
        """Return what `summarise` makes of one shard of each table, with a column `shard` added."""
        with ExitStack() as files:
            opened = [
                (files.enter_context(snapshot(partition_path(self.home, table, shard))), table) for table in tables
            ]
            frames = (stored.every_row() if stored else pl.LazyFrame(schema=table.schema) for stored, table in opened)
            return summarise(*frames).with_columns(shard=pl.lit(shard)).collect()

    def _cached(self, summarise: Callable[..., pl.LazyFrame], shard: str, tables: Sequence[Table]) -> Rows:
        version = [version_of(partition_path(self.home, table, shard)) for table in tables]
        if (cached := self._by_shard.get((summarise, shard))) is None or cached[0] != version:
            cached = self._by_shard[summarise, shard] = version, self.summary(summarise, shard, tables)
        return cached[1]


def as_holdings(rows: Rows) -> list[Holding]:
    """Return a `Holding` for each row from `Library.holdings`."""
    return [Holding(*row) for row in rows.select(each.name for each in fields(Holding)).rows()]


@dataclass(frozen=True)
class Lookup:
    """What a pipeline supplies so that its items can be listed, searched and cited."""

    describe: Callable[..., pl.LazyFrame]
    """Makes a row for each item, with the fields of `Holding`, from a shard of each table in `described_by`."""
    described_by: tuple[Table, ...]
    index: Table
    texts: Callable[[Library, Holding, list[int]], dict[int, Row]]
    """Returns the rows of these blocks or crops, in order and by number. Each has a `text`."""
    places: Callable[[Library, Holding, list[tuple[Row, int]], bool], list[Place | None]]
    """Returns the place of each offset into such a row's text, or None if a run has just removed it.

    If the last argument is true, links outlast a change to the page, which costs a read of it.
    """
    corrections: Callable[[Library, Holding], Rows]


def lookup_for(kind: Kind) -> Lookup:
    """Return a pipeline's `Lookup`. It is loaded by name, since the pipelines build on this package."""
    lookup: Lookup = pkgutil.resolve_name(_LOOKUPS[kind])
    return lookup
