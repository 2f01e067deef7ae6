"""The first rows of a partition, for the Dagster UI."""

import dagster as dg
import duckdb

from orchestration.pipelines import TABLES
from typecase.catalog import quoted_file, table_views
from typecase.home import Home
from typecase.storage import Manifest, partition_path
from typecase.tables import Table

# Previews live in Dagster's event log, so they are kept small.
_ROWS, _CHARACTERS = 5, 160


def preview(
    connection: duckdb.DuckDBPyConnection, home: Home, table: Table, key: str, manifest: Manifest
) -> list[dg.TableRecord]:
    first = next((item.key for item in manifest.items.values() if item.rows), None)
    if first is None:
        return []
    read = [other for other in TABLES if other.name in (table.name, *table.view_reads)]
    connection.execute(table_views(read, {other.name: quoted_file(partition_path(home, other, key)) for other in read}))
    cells = ", ".join(f'left("{column.name}"::varchar, {_CHARACTERS})' for column in table.columns)
    # A view costs a join, which one item's rows keep small.
    only, values = (f"where {table.key[0]} = ? order by {', '.join(table.key)}", [first]) if table.view else ("", [])
    rows = connection.execute(f"select {cells} from {table.name} {only} limit {_ROWS}", values).fetchall()
    return [
        dg.TableRecord({column.name: cell for column, cell in zip(table.columns, row, strict=True)}) for row in rows
    ]
