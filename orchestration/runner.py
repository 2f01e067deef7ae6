"""Brings a home up to date from the command line, recording to the instance that the UI shows."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import dagster as dg

from orchestration.execution import Launch, execute
from orchestration.freshness import Survey
from orchestration.graph import build_definitions, job_name
from orchestration.instance import close_killed_runs, open_instance
from orchestration.pipelines import PIPELINES, TABLES, phases, step_named
from orchestration.progress import say
from orchestration.workers import shared_workers
from typecase.catalog import refresh_catalog
from typecase.errors import MachineFault
from typecase.files import UNFINISHED
from typecase.home import Home
from typecase.settings_file import load_settings
from typecase.shards import ids_in, load_records
from typecase.steps import Pipeline, Step
from typecase.storage import WHOLE_COLLECTION, ItemRecord, Manifest, partition_path

# A run in the UI may be writing too, so only files that nobody has touched for this long are leftovers.
_LEFTOVER_SECONDS = 3600


@dataclass(frozen=True)
class Request:
    workers: int
    until: str | None = None
    redo: Collection[str] = ()
    named: Collection[str] = ()
    """Ids of the items that the user named. Those that were rejected are tried again."""
    alone: bool = False
    """Whether to leave what is stale in the shards that hold none of those."""


@dataclass
class Outcome:
    made: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The partitions that this run wrote, by asset."""
    rejects: list[ItemRecord] = field(default_factory=list)
    """Items that this run rejected."""


def bring_up_to_date(home: Home, request: Request, pipelines: Sequence[Pipeline] = PIPELINES) -> Outcome:
    """Run what is stale, phase by phase. The caller holds `exclusive(home)`."""
    outcome, settings = Outcome(), load_settings(home.settings_file)
    definitions = build_definitions(home)
    _remove_leftovers(home)
    for pipeline in PIPELINES:
        with Survey(pipeline, home, settings) as survey:
            _remove_damaged(survey)
    with _catalogued(home), _plain_interrupts(), open_instance(home) as instance, shared_workers(request.workers):
        close_killed_runs(instance)
        for pipeline in (pipeline for pipeline in pipelines if pipeline.shards(home)):
            with Survey(pipeline, home, settings) as survey:
                for phase, keys in _reach(survey, request):
                    before: dict[tuple[str, str], Manifest | None] = {}
                    due = _due(survey, phase, keys, request, instance, before)
                    for done in execute(due, home, definitions, instance):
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
            outcome.rejects += bring_up_to_date(home, Request(workers, until), [pipeline]).rejects
    return outcome


def _reach(survey: Survey, request: Request) -> list[tuple[list[Step], list[str]]]:
    """Each phase to run, with its partitions."""
    every = [(phase, survey.partitions(phase[0])) for phase in phases(survey.pipeline)]
    if not request.alone:
        return every
    registry = survey.home.registry(survey.pipeline.name)
    own = [key for key in survey.shards if not ids_in(load_records(registry, key)).isdisjoint(request.named)]
    first = every[0][0]
    if own and any(keys.keys() - own for keys in survey.staleness(first).values()):
        say("Other shards are stale, so the steps that need them all are left for `typecase run`.")
        return [(first, own)]
    return every if own else []


def _due(
    survey: Survey,
    phase: list[Step],
    keys: list[str],
    request: Request,
    instance: dg.DagsterInstance,
    before: dict[tuple[str, str], Manifest | None],
) -> Iterator[Launch]:
    """A run for each partition that needs one. `before` is given what its assets held until then."""
    wanted = step_named(request.until)[0].needed_for(request.until) if request.until else phase
    steps = [step for step in phase if step in wanted]
    recorded = {step.name: _recorded(instance, step) for step in steps}
    for key in keys:
        assets = {}
        for step in steps:
            if (
                step.name in request.redo
                or key not in recorded[step.name]
                or any(table.name in assets for table in step.inputs)
                or survey.stale_because(step, key, request.named)
            ):
                stored = before[step.name, key] = survey.partition(step.table, key).manifest
                retry = [item.key for item in stored.rejects if item.key in request.named] if stored else []
                assets[step.name] = {"redo": step.name in request.redo, "retry": retry}
        if assets:
            yield Launch(job_name(survey.pipeline, phase), key, assets)


def _count(outcome: Outcome, survey: Survey, name: str, key: str, old: Manifest | None, request: Request) -> None:
    step = step_named(name)[1]
    new, was = survey.partition(step.table, key), old.items if old else {}
    if new.manifest != old or name in request.redo:
        outcome.made[name].append(key)
    outcome.rejects += [
        item
        for item in new.items.values()
        if item.error and (item != was.get(item.key) or item.key in request.named or name in request.redo)
    ]
    # While the footers are at hand, so that the next `status` need not read them.
    survey.stale_because(step, key)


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


def _remove_damaged(survey: Survey) -> None:
    """A file with no readable footer has to be made again, and until then it would break every view."""
    for step in survey.pipeline.steps:
        for key in survey.partitions(step):
            if survey.is_damaged(step, key):
                say(f"{(path := partition_path(survey.home, step.table, key))} is damaged, and will be made again.")
                path.unlink()


def _remove_leftovers(home: Home) -> None:
    for leftover in home.tables.glob(f"*/.*{UNFINISHED}"):
        with suppress(FileNotFoundError):
            if time.time() - leftover.stat().st_mtime > _LEFTOVER_SECONDS:
                leftover.unlink()
