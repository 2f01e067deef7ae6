"""Brings a home up to date from the command line, recording to the instance that the UI shows."""

import sys
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import dagster as dg
from filelock import FileLock, Timeout

from orchestration.freshness import plan_for
from orchestration.graph import build_definitions, job_name
from orchestration.instance import close_killed_runs, open_instance
from orchestration.io_manager import COMMAND_LINE_TAG
from orchestration.pipelines import PIPELINES, TABLES, phases, step_named
from orchestration.workers import shared_workers
from typecase.catalog import refresh_catalog
from typecase.errors import MachineFault
from typecase.files import UNFINISHED
from typecase.home import Home
from typecase.settings_file import load_settings
from typecase.steps import Pipeline, Step
from typecase.storage import WHOLE_COLLECTION, ItemRecord, Partition

# A run in the UI may be writing too, so only files that nobody has touched for this long are leftovers.
_LEFTOVER_SECONDS = 3600


@dataclass(frozen=True)
class Request:
    workers: int
    until: str | None = None
    redo: Collection[str] = ()
    named: Collection[str] = ()
    """Ids of the items that the user named. Those that were rejected are tried again."""


@dataclass
class Outcome:
    partitions_made: int = 0
    rejects: list[ItemRecord] = field(default_factory=list)
    """Items that this run rejected."""


@contextmanager
def exclusive(home: Home) -> Iterator[None]:
    """One command at a time changes a home."""
    lock = FileLock(home.path / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print(f"Waiting for another typecase command to finish with {home.path}", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def bring_up_to_date(home: Home, request: Request, pipelines: Sequence[Pipeline] = PIPELINES) -> Outcome:
    """Run what is stale, shard by shard. The caller holds `exclusive(home)`."""
    wanted = None
    if request.until:
        wanted = {step.name for step in step_named(request.until)[0].needed_for(request.until)}
    outcome, definitions, settings = Outcome(), build_definitions(home), load_settings(home.settings_file)
    _remove_leftovers(home)
    _remove_damaged(home)
    with _catalogued(home), _plain_interrupts(), open_instance(home) as instance, shared_workers(request.workers):
        close_killed_runs(instance)
        for pipeline in (pipeline for pipeline in pipelines if pipeline.shards(home)):
            for phase in phases(pipeline):
                steps = [step for step in phase if wanted is None or step.name in wanted]
                recorded = {step.name: _recorded(instance, step) for step in steps}
                for key in pipeline.partitions(phase[0], home):
                    due: list[Step] = []
                    for step in steps:
                        if (
                            step.name in request.redo
                            or key not in recorded[step.name]
                            or any(other.table in step.inputs for other in due)
                            or plan_for(pipeline, step, home, key, settings, request.named).stale_because
                        ):
                            due.append(step)
                    if due:
                        job = definitions.resolve_job_def(job_name(pipeline, phase))
                        _run(job, instance, home, due, key, request, outcome)
    return outcome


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


def _run(
    job: dg.JobDefinition,
    instance: dg.DagsterInstance,
    home: Home,
    steps: list[Step],
    key: str,
    request: Request,
    outcome: Outcome,
) -> None:
    before = {step.name: Partition(home, step.table, key) for step in steps}
    retry = {
        name: [item.key for item in stored.items.values() if item.error and item.key in request.named]
        for name, stored in before.items()
    }
    job.execute_in_process(
        run_config={
            "ops": {name: {"config": {"redo": name in request.redo, "retry": retry[name]}} for name in before},
            "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
        },
        instance=instance,
        partition_key=None if key == WHOLE_COLLECTION else key,
        asset_selection=[dg.AssetKey(name) for name in before],
        tags=COMMAND_LINE_TAG,
    )
    for step in steps:
        old, new = before[step.name], Partition(home, step.table, key)
        outcome.partitions_made += new.manifest != old.manifest or step.name in request.redo
        outcome.rejects += [
            item
            for item in new.items.values()
            if item.error
            and (item != old.items.get(item.key) or item.key in request.named or step.name in request.redo)
        ]


@contextmanager
def _plain_interrupts() -> Iterator[None]:
    """Dagster turns Ctrl-C into an error of its own, which a library that it interrupts may wrap again."""
    try:
        yield
    except BaseException as error:
        cause: BaseException | None = error
        while cause is not None:
            if isinstance(cause, dg.DagsterExecutionInterruptedError):
                raise KeyboardInterrupt from error
            cause = cause.__context__
        raise


def _recorded(instance: dg.DagsterInstance, step: Step) -> set[str]:
    """Partitions that the UI knows of. A kill can fall between writing a file and recording it."""
    key = dg.AssetKey(step.name)
    if step.partitioned_by != "collection":
        return instance.get_materialized_partitions(key)
    return {WHOLE_COLLECTION} if instance.get_latest_materialization_event(key) else set()


def _remove_damaged(home: Home) -> None:
    """A file with no readable footer has to be made again, and until then it would break every view."""
    for pipeline in PIPELINES:
        for step in pipeline.steps:
            for key in pipeline.partitions(step, home):
                if (stored := Partition(home, step.table, key)).path.exists() and stored.manifest is None:
                    print(f"{stored.path} is damaged, and will be made again.", file=sys.stderr)
                    stored.path.unlink()


def _remove_leftovers(home: Home) -> None:
    for leftover in home.tables.glob(f"*/.*{UNFINISHED}"):
        with suppress(FileNotFoundError):
            if time.time() - leftover.stat().st_mtime > _LEFTOVER_SECONDS:
                leftover.unlink()
