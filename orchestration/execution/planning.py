"""Works out which runs a home needs next. The command line, the schedule and the sensor all ask `next_phase`."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import dagster as dg

from orchestration.execution.freshness import Freshness
from orchestration.execution.progress import say
from orchestration.pipelines import PIPELINES, step_named
from orchestration.versions import MADE_FROM_TAG, made_from
from typecase.graph.pipelines import Pipeline
from typecase.graph.steps import Step
from typecase.home import Home
from typecase.home.settings_file import load_settings
from typecase.home.shards import ids_in, load_records
from typecase.home.storage import partition_path

# Dagster takes a whole partition to be out of date when any input has changed, though none of its own items has. A run
# that computes nothing clears the mark, which is worth its second or two only where there are few shards.
_MOST_SHARDS_RECORDED_AGAIN = 10


@dataclass(frozen=True)
class Request:
    """What the user asked an update to do. By default it makes everything that is stale."""

    until: str | None = None
    redo: Collection[str] = ()
    named: Collection[str] = ()
    """Ids of the items that the user named. Those that were rejected are tried again."""
    alone: bool = False
    """Whether to leave stale the shards that hold none of the named items."""


@dataclass(frozen=True)
class Launch:
    """One run: some assets of one phase, for one partition."""

    pipeline: str
    phase: int
    """The phase's number, from 1."""
    key: str
    assets: dict[str, dict[str, Any]]
    """Each asset's `StepConfig`, by name."""

    @property
    def phase_name(self) -> str:
        return f"{self.pipeline}_phase_{self.phase}"

    @property
    def label(self) -> str:
        return f"{self.phase_name} {self.key}"

    @property
    def run_config(self) -> dict[str, Any]:
        return {"ops": {name: {"config": config} for name, config in self.assets.items()}}

    @property
    def selection(self) -> list[dg.AssetKey]:
        return [dg.AssetKey(name) for name in self.assets]

    @property
    def checks(self) -> list[dg.AssetCheckKey]:
        declared = ((name, step_named(name)[1].checks) for name in self.assets)
        return [dg.AssetCheckKey(dg.AssetKey(name), check.name) for name, checks in declared for check in checks]


def next_phase(
    home: Home, instance: dg.DagsterInstance, pipeline: Pipeline, request: Request, after: int = 0
) -> list[Launch]:
    """Return the runs of the first phase beyond `after` that has a stale partition. No run depends on another."""
    if not after:
        _remove_damaged(home)
    with Freshness(pipeline, home, load_settings(home.settings_file)) as freshness:
        wanted = step_named(request.until)[0].needed_for(request.until) if request.until else pipeline.steps
        for number, phase in list(enumerate(pipeline.phases, 1))[after:]:
            keys = _partitions(freshness, number, request) if request.alone else freshness.partitions(phase[0])
            if keys is None:
                break
            steps = [step for step in phase if step in wanted]
            if launches := list(_due_launches(freshness, instance, number, steps, keys, request)):
                return launches
    return []


def _remove_damaged(home: Home) -> None:
    """Delete each file that has no readable footer. It has to be made again, and would break every view until then."""
    for pipeline in PIPELINES:
        with Freshness(pipeline, home, load_settings(home.settings_file)) as freshness:
            for step in pipeline.steps:
                for key in freshness.partitions(step):
                    if freshness.is_damaged(step, key):
                        say(f"{(path := partition_path(home, step.table, key))} is damaged, and will be made again.")
                        path.unlink(missing_ok=True)


def _partitions(freshness: Freshness, number: int, request: Request) -> list[str] | None:
    """Return the phase's partitions for a request that is `alone`, or None if the request stops before this phase."""
    phases, registry = freshness.pipeline.phases, freshness.home.registry(freshness.pipeline.name)
    if not (
        own := [key for key in freshness.shards if not ids_in(load_records(registry, key)).isdisjoint(request.named)]
    ):
        return None
    if number == 1:
        return own
    if any(keys.keys() - own for keys in freshness.staleness(phases[0]).values()):
        say("Other shards are stale, so the steps that need them all are left for `typecase run`.")
        return None
    return freshness.partitions(phases[number - 1][0])


def _due_launches(
    freshness: Freshness, instance: dg.DagsterInstance, phase: int, steps: list[Step], keys: list[str], request: Request
) -> Iterator[Launch]:
    """Yield a launch for each of these partitions in which some step has to run."""
    recorded = {step.name: instance.get_materialized_partitions(dg.AssetKey(step.name)) for step in steps}
    for key in keys:
        assets = {}
        for step in steps:
            if (
                step.name in request.redo
                or any(table.name in assets for table in step.inputs)
                or freshness.stale_because(step, key, request.named)
                # A kill can fall between writing a file and recording it.
                or key not in recorded[step.name]
                or _is_recorded_as_stale(freshness, instance, step, key)
            ):
                stored = freshness.partition(step.table, key).manifest if request.named else None
                retry = [item.key for item in stored.rejects if item.key in request.named] if stored else []
                assets[step.name] = {"redo": step.name in request.redo, "retry": retry}
        if assets:
            yield Launch(freshness.pipeline.name, phase, key, assets)


def _is_recorded_as_stale(freshness: Freshness, instance: dg.DagsterInstance, step: Step, key: str) -> bool:
    """Tell whether Dagster's last materialisation of the partition was made from other versions than the present."""
    if len(freshness.shards) > _MOST_SHARDS_RECORDED_AGAIN:
        return False
    own = dg.AssetRecordsFilter(dg.AssetKey(step.name), asset_partitions=[key])
    made = (record.asset_materialization for record in instance.fetch_materializations(own, 1).records)
    return not any(each and (each.tags or {}).get(MADE_FROM_TAG) == made_from(freshness, step, key) for each in made)


QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
"""The run config that keeps Dagster's own log off the console."""
