"""The functions that make the rows of the tables of duplicates."""

from collections import Counter
from collections.abc import Iterator, Sequence

import polars as pl
from duckdb import DuckDBPyConnection as Database

from ib_assets.duplicates import tables
from ib_assets.duplicates.passages import shared_passages
from ib_assets.duplicates.relations import (
    DISTINCT_PARTS,
    DISTINCT_VOLUMES,
    add_items,
    add_views,
    in_book_names,
    stored_rows_sql,
)
from ib_assets.review.volume_corrections import distinct_from
from ib_assets.text.stored_text import paragraph_texts
from typecase.duplicates import published
from typecase.duplicates.clusters import covered_parts, members_query
from typecase.duplicates.database import batches_of, capped_database
from typecase.duplicates.fingerprints import sample_of
from typecase.duplicates.pairs import join_pairs, update_pairs
from typecase.duplicates.passages import RELATED, SCHEMA
from typecase.graph.steps import Scope, bucket_range
from typecase.graph.tables import Columns, Rows
from typecase.home import Home
from typecase.home.database import quoted
from typecase.home.settings import Settings
from typecase.home.storage import digest_of
from typecase.text.simhash import hex_simhashes


def letters(_: Settings, volume: Rows, blocks: Rows, paragraphs: Rows, corrections: Rows) -> Columns:
    """Return where each paragraph lies among the body's letters, with the anchor that may name its cluster."""
    texts, anchors = paragraph_texts(blocks, paragraphs), []
    seen: Counter[str] = Counter()
    volume_id = volume["volume_id"][0]
    for place in zip(paragraphs["first_page"], paragraphs["first_line"], texts, strict=True):
        digest = digest_of([volume_id, *place])
        anchors.append(digest_of([digest, seen[digest]]))
        seen[digest] += 1
    return {
        "paragraph": paragraphs["paragraph"],
        **sample_of(texts).parts.to_dict(),
        "anchor": anchors,
        "distinct_from": distinct_from(corrections, paragraphs),
    }


def fingerprints(_: Settings, blocks: Rows, paragraphs: Rows) -> Columns:
    return sample_of(paragraph_texts(blocks, paragraphs)).prints.to_dict()


def passages(home: Home, settings: Settings, shard: str) -> Columns:
    """Return the passages that a shard's volumes share with better-read text. The simhash method has none."""
    found = [pl.DataFrame(schema=SCHEMA)]
    if settings.duplicates.method == "fingerprints":
        with capped_database(settings.duplicates.memory_mb, home.path) as database:
            add_items(database, home)
            add_views(database, home, settings, "pairs", where=f"shard = {quoted(shard)}")
            database.execute(f"create view parts as from {stored_rows_sql(home, tables.LETTERS, [shard])}")
            found += shared_passages(database, home, settings.duplicates)
    return in_book_names(pl.concat(found)).to_dict()


def duplicates(_: Settings, members: Rows) -> Columns:
    """Return a volume's cluster members that are not the kept copy."""
    return members.filter(~pl.col("representative")).drop("shard", "volume_id", "representative").to_dict()


def pairs(scope: Scope, unchanged: Sequence[str]) -> Iterator[Rows]:
    """Yield the matching places in a range of hash buckets. Stored pairs of the `unchanged` shards are reused."""
    home, settings, buckets = scope.home, scope.settings, bucket_range(scope.partition)
    with capped_database(settings.duplicates.memory_mb, home.path) as database:
        add_items(database, home)
        add_views(database, home, settings, "simhashes")
        add_views(database, home, settings, "prints", where=f"bucket between {buckets[0]} and {buckets[-1]}")
        if settings.duplicates.method == "simhash":
            published.join_pairs(database, buckets)
        elif unchanged:
            database.execute(f"create view old_pairs as from {stored_rows_sql(home, tables.PAIRS, [scope.partition])}")
            database.execute("create table unchanged as select item from items where shard in ?", [list(unchanged)])
            update_pairs(database, settings.duplicates)
        else:
            join_pairs(database, settings.duplicates)
        order = "shard, item, of_item, position, of_position"
        yield from _book_rows(database, f"select shard, pairs.* from pairs join items using (item) order by {order}")


def clusters(scope: Scope, _: Sequence[str]) -> Iterator[Rows]:
    """Yield every member of every cluster in the collection."""
    with capped_database(scope.settings.duplicates.memory_mb, scope.home.path) as database:
        add_items(database, scope.home)
        add_views(database, scope.home, scope.settings, "parts", "pairs", "passages")
        find = published.joined_parts if scope.settings.duplicates.method == "simhash" else covered_parts
        yield from _book_rows(database, members_query(database, find(database, distinct=DISTINCT_PARTS)))


def related_volumes(scope: Scope, _: Sequence[str]) -> Iterator[Rows]:
    """Yield each pair of volumes that share a passage, with how much they share and how well each was read."""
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
                from ({RELATED}) anti join {DISTINCT_VOLUMES} using (item, of_item)
                join items own using (item) join items better on better.item = of_item
                order by own.shard, own.arrival, better.place""",
        )


def _book_rows(database: Database, query: str) -> Iterator[Rows]:
    return map(in_book_names, batches_of(database, query))


def paragraph_simhashes(_: Settings, blocks: Rows, paragraphs: Rows) -> Columns:
    return {"paragraph": paragraphs["paragraph"], "simhash": hex_simhashes(paragraph_texts(blocks, paragraphs))}


def representatives(_: Settings, clusters: pl.DataFrame) -> Columns:
    """Return a volume's paragraphs that are the kept copy of a cluster."""
    return clusters.filter("representative").select("paragraph", "cluster_id").to_dict()
