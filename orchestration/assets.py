"""Turns each declared step into a Dagster asset."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import dagster as dg
from pydantic import Field

from orchestration.io_manager import ParquetIOManager, Staged
from orchestration.items import batches, joined_batches
from orchestration.picture import FirstPicture
from orchestration.progress import with_progress
from orchestration.resource_tags import placement
from orchestration.workers import Workers
from typecase.errors import MachineFault
from typecase.home import open_home
from typecase.settings import Settings
from typecase.settings_file import load_settings
from typecase.steps import Pipeline, Scope, Step, bucket_keys, make_plan
from typecase.storage import WHOLE_COLLECTION, Partition
from typecase.tables import Table, sql_type

warnings.filterwarnings("ignore", "Parameter `(data_version|backfill_policy)`", dg.BetaWarning)


class StepConfig(dg.Config):
    redo: bool = Field(default=False, description="Compute every item again, even when nothing has changed.")
    retry: list[str] = Field(default=[], description="Ids of rejected items to try again.")


def shard_partitions(pipeline: Pipeline) -> dg.DynamicPartitionsDefinition:
    return dg.DynamicPartitionsDefinition(name=f"{pipeline.name}_shards")


def _partitions(pipeline: Pipeline, step: Step, settings: Settings) -> dg.PartitionsDefinition[str] | None:
    if step.partitioned_by == "bucket":
        return dg.StaticPartitionsDefinition(bucket_keys(settings))
    return shard_partitions(pipeline) if step.sharded else None


def build_asset(pipeline: Pipeline, step: Step, settings: Settings) -> dg.AssetsDefinition:
    place, partitions = placement(step.needs(settings)), _partitions(pipeline, step, settings)
    mapping = dg.AllPartitionMapping() if step.partitioned_by == "bucket" else None

    @dg.asset(
        name=step.name,
        description=step.table.description,
        group_name=pipeline.name,
        kinds={"polars", "duckdb"},
        ins={table.name: dg.AssetIn(table.name, partition_mapping=mapping) for table in step.inputs},
        partitions_def=partitions,
        backfill_policy=dg.BackfillPolicy.multi_run(1) if partitions else None,
        code_version=str(step.version),
        metadata=_declaration(step.table),
        pool=place.pool,
        op_tags=place.op_tags,
    )
    def asset(
        context: dg.AssetExecutionContext,
        config: StepConfig,
        io_manager: dg.ResourceParam[ParquetIOManager],
        workers: dg.ResourceParam[Workers],
        **inputs: Any,
    ) -> Iterator[dg.Output[Any]]:
        key = context.partition_key if partitions else WHOLE_COLLECTION
        staged, metadata = _bring_up_to_date(step, key, config, io_manager, workers, inputs)
        for reject in staged.manifest.rejects:
            context.log.warning(reject.error)
        version = dg.DataVersion(staged.manifest.data_version)
        yield dg.Output(staged, data_version=version, metadata=metadata)

    return asset


def _bring_up_to_date(
    step: Step,
    key: str,
    config: StepConfig,
    store: ParquetIOManager,
    workers: Workers,
    inputs: dict[str, list[Partition]],
) -> tuple[Staged, dict[str, Any]]:
    home, stored = open_home(store.home), store.partition(step.table, key)
    with ExitStack() as stack:
        stack.callback(stored.close)
        for name, partitions in inputs.items():
            for partition in partitions:
                stack.callback(partition.close)
                if partition.manifest is None:
                    raise MachineFault(f"{step.name} needs {partition.path}. Materialise {name} first.")
        scope = Scope(home, key, load_settings(home.settings_file), inputs)
        if step.partitioned_by == "bucket":
            _remove_other_buckets(stored, bucket_keys(scope.settings))
        plan = make_plan(step, scope, stored.manifest, redo=config.redo, retry=set(config.retry))
        picture = FirstPicture(step, plan, workers)
        if stored.manifest and not plan.stale_because:
            staged = Staged(stored.manifest)
            picture.choose_stored(stored)
        elif step.joined:
            staged = store.stage(stored, plan.recipe, joined_batches(step, plan, scope))
        else:
            made = with_progress(batches(step, plan, stored, workers), f"{step.name} {key}", len(plan.tasks))
            staged = store.stage(stored, plan.recipe, map(picture.consider, made))
        return staged, {"items computed": sum(not task.reuse for task in plan.tasks), **picture.metadata()}


def _remove_other_buckets(stored: Partition, keys: list[str]) -> None:
    """Files made under another number of buckets would show their rows a second time."""
    if stored.path.stem not in keys:
        raise MachineFault(
            "duplicates.buckets has changed. Reload the definitions in the UI, and launch the run again."
        )
    for file in stored.path.parent.glob("*.parquet"):
        if file.stem not in keys:
            file.unlink(missing_ok=True)


def _declaration(table: Table) -> dict[str, Any]:
    columns = [
        dg.TableColumn(
            column.name,
            sql_type(column.type),
            column.description,
            dg.TableColumnConstraints(nullable=column.nullable),
            tags={"origin": column.origin.replace(" ", "_")},
        )
        for column in table.columns
    ]
    lineage = {
        column.name: [dg.TableColumnDep(dg.AssetKey(name.split(".")[0]), name.split(".")[1]) for name in sources]
        for column in table.columns
        if (sources := column.made_from)
    }
    return {"dagster/column_schema": dg.TableSchema(columns), "dagster/column_lineage": dg.TableColumnLineage(lineage)}
