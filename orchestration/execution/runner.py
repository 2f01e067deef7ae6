"""Brings a home up to date from the command line, recording to the instance that the UI shows."""

import errno
import gc
import io
import os
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, redirect_stderr, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, TextIO

import dagster as dg

from orchestration.execution.freshness import Freshness
from orchestration.execution.overlapping import one_by_one, overlapped
from orchestration.execution.planning import QUIET, Launch, Request, next_phase
from orchestration.execution.workers import Workers, shared_workers
from orchestration.graph import asset_job
from orchestration.instance import close_killed_runs, history_kept_open, open_instance
from orchestration.io_manager import home_database
from orchestration.pipelines import PIPELINES, TABLES
from orchestration.tags import COMMAND_LINE_TAG
from typecase.errors import MachineFault
from typecase.graph.pipelines import Pipeline
from typecase.home import Home
from typecase.home.files import UNFINISHED
from typecase.home.settings_file import load_settings
from typecase.home.storage import ItemRecord
from typecase.home.views import refresh_database
from typecase.search.summaries import summarise_home

# A run in the UI may be writing too, so only files that nobody has touched for this long are leftovers.
_LEFTOVER_SECONDS = 3600
# With less free space, Dagster cannot even record that a run has failed.
_LEAST_FREE_BYTES = 2 << 20


@dataclass
class Outcome:
    """What an update made and rejected."""

    made: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The partitions that this run wrote, by asset."""
    rejects: list[ItemRecord] = field(default_factory=list)
    """Items that this run rejected."""


class _Stored(NamedTuple):
    """A partition's stamp and rejects, to compare before and after a run."""

    stamp: str
    rejects: list[ItemRecord]


def bring_up_to_date(home: Home, request: Request, workers: int, pipelines: Sequence[Pipeline] = PIPELINES) -> Outcome:
    """Run what is stale, phase by phase. The caller holds `exclusive(home)`."""
    outcome, settings = Outcome(), load_settings(home.settings_file)
    _remove_leftovers(home)
    with (
        _views_refreshed(home),
        _plain_errors(),
        open_instance(home) as instance,
        history_kept_open(home),
        shared_workers(workers) as pool,
        home_database(home).get_connection(),
    ):
        _set_libraries_aside()
        close_killed_runs(instance)
        for pipeline in (pipeline for pipeline in pipelines if pipeline.shards(home)):
            launches: list[Launch] = []
            while launches := next_phase(home, instance, pipeline, request, launches[0].phase if launches else 0):
                done_runs = closing(execute(launches, home, pipeline, instance, pool))
                with Freshness(pipeline, home, settings) as freshness, done_runs as runs:
                    before = {
                        (name, each.key): _stored(freshness, name, each.key)
                        for each in launches
                        for name in each.assets
                    }
                    for done in runs:
                        freshness.refresh()
                        for name in done.assets:
                            _add_to_outcome(outcome, freshness, name, done.key, before.pop((name, done.key)), request)
        # A step summarises its own shard. This reaches those of a home that was copied, or made by an earlier release.
        summarise_home(home)
    return outcome


def bring_assets_up_to_date(home: Home, pipeline: Pipeline, names: Collection[str], workers: int) -> Outcome:
    """Run what is stale in these assets and in those that they need, and in no other."""
    needed = {step.name for name in names for step in pipeline.needed_for(name) if step.name != name}
    last = [step.name for step in pipeline.steps if step.name in names and step.name not in needed]
    outcome = Outcome()
    with shared_workers(workers):
        for until in [None] if len({*names, *needed}) == len(pipeline.steps) else last:
            outcome.rejects += bring_up_to_date(home, Request(until), workers, [pipeline]).rejects
    return outcome


@cache
def _set_libraries_aside() -> None:
    """Hide from the garbage collector, once, the half a million objects that Dagster and the other libraries load."""
    gc.freeze()


def _stored(freshness: Freshness, name: str, key: str) -> _Stored:
    summary = freshness.summary(step := freshness.step(name), key)
    manifest = freshness.partition(step.table, key).manifest if summary and summary.rejects else None
    return _Stored(summary.stamp if summary else "", manifest.rejects if manifest else [])


def _add_to_outcome(
    outcome: Outcome, freshness: Freshness, name: str, key: str, old: _Stored, request: Request
) -> None:
    new = _stored(freshness, name, key)
    if new.stamp != old.stamp:
        outcome.made[name].append(key)
    outcome.rejects += [
        item for item in new.rejects if item not in old.rejects or item.key in request.named or name in request.redo
    ]
    # Cache the answer while the footers are at hand, so that the next `status` need not read them.
    freshness.stale_because(freshness.step(name), key)


@contextmanager
def _views_refreshed(home: Home) -> Iterator[None]:
    """Refresh the database's views afterwards, even after a failure, so that they show whatever was made."""
    try:
        yield
    except BaseException:
        with suppress(MachineFault, OSError):
            refresh_database(home, TABLES)
        raise
    refresh_database(home, TABLES)


class _WithoutLogFaults(io.TextIOBase):
    """A stream that drops Dagster's complaints about events that it cannot store.

    On a full disk it prints a page for each. The run's own error says it once.
    """

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return 0 if text.startswith("Exception while writing logger call") else self._stream.write(text)

    def flush(self) -> None:
        self._stream.flush()

    def isatty(self) -> bool:
        return self._stream.isatty()

    def fileno(self) -> int:
        return self._stream.fileno()


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Drop Dagster's complaints about its log, and raise Ctrl-C as `KeyboardInterrupt` again.

    Dagster turns Ctrl-C into an error of its own, which a library that it interrupts may wrap once more.
    """
    try:
        with redirect_stderr(_WithoutLogFaults(sys.stderr)):
            yield
    except BaseException as error:
        cause: BaseException | None = error
        while cause is not None:
            if isinstance(cause, dg.DagsterExecutionInterruptedError):
                raise KeyboardInterrupt from error
            cause = cause.__context__
        raise


def _remove_leftovers(home: Home) -> None:
    """Delete the files that killed workers were writing, and the folders into which they had spilt."""
    for leftover in (*home.tables.glob(f"*/.*{UNFINISHED}"), *home.path.glob(".spill-*")):
        with suppress(FileNotFoundError):
            if time.time() - leftover.stat().st_mtime > _LEFTOVER_SECONDS:
                (shutil.rmtree if leftover.is_dir() else os.unlink)(leftover)


def execute(
    launches: list[Launch], home: Home, pipeline: Pipeline, instance: dg.DagsterInstance, workers: Workers
) -> Generator[Launch, None, None]:
    """Carry out the launches, and yield each once it has succeeded. A failed step's fault is raised."""
    if (settings := load_settings(home.settings_file)).cluster.enabled:
        from orchestration.cluster.runs import execute_on_workers

        yield from execute_on_workers(launches, home, settings, instance)
        return
    job = asset_job(home, settings, pipeline, {name for launch in launches for name in launch.assets})

    def carry_out(launch: Launch) -> None:
        if shutil.disk_usage(home.path).free < _LEAST_FREE_BYTES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(home.path))
        job.execute_in_process(
            run_config=launch.run_config | QUIET,
            instance=instance,
            partition_key=launch.key,
            asset_selection=launch.selection,
            tags=COMMAND_LINE_TAG,
        )

    if pipeline.phases[launches[0].phase - 1][0].sharded:
        yield from overlapped(carry_out, launches, workers)
    else:
        # Each of a join's runs may take all the memory that the settings allow.
        yield from one_by_one(carry_out, launches)
