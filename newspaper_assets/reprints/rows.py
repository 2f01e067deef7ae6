"""Makes the rows of each table of reprints."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from newspaper_assets.crop_types.tables import MASTHEAD
from newspaper_assets.reprints import tables
from newspaper_assets.reprints.alignment import passages_of
from newspaper_assets.reprints.clusters import members_query
from newspaper_assets.reprints.relations import collection, stored, table_rows
from newspaper_assets.stories.tables import ARTICLES
from typecase.duplicates.database import store_rows
from typecase.duplicates.fingerprints import sample_of
from typecase.duplicates.pairs import FIRST_AND_NEAREST, join_pairs, update_pairs
from typecase.duplicates.runs import letters_of
from typecase.graph.steps import Scope, bucket_range
from typecase.graph.tables import Columns
from typecase.home.settings import Settings

if TYPE_CHECKING:
    from newspaper_assets.intake.records import Scan

Rows = pl.DataFrame

_SPACING = 4
_FOUND = pl.Schema(
    dict.fromkeys(("item", "of_item"), pl.String)
    | dict.fromkeys(("start", "stop", "of_start", "of_stop"), pl.Int32)
    | {"likeness": pl.Float32}
)
_SETTLED = "item in (from unchanged) and of_item in (from unchanged)"


def fingerprints(settings: Settings, _: "Scan", articles: Rows) -> Columns:
    """Return a sample of the hashed runs of letters in each of a scan's articles, other than mastheads."""
    if not settings.enrichment.reprints:
        return pl.DataFrame(schema=tables.FINGERPRINTS.schema).drop("scan_id").to_dict()
    compared, run = articles.filter(pl.col("type").ne_missing(MASTHEAD)), settings.reprints.run_letters
    sample = sample_of(compared["text"].to_list(), run, _SPACING)
    edges = sample.parts.select("start", "stop").with_columns(compared["article_id"])
    return (
        sample.prints.with_columns(edges[edges["stop"].search_sorted(sample.prints["position"], "right")])
        .filter(pl.col("position") + run <= pl.col("stop"))
        .select("article_id", "bucket", "hash", pl.col("position") - pl.col("start"))
        .unique(("article_id", "bucket", "hash"), keep="first", maintain_order=True)
        .to_dict()
    )


def pairs(scope: Scope, unchanged: Sequence[str]) -> Iterator[Rows]:
    """Yield the pairs of articles that share a fingerprint in this partition's buckets."""
    if not scope.settings.enrichment.reprints:
        return
    buckets = bucket_range(scope.partition)
    with collection(scope, unchanged) as database:
        chosen = f"bucket between {buckets[0]} and {buckets[-1]}"
        database.execute(f"create view prints as from {stored(scope, tables.FINGERPRINTS)} where {chosen}")
        if unchanged:
            database.execute(f"create view old_pairs as select *, null as figure from {stored(scope, tables.PAIRS)}")
        (update_pairs if unchanged else join_pairs)(database, scope.settings.duplicates, FIRST_AND_NEAREST)
        yield from table_rows(
            database,
            "select shard, item, position, of_item, of_position from pairs join items using (item) order by all",
        )


def passages(scope: Scope, unchanged: Sequence[str]) -> Iterator[Rows]:
    """Yield the aligned passages of the paired articles.

    Two articles are aligned again only if the shard of either has changed.
    """
    if not scope.settings.enrichment.reprints:
        return
    with collection(scope, unchanged) as database:
        database.execute(f"create view texts as select item, text from {stored(scope, ARTICLES)}")
        every = stored(scope, tables.PAIRS)
        if unchanged:
            database.execute(f"create table unsettled as from {every} where not ({_SETTLED})")
        else:
            database.execute(f"create view unsettled as from {every}")
        store_rows(database, "passages", _FOUND, passages_of(database, scope.settings.reprints))
        if unchanged:
            kept = f"select * exclude (shard) from {stored(scope, tables.PASSAGES)} where {_SETTLED}"
            database.execute(f"insert into passages by name {kept}")
        yield from table_rows(database, "select shard, passages.* from passages join items using (item) order by all")


def clusters(scope: Scope, _: Sequence[str]) -> Iterator[Rows]:
    """Yield every member of every cluster of shared passages."""
    if not scope.settings.enrichment.reprints:
        return
    with collection(scope) as database:
        database.execute(f"create view passages as from {stored(scope, tables.PASSAGES)}")
        yield from table_rows(database, members_query(database))


def reprints(_: Settings, __: "Scan", articles: Rows, members: Rows) -> Columns:
    """Return a scan's members of clusters, with their offsets changed from letters to characters of the text."""
    texts = articles.join(members, on="article", how="semi").select("article", "text").iter_rows()
    reached = {article: letters_of(list(text)).str.len_chars().to_numpy().cumsum() for article, text in texts}
    overlaps, starts, stops = [], [], []
    for article, shared, start, stop in members.select("article", "shared_letters", "start", "stop").iter_rows():
        overlaps.append(float(shared / reached[article][-1]))
        starts.append(int(np.searchsorted(reached[article], start, "right")))
        stops.append(int(np.searchsorted(reached[article], stop)) + 1)
    return members.drop("shard", "scan_id").to_dict() | {"overlap": overlaps, "start": starts, "stop": stops}
