"""Brings a home up to date from the command line, recording to the instance that the UI shows."""

import io
import sys
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, suppress
from dataclasses import dataclass, field
from typing import NamedTuple, TextIO

import dagster as dg

from orchestration.execution import execute
from orchestration.freshness import Survey
from orchestration.graph import asset_job, build_definitions
from orchestration.instance import close_killed_runs, open_instance
from orchestration.pipelines import PIPELINES, TABLES
from orchestration.planning import Launch, Request, next_phase
from orchestration.workers import shared_workers
from typecase.catalog import refresh_catalog
from typecase.errors import MachineFault
from typecase.files import UNFINISHED
from typecase.home import Home
from typecase.settings_file import load_settings
from typecase.steps import Pipeline
from typecase.storage import ItemRecord

# A run in the UI may be writing too, so only files that nobody has touched for this long are leftovers.
_LEFTOVER_SECONDS = 3600


@dataclass
class Outcome:
    made: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The partitions that this run wrote, by asset."""
    rejects: list[ItemRecord] = field(default_factory=list)
    """Items that this run rejected."""


class _Stored(NamedTuple):
    stamp: str
    rejects: list[ItemRecord]


def bring_up_to_date(home: Home, request: Request, workers: int, pipelines: Sequence[Pipeline] = PIPELINES) -> Outcome:
    """Run what is stale, phase by phase. The caller holds `exclusive(home)`."""
    outcome, settings, job = Outcome(), load_settings(home.settings_file), asset_job(build_definitions(home))
    _remove_leftovers(home)
    with _catalogued(home), _plain_faults(), open_instance(home) as instance, shared_workers(workers):
        close_killed_runs(instance)
        for pipeline in (pipeline for pipeline in pipelines if pipeline.shards(home)):
            launches: list[Launch] = []
            while launches := next_phase(home, instance, pipeline, request, launches[0].phase if launches else 0):
                with Survey(pipeline, home, settings) as survey:
                    before = {
                        (name, each.key): _stored(survey, name, each.key) for each in launches for name in each.assets
                    }
                    for done in execute(launches, home, job, instance):
                        survey.look_again()
                        for name in done.assets:
                            _count(outcome, survey, name, done.key, before.pop((name, done.key)), request)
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


def _stored(survey: Survey, name: str, key: str) -> _Stored:
    summary = survey.summary(step := survey.step(name), key)
    manifest = survey.partition(step.table, key).manifest if summary and summary.rejects else None
    return _Stored(summary.stamp if summary else "", manifest.rejects if manifest else [])


def _count(outcome: Outcome, survey: Survey, name: str, key: str, old: _Stored, request: Request) -> None:
    new = _stored(survey, name, key)
    if new.stamp != old.stamp:
        outcome.made[name].append(key)
    outcome.rejects += [
        item for item in new.rejects if item not in old.rejects or item.key in request.named or name in request.redo
    ]
    # While the footers are at hand, so that the next `status` need not read them.
    survey.stale_because(survey.step(name), key)


@contextmanager
def _catalogued(home: Home) -> Iterator[None]:
    """What a failed command did make is in the catalog too."""
    try:
        yield
    except BaseException:
        with suppress(MachineFault, OSError):
            refresh_catalog(home, TABLES)
        raise
    refresh_catalog(home, TABLES)


class _WithoutLogFaults(io.TextIOBase):
    """On a full disk, Dagster prints a page for each event that it cannot store. The run's own error says it once."""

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
def _plain_faults() -> Iterator[None]:
    """Dagster turns Ctrl-C into an error of its own, which a library that it interrupts may wrap again."""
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
    for leftover in home.tables.glob(f"*/.*{UNFINISHED}"):
        with suppress(FileNotFoundError):
            if time.time() - leftover.stat().st_mtime > _LEFTOVER_SECONDS:
                leftover.unlink()
