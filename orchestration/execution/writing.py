"""Writes a partition's Parquet file with DuckDB, under a temporary name. Workers do this, so it imports no Dagster."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import duckdb
import polars as pl

from typecase.errors import MachineFault
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.database import quoted
from typecase.home.files import unfinished_name
from typecase.home.storage import MANIFEST_KEY, ItemRecord, Manifest, partition_path
from typecase.home.views import DUCKDB_CONFIG

Batch = tuple[ItemRecord, pl.DataFrame | None]
"""An item's record with its rows, which are None if there are none to write."""
Written = tuple[ItemRecord, pl.DataFrame | Path | None]
"""A batch whose rows may be in a file from `write_piece`."""

# DuckDB's cache would go on serving a file that has been replaced under the same name.
DATABASE_CONFIG = {**DUCKDB_CONFIG, "threads": "1", "enable_external_file_cache": "false"}
# Row groups are small, as the viewer and the search read a whole group to show a few rows.
_ROW_GROUP_BYTES = 1 << 20
_MAX_ROWS_IN_GROUP = 122_880


@dataclass(frozen=True)
class Staged:
    """A partition that is ready to be published."""

    manifest: Manifest
    file: Path | None = None
    """The new file under its temporary name, or None when the stored file is already right."""
    has_preview: bool = False
    """Whether the partition's first rows go into Dagster's event log."""

    def discard(self) -> None:
        if self.file:
            self.file.unlink(missing_ok=True)


def stage(home: Home, table: Table, key: str, recipe: dict[str, str], batches: Iterable[Written]) -> Staged:
    """Stream the batches to a temporary file beside the partition's own."""
    target = partition_path(home, table, key)
    with disk_faults(target), ExitStack() as leftovers:
        # The manifest goes in the footer, and DuckDB wants it before the first row, so rows wait in a spool.
        leftovers.callback((spool := unfinished_name(target)).unlink, missing_ok=True)
        manifest = Manifest(recipe, _spool(table, batches, spool))
        file = unfinished_name(target)
        try:
            with sorting_database(home) if table.stored_by else _streaming_database().cursor() as connection:
                _write(connection, table, spool, manifest, file)
        except BaseException:
            file.unlink(missing_ok=True)
            raise
    return Staged(manifest, file)


def write_piece(rows: pl.DataFrame, path: Path) -> None:
    """Write an item's rows in the form that the spool takes, so that they are copied into it and not converted."""
    with path.open("wb") as file:
        rows.write_ipc(file, compat_level=pl.CompatLevel.oldest())


def sorting_database(home: Home) -> duckdb.DuckDBPyConnection:
    """Return a new database that may spill. No two may share a folder for that, and each removes its own."""
    return duckdb.connect(config={**DATABASE_CONFIG, "temp_directory": str(home.path / f".spill-{uuid.uuid4().hex}")})


@cache
def _streaming_database() -> duckdb.DuckDBPyConnection:
    """Return this process's database for copying rows in their order. Opening one costs more than a small table."""
    return duckdb.connect(config={**DATABASE_CONFIG, "temp_directory": ""})


def _spool(table: Table, batches: Iterable[Written], spool: Path) -> dict[str, ItemRecord]:
    """Write the batches' rows to an Arrow stream on disk, and return each item's record by its key."""
    import pyarrow as pa  # type: ignore[import-untyped]

    records = {}
    with pa.ipc.new_stream(str(spool), pl.DataFrame(schema=table.schema).to_arrow().schema) as writer:
        for record, rows in batches:
            records[record.key] = record
            if isinstance(rows, Path):
                with pa.OSFile(str(rows)) as piece:
                    writer.write_table(pa.ipc.open_file(piece).read_all())
            elif rows is not None and rows.height:
                writer.write_table(rows.to_arrow())
    return records


def _write(connection: duckdb.DuckDBPyConnection, table: Table, spool: Path, manifest: Manifest, file: Path) -> None:
    import pyarrow as pa

    group_rows = min(_MAX_ROWS_IN_GROUP, max(1, manifest.rows * _ROW_GROUP_BYTES // spool.stat().st_size))
    order = f"order by {', '.join((table.stored_by, *table.key))}" if table.stored_by else ""
    with pa.OSFile(str(spool)) as stream:
        connection.register("rows", pa.ipc.open_stream(stream))
        connection.execute(
            f"""copy (from rows {order}) to {quoted(str(file))} (format parquet, compression zstd,
                row_group_size {group_rows}, kv_metadata {{{MANIFEST_KEY}: ?}})""",
            [manifest.to_json()],
        )


@contextmanager
def disk_faults(target: Path) -> Iterator[None]:
    """Turn a failure to write into a `MachineFault` that names the file."""
    try:
        yield
    except (OSError, duckdb.IOException) as error:
        raise MachineFault(
            f"{target} could not be written: {error}. Check the disk's free space and permissions, and run again."
        ) from error
