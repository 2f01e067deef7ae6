"""Finds the passages that volumes share, and confirms them against their text."""

from collections.abc import Iterator
from functools import lru_cache

import polars as pl
from duckdb import DuckDBPyConnection as Database

from ib_assets.duplicates.tables import LETTERS
from ib_assets.text import tables
from ib_assets.text.stored_text import paragraph_texts
from typecase.duplicates.confirming import Words, confirmed
from typecase.duplicates.figures import with_same_figures
from typecase.duplicates.passages import passages
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.settings import Duplicates
from typecase.home.storage import Partition

_READ = {table.name: table for table in (tables.BLOCKS, tables.PARAGRAPHS, LETTERS)}
_PARTITIONS_CACHED, _VOLUMES_CACHED = 12, 6


def shared_passages(database: Database, home: Home, settings: Duplicates) -> Iterator[pl.DataFrame]:
    """Yield each volume's passages. It reads `items`, `pairs` and `parts`, and the text of the volumes that match."""
    partition = lru_cache(_PARTITIONS_CACHED)(lambda name, shard: Partition(home, _READ[name], shard))

    def rows(table: Table, volume_id: str) -> pl.DataFrame:
        with database.cursor() as cursor:
            ((shard,),) = cursor.execute("select shard from items where item = ?", [volume_id]).fetchall()
        return partition(table.name, shard).rows(volume_id)

    @lru_cache(_VOLUMES_CACHED)
    def words_of(volume_id: str) -> Words:
        return Words(paragraph_texts(rows(tables.BLOCKS, volume_id), rows(tables.PARAGRAPHS, volume_id)))

    for found in passages(database, settings.shortest_passage, settings.least_match):
        parts = rows(LETTERS, found["item"][0]).rename({"paragraph": "part"})
        yield with_same_figures(confirmed(found, parts, words_of), parts, words_of)
