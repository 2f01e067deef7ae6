"""The reprint steps run on given articles, with their tables on disk and no Dagster."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

import polars as pl

from newspaper_assets.intake.tables import ISSUES, SCANS
from newspaper_assets.reprints import rows, tables
from newspaper_assets.stories.tables import ARTICLES
from typecase.graph.steps import Scope
from typecase.graph.tables import rows_by_item, rows_of
from typecase.home import Home
from typecase.home.settings import Settings
from typecase.home.storage import WHOLE_COLLECTION, Partition, partition_path

ALL_BUCKETS = "000-255"


@dataclass(frozen=True)
class Article:
    name: str
    text: str
    date: str | None = None
    issue: str | None = None
    """Its own, unless named."""
    type: str | None = None
    shard: str = "00000"


def search(folder, articles, settings=None, unchanged=()):
    """The rows of `newspaper_reprint_clusters`. `unchanged` are shards that an earlier search of the folder saw."""
    home, settings, keys = Home(folder), settings or Settings(), {}

    def write(table, key, frames):
        path = partition_path(home, table, key)
        path.parent.mkdir(parents=True, exist_ok=True)
        made = pl.concat([pl.DataFrame(schema=table.schema), *frames], how="diagonal")
        (made.sort(table.stored_by) if table.stored_by else made).write_parquet(path)
        keys.setdefault(table.name, []).append(Partition(home, table, key))
        return made

    def join(table, key, function, unchanged):
        made = function(Scope(home, key, settings, dict(keys)), unchanged)
        return write(table, key, [own for batch in made for _, own in rows_by_item(table, batch)])

    for shard in sorted({article.shard for article in articles}):
        own = as_rows([article for article in articles if article.shard == shard])
        for table in (ISSUES, SCANS, ARTICLES):
            write(table, shard, [own.select(set(table.schema) & set(own.columns)).unique(maintain_order=True)])
        write(tables.FINGERPRINTS, shard, [rows_of(tables.FINGERPRINTS, "", rows.fingerprints(settings, None, own))])
    join(tables.PAIRS, ALL_BUCKETS, rows.pairs, unchanged)
    before = pl.read_parquet(folder / "pairs.before") if unchanged else None
    pairs = pl.read_parquet(partition_path(home, tables.PAIRS, ALL_BUCKETS))
    pairs.write_parquet(folder / "pairs.before")
    same = [shard for shard in unchanged if before.filter(shard=shard).equals(pairs.filter(shard=shard))]
    join(tables.PASSAGES, WHOLE_COLLECTION, rows.passages, same)
    return join(tables.CLUSTERS, WHOLE_COLLECTION, rows.clusters, ())


def as_rows(articles):
    """One scan for each issue."""
    names = ("article_id", "text", "date", "issue_id", "type")
    fields = [(each.name, each.text, each.date, each.issue or each.name, each.type) for each in articles]
    return pl.DataFrame(fields, dict.fromkeys(names, pl.String), orient="row").with_columns(
        scan_id="issue_id", article=pl.int_range(pl.len(), dtype=pl.Int32).over("issue_id")
    )


def clusters_in(members):
    """Each cluster's articles, in its order."""
    found = defaultdict(list)
    for cluster, article in members.sort("position").select("cluster_id", "article_id").iter_rows():
        found[cluster].append(article)
    return dict(found)


def pairs_in(clusters):
    return {pair for cluster in clusters for pair in combinations(sorted(cluster), 2)}
