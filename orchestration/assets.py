"""The Dagster assets: one for each declared step, and one for each pipeline's sources and saved corrections."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import Field

from orchestration.execution.freshness import Freshness
from orchestration.execution.making import Making
from orchestration.execution.overlapping import outside_dagster
from orchestration.execution.progress import say
from orchestration.execution.scopes import SentScope, judge, opened
from orchestration.execution.turns import Turn
from orchestration.execution.workers import Workers
from orchestration.execution.writing import Staged
from orchestration.io_manager import ParquetIOManager
from orchestration.pipelines import step_named
from orchestration.previews import first_picture
from orchestration.tags import REDO_TAG, placement
from orchestration.versions import MADE_FROM_TAG, OBSERVED, code_version, made_from, named_recipe, observed_by
from typecase.errors import MachineFault
from typecase.graph.pipelines import Pipeline
from typecase.graph.plans import make_plan
from typecase.graph.steps import Check, Finding, Scope, Step, bucket_keys
from typecase.graph.tables import Table, sql_type
from typecase.home import mark_as_current, open_home
from typecase.home.settings import Models, Settings
from typecase.home.settings_file import load_settings
from typecase.home.storage import WHOLE_COLLECTION, Partition
from typecase.models import INT8
from typecase.search.summaries import kind_summarising, summarise_shard

warnings.filterwarnings("ignore", "Parameter `(data_version|backfill_policy|owners)`", dg.BetaWarning)
warnings.filterwarnings("ignore", "Specifying a partitions_def on an AssetCheckSpec", dg.PreviewWarning)

_MAX_ATTEMPTS = 3

Partitions = dg.PartitionsDefinition[str]


class StepConfig(dg.Config):
    redo: bool = Field(default=False, description="Compute every item again, even when nothing has changed.")
    retry: list[str] = Field(default=[], description="Ids of rejected items to try again, or `all`.")


def shard_partitions(pipeline: Pipeline) -> dg.DynamicPartitionsDefinition:
    """Return the pipeline's dynamic partitions, which are its shards."""
    return dg.DynamicPartitionsDefinition(name=f"{pipeline.name}_shards")


def step_partitions(step: Step, settings: Settings, shards: Partitions) -> Partitions:
    """Return the partitions of the step's asset."""
    if step.sharded:
        return shards
    return dg.StaticPartitionsDefinition(
        bucket_keys(settings) if step.partitioned_by == "bucket" else [WHOLE_COLLECTION]
    )


def observed_assets(pipeline: Pipeline, shards: Partitions) -> list[dg.AssetSpec]:
    """Return a spec for each of the pipeline's inputs that no step makes: its sources and its saved corrections."""
    return [
        dg.AssetSpec(
            each.name,
            description=each.description,
            group_name=f"{pipeline.name}_{each.stage}",
            kinds={"file"},
            tags={"pipeline": pipeline.name},
            partitions_def=shards,
        )
        for each in OBSERVED
        if each.pipeline == pipeline.name
    ]


def build_asset(pipeline: Pipeline, step: Step, settings: Settings, shards: Partitions) -> dg.AssetsDefinition:
    """Return the step as a partitioned asset, with its checks, its code version and its place in the queues."""
    place, partitions = placement(step.needs(settings)), step_partitions(step, settings, shards)
    checks = step.checks
    can_use_gpu = bool(step.needs(Settings(models=Models(profile="gpu"))).gpus)
    # A model that is not built in has a revision or a hash.
    model = named_recipe(step, settings).get("model", "").partition(", subjects")[0]
    runtimes = ["onnx" if INT8 in model else "pytorch"] if can_use_gpu and "@" in model else []

    def mapping(table: Table) -> dg.PartitionMapping | None:
        is_partitioned_alike = step_named(table.name)[1].partitioned_by == step.partitioned_by
        return None if is_partitioned_alike else dg.AllPartitionMapping()

    @dg.asset(
        name=step.name,
        description=step.table.description,
        group_name=f"{pipeline.name}_{pipeline.stage_of(step)}",
        kinds={"polars" if step.sharded else "duckdb", *step.tools, *runtimes, *["gpu"] * can_use_gpu},
        tags={
            "pipeline": pipeline.name,
            "gpu": "required" if place.pool == "gpu" else "optional" if can_use_gpu else "no",
        },
        # These are `deps`, not inputs: the step opens them itself once it holds its lock, with the home's partitions.
        deps=[
            *(dg.AssetDep(table.name, partition_mapping=mapping(table)) for table in step.inputs),
            *(each.name for each in observed_by(step)),
        ],
        partitions_def=partitions,
        backfill_policy=dg.BackfillPolicy.multi_run(1),
        code_version=code_version(step, settings),
        metadata=_schema_metadata(step.table),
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
    ) -> Iterator[dg.Output[Any] | dg.AssetCheckResult]:
        home, key = open_home(io_manager.home), context.partition_key
        current = load_settings(home.settings_file)
        if step.partitioned_by != "bucket" and key not in step.partition_keys(pipeline.shards(home), current):
            context.log.warning(f"{home.path} has no partition {key} of {step.name}, so there is nothing to make.")
            yield dg.Output(None)
            yield from (dg.AssetCheckResult(check_name=check.name, passed=True) for check in checks)
            return
        turn = Turn(context, home, current, step)
        with turn.taken(key):
            yield from _materialise(context, config, turn, io_manager, workers)
            if kind := kind_summarising(step.table):
                workers.call(summarise_shard, (home, kind, key))

    return asset


def _materialise(
    context: dg.AssetExecutionContext, config: StepConfig, turn: Turn, store: ParquetIOManager, workers: Workers
) -> Iterator[dg.Output[Any] | dg.AssetCheckResult]:
    """Make the partition from its inputs as they are stored now, and again if another run replaces one meanwhile."""
    (pipeline, step), key = step_named(context.asset_key.path[-1]), context.partition_key
    mark_as_current(home := open_home(store.home))
    redo = config.redo or context.run.tags.get(REDO_TAG, "").lower() == "true"
    # A withdrawal can clean only the home's own Dagster instance, so no other instance is given any of its text.
    is_home_instance = Path(context.instance.root_directory) == home.instance
    for _ in range(_MAX_ATTEMPTS):
        turn.check_inputs(key)
        freshness = Freshness(pipeline, home, load_settings(home.settings_file))
        tags, before = {MADE_FROM_TAG: made_from(freshness, step, key)}, freshness.input_state(step, key)
        with _open_inputs(freshness, step, key, store) as scope:
            try:
                staged, metadata = _bring_up_to_date(step, scope, redo, config.retry, store, workers, turn)
            except MachineFault:
                if _have_inputs_changed(freshness, step, key, before):
                    continue
                raise
            if _have_inputs_changed(freshness, step, key, before):
                staged.discard()
                continue
            for reject in staged.manifest.rejects if is_home_instance else ():
                context.log.warning(reject.error)
            yield dg.Output(
                replace(staged, has_preview=is_home_instance),
                data_version=dg.DataVersion(staged.manifest.data_version),
                metadata=metadata if is_home_instance else {"items computed": metadata["items computed"]},
                tags=tags,
            )
            for check in step.checks:
                finding = workers.call(judge, (step.name, check.name, SentScope.of(scope)))
                if not finding.passed:
                    log = context.log if is_home_instance else None
                    _warn(f"{step.name} {key} fails the check {check.name}.", finding, log)
                yield _check_result(check, finding)
            return
    raise MachineFault(f"Other runs keep replacing the inputs of {step.name} {key}. Run it again when they have ended.")


def _have_inputs_changed(freshness: Freshness, step: Step, key: str, before: list[str]) -> bool:
    freshness.refresh()
    return freshness.input_state(step, key) != before


@contextmanager
def _open_inputs(freshness: Freshness, step: Step, key: str, store: ParquetIOManager) -> Iterator[Scope]:
    """Open the input partitions that the step reads, and yield them as its scope."""
    with ExitStack() as stack:
        inputs = {
            table.name: [
                stack.enter_context(closing(store.partition(table, part)))
                for part in freshness.partitions_read(step, table, key)
            ]
            for table in step.inputs
        }
        for name, partitions in inputs.items():
            if missing := next((partition for partition in partitions if partition.manifest is None), None):
                raise MachineFault(f"{step.name} needs {missing.path}. Materialise {name} first.")
        yield Scope(freshness.home, key, freshness.settings, inputs)


def _bring_up_to_date(
    step: Step,
    scope: Scope,
    redo: bool,
    retry: list[str],
    store: ParquetIOManager,
    workers: Workers,
    turn: Turn,
) -> tuple[Staged, dict[str, Any]]:
    """Compute the partition's stale items, and return the staged file with its metadata for Dagster."""
    with closing(store.partition(step.table, scope.partition)) as stored:
        if step.partitioned_by == "bucket":
            _remove_other_buckets(stored, bucket_keys(scope.settings))
        plan = make_plan(step, scope, stored.manifest, redo=redo, retry=stored.items if "all" in retry else set(retry))
        if stored.manifest and not plan.stale_because:
            staged = Staged(stored.manifest)
        else:
            waiting = turn.waiting_steps() if step.chained else ()
            with outside_dagster():
                staged = Making(step, scope, plan, stored, workers, waiting, redo, turn.check_now_and_then).staged()
    with closing(opened(scope.home, step.table, scope.partition, staged.file)) as made:
        picture = first_picture(step, plan, made, workers)
    return staged, {"items computed": sum(not task.reuse for task in plan.tasks), **picture}


def _warn(failure: str, finding: Finding, log: dg.DagsterLogManager | None) -> None:
    """Warn of a failed check, and name its worst items if there is a log that a withdrawal can clean.

    They are named in the run's log and not in the check's result, which would outlive a withdrawal.
    """
    message = f"{failure} {finding.message}" + (f" Look at {', '.join(finding.worst)}." if log else "")
    say(message)
    if log:
        log.warning(message)


def _check_result(check: Check, finding: Finding) -> dg.AssetCheckResult:
    return dg.AssetCheckResult(
        check_name=check.name,
        passed=finding.passed,
        severity=dg.AssetCheckSeverity.WARN,
        description=finding.message,
        metadata={"figure": float(finding.figure)},
    )


def _remove_other_buckets(stored: Partition, keys: list[str]) -> None:
    """Delete the files made under another number of buckets, which would show their rows a second time."""
    if stored.path.stem not in keys:
        raise MachineFault(
            "duplicates.buckets has changed. Reload the definitions in the UI, and launch the run again."
        )
    for file in stored.path.parent.glob("*.parquet"):
        if file.stem not in keys:
            file.unlink(missing_ok=True)


def _schema_metadata(table: Table) -> dict[str, Any]:
    """Return the table's column schema and lineage as asset metadata."""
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
