"""A home's stored volumes, read one at a time."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass

import duckdb
import polars as pl

from ib_assets import intake, tables
from ib_assets.export.volume import Rows
from typecase.catalog import DUCKDB_CONFIG
from typecase.home import Home
from typecase.storage import Connect, Partition, held_items
from typecase.tables import Table


@dataclass(frozen=True)
class StoredVolume:
    volume_id: str
    shard: str
    rows: Rows
    """Reads a table only when it is asked for, and only until the next volume is taken."""


@dataclass(frozen=True)
class Shelf:
    home: Home
    reads: Sequence[Table]
    leave_out: Collection[str] = ()

    @property
    def shards(self) -> list[str]:
        return intake.shard_keys(self.home.registry("books"))

    def every_id(self) -> list[str]:
        """Of all the volumes that could be read, however far they have been cleaned."""
        return [item.key for item in held_items(self.home, tables.VOLUMES, self.shards)]

    def sources(self) -> set[str]:
        return {entry.source for key in self.shards for entry in intake.load_shard(self.home.registry("books"), key)}

    def __iter__(self) -> Iterator[StoredVolume]:
        """Those that every table in `reads` holds."""
        # More threads would only read further ahead.
        with duckdb.connect(config={**DUCKDB_CONFIG, "threads": "1"}) as database:
            for shard in self.shards:
                yield from self._volumes_in(shard, database.cursor)

    def _volumes_in(self, shard: str, connect: Connect) -> Iterator[StoredVolume]:
        with ExitStack() as stack:
            parts = {
                table.name: stack.enter_context(closing(Partition(self.home, table, shard, connect)))
                for table in self.reads
            }
            for key in parts[tables.VOLUMES.name].items:
                held = all(key in part.items and not part.items[key].error for part in parts.values())
                if held and key not in self.leave_out:
                    yield StoredVolume(key, shard, _rows_of(key, parts))


def _rows_of(key: str, parts: dict[str, Partition]) -> Rows:
    read: dict[str, pl.DataFrame] = {}

    def rows(table: Table) -> pl.DataFrame:
        if table.name not in read:
            read[table.name] = parts[table.name].rows(key) if table.name in parts else pl.DataFrame(schema=table.schema)
        return read[table.name]

    return rows
