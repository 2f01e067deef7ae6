"""Assembles the assets, jobs and resources for a home."""

from collections.abc import Iterator

import dagster as dg

from orchestration.assets import build_asset
from orchestration.execution import executor_for
from orchestration.io_manager import parquet_io_manager
from orchestration.pipelines import PIPELINES, phases
from orchestration.workers import Workers, core_count, shared_workers
from typecase.home import Home
from typecase.settings_file import load_settings
from typecase.steps import Pipeline, Step


@dg.resource(description="Worker processes, which last for the whole run so that libraries load once.")
def run_workers() -> Iterator[Workers]:
    with shared_workers(core_count()) as workers:
        yield workers


def job_name(pipeline: Pipeline, phase: list[Step]) -> str:
    return f"{pipeline.name}_phase_{phases(pipeline).index(phase) + 1}"


def build_definitions(home: Home) -> dg.Definitions:
    settings = load_settings(home.settings_file)
    return dg.Definitions(
        assets=[build_asset(pipeline, step, settings) for pipeline in PIPELINES for step in pipeline.steps],
        jobs=[
            dg.define_asset_job(
                job_name(pipeline, phase),
                [step.name for step in phase],
                description=", ".join(step.name for step in phase),
            )
            for pipeline in PIPELINES
            for phase in phases(pipeline)
        ],
        resources={"io_manager": parquet_io_manager(home), "workers": run_workers},
        executor=executor_for(settings),
    )
