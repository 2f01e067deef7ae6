"""The IO manager: it publishes the Parquet file that a worker has written for a partition, and opens stored ones."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
import duckdb
from dagster_duckdb import DuckDBResource
from pydantic import PrivateAttr

from orchestration.execution import checkpoints
from orchestration.execution.writing import DATABASE_CONFIG, Staged, disk_faults
from orchestration.pipelines import PIPELINES, TABLES, step_named
from orchestration.previews import preview
from orchestration.tags import is_of_command
from orchestration.versions import observe_for_run
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.files import publish
from typecase.home.storage import Partition, digest_of, partition_path
from typecase.home.views import refresh_database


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

    def handle_output(self, context: dg.OutputContext, obj: Staged | None) -> None:
        """Publish the staged file, delete its checkpoints, and record its counts and preview."""
        if obj is None:
            return
        home, table = Home(Path(self.home)), step_named(context.asset_key.path[-1])[1].table
        key = context.asset_partition_key
        path = partition_path(home, table, key)
        with disk_faults(path):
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


def parquet_io_manager(home: Home) -> ParquetIOManager:
    return ParquetIOManager(home=str(home.path), database=home_database(home))


def home_database(home: Home) -> DuckDBResource:
    """Return the home's in-memory DuckDB. It has a name, so runs share it for as long as any connection is open."""
    config = {**DATABASE_CONFIG, "temp_directory": str(home.spill)}
    return DuckDBResource(database=f":memory:{digest_of(str(home.path))}", connection_config=config)
