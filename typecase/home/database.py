"""Opens DuckDB for a query. Nothing here loads the tables' declarations, which takes longer than most queries."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import entry_points, version
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from typecase.errors import MachineFault
from typecase.home import Home
from typecase.plugins import BOOK_STAGES, GROUPS, NEWSPAPER_STAGES

OFFLINE = {"autoinstall_known_extensions": "false"}
"""The configuration that stops DuckDB from downloading an extension that a query names."""


@contextmanager
def scratch_database() -> Iterator[duckdb.DuckDBPyConnection]:
    """Yield a connection to an empty in-memory DuckDB, which spills to a temporary folder."""
    with (
        damage_reported(),
        TemporaryDirectory(prefix="typecase-") as spill,
        duckdb.connect(config={**OFFLINE, "temp_directory": spill}) as connection,
    ):
        connection.execute("set enable_progress_bar = false")
        yield connection


def copy_views(home: Home, connection: duckdb.DuckDBPyConnection) -> bool:
    """Copy the views of the home's database into `connection`, and tell whether that was possible.

    It is if this release made the database for the home as it now is, and nobody has it open to write. It never
    is while a plugin adds a stage, since a plugin's tables may change without any sign in the home.
    """
    if any(entry_points(group=group) for group in (BOOK_STAGES, NEWSPAPER_STAGES)):
        return False
    record = database_record(home)
    if not (record.exists() and record.read_text().startswith(database_state(home))):
        return False
    try:
        connection.execute(f"attach {quoted(str(home.database))} as made (type duckdb, read_only)")
    except duckdb.Error:
        return False
    # A table that a user added would be copied without its rows.
    holds_only_views = not connection.execute("from duckdb_tables() where database_name = 'made'").fetchall()
    if holds_only_views:
        connection.execute("copy from database made to memory (schema)")
    connection.execute("detach made")
    return holds_only_views


def database_record(home: Home) -> Path:
    """Return the file that holds the state for which the database was made, and then a digest of its views."""
    return home.path / ".catalog-digest"


def database_state(home: Home) -> str:
    """Return what the database's views depend on: the release, the home's path, its tables and the plugins."""
    made = sorted(folder.name for folder in home.tables.glob("*") if any(folder.glob("*.parquet")))
    added = sorted(each.value for group in GROUPS for each in entry_points(group=group))
    return json.dumps([version("typecase"), str(home.path), made, *added])


def quoted(text: str) -> str:
    """Return the text as an SQL string literal."""
    return "'" + text.replace("'", "''") + "'"


@contextmanager
def damage_reported() -> Iterator[None]:
    """Report any DuckDB error in the body as a `MachineFault` about an unreadable table file."""
    try:
        yield
    except duckdb.Error as error:
        raise MachineFault(
            "A table's file could not be read. If a run was replacing it, try again. "
            f"If it is damaged, `typecase run` makes it again.\n{error}"
        ) from error
