"""Prints the result of `typecase sql`."""

import csv
import shutil
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from typecase.errors import BadSetting
from typecase.home import Home
from typecase.home.database import copy_views, scratch_database
from typecase.wording import as_cell

_TABLE_ROWS, _BATCH_ROWS = 200, 2048


def print_query(home: Home, query: str, style: str) -> None:
    """Run the query on the home's views, and print its result as a table, JSON Lines or CSV."""
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    with scratch_database() as connection, _ended_by_ctrl_c():
        if not copy_views(home, connection):
            connection.execute(_declared_views(home))
        try:
            result = connection.sql(query)
            if result is None:
                return
            if style == "jsonl":
                sys.stdout.writelines(f"{line}\n" for (line,) in _rows(result, "to_json(typecase_result)"))
            elif style == "csv":
                _print_csv(result)
            else:
                result.show(max_rows=_TABLE_ROWS, max_width=shutil.get_terminal_size((200, 0)).columns)
        except duckdb.Error as error:
            raise BadSetting(f'The query failed. `typecase sql "show tables"` lists the tables.\n{error}') from error


def _declared_views(home: Home) -> str:
    """Return the SQL that defines the views, for a home whose database could not supply them."""
    from orchestration.pipelines import TABLES
    from typecase.home.views import refresh_if_writable, view_definitions

    refresh_if_writable(home, TABLES)
    return view_definitions(home, TABLES)


@contextmanager
def _ended_by_ctrl_c() -> Iterator[None]:
    """Let Ctrl-C kill the process, as DuckDB can swallow Python's interrupt. A query changes nothing in the home."""
    before = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _print_csv(result: duckdb.DuckDBPyRelation) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(as_cell, result.columns))
    is_text = [str(kind).startswith(("VARCHAR", "ENUM")) for kind in result.types]
    # DuckDB spells lists, dates and floats as it would read them back, and Python does not.
    for row in _rows(result, "columns(*)::varchar"):
        writer.writerow(as_cell(cell) if text else cell for cell, text in zip(row, is_text, strict=True))


def _rows(result: duckdb.DuckDBPyRelation, cells: str) -> Iterator[tuple[Any, ...]]:
    selected = result.query("typecase_result", f"select {cells} from typecase_result")
    assert selected is not None
    try:
        for batch in selected.to_arrow_reader(_BATCH_ROWS):
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
    except OSError as error:  # Arrow's name for any fault that comes after the first batch.
        raise duckdb.Error(str(error)) from error
