"""A partition on disk: one Parquet file, whose footer says what each item's rows were made from."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, dropwhile, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import polars as pl
import xxhash

from typecase.errors import MachineFault
from typecase.graph.tables import Table
from typecase.home import Home

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

WHOLE_COLLECTION = "all"
MANIFEST_KEY = "typecase"
_BATCH_ROWS, _BATCH_STORED_BYTES = 50_000, 2 << 20
# Below these, decoding a whole row group for one item costs more than it saves.
_LARGE_ITEM_BYTES, _LARGE_ITEM_ROWS = 60_000, 4000
_canonical_json = json.JSONEncoder(sort_keys=True).encode

Connect = Callable[[], AbstractContextManager["DuckDBPyConnection"]]


@dataclass(frozen=True, slots=True)
class ItemRecord:
    """What a partition's footer records of one item: how its rows were made, or why it was rejected."""

    key: str
    source: str
    fingerprint: str
    """A hash of the code version, settings, model and inputs that made the rows."""
    digest: str = ""
    """A hash of the item's rows, which later steps depend on."""
    rows: int = 0
    language: str | None = None
    error: str | None = None
    checksum: str | None = None
    """A hash of the source's content, for later steps that read the source again."""
    text_from: str | None = ""
    """The digests of the item's rows in the tables from which a view takes its text. Format 1 has None."""
    seconds: float | None = field(default=None, compare=False)
    """How long its rows took to compute, where that is known."""


@dataclass(frozen=True)
class Manifest:
    """The content of a partition's footer: the recipe that made it, and a record of each item."""

    recipe: dict[str, str]
    """The code version, settings and model, by name."""
    items: dict[str, ItemRecord]
    """Each item's record by its id, in the order of their rows."""

    @property
    def data_version(self) -> str:
        """Return a hash that changes whenever any item's rows or error do."""
        return digest_of([(item.key, item.digest, item.error) for item in self.items.values()])

    @property
    def rows(self) -> int:
        return sum(item.rows for item in self.items.values())

    @property
    def rejects(self) -> list[ItemRecord]:
        return [item for item in self.items.values() if item.error]

    def to_json(self) -> str:
        items = [{name: getattr(item, name) for name in ItemRecord.__slots__} for item in self.items.values()]
        return json.dumps({"recipe": self.recipe, "items": items})


def digest_of(value: object) -> str:
    """Return a short hash of any value that JSON can hold."""
    return xxhash.xxh3_64_hexdigest(_canonical_json(value).encode())


def rows_digest(rows: pl.DataFrame) -> str:
    return xxhash.xxh3_64_hexdigest(row_hashes(rows))


def row_hashes(rows: pl.DataFrame) -> bytes:
    """Return a 64-bit hash of each row, as one string of bytes."""
    # Polars may hash differently in another release, which costs one needless recomputation and no more.
    return rows.hash_rows().to_numpy().tobytes()


def literal_pattern(path: Path) -> str:
    """Return a glob pattern that matches only this path, since DuckDB reads every path as a pattern."""
    return "".join(f"[{character}]" if character in "[*?" else character for character in str(path))


def partition_path(home: Home, table: Table, partition: str) -> Path:
    return home.tables / table.name / f"{partition}.parquet"


def starts_of(items: dict[str, ItemRecord]) -> dict[str, int]:
    """Return the number of each item's first row in its partition."""
    return dict(zip(items, accumulate((item.rows for item in items.values()), initial=0), strict=False))


def read_manifest(file: BinaryIO) -> Manifest | None:
    """Return the manifest in a Parquet file's footer, or None if the file is damaged or has none."""
    try:
        stored = json.loads(pl.read_parquet_metadata(file)[MANIFEST_KEY])
    except (KeyError, pl.exceptions.ComputeError):
        return None
    return Manifest(
        stored["recipe"], {item["key"]: ItemRecord(**{"text_from": None} | item) for item in stored["items"]}
    )


@dataclass(frozen=True)
class RowsAt:
    """Where an item's rows lie, for a worker to read them itself."""

    path: Path
    start: int
    item: ItemRecord
    table: Table

    def read(self) -> pl.DataFrame:
        return _checked(_slice_of(self.path, self.start, self.item.rows), self.item, self.table, self.path)


class Partition:
    """Reads one stored partition an item at a time. Small items are read ahead, in their stored order.

    `connect` is needed only for the rows of a table that is `stored_by` another column, which have to be sorted.
    `file` is read in place of the partition's own.
    """

    def __init__(
        self, home: Home, table: Table, partition: str, connect: Connect | None = None, file: Path | None = None
    ) -> None:
        self.table = table
        self.path = file or partition_path(home, table, partition)
        self._connect = connect
        self._open = ExitStack()
        self._sorted: Iterator[pl.DataFrame] | None = None
        self._buffer = pl.DataFrame()
        self._buffer_start = 0

    @cached_property
    def manifest(self) -> Manifest | None:
        """Return the manifest, or None when the file is absent or damaged: either way it has to be made."""
        try:
            with self.path.open("rb") as file:
                return read_manifest(file)
        except FileNotFoundError:
            return None

    @property
    def items(self) -> dict[str, ItemRecord]:
        return self.manifest.items if self.manifest else {}

    def rows(self, key: str) -> pl.DataFrame:
        """Return the rows of the item with this id."""
        item, start = self.items[key], self._starts[key]
        if not item.rows:
            return pl.DataFrame(schema=self.table.schema)
        if self.table.stored_by:
            self._buffer_sorted(start, start + item.rows)
        elif not self._buffer_start <= start <= self._buffer_start + self._buffer.height - item.rows:
            self._buffer, self._buffer_start = _slice_of(self.path, start, self._rows_worth_reading(key)), start
        return _checked(self._buffer.slice(start - self._buffer_start, item.rows), item, self.table, self.path)

    def place(self, key: str) -> RowsAt:
        """Return where an item's rows lie, in a table that is stored in its items' order."""
        return RowsAt(self.path, self._starts[key], self.items[key], self.table)

    def close(self) -> None:
        self._sorted, self._buffer = None, pl.DataFrame()
        self._open.close()

    @cached_property
    def _starts(self) -> dict[str, int]:
        return starts_of(self.items)

    @cached_property
    def _bytes_per_row(self) -> float:
        return self.path.stat().st_size / max(sum(item.rows for item in self.items.values()), 1)

    @property
    def _batch_rows(self) -> int:
        return min(_BATCH_ROWS, 1 + int(_BATCH_STORED_BYTES / self._bytes_per_row))

    def _is_large(self, item: ItemRecord) -> bool:
        return item.rows * self._bytes_per_row >= _LARGE_ITEM_BYTES or item.rows >= _LARGE_ITEM_ROWS

    def _rows_worth_reading(self, key: str) -> int:
        """Return how many rows to read: the item's own, and up to a batch of the small items that follow it."""
        own, *later = dropwhile(lambda item: item.key != key, self.items.values())
        ends = accumulate((item.rows for item in takewhile(lambda item: not self._is_large(item), later)), initial=0)
        return own.rows + max(takewhile(lambda end: end <= self._batch_rows, ends))

    def _buffer_sorted(self, start: int, stop: int) -> None:
        if self._sorted is None or start < self._buffer_start:
            assert self._connect, "this partition was opened without a database"
            self.close()
            self._sorted, self._buffer_start = self._in_items_order(self._open.enter_context(self._connect())), 0
        batches, reached = [self._buffer] if self._buffer.height else [], self._buffer_start + self._buffer.height
        while reached < stop and (batch := next(self._sorted, None)) is not None:
            if reached <= start:  # Rows that are only passed over are let go at once.
                batches, self._buffer_start = [], reached
            batches.append(batch)
            reached += batch.height
        joined = pl.concat(batches) if batches else pl.DataFrame(schema=self.table.schema)
        self._buffer, self._buffer_start = joined.slice(start - self._buffer_start), start

    def _in_items_order(self, connection: "DuckDBPyConnection") -> Iterator[pl.DataFrame]:
        import duckdb

        item = self.table.key[0]
        query = f"""select stored.* from read_parquet(?, hive_partitioning = false) stored
                    join unnest(?::varchar[]) with ordinality as _({item}, turn) using ({item})
                    order by turn, {", ".join(self.table.key)}"""
        try:
            rows = connection.sql(query, params=[literal_pattern(self.path), list(self.items)])
            yield from map(pl.DataFrame, rows.to_arrow_reader(self._batch_rows))
        except (duckdb.Error, OSError) as error:
            raise _unreadable(self.path, error) from error


def _slice_of(path: Path, start: int, count: int) -> pl.DataFrame:
    try:
        with path.open("rb") as file:
            return pl.scan_parquet(file).slice(start, count).collect()
    except (pl.exceptions.PolarsError, OSError) as error:
        raise _unreadable(path, error) from error


def _unreadable(path: Path, error: Exception) -> MachineFault:
    return MachineFault(
        f"{path} cannot be read ({error}). Make it again with `typecase run --redo {path.parent.name}`."
    )


def _checked(rows: pl.DataFrame, item: ItemRecord, table: Table, path: Path) -> pl.DataFrame:
    if rows.height != item.rows or not (rows[table.key[0]] == item.key).all():
        raise MachineFault(f"{path} was replaced while it was being read. Run again.")
    return table.filled(rows).rechunk()


def held_items(home: Home, table: Table, partitions: Iterable[str]) -> Iterator[ItemRecord]:
    """Yield the record of each item that was not rejected, reading only the footers."""
    return (item for key in partitions for item in Partition(home, table, key).items.values() if not item.error)
