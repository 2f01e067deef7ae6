"""Assembles a home's assets with their resources and executor. `definitions` adds the jobs, schedule and sensors."""

from collections.abc import Collection, Iterator

import dagster as dg

from orchestration.assets import build_asset, observed_assets, shard_partitions, step_partitions
from orchestration.cluster.servers import check_extra
from orchestration.execution.workers import Workers, core_count, shared_workers
from orchestration.io_manager import parquet_io_manager
from orchestration.pipelines import PIPELINES
from typecase.graph.pipelines import Pipeline
from typecase.home import Home
from typecase.home.settings import Settings
from typecase.home.settings_file import load_settings


@dg.resource(description="Worker processes, which last for the whole run so that libraries load once.")
def run_workers() -> Iterator[Workers]:
    with shared_workers(core_count()) as workers:
        yield workers


def build_definitions(home: Home) -> dg.Definitions:
    """Return the assets of every pipeline, with the resources and the executor that they need."""
    settings = load_settings(home.settings_file)
    pipelines = [(pipeline, shard_partitions(pipeline)) for pipeline in PIPELINES]
    return dg.Definitions(
        assets=[
            *(spec for pipeline, shards in pipelines for spec in observed_assets(pipeline, shards)),
            *(
                build_asset(pipeline, step, settings, shards)
                for pipeline, shards in pipelines
                for step in pipeline.steps
            ),
        ],
        resources=_resources(home),
        executor=executor_for(settings),
    )


def asset_job(home: Home, settings: Settings, pipeline: Pipeline, names: Collection[str]) -> dg.JobDefinition:
    """Return Dagster's job of all the assets, with only these defined. No other job may mix kinds of partition.

    Dagster takes a snapshot of the entire job for each run, however few assets the run selects.
    """
    # No shard is added while a command runs. Dagster would look dynamic ones up for every input of every step.
    shards = dg.StaticPartitionsDefinition(pipeline.shards(home))
    steps = [step for step in pipeline.steps if step.name in names]
    read = {table.name for step in steps for table in step.inputs}.difference(names)
    inputs = [
        dg.AssetSpec(step.name, partitions_def=step_partitions(step, settings, shards))
        for step in pipeline.steps
        if step.name in read
    ]
    assets = [build_asset(pipeline, step, settings, shards) for step in steps]
    definitions = dg.Definitions([*observed_assets(pipeline, shards), *inputs, *assets], resources=_resources(home))
    return definitions.resolve_implicit_global_asset_job_def()


def _resources(home: Home) -> dict[str, object]:
    return {"io_manager": parquet_io_manager(home), "workers": run_workers}


def executor_for(settings: Settings) -> dg.ExecutorDefinition:
    """Return Celery's executor if the home has a cluster, and otherwise the in-process one."""
    if settings.cluster.enabled:
        check_extra()
        from orchestration.cluster.broker import executor

        return executor(settings.cluster)
    # A step spreads its items over every core, so a process for each step would only add start-up time.
    return dg.in_process_executor
