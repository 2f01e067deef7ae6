"""DuckDB views over a home's Parquet files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

from typecase.connections import OFFLINE, catalog_record, catalog_state, damage_reported, quoted, scratch_database
from typecase.files import replacing, write_text
from typecase.home import Home
from typecase.storage import MANIFEST_KEY, digest_of, literal_pattern
from typecase.tables import TEXT, Column, Table, sql_type

DUCKDB_CONFIG = {**OFFLINE, "memory_limit": "1GB"}

REJECTS = Table(
    "rejects",
    "Every item that failed. A rejected item has no rows in that asset or after it.",
    ("item", "asset"),
    (
        Column("source", TEXT, "The file or folder.", "source"),
        Column("asset", TEXT, "The asset at which it failed."),
        Column("reason", TEXT, "The cause, and the remedy."),
        Column("item", TEXT, "The id of the volume, issue or scan."),
    ),
)


@contextmanager
def connect(home: Home, tables: Sequence[Table]) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection with a view of each table, which works wherever the home now lies."""
    with scratch_database() as connection:
        connection.execute(view_definitions(home, tables))
        yield connection


def refresh_catalog(home: Home, tables: Sequence[Table]) -> None:
    """Bring `catalog.duckdb` up to date. It is replaced whole, so whoever has it open is not disturbed."""
    state, views, record = catalog_state(home), view_definitions(home, tables), catalog_record(home)
    if home.catalog.exists() and record.exists() and record.read_text() == state + digest_of(views):
        return
    with replacing(home.catalog) as scratch, duckdb.connect(config=dict(DUCKDB_CONFIG)) as connection:
        # The older storage version lets older clients open the file.
        connection.execute(f"attach {quoted(str(scratch))} as made (type duckdb, storage_version 'v1.2.0'); use made")
        with damage_reported():
            connection.execute(views)
    write_text(record, state + digest_of(views))


def refresh_if_writable(home: Home, tables: Sequence[Table]) -> None:
    """Mends the catalog of a home that was moved, but reading a home needs no right to write it."""
    if os.access(home.path, os.W_OK):
        refresh_catalog(home, tables)


def view_definitions(home: Home, tables: Sequence[Table]) -> str:
    patterns = {
        table.name: quoted(f"{literal_pattern(home.tables / table.name)}/*.parquet")
        for table in tables
        if any((home.tables / table.name).glob("*.parquet"))
    }
    return f"{table_views(tables, patterns)};\ncreate view rejects as {_rejects(patterns)}"


def table_views(tables: Iterable[Table], files: dict[str, str]) -> str:
    """Views of `tables`, given the SQL that names the files of each one that has any."""
    statements = ["create schema stored"]
    for table in tables:
        stored = _no_rows(table)
        if table.name in files and table.has_added_columns:
            every = f"read_parquet({files[table.name]}, hive_partitioning = false, union_by_name = true)"
            stored = f"{stored} union all by name select * from {every}"
        elif table.name in files:
            stored = f"select * from read_parquet({files[table.name]}, hive_partitioning = false)"
        statements.append(f"create view stored.{table.name} as {stored}")
        statements.append(f"create view {table.name} as {table.view or stored}")
    return ";\n".join(statements)


def quoted_file(path: Path) -> str:
    return quoted(literal_pattern(path))


def _no_rows(table: Table) -> str:
    columns = ", ".join(f'null::{sql_type(kind)} as "{name}"' for name, kind in table.schema.items())
    return f"select {columns} where false"


def _rejects(patterns: dict[str, str]) -> str:
    shape = '{"items": [{"key": "VARCHAR", "source": "VARCHAR", "error": "VARCHAR"}]}'
    return " union all ".join(
        f"""select item.source, '{name}' as asset, item.error as reason, item.key as item from (
                select unnest(from_json(decode(value), '{shape}').items) as item
                from parquet_kv_metadata({pattern}) where key = '{MANIFEST_KEY}'
            ) where item.error is not null"""
        for name, pattern in patterns.items()
    ) or _no_rows(REJECTS)
