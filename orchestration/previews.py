"""What the Dagster UI shows of a partition: its first rows, and a picture of its first item."""

import base64
import pkgutil
from typing import Any

import dagster as dg
import duckdb

from orchestration.execution.workers import Workers
from orchestration.pipelines import TABLES
from typecase.errors import BadInput
from typecase.graph.plans import Plan
from typecase.graph.steps import Step
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.storage import Manifest, Partition, partition_path
from typecase.home.views import quoted_file, table_views

# Previews live in Dagster's event log, so they are kept small.
_PREVIEW_ROWS, _MAX_CELL_CHARACTERS = 5, 160


def first_picture(step: Step, plan: Plan, made: Partition, workers: Workers) -> dict[str, dg.MarkdownMetadataValue]:
    """Return, as asset metadata, a picture of the partition's first item that has rows, if the step declares one."""
    if not step.picture or not (key := next((item.key for item in made.items.values() if item.rows), None)):
        return {}
    item = next(task.item for task in plan.tasks if task.item.key == key)
    # A worker draws it, as it has the libraries loaded and the memory for a page.
    (markdown,) = workers.map(_draw, [(step.picture, made.rows(key), *item.arguments())], lambda _: "Not drawn.")
    return {"picture": dg.MetadataValue.md(f"`{key}`\n\n{markdown}")}


def _draw(job: tuple[Any, ...]) -> str:
    function, *arguments = job
    try:
        return f"![](data:image/jpeg;base64,{base64.b64encode(pkgutil.resolve_name(function)(*arguments)).decode()})"
    except BadInput as error:
        return f"Not drawn: {error}"


def preview(
    connection: duckdb.DuckDBPyConnection, home: Home, table: Table, key: str, manifest: Manifest
) -> list[dg.TableRecord]:
    """Return the partition's first rows, with long cells cut short."""
    first = next((item.key for item in manifest.items.values() if item.rows), None)
    if first is None:
        return []
    read = [other for other in TABLES if other.name in (table.name, *table.view_reads)]
    connection.execute(table_views(read, {other.name: quoted_file(partition_path(home, other, key)) for other in read}))
    cells = ", ".join(f'left("{column.name}"::varchar, {_MAX_CELL_CHARACTERS})' for column in table.columns)
    # A view costs a join, which one item's rows keep small.
    only, values = (f"where {table.key[0]} = ? order by {', '.join(table.key)}", [first]) if table.view else ("", [])
    rows = connection.execute(f"select {cells} from {table.name} {only} limit {_PREVIEW_ROWS}", values).fetchall()
    return [
        dg.TableRecord({column.name: cell for column, cell in zip(table.columns, row, strict=True)}) for row in rows
    ]
