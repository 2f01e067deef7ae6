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


def read_manifest(file: BinaryIO) -> Manifest | None:
    try:
        stored = json.loads(pl.read_parquet_metadata(file)[MANIFEST_KEY])
    except (KeyError, pl.exceptions.ComputeError):
        return None
    return Manifest(stored["recipe"], {item["key"]: ItemRecord(**item) for item in stored["items"]})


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
        return dict(zip(self.items, accumulate((item.rows for item in self.items.values()), initial=0), strict=False))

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
        if rows.height != count or not (rows[self.table.key[0]] == key).all():
            raise MachineFault(f"{self.path} was replaced while it was being read. Run again.")
        return rows.rechunk()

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
            rows = sum(item.rows for item in self.items.values())
            batch_rows = min(_BATCH_ROWS, 1 + rows * _BATCH_STORED_BYTES // self.path.stat().st_size)
            reader = connection.sql(query, params=values).to_arrow_reader(batch_rows)
            yield from map(pl.DataFrame, reader)
        except (duckdb.Error, OSError) as error:
            raise MachineFault(
                f"{self.path} cannot be read ({error}). Make it again with `typecase run --redo {self.table.name}`."
            ) from error


def held_items(home: Home, table: Table, partitions: Iterable[str]) -> Iterator[ItemRecord]:
    """The items that were made without a fault, from the footers alone."""
    return (item for key in partitions for item in Partition(home, table, key).items.values() if not item.error)
