"""Works out the clusters again for a part of the collection, so that a passage's best remaining copy is kept."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import polars as pl
from duckdb import DuckDBPyConnection as Database

from ib_assets.duplicates.passages import shared_passages
from ib_assets.duplicates.relations import DISTINCT_PARTS, add_items, add_views, in_book_names
from typecase.duplicates import published
from typecase.duplicates.clusters import Mark, covered_parts, members_query
from typecase.duplicates.database import BATCH_ROWS, capped_database
from typecase.duplicates.pairs import join_pairs
from typecase.duplicates.passages import SCHEMA
from typecase.graph.steps import BUCKETS
from typecase.home import Home
from typecase.home.settings import Settings

Kept = Iterable[tuple[str, Sequence[int] | None]]
"""Each volume that stays, with its paragraphs that stay, or with None if they all do."""


@contextmanager
def clusters_within(home: Home, settings: Settings, kept: Kept) -> Iterator[Callable[[str], pl.DataFrame]]:
    """Yield a function from a volume's id to its rows, as `book_duplicate_clusters` has them but without `shard`."""
    with capped_database(settings.duplicates.memory_mb) as database:
        add_items(database, home)
        add_views(database, home, settings, "parts")
        _store(database, kept)
        find = _by_simhash if settings.duplicates.method == "simhash" else _by_fingerprints
        query = members_query(database, find(database, home, settings))
        database.execute(
            f"""set preserve_insertion_order = true;
                create table found as select * exclude (shard) from ({query}) order by item, part"""
        )
        yield lambda volume: in_book_names(
            database.sql("from found where item = ? order by part", params=[volume]).pl()
        )


def _store(database: Database, kept: Kept) -> None:
    """Create the table `kept`, and the view `withheld` of the paragraphs that its volumes lose."""
    database.execute("create table kept (item varchar, parts integer[])")
    held: list[tuple[str, list[int] | None]] = []
    size = 0
    for volume, paragraphs in kept:
        held.append((volume, None if paragraphs is None else list(paragraphs)))
        if (size := size + 1 + len(held[-1][1] or ())) >= BATCH_ROWS:
            _insert(database, held)
            held, size = [], 0
    _insert(database, held)
    database.execute(
        """create view withheld as select item, part from parts semi join (from kept where parts is not null)
           using (item) anti join (select item, unnest(parts) as part from kept) using (item, part)"""
    )


def _insert(database: Database, held: list[tuple[str, list[int] | None]]) -> None:
    rows = pl.DataFrame(held, {"item": pl.String, "parts": pl.List(pl.Int32)}, orient="row")
    database.from_arrow(rows.to_arrow()).insert_into("kept")


def _by_simhash(database: Database, home: Home, settings: Settings) -> Iterator[Mark]:
    """Return the duplicates among the paragraphs that stay, by the published simhash method."""
    chosen = "item in (select item from kept) and (item, part) not in (select (item, part) from withheld)"
    add_views(database, home, settings, "simhashes", where=chosen)
    published.join_pairs(database, range(BUCKETS))
    return published.joined_parts(database, distinct=DISTINCT_PARTS)


def _by_fingerprints(database: Database, home: Home, settings: Settings) -> Iterator[Mark]:
    """Return the duplicates among the paragraphs that stay, by their fingerprints.

    Each copy was compared with the best few only, and they may be gone, so those that stay are joined afresh.
    """
    add_views(database, home, settings, "passages")
    database.execute(
        """create table sharing as select distinct item from (select unnest([item, of_item]) as item from passages)
           semi join kept using (item); drop view passages"""
    )
    add_views(database, home, settings, "prints", where="item in (from sharing)")
    join_pairs(database, settings.duplicates)
    database.from_arrow(pl.DataFrame(schema=SCHEMA).to_arrow()).create("passages")
    for rows in shared_passages(database, home, settings.duplicates):
        database.from_arrow(rows.to_arrow()).insert_into("passages")
    return covered_parts(database, withheld="withheld", distinct=DISTINCT_PARTS)
