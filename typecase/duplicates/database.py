"""The DuckDB in which a collection is joined: it keeps under a memory cap, and spills the rest to disk."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import duckdb
import numpy as np
import polars as pl
from duckdb import DuckDBPyConnection as Database

from typecase.errors import MachineFault
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.database import OFFLINE
from typecase.home.storage import partition_path
from typecase.home.views import quoted_file

BATCH_ROWS = 65_536


@contextmanager
def capped_database(memory_mb: int, spill_in: Path | None = None) -> Iterator[Database]:
    """Yield a DuckDB that keeps under `memory_mb`, and report a lack of memory or disk as a `MachineFault`."""
    try:
        with TemporaryDirectory(prefix=".spill-", dir=spill_in) as spill:
            config = {**OFFLINE, "temp_directory": spill}
            # A sort needs about this much for each of its threads.
            config |= {"memory_limit": f"{memory_mb}MiB", "threads": str(max(1, memory_mb // 1024))}
            with duckdb.connect(config=dict(config)) as database:
                database.execute("set enable_progress_bar = false; set global preserve_insertion_order = false")
                yield database
    except (duckdb.OutOfMemoryException, duckdb.IOException, OSError) as error:
        raise MachineFault(
            "The search for duplicates ran out of memory or disk, or could not read a table. "
            f"Raise duplicates.memory_mb or duplicates.buckets, or free some disk space.\n{error}"
        ) from error


def batches_of(database: Database, query: str, rows: int = BATCH_ROWS) -> Iterator[pl.DataFrame]:
    """Yield a query's rows in batches. It has a cursor of its own, so the database can be used meanwhile."""
    with database.cursor() as cursor:
        yield from map(pl.DataFrame, cursor.sql(query).to_arrow_reader(rows))


def rows_of(database: Database, query: str) -> Iterator[tuple[Any, ...]]:
    """Yield a query's rows as tuples, reading them in batches."""
    for batch in batches_of(database, query):
        yield from batch.iter_rows()


def by_item(database: Database, query: str) -> Iterator[tuple[str, pl.DataFrame]]:
    """Yield each item's id and rows, from a query that is ordered by item."""
    pieces = (piece for batch in batches_of(database, query) for piece in batch.partition_by("item"))
    for item, rows in groupby(pieces, lambda piece: piece["item"][0]):
        yield item, pl.concat(rows)


def store_rows(database: Database, name: str, schema: pl.Schema, rows: Iterable[tuple[Any, ...]]) -> None:
    """Make or replace a table from the rows, a batch at a time."""
    database.execute(f"drop table if exists {name}")
    database.from_arrow(pl.DataFrame(schema=schema).to_arrow()).create(name)
    waiting = iter(rows)
    while batch := list(islice(waiting, BATCH_ROWS)):
        database.from_arrow(pl.DataFrame(batch, schema, orient="row").to_arrow()).insert_into(name)


def number_parts(database: Database) -> "memoryview[int]":
    """Number every part from 1, best place first, in the view `numbered`. Return a zero for each, on disk."""
    database.execute(
        """create or replace table firsts as
           select item, (sum(parts) over (order by place) - parts + 1)::bigint as first, parts
           from (select item, max(part) + 1 as parts from parts group by item) join items using (item);
           create or replace view numbered as select parts.*, first + part as number from parts join firsts using (item)
        """
    )
    ((count,),) = database.sql("select coalesce(sum(parts), 0) from firsts").fetchall()
    return zeros_on_disk(database, count + 1)


def zeros_on_disk(database: Database, count: int) -> "memoryview[int]":
    """Return an array of zeros that is mapped to a file in the database's spill folder, and not held in memory."""
    ((spill,),) = database.sql("select current_setting('temp_directory')").fetchall()
    Path(spill).mkdir(exist_ok=True)
    with TemporaryFile(dir=spill) as file:
        return np.memmap(file, np.int64, "w+", shape=count).data


def renamed_rows(home: Home, table: Table, partitions: Iterable[str], names: Mapping[str, str]) -> str:
    """Return the SQL that reads a table's partitions. `names` maps this package's names for columns to the table's."""
    engine_names = {own: engine for engine, own in names.items()}
    columns = ", ".join(f'"{name}" as "{engine_names.get(name, name)}"' for name in table.schema)
    return f"(select {columns} from read_parquet([{_files(home, table, partitions)}], hive_partitioning = false))"


def placed_rows(home: Home, table: Table, shards: Iterable[str]) -> str:
    """Return the SQL that reads a table's shards, giving each row its `shard` and its `file_row_number` there."""
    return f"""(select *, parse_filename(filename, true) as shard from read_parquet(
        [{_files(home, table, shards)}], hive_partitioning = false, filename = true, file_row_number = true))"""


def _files(home: Home, table: Table, partitions: Iterable[str]) -> str:
    return ", ".join(quoted_file(partition_path(home, table, key)) for key in partitions)
