"""The rows of the tables that join the whole collection."""

from collections.abc import Iterator, Sequence

import polars as pl
from duckdb import DuckDBPyConnection as Database

from ib_assets.duplicates import tables
from ib_assets.duplicates.relations import add_items, add_views, in_book_names, stored
from typecase.duplicates import published
from typecase.duplicates.clusters import covered_parts, members_query
from typecase.duplicates.database import batches_of, capped_database
from typecase.duplicates.pairs import join_pairs, update_pairs
from typecase.duplicates.related import RELATED
from typecase.steps import Scope, bucket_range

Rows = pl.DataFrame


def pairs(scope: Scope, unchanged: Sequence[str]) -> Iterator[Rows]:
    home, settings, buckets = scope.home, scope.settings, bucket_range(scope.partition)
    with capped_database(settings.duplicates.memory_mb, home.path) as database:
        add_items(database, home)
        add_views(database, home, settings, "simhashes")
        add_views(database, home, settings, "prints", where=f"bucket between {buckets[0]} and {buckets[-1]}")
        if settings.duplicates.method == "simhash":
            published.join_pairs(database, buckets)
        elif unchanged:
            database.execute(f"create view old_pairs as from {stored(home, tables.PAIRS, [scope.partition])}")
            database.execute("create table unchanged as select item from items where shard in ?", [list(unchanged)])
            update_pairs(database, settings.duplicates)
        else:
            join_pairs(database, settings.duplicates)
        order = "shard, item, of_item, position, of_position"
        yield from _book_rows(database, f"select shard, pairs.* from pairs join items using (item) order by {order}")


def clusters(scope: Scope, _: Sequence[str]) -> Iterator[Rows]:
    with capped_database(scope.settings.duplicates.memory_mb, scope.home.path) as database:
        add_items(database, scope.home)
        add_views(database, scope.home, scope.settings, "parts", "pairs", "passages")
        find = published.joined_parts if scope.settings.duplicates.method == "simhash" else covered_parts
        yield from _book_rows(database, members_query(database, find(database)))


def related_volumes(scope: Scope, _: Sequence[str]) -> Iterator[Rows]:
    with capped_database(scope.settings.duplicates.memory_mb, scope.home.path) as database:
        add_items(database, scope.home)
        add_views(database, scope.home, scope.settings, "parts", "pairs", "passages")
        if scope.settings.duplicates.method == "simhash":
            database.execute(f"create or replace view passages as {published.PASSAGES}")
        yield from _book_rows(
            database,
            f"""select own.shard, own.item, of_item as better_volume_id, shared_letters, overlap,
                       of_overlap as better_overlap, own.misread, own.cut_off,
                       better.misread as better_misread, better.cut_off as better_cut_off
                from ({RELATED}) join items own using (item) join items better on better.item = of_item
                order by own.shard, own.arrival, better.place""",
        )


def _book_rows(database: Database, query: str) -> Iterator[Rows]:
    return map(in_book_names, batches_of(database, query))
