"""DuckDB views over a home's Parquet files."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

from typecase.graph.tables import TEXT, Column, Table, sql_type
from typecase.home import Home
from typecase.home.database import OFFLINE, damage_reported, database_record, database_state, quoted, scratch_database
from typecase.home.files import replacing, write_text
from typecase.home.storage import MANIFEST_KEY, digest_of, literal_pattern

DUCKDB_CONFIG = {**OFFLINE, "memory_limit": "1GB"}

REJECTS = Table(
    "rejects",
    "Every item that failed. A rejected item has no rows in that asset or after it.",
    ("item", "asset"),
    (
        Column("source", TEXT, "The item's file or folder.", "source"),
        Column("asset", TEXT, "The asset at which it failed."),
        Column("reason", TEXT, "The cause, and the remedy."),
        Column("item", TEXT, "The id of the volume, issue or scan."),
    ),
)


@contextmanager
def connect(home: Home, tables: Sequence[Table]) -> Iterator[duckdb.DuckDBPyConnection]:
    """Yield a connection with a view of each table, which works wherever the home now lies."""
    with scratch_database() as connection:
        connection.execute(view_definitions(home, tables))
        yield connection


def refresh_database(home: Home, tables: Sequence[Table]) -> None:
    """Bring `catalog.duckdb` up to date. It is replaced whole, so whoever has it open is not disturbed."""
    state, views, record = database_state(home), _portable_definitions(home, tables), database_record(home)
    if home.database.exists() and record.exists() and record.read_text() == state + digest_of(views):
        return
    with replacing(home.database) as scratch, duckdb.connect(config=dict(DUCKDB_CONFIG)) as connection:
        # The older storage version lets older clients open the file.
        connection.execute(f"attach {quoted(str(scratch))} as made (type duckdb, storage_version 'v1.2.0'); use made")
        with damage_reported():
            connection.execute(f"begin; {views}; commit")
    write_text(record, state + digest_of(views))


def refresh_if_writable(home: Home, tables: Sequence[Table]) -> None:
    """Refresh the database, as after a move, unless the home is read-only: reading it needs no right to write."""
    if os.access(home.path, os.W_OK):
        refresh_database(home, tables)


def view_definitions(home: Home, tables: Sequence[Table]) -> str:
    """Return the SQL that creates a view of each table, and of the rejects, at the home's present path."""
    made = _written_tables(home, tables)
    patterns = {name: quoted(f"{literal_pattern(home.tables / name)}/*.parquet") for name in made}
    return f"{table_views(tables, patterns)};\ncreate view rejects as {_rejects(patterns)}"


def _portable_definitions(home: Home, tables: Sequence[Table]) -> str:
    """Return views that read the tables beside their own database, wherever the home has been copied or moved.

    A file's pattern has to be a constant, and the only one that tells where the open database lies is the default of
    `temp_directory`. It says nothing of a database that is attached, so such a one checks that it is where it was made.
    """
    spill = f"/{home.database.name}.tmp"
    opened = "replace(current_setting('temp_directory'), '\\', '/')"
    folder = (
        f"case when ends_with('/' || {opened}, '{spill}') then left({opened}, {1 - len(spill)}) "
        f"else {quoted(home.path.as_posix() + '/')} end"
    )
    literal = rf"regexp_replace({folder}, '([\[*?])', '[\1]', 'g')"
    patterns = {name: f"{literal} || 'tables/{name}/*.parquet'" for name in _written_tables(home, tables)}
    own_schema = f"home_{digest_of(str(home.path))}"
    advice = " would read the tables of another home. Open it by itself, or run `typecase status` on its home."
    is_at_home = f"""(
        select count(error(path || '{advice}')) = 0 from duckdb_databases() join duckdb_schemas() using (database_name)
        where schema_name = '{own_schema}' and starts_with(path, '/') and path <> {folder} || '{home.database.name}')"""
    rejects = f"select * from ({_rejects(patterns)}) where {is_at_home}"
    return (
        f"create schema {own_schema};\n{table_views(tables, patterns, is_at_home)};\ncreate view rejects as {rejects}"
    )


def _written_tables(home: Home, tables: Sequence[Table]) -> list[str]:
    return [table.name for table in tables if any((home.tables / table.name).glob("*.parquet"))]


def table_views(tables: Iterable[Table], files: dict[str, str], condition: str = "") -> str:
    """Return the SQL that creates the views of `tables`.

    `files` has the SQL that names the files of each table that has any. `condition` is applied to all rows.
    """
    statements = ["create schema stored"]
    for table in tables:
        stored = _no_rows(table)
        if table.name in files and table.has_added_columns:
            every = f"read_parquet({files[table.name]}, hive_partitioning = false, union_by_name = true)"
            stored = f"{stored} union all by name select * from {every}"
        elif table.name in files:
            stored = f"select * from read_parquet({files[table.name]}, hive_partitioning = false)"
        stored = f"select * from ({stored}) where {condition}" if condition else stored
        statements.append(f"create view stored.{table.name} as {stored}")
        view = table.view or stored
        if table.view_reads and files.keys() >= {table.name, *table.view_reads}:
            view = f"select * from ({view}) where {table.key[0]} not in ({_items_with_stale_offsets(table, files)})"
        statements.append(f"create view {table.name} as {view}")
    return ";\n".join(statements)


def quoted_file(path: Path) -> str:
    """Return an SQL string that names this file and no other."""
    return quoted(literal_pattern(path))


def _no_rows(table: Table) -> str:
    columns = ", ".join(f'null::{sql_type(kind)} as "{name}"' for name, kind in table.schema.items())
    return f"select {columns} where false"


def _footer_items(files: str, *fields: str) -> str:
    """Return the SQL for these fields of each `ItemRecord` in the files' footers."""
    shape = json.dumps({"items": [dict.fromkeys(fields, "VARCHAR")]})
    return f"""(select unnest(from_json(decode(value), '{shape}').items, recursive := true)
                from parquet_kv_metadata({files}) where key = '{MANIFEST_KEY}')"""


def _items_with_stale_offsets(table: Table, files: dict[str, str]) -> str:
    """Return the SQL for the items whose offsets point into a text that has since been replaced."""
    joins = " ".join(
        f"join {_footer_items(files[name], 'key', 'digest', 'text_from')} {name} using (key)"
        for name in table.view_reads
    )
    digests = ", ".join(f"{name}.digest" for name in table.view_reads)
    # Rows of format 1 do not say what they point into, and stand for as long as that is of format 1 too.
    is_newer = " or ".join(f"{name}.text_from is not null" for name in table.view_reads)
    return f"""select key from {_footer_items(files[table.name], "key", "text_from")} own {joins}
               where coalesce(own.text_from <> concat({digests}), {is_newer})"""


def _rejects(patterns: dict[str, str]) -> str:
    return " union all ".join(
        f"""select source, '{name}' as asset, error as reason, key as item
            from {_footer_items(pattern, "key", "source", "error")} where error is not null"""
        for name, pattern in patterns.items()
    ) or _no_rows(REJECTS)
