"""Turns each declared step into a Dagster asset."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any

import dagster as dg
from pydantic import Field

from orchestration.io_manager import ParquetIOManager, Staged
from orchestration.items import batches, joined_batches
from orchestration.picture import FirstPicture
from orchestration.progress import say, with_progress
from orchestration.resource_tags import placement
from orchestration.sequels import Sequels, compute_with, sequels_of
from orchestration.workers import Workers
from typecase.checks import Check, Finding
from typecase.errors import MachineFault
from typecase.home import mark_as_current, open_home
from typecase.settings import Settings
from typecase.settings_file import load_settings
from typecase.steps import Pipeline, Scope, Step, bucket_keys, make_plan
from typecase.storage import WHOLE_COLLECTION, Partition
from typecase.tables import Table, sql_type

warnings.filterwarnings("ignore", "Parameter `(data_version|backfill_policy|owners)`", dg.BetaWarning)
warnings.filterwarnings("ignore", "Specifying a partitions_def on an AssetCheckSpec", dg.PreviewWarning)

REDO_TAG = "typecase/redo"
"""A run or a backfill with this tag set to `true` forces its assets, as `StepConfig.redo` does."""


class StepConfig(dg.Config):
    redo: bool = Field(default=False, description="Compute every item again, even when nothing has changed.")
    retry: list[str] = Field(default=[], description="Ids of rejected items to try again, or `all`.")


def shard_partitions(pipeline: Pipeline) -> dg.DynamicPartitionsDefinition:
    return dg.DynamicPartitionsDefinition(name=f"{pipeline.name}_shards")


def _partitions(pipeline: Pipeline, step: Step, settings: Settings) -> dg.PartitionsDefinition[str] | None:
    if step.partitioned_by == "bucket":
        return dg.StaticPartitionsDefinition(bucket_keys(settings))
    return shard_partitions(pipeline) if step.sharded else None


def build_asset(pipeline: Pipeline, step: Step, settings: Settings) -> dg.AssetsDefinition:
    place, partitions = placement(step.needs(settings)), _partitions(pipeline, step, settings)
    mapping = dg.AllPartitionMapping() if step.partitioned_by == "bucket" else None
    checks = pipeline.checks.get(step.name, ())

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
        check_specs=[
            dg.AssetCheckSpec(check.name, asset=step.name, description=check.description, partitions_def=partitions)
            for check in checks
        ],
        pool=place.pool,
        op_tags=place.op_tags,
    )
    def asset(
        context: dg.AssetExecutionContext,
        config: StepConfig,
        io_manager: dg.ResourceParam[ParquetIOManager],
        workers: dg.ResourceParam[Workers],
        **inputs: Any,
    ) -> Iterator[dg.Output[Any] | dg.AssetCheckResult]:
        key = context.partition_key if partitions else WHOLE_COLLECTION
        redo = config.redo or context.run.tags.get(REDO_TAG, "").lower() == "true"
        with _opened(step, key, io_manager, inputs) as scope:
            sequels = sequels_of(step, scope, [node.name for node in context.job_def.nodes])
            staged, metadata = _bring_up_to_date(step, scope, redo, config.retry, sequels, io_manager, workers)
            for reject in staged.manifest.rejects:
                context.log.warning(reject.error)
            yield dg.Output(staged, data_version=dg.DataVersion(staged.manifest.data_version), metadata=metadata)
            for check in checks:
                with closing(io_manager.partition(step.table, key)) as made:
                    yield _result(f"{step.name} {key}", check, check.judge(scope, made))

    return asset


@contextmanager
def _opened(step: Step, key: str, store: ParquetIOManager, inputs: dict[str, list[Partition]]) -> Iterator[Scope]:
    mark_as_current(home := open_home(store.home))
    with ExitStack() as stack:
        for name, partitions in inputs.items():
            for partition in partitions:
                stack.callback(partition.close)
                if partition.manifest is None:
                    raise MachineFault(f"{step.name} needs {partition.path}. Materialise {name} first.")
        yield Scope(home, key, load_settings(home.settings_file), inputs)


def _bring_up_to_date(
    step: Step, scope: Scope, redo: bool, retry: list[str], sequels: Sequels, store: ParquetIOManager, workers: Workers
) -> tuple[Staged, dict[str, Any]]:
    with closing(store.partition(step.table, scope.partition)) as stored:
        if step.partitioned_by == "bucket":
            _remove_other_buckets(stored, bucket_keys(scope.settings))
        plan = make_plan(step, scope, stored.manifest, redo=redo, retry=stored.items if "all" in retry else set(retry))
        picture = FirstPicture(step, plan, workers)
        if stored.manifest and not plan.stale_because:
            staged = Staged(stored.manifest)
            picture.choose_stored(stored)
        elif step.joined:
            staged = store.stage(stored, plan.recipe, joined_batches(step, plan, scope))
        else:
            label = f"{step.name} {scope.partition}" + (f" and {len(sequels.recipes)} more" if sequels.recipes else "")
            run = partial(compute_with, sequels) if sequels.recipes else None
            made = with_progress(batches(step, plan, stored, workers, run), label, len(plan.tasks))
            staged = store.stage(stored, plan.recipe, map(picture.consider, made))
        return staged, {"items computed": sum(not task.reuse for task in plan.tasks), **picture.metadata()}


def _result(label: str, check: Check, finding: Finding) -> dg.AssetCheckResult:
    worst = ", ".join(finding.worst)
    if not finding.passed:
        say(f"{label} fails the check {check.name}. {finding.said} Look at {worst}.")
    return dg.AssetCheckResult(
        check_name=check.name,
        passed=finding.passed,
        severity=dg.AssetCheckSeverity.WARN,
        description=finding.said,
        metadata={"figure": float(finding.figure), "look at": worst},
    )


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
