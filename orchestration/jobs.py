"""The Dagster jobs: those that do in the UI what a command does, and one for each phase of a pipeline."""

import io
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Literal

import dagster as dg
from pydantic import Field

from orchestration.app import inbox
from orchestration.app.commands.sources import BookSources, NewspaperSources, prepare_retry
from orchestration.app.commands.update import check_assets, prepare, update
from orchestration.execution.lock import exclusive
from orchestration.execution.planning import Request
from orchestration.execution.updates import progress_of, request_file, save_request
from orchestration.instance import runs_matching
from orchestration.pipelines import PIPELINES
from orchestration.tags import UPDATE_TAG, WAITING_TAG
from typecase.errors import TypecaseError
from typecase.home import Home, home_at, open_home
from typecase.home.settings_file import load_settings

_POLL_SECONDS = 5


class HomeFolder(dg.ConfigurableResource):  # type: ignore[type-arg]
    path: str


class UpdateConfig(dg.Config):
    until: str | None = Field(default=None, description="Stop at this asset, and run only what it needs.")
    redo: list[str] = Field(default=[], description="Assets to compute again in every shard.")


class RetryConfig(dg.Config):
    ids: list[str] = Field(default=["all"], description="Values of `item` in `rejects`, or `all`.")


class SourcesConfig(dg.Config):
    pipeline: Literal["books", "newspapers"]
    paths: list[str] = Field(description="Absolute paths of files or folders on the machine that serves this page.")
    language: str | None = None
    metadata: str | None = Field(default=None, description="The absolute path of a catalogue in CSV.")


class DeliveriesConfig(dg.Config):
    pipeline: Literal["books", "newspapers"]
    deliveries: dict[str, str] = Field(description="Each delivery's digest, as the sensor saw it, by path.")


class WithdrawalConfig(dg.Config):
    sources: list[str] = Field(description="Absolute paths, or ids of volumes, issues or scans.")
    undo: bool = False


@dg.op
def run_what_is_stale(context: dg.OpExecutionContext, config: UpdateConfig, home: HomeFolder) -> None:
    with _in_the_runs_log(context):
        check_assets(config.until, config.redo, PIPELINES)
        _request_and_wait(context, open_home(home.path), Request(config.until, config.redo))


@dg.op
def retry(context: dg.OpExecutionContext, config: RetryConfig, home: HomeFolder) -> None:
    with _in_the_runs_log(context):
        with exclusive(opened := open_home(home.path)):
            named = prepare_retry(opened, load_settings(opened.settings_file), config.ids)
        _request_and_wait(context, opened, Request(named=named, alone=True))


@dg.op
def add(context: dg.OpExecutionContext, config: SourcesConfig, home: HomeFolder) -> None:
    with _in_the_runs_log(context):
        _register(home, config)


@dg.op
def add_deliveries(context: dg.OpExecutionContext, config: DeliveriesConfig, home: HomeFolder) -> None:
    with _in_the_runs_log(context):
        if deliveries := inbox.to_add(home_at(home.path), config.pipeline, config.deliveries):
            _register(home, SourcesConfig(pipeline=config.pipeline, paths=sorted(deliveries)))
            inbox.mark_added(home_at(home.path), config.pipeline, deliveries)


@dg.op
def withdraw(context: dg.OpExecutionContext, config: WithdrawalConfig, home: HomeFolder) -> None:
    from orchestration.app.withdrawal import sources

    with _in_the_runs_log(context):
        sources.withdraw(home.path, config.sources, undo=config.undo)


def _job(name: str, op: dg.OpDefinition, description: str) -> dg.JobDefinition:
    tags = {WAITING_TAG: "true"} if op in (run_what_is_stale, retry) else {}

    # These only direct other runs, so they stay on this machine when the home has a cluster.
    @dg.job(name=name, description=description, tags=tags, executor_def=dg.in_process_executor)
    def job() -> None:
        op()

    return job


UPDATE = _job("bring_up_to_date", run_what_is_stale, "Makes every new or stale partition, as `typecase run` does.")
ADD_DELIVERIES = _job("add_from_inbox", add_deliveries, "Adds what an inbox's sensor has seen arrive.")
JOBS = (
    UPDATE,
    ADD_DELIVERIES,
    _job("add_sources", add, "Adds files or folders to the shards, for the schedule or a backfill to read."),
    _job("retry_rejects", retry, "Tries rejected items again, without redoing the rest of their shards."),
    _job("withdraw_sources", withdraw, "Takes sources out of every table and export."),
)


def _request_and_wait(context: dg.OpExecutionContext, home: Home, request: Request) -> None:
    """Leave the request for the sensor, and wait for the runs that it asks for."""
    prepare(home)
    save_request(home, update_id := context.run.run_id, request)
    print(f"The sensor next_phase launches the runs. Their tag {UPDATE_TAG} is this run's id.")
    try:
        while True:
            time.sleep(_POLL_SECONDS)
            if (progress := progress_of(home, context.instance, update_id, request)).is_done:
                return
            if progress.failed and not (progress.is_under_way or progress.due):
                raise dg.Failure(f"Run {progress.failed[0]} did not succeed, so the later phases were not run.")
    finally:
        request_file(home, update_id).unlink(missing_ok=True)
        queued = dg.RunsFilter(tags={UPDATE_TAG: update_id}, statuses=[dg.DagsterRunStatus.QUEUED])
        for run in runs_matching(context.instance, queued):
            context.instance.report_run_canceled(run, "The job that asked for this run has been stopped.")


def _register(home: HomeFolder, config: SourcesConfig) -> None:
    kind = BookSources if config.pipeline == "books" else NewspaperSources
    sources = kind(list(map(Path, config.paths)), Path(config.metadata) if config.metadata else None, config.language)
    update(home.path, sources=sources, run=False)


class _RunLog(io.TextIOBase):
    """A text stream that writes to a run's event log."""

    def __init__(self, context: dg.OpExecutionContext) -> None:
        self._instance, self._run = context.instance, context.run

    def write(self, text: str) -> int:
        if text.strip():
            self._instance.report_engine_event(text.strip(), self._run)
        return len(text)


@contextmanager
def _in_the_runs_log(context: dg.OpExecutionContext) -> Iterator[None]:
    """Send what a command prints to the run's log, and turn its errors into Dagster's."""
    log = _RunLog(context)
    try:
        with redirect_stdout(log), redirect_stderr(log):
            yield
    except TypecaseError as error:
        raise dg.Failure(str(error)) from None
    except KeyboardInterrupt as error:
        raise dg.DagsterExecutionInterruptedError from error


def phase_jobs() -> dg.Definitions:
    """Return a job for each phase, to launch by hand."""
    return dg.Definitions(
        jobs=[
            dg.define_asset_job(
                f"{pipeline.name}_phase_{number}",
                [step.name for step in phase],
                description=", ".join(step.name for step in phase),
            )
            for pipeline in PIPELINES
            for number, phase in enumerate(pipeline.phases, 1)
        ]
    )
