"""Follows an update: the runs that bring a home up to date, which Dagster queues a phase at a time."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import dagster as dg

from orchestration.execution.planning import Launch, Request, next_phase
from orchestration.instance import UNFINISHED_RUNS, sync_partitions
from orchestration.pipelines import PIPELINES
from orchestration.tags import PARTITION_TAG, PHASE_TAG, PIPELINE_TAG, UPDATE_TAG
from typecase.graph.pipelines import Pipeline
from typecase.home import Home
from typecase.home.files import write_text

UNDER_WAY = [dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.NOT_STARTED, *UNFINISHED_RUNS]


@dataclass
class Progress:
    """How far an update has got, and which runs it needs next."""

    is_under_way: bool = False
    due: list[dg.RunRequest] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    """The ids of the runs that failed or were cancelled, and have not been re-executed with success."""

    @property
    def is_done(self) -> bool:
        return not (self.is_under_way or self.due or self.failed)


def progress_of(
    home: Home, instance: dg.DagsterInstance, update: str, request: Request, pipelines: Iterable[Pipeline] = PIPELINES
) -> Progress:
    """Return an update's progress. A pipeline goes on to its next phase once every run of the last has succeeded."""
    progress = Progress()
    for pipeline in (each for each in pipelines if each.shards(home)):
        tags = {UPDATE_TAG: update, PIPELINE_TAG: pipeline.name}
        if instance.get_run_records(dg.RunsFilter(tags=tags, statuses=UNDER_WAY), limit=1):
            progress.is_under_way = True
            continue
        last = instance.get_run_records(dg.RunsFilter(tags=tags), limit=1)
        phase = int(last[0].dagster_run.tags[PHASE_TAG]) if last else 0
        if failed := _failed_runs(instance, tags | {PHASE_TAG: str(phase)}):
            progress.failed += failed
        else:
            progress.due += run_requests(home, instance, pipeline, update, request, phase)
    return progress


def continue_scheduled(
    home: Home, instance: dg.DagsterInstance, update: str, finished: list[str]
) -> tuple[list[dg.RunRequest], list[str]]:
    """Return the runs that a tick's update needs next, and its pipelines that have finished, to pass in next time.

    Only a tick begins a pipeline, so nothing new is started once the schedule is off.
    """
    due, now_finished = [], []
    for pipeline in PIPELINES:
        name, own = f"{update} {pipeline.name}", dg.RunsFilter(tags={UPDATE_TAG: update, PIPELINE_TAG: pipeline.name})
        if name in finished:
            now_finished.append(name)
        elif instance.get_run_records(own, limit=1):
            progress = progress_of(home, instance, update, Request(), [pipeline])
            due += progress.due
            now_finished += [name] if progress.is_done else []
    return due, now_finished


def run_requests(
    home: Home, instance: dg.DagsterInstance, pipeline: Pipeline, update: str, request: Request, after: int = 0
) -> list[dg.RunRequest]:
    """Return Dagster's run requests for the pipeline's first stale phase beyond `after`."""
    sync_partitions(home, instance)
    return [_run_request(launch, update) for launch in next_phase(home, instance, pipeline, request, after)]


def _run_request(launch: Launch, update: str) -> dg.RunRequest:
    return dg.RunRequest(
        run_key=f"{update} {launch.label}",
        partition_key=launch.key,
        asset_selection=launch.selection,
        asset_check_keys=launch.checks,
        run_config=launch.run_config,
        tags={UPDATE_TAG: update, PIPELINE_TAG: launch.pipeline, PHASE_TAG: str(launch.phase)},
    )


def _failed_runs(instance: dg.DagsterInstance, tags: dict[str, str]) -> list[str]:
    runs = (record.dagster_run for record in instance.get_run_records(dg.RunsFilter(tags=tags), ascending=True))
    latest = {run.tags.get(PARTITION_TAG): run for run in runs}
    return [run.run_id for run in latest.values() if not run.is_success]


def request_file(home: Home, update: str) -> Path:
    """Return the file where a job leaves its request for the sensor. A tag should not hold thousands of items' ids."""
    return home.path / ".updates" / f"{update}.json"


def save_request(home: Home, update: str, request: Request) -> None:
    write_text(request_file(home, update), json.dumps(asdict(request), default=sorted))


def saved_requests(home: Home) -> dict[str, Request]:
    """Return the requests that jobs have left, by the id of their update."""
    return {file.stem: Request(**json.loads(file.read_bytes())) for file in (home.path / ".updates").glob("*.json")}
