"""The event log of a home on one machine: Dagster's single SQLite file, through connections that stay open.

Dagster's own class makes an engine and a connection for each query, and a step takes about a hundred queries.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as db
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage

_BUSY_SECONDS = 30
# This keeps the write-ahead log near 1 MB, within the free space that a command asks for before a run.
_PAGES_BETWEEN_CHECKPOINTS = 250


class EventLog(ConsolidatedSqliteEventLogStorage):
    """The class that `dagster.yaml` names. Its file and schema are Dagster's, so either class opens the other's."""

    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engine = db.create_engine("sqlite://", creator=self._open, poolclass=db.QueuePool, max_overflow=-1)
        # Only what exists is remembered, as a migration may add to the schema.
        self._known_tables: set[str] = set()
        self._known_columns: set[str] = set()
        self._file = Path(base_dir, "event_log.db").absolute()
        super().__init__(base_dir, inst_data)

    def _open(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._file, _BUSY_SECONDS, check_same_thread=False)
        # A power cut may then lose the last events, which the next run records again. It cannot damage the file.
        connection.execute("pragma synchronous = normal")
        connection.execute(f"pragma wal_autocheckpoint = {_PAGES_BETWEEN_CHECKPOINTS}")
        return connection

    @contextmanager
    def index_connection(self) -> Iterator[db.Connection]:
        with self._engine.begin() as connection:
            yield connection
            driver = connection.connection.driver_connection
            has_written = driver and driver.in_transaction
        if has_written:
            # The UI follows a run by watching this file, but a commit changes only the write-ahead log beside it.
            with suppress(OSError):
                os.utime(self._file)

    def run_connection(self, run_id: str | None) -> AbstractContextManager[db.Connection]:
        return self.index_connection()

    def has_table(self, table_name: str) -> bool:
        if table_name not in self._known_tables:
            self._known_tables = set(db.inspect(self._engine).get_table_names())
        return table_name in self._known_tables

    def has_asset_key_col(self, column_name: str) -> bool:
        if column_name not in self._known_columns and super().has_asset_key_col(column_name):
            self._known_columns.add(column_name)
        return column_name in self._known_columns

    def dispose(self) -> None:
        super().dispose()  # type: ignore[no-untyped-call]
        self._engine.dispose()
