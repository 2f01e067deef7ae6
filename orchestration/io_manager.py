"""The IO manager: DuckDB writes one Parquet file for each asset and partition, and reads it back into Polars."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import dagster as dg
import duckdb
import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]
from dagster_duckdb import DuckDBResource
from pydantic import PrivateAttr

from orchestration.execution import checkpoints
from orchestration.execution.items import Batch
from orchestration.pipelines import PIPELINES, TABLES, step_named
from orchestration.previews import preview
from orchestration.tags import is_of_command
from orchestration.versions import observe_for_run
from typecase.errors import MachineFault
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.database import quoted
from typecase.home.files import publish, unfinished_name
from typecase.home.storage import MANIFEST_KEY, ItemRecord, Manifest, Partition, partition_path
from typecase.home.views import DUCKDB_CONFIG, refresh_database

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


class ParquetIOManager(dg.ConfigurableIOManager):
    home: str
    database: DuckDBResource
    _connection: duckdb.DuckDBPyConnection = PrivateAttr()

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["ParquetIOManager"]:
        """Open DuckDB for a whole run, and refresh the database after it. Each costs more than a small step does."""
        if context.run and context.instance:
            observe_for_run(context.instance, Home(Path(self.home)), context.run, PIPELINES)
        with self.database.get_connection() as self._connection:
            yield self
        # A command refreshes the database itself, when its last run has ended.
        if not context.run or not is_of_command(context.run):
            refresh_database(Home(Path(self.home)), TABLES)

    def partition(self, table: Table, key: str) -> Partition:
        """Return a reader of one of the table's partitions."""
        return Partition(Home(Path(self.home)), table, key, self._connection.cursor)

    def stage(self, stored: Partition, recipe: dict[str, str], batches: Iterable[Batch]) -> Staged:
        """Stream the batches to a temporary file, as Dagster needs their data version before `handle_output`."""
        with _disk_faults(stored.path), _scratch_beside(stored.path) as spool:
            # The manifest goes in the footer, and DuckDB wants it before the first row, so rows wait in a spool.
            manifest = Manifest(recipe, _spool(stored.table, batches, spool))
            file = unfinished_name(stored.path)
            try:
                self._write(stored.table, spool, manifest, file)
            except BaseException:
                file.unlink(missing_ok=True)
                raise
        return Staged(manifest, file)

    def handle_output(self, context: dg.OutputContext, obj: Staged | None) -> None:
        """Publish the staged file, delete its checkpoints, and record its counts and preview."""
        if obj is None:
            return
        home, table = Home(Path(self.home)), step_named(context.asset_key.path[-1])[1].table
        key = context.asset_partition_key
        path = partition_path(home, table, key)
        with _disk_faults(path):
            if obj.file:
                publish(obj.file, path)
            checkpoints.clear(path)
        with self._connection.cursor() as connection:
            # The transaction is never committed, so the preview's views vanish with the cursor.
            connection.begin()
            first_rows = preview(connection, home, table, key, obj.manifest) if obj.has_preview else None
        context.add_output_metadata(
            {
                "dagster/partition_row_count": obj.manifest.rows,
                "items": len(obj.manifest.items),
                "rejects": len(obj.manifest.rejects),
                "file": dg.MetadataValue.path(path.relative_to(home.path)),
            }
        )
        if first_rows is not None:
            context.add_output_metadata({"preview": dg.MetadataValue.table(first_rows) if first_rows else "no rows"})

    def load_input(self, context: dg.InputContext) -> list[Partition]:
        """Give an asset that depends on a table readers of its partitions, which load one item at a time."""
        table = step_named(context.asset_key.path[-1])[1].table
        return [self.partition(table, key) for key in sorted(context.asset_partition_keys)]

    def _write(self, table: Table, spool: Path, manifest: Manifest, file: Path) -> None:
        group_rows = min(_MAX_ROWS_IN_GROUP, max(1, manifest.rows * _ROW_GROUP_BYTES // spool.stat().st_size))
        order = f"order by {', '.join((table.stored_by, *table.key))}" if table.stored_by else ""
        with self._connection.cursor() as connection, pa.OSFile(str(spool)) as stream:
            connection.register("rows", pa.ipc.open_stream(stream))
            connection.execute(
                f"""copy (from rows {order}) to {quoted(str(file))} (format parquet, compression zstd,
                    row_group_size {group_rows}, kv_metadata {{{MANIFEST_KEY}: ?}})""",
                [manifest.to_json()],
            )


def parquet_io_manager(home: Home) -> ParquetIOManager:
    config = {**DUCKDB_CONFIG, "threads": "1", "temp_directory": str(home.path / "spill")}
    # DuckDB's cache would go on serving a file that has been replaced under the same name.
    config["enable_external_file_cache"] = "false"
    return ParquetIOManager(home=str(home.path), database=DuckDBResource(database=":memory:", connection_config=config))


def _spool(table: Table, batches: Iterable[Batch], spool: Path) -> dict[str, ItemRecord]:
    """Write the batches' rows to an Arrow stream on disk, and return each item's record by its key."""
    records = {}
    with pa.ipc.new_stream(str(spool), pl.DataFrame(schema=table.schema).to_arrow().schema) as writer:
        for record, rows in batches:
            records[record.key] = record
            if rows is not None and rows.height:
                writer.write_table(rows.to_arrow())
    return records


@contextmanager
def _scratch_beside(target: Path) -> Iterator[Path]:
    scratch = unfinished_name(target)
    try:
        yield scratch
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def _disk_faults(target: Path) -> Iterator[None]:
    """Turn a failure to write into a `MachineFault` that names the file."""
    try:
        yield
    except (OSError, duckdb.IOException) as error:
        raise MachineFault(
            f"{target} could not be written: {error}. Check the disk's free space and permissions, and run again."
        ) from error
