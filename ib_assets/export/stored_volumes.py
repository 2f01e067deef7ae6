"""A home's stored volumes, read one at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from ib_assets.export.volume import Rows
from ib_assets.intake.entry import load_shard
from ib_assets.intake.tables import VOLUMES
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.shards import shard_keys
from typecase.home.storage import Partition, held_items


@dataclass(frozen=True)
class StoredVolume:
    """One volume of a home, whose tables are read on demand."""

    volume_id: str
    shard: str
    rows: Rows
    """A function that reads a table only when it is asked for, and only until the next volume is taken."""


@dataclass(frozen=True)
class StoredVolumes:
    """The volumes of a home, with the tables that an export reads."""

    home: Home
    reads: Sequence[Table]

    @property
    def shards(self) -> list[str]:
        return shard_keys(self.home.registry("books"))

    def every_id(self) -> list[str]:
        """Return the ids of all the volumes that could be read, however far they have been cleaned."""
        return [item.key for item in held_items(self.home, VOLUMES, self.shards)]

    def sources(self) -> set[str]:
        """Return the source of every registered volume."""
        return {entry.source for key in self.shards for entry in load_shard(self.home.registry("books"), key)}

    def __iter__(self) -> Iterator[StoredVolume]:
        """Yield the volumes that every table in `reads` holds."""
        for shard in self.shards:
            parts = {table.name: Partition(self.home, table, shard) for table in self.reads}
            for key in parts[VOLUMES.name].items:
                if all(key in part.items and not part.items[key].error for part in parts.values()):
                    yield StoredVolume(key, shard, _rows_of(key, parts))


def _rows_of(key: str, parts: dict[str, Partition]) -> Rows:
    read: dict[str, pl.DataFrame] = {}

    def rows(table: Table) -> pl.DataFrame:
        if table.name not in read:
            read[table.name] = parts[table.name].rows(key) if table.name in parts else pl.DataFrame(schema=table.schema)
        return read[table.name]

    return rows
