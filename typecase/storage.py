"""A partition on disk: one Parquet file, whose footer says what each item's rows were made from."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import polars as pl
import xxhash

from typecase.errors import MachineFault
from typecase.home import Home
from typecase.tables import Table

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

WHOLE_COLLECTION = "all"
MANIFEST_KEY = "typecase"
_BATCH_ROWS, _BATCH_STORED_BYTES = 2048, 2 << 20
_MOST_ROWS_SKIPPED = 50_000
# Below these, decoding a whole row group for one item costs more than it saves.
_LEAST_BYTES_LEFT_TO_WORKERS, _LEAST_ROWS_LEFT_TO_WORKERS = 60_000, 4000

Connect = Callable[[], AbstractContextManager["DuckDBPyConnection"]]


@dataclass(frozen=True, slots=True)
class ItemRecord:
    key: str
    source: str
    fingerprint: str
    """Of the code version, settings, model and inputs that made the rows."""
    digest: str = ""
    """Of the rows themselves."""
    rows: int = 0
    language: str | None = None
    error: str | None = None
    checksum: str | None = None
    """Of the source's content, for later steps that read the source again."""
    seconds: float | None = field(default=None, compare=False)
    """How long its rows took to compute, where that is known."""


@dataclass(frozen=True)
class Manifest:
    recipe: dict[str, str]
    """The code version, settings and model, by name."""
    items: dict[str, ItemRecord]
    """In the order of their rows."""

    @property
    def data_version(self) -> str:
        return digest_of([(item.key, item.digest, item.error) for item in self.items.values()])

    @property
    def rows(self) -> int:
        return sum(item.rows for item in self.items.values())

    @property
    def rejects(self) -> list[ItemRecord]:
        return [item for item in self.items.values() if item.error]

    def to_json(self) -> str:
        return json.dumps({"recipe": self.recipe, "items": [asdict(item) for item in self.items.values()]})


def digest_of(value: object) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(value, sort_keys=True).encode())


def rows_digest(rows: pl.DataFrame) -> str:
    return xxhash.xxh3_64_hexdigest(row_hashes(rows))


def row_hashes(rows: pl.DataFrame) -> bytes:
    # Polars may hash differently in another release, which costs one needless recomputation and no more.
    return rows.hash_rows().to_numpy().tobytes()


def literal_pattern(path: Path) -> str:
    """DuckDB reads every path as a glob pattern."""
    return "".join(f"[{character}]" if character in "[*?" else character for character in str(path))


def partition_path(home: Home, table: Table, partition: str) -> Path:
    return home.tables / table.name / f"{partition}.parquet"


def starts_of(items: dict[str, ItemRecord]) -> dict[str, int]:
    """Each item's first row."""
    return dict(zip(items, accumulate((item.rows for item in items.values()), initial=0), strict=False))


def read_manifest(file: BinaryIO) -> Manifest | None:
    try:
        stored = json.loads(pl.read_parquet_metadata(file)[MANIFEST_KEY])
    except (KeyError, pl.exceptions.ComputeError):
        return None
    return Manifest(stored["recipe"], {item["key"]: ItemRecord(**item) for item in stored["items"]})


@dataclass(frozen=True)
class RowsAt:
    """Where an item's rows lie, for a worker to read them itself."""

    path: Path
    start: int
    item: ItemRecord
    key_column: str

    def read(self) -> pl.DataFrame:
        try:
            with self.path.open("rb") as file:
                rows = pl.scan_parquet(file).slice(self.start, self.item.rows).collect().rechunk()
        except (pl.exceptions.PolarsError, OSError) as error:
            raise _unreadable(self.path, error) from error
        return _checked(rows, self.item, self.key_column, self.path)


class Partition:
    """Reads one stored partition an item at a time. Items read in their stored order cost one scan."""

    def __init__(self, home: Home, table: Table, partition: str, connect: Connect | None = None) -> None:
        self.table = table
        self.path = partition_path(home, table, partition)
        self._connect = connect
        self._open = ExitStack()
        self._batches: Iterator[pl.DataFrame] | None = None
        self._position = 0

    @cached_property
    def manifest(self) -> Manifest | None:
        """None when the file is absent or damaged: either way it has to be made."""
        try:
            with self.path.open("rb") as file:
                return read_manifest(file)
        except FileNotFoundError:
            return None

    @property
    def items(self) -> dict[str, ItemRecord]:
        return self.manifest.items if self.manifest else {}

    @cached_property
    def _held(self) -> pl.DataFrame:
        """Rows that were read and not yet asked for."""
        return pl.DataFrame(schema=self.table.schema)

    @cached_property
    def _starts(self) -> dict[str, int]:
        return starts_of(self.items)

    def rows_or_place(self, key: str) -> pl.DataFrame | RowsAt:
        """Large items are left to the workers, as reading and sending them would make the parent the slowest."""
        item = self.items[key]
        if self.table.stored_by or (
            item.rows * self._bytes_per_row < _LEAST_BYTES_LEFT_TO_WORKERS and item.rows < _LEAST_ROWS_LEFT_TO_WORKERS
        ):
            return self.rows(key)
        return RowsAt(self.path, self._starts[key], item, self.table.key[0])

    @cached_property
    def _bytes_per_row(self) -> float:
        return self.path.stat().st_size / max(sum(item.rows for item in self.items.values()), 1)

    def rows(self, key: str) -> pl.DataFrame:
        start, count = self._starts[key], self.items[key].rows
        if not count:
            return self._held.clear()
        if self._batches is None or not 0 <= start - self._position <= _MOST_ROWS_SKIPPED:
            self._batches = self._scan(start)
        held, skip = [self._held], start - self._position
        height = self._held.height
        while height < skip + count and (batch := next(self._batches, None)) is not None:
            if height <= skip:
                # Rows that are only passed over are let go at once.
                held, skip, height = [], skip - height, 0
            held.append(batch)
            height += batch.height
        joined = pl.concat(held)
        rows, self._held, self._position = joined.slice(skip, count), joined.slice(skip + count), start + count
        return _checked(rows, self.items[key], self.table.key[0], self.path).rechunk()

    def close(self) -> None:
        self._batches = None
        self._open.close()

    def _scan(self, start: int) -> Iterator[pl.DataFrame]:
        assert self._connect, "this partition was opened for its manifest alone"
        self.close()
        self._held, self._position = self._held.clear(), start
        return self._read(self._open.enter_context(self._connect()), start)

    def _read(self, connection: "DuckDBPyConnection", start: int) -> Iterator[pl.DataFrame]:
        import duckdb

        query = """select * exclude (file_row_number)
                   from read_parquet(?, file_row_number = true, hive_partitioning = false)
                   where file_row_number >= ?"""
        values: list[object] = [literal_pattern(self.path), start]
        if self.table.stored_by:
            query = f"""select stored.* from read_parquet(?, hive_partitioning = false) stored
                        join unnest(?::varchar[]) with ordinality as _({self.table.key[0]}, turn)
                        using ({self.table.key[0]}) order by turn, {", ".join(self.table.key)} offset ?"""
            values.insert(1, list(self.items))
        try:
            batch_rows = min(_BATCH_ROWS, 1 + int(_BATCH_STORED_BYTES / self._bytes_per_row))
            reader = connection.sql(query, params=values).to_arrow_reader(batch_rows)
            yield from map(pl.DataFrame, reader)
        except (duckdb.Error, OSError) as error:
            raise _unreadable(self.path, error) from error


def _unreadable(path: Path, error: Exception) -> MachineFault:
    return MachineFault(
        f"{path} cannot be read ({error}). Make it again with `typecase run --redo {path.parent.name}`."
    )


def _checked(rows: pl.DataFrame, item: ItemRecord, key_column: str, path: Path) -> pl.DataFrame:
    if rows.height != item.rows or not (rows[key_column] == item.key).all():
        raise MachineFault(f"{path} was replaced while it was being read. Run again.")
    return rows


def held_items(home: Home, table: Table, partitions: Iterable[str]) -> Iterator[ItemRecord]:
    """The items that were made without a fault, from the footers alone."""
    return (item for key in partitions for item in Partition(home, table, key).items.values() if not item.error)
