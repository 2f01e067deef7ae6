"""A pipeline's stored tables, as subqueries for the engine."""

from collections.abc import Iterable, Mapping

from typecase.catalog import quoted_file
from typecase.home import Home
from typecase.storage import partition_path
from typecase.tables import Table


def renamed_rows(home: Home, table: Table, partitions: Iterable[str], names: Mapping[str, str]) -> str:
    """`names` maps the engine's names for columns to the table's."""
    engine_names = {own: engine for engine, own in names.items()}
    columns = ", ".join(f'"{name}" as "{engine_names.get(name, name)}"' for name in table.schema)
    return f"(select {columns} from read_parquet([{_files(home, table, partitions)}], hive_partitioning = false))"


def placed_rows(home: Home, table: Table, shards: Iterable[str]) -> str:
    """Each row with its `shard`, and its `file_row_number` there."""
    return f"""(select *, parse_filename(filename, true) as shard from read_parquet(
        [{_files(home, table, shards)}], hive_partitioning = false, filename = true, file_row_number = true))"""


def _files(home: Home, table: Table, partitions: Iterable[str]) -> str:
    return ", ".join(quoted_file(partition_path(home, table, key)) for key in partitions)
