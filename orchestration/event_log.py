"""Dagster's event log on one machine: its own SQLite storage, with the connection kept open.

As shipped, that storage builds an engine, compiles its SQL and checkpoints the file again for each of the 300 queries
of a run, which took half the time of a small one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

import sqlalchemy as db
from dagster import EventLogEntry
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage, SqlPollingEventWatcher

from typecase.errors import is_disk_full


class EventLog(ConsolidatedSqliteEventLogStorage):
    @cached_property
    def _engine(self) -> db.Engine:
        url = db.URL.create("sqlite", database=self.get_db_path())  # type: ignore[no-untyped-call]
        engine = db.create_engine(url, connect_args={"timeout": 60}, max_overflow=-1)
        # With a write-ahead log, a power cut then costs the last events and never the file.
        db.event.listen(engine, "connect", lambda connection, _: connection.execute("pragma synchronous = normal"))
        return engine

    @cached_property
    def _watcher(self) -> SqlPollingEventWatcher:
        """The stock one waits for the main file to change, which an open connection puts off."""
        return SqlPollingEventWatcher(self)

    @contextmanager
    def _connect(self) -> Iterator[db.Connection]:
        with self._engine.begin() as connection:
            yield connection

    def store_event(self, event: EventLogEntry) -> None:
        """On a full disk Dagster would print a traceback for every event. The run's own next write reports it once."""
        try:
            super().store_event(event)
        except db.exc.OperationalError as error:
            if not is_disk_full(error):
                raise

    def has_table(self, table_name: str) -> bool:
        return self._holds((table_name,), lambda: db.inspect(self._engine).has_table(table_name))

    def has_dynamic_partition(self, partitions_def_name: str, partition_key: str) -> bool:
        return self._holds(
            (partitions_def_name, partition_key),
            partial(super().has_dynamic_partition, partitions_def_name, partition_key),
        )

    def delete_dynamic_partition(self, partitions_def_name: str, partition_key: str) -> None:
        self._found.discard((partitions_def_name, partition_key))
        super().delete_dynamic_partition(partitions_def_name, partition_key)

    @cached_property
    def _found(self) -> set[tuple[str, ...]]:
        return set()

    def _holds(self, name: tuple[str, ...], look: Callable[[], bool]) -> bool:
        """Each step asks some thirty times for tables and shards, which never go once they are there."""
        if name not in self._found and look():
            self._found.add(name)
        return name in self._found

    def watch(self, run_id: str, cursor: str | None, callback: Any) -> None:
        self._watcher.watch_run(run_id, cursor, callback)

    def end_watch(self, run_id: str, handler: Any) -> None:
        self._watcher.unwatch_run(run_id, handler)

    def dispose(self) -> None:
        self._watcher.close()
        self._engine.dispose()
