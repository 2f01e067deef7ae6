"""Presents the books' tables under the names by which `typecase.duplicates` knows them."""

from collections.abc import Sequence

import polars as pl
from duckdb import DuckDBPyConnection as Database

from ib_assets.annotations.tables import READING_QUALITY
from ib_assets.duplicates import tables
from ib_assets.duplicates.tables import PARAGRAPH_SIMHASHES
from typecase.duplicates.database import placed_rows, renamed_rows
from typecase.graph.steps import bucket_keys
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.settings import Settings
from typecase.home.shards import shard_keys
from typecase.home.storage import WHOLE_COLLECTION

_BOOK_NAMES = {"item": "volume_id", "part": "paragraph", "of_item": "of_volume_id", "of_part": "of_paragraph"}

# Equal copies keep the order in which they came, so that a new one takes no old one's place.
_ITEMS = """
    create table items as
    select volume_id as item, shard, misread, cut_off,
           (row_number() over (order by shard, file_row_number) - 1)::integer as arrival,
           (row_number() over (order by misread + cut_off, shard, file_row_number) - 1)::integer as place
    from {volumes}"""

DISTINCT_PARTS = "(select item, part, unnest(distinct_from) as of_item from parts)"
"""The SQL for each paragraph and each volume that a reader has said it is no duplicate of."""
DISTINCT_VOLUMES = f"""(
    select unnest([item, of_item]) as item, unnest([of_item, item]) as of_item
    from (select item, of_item, count(*) as size from {DISTINCT_PARTS} group by all)
    semi join (select item, count(*) as size from parts group by item) using (item, size))"""
"""The SQL for each two volumes, both ways round, of which that is so for every paragraph of one."""


def in_book_names(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the rows with `item` and `part` renamed to `volume_id` and `paragraph`, and likewise the `of_` columns."""
    return rows.rename(_BOOK_NAMES, strict=False)


def stored_rows_sql(home: Home, table: Table, partitions: Sequence[str]) -> str:
    """Return SQL for a table's stored rows in these partitions, under the generic column names."""
    return renamed_rows(home, table, partitions, _BOOK_NAMES)


def add_items(database: Database, home: Home) -> None:
    """Create the table `items`, which ranks the volumes by their arrival and by how well they were read."""
    database.execute(_ITEMS.format(volumes=placed_rows(home, READING_QUALITY, _shards(home))))


def add_views(database: Database, home: Home, settings: Settings, *names: str, where: str = "true") -> None:
    """Create each named view of a stored table, with only the rows that meet `where`."""
    shards = _shards(home)
    sources = {
        "parts": (tables.LETTERS, shards),
        "prints": (tables.FINGERPRINTS, shards),
        "simhashes": (PARAGRAPH_SIMHASHES, shards),
        "pairs": (tables.PAIRS, bucket_keys(settings)),
        "passages": (tables.PASSAGES, [WHOLE_COLLECTION]),
    }
    for name in names:
        database.execute(f"create or replace view {name} as from {stored_rows_sql(home, *sources[name])} where {where}")


def _shards(home: Home) -> list[str]:
    return shard_keys(home.registry("books"))
