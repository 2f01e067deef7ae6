"""What a home holds of a withdrawn item outside its tables."""

import shutil
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing

import dagster as dg
import sqlalchemy as db

from orchestration import checkpoints
from orchestration.instance import UNFINISHED_RUNS, close_killed_runs, open_instance
from typecase.errors import MachineFault
from typecase.files import UNFINISHED
from typecase.home import Home
from typecase.steps import Pipeline, Step
from typecase.storage import digest_of
from typecase.withdrawals import Withdrawal, ids_of

_EVENTS_AT_ONCE = 1000


def refuse_during_runs(home: Home, pipeline: Pipeline) -> None:
    """A step that the UI began earlier would publish the withdrawn rows again."""
    assets = {dg.AssetKey(step.name) for step in pipeline.steps}
    with open_instance(home) as instance:
        close_killed_runs(instance)
        for run in instance.get_runs(dg.RunsFilter(statuses=UNFINISHED_RUNS)):
            if assets & set(run.asset_selection or ()) or run.job_name.startswith(f"{pipeline.name}_phase"):
                raise MachineFault(
                    f"The withdrawal is recorded, but run {run.run_id} of the UI is making {pipeline.name}. "
                    "Let it end or cancel it in the UI, and then run `typecase run`."
                )


def remove_working_files(home: Home, pipeline: Pipeline, withdrawals: Sequence[Withdrawal]) -> None:
    """Page readings, and what stopped runs left behind. Other items keep their checkpoints."""
    withdrawn = ids_of(withdrawals)
    readings = [home.page_readings / digest_of(each.item_id) for each in withdrawals if each.kind == "volume"]
    for folder in (*readings, *home.path.glob(".spill-*")):
        if folder.exists():
            shutil.rmtree(folder)
    for folder in (home.registry(pipeline.name), *(home.tables / step.name for step in pipeline.steps)):
        for file in list(folder.rglob(f".*{UNFINISHED}")):
            file.unlink(missing_ok=True)
        for file in list(folder.glob(".*.checkpoints/*")):
            saved = checkpoints.restore(file)
            if saved is None or not withdrawn.isdisjoint(saved.rows.to_series().head(1)):
                file.unlink(missing_ok=True)


def delete_runs(home: Home, pipeline: Pipeline, withdrawals: Sequence[Withdrawal]) -> None:
    """Dagster cannot delete one event, so each run that may show the items goes whole. The next records its assets."""
    with open_instance(home) as instance:
        for run_id in {run for step in pipeline.steps for run in _runs_showing(instance, step, withdrawals)}:
            if (run := instance.get_run_by_id(run_id)) and run.is_finished:
                _delete_check_results(instance, run_id)
                instance.delete_run(run_id)
        # An asset without partitions would go on showing its last event, and so not be recorded again.
        for key in (dg.AssetKey(step.name) for step in pipeline.steps if step.partitioned_by == "collection"):
            if (last := instance.get_latest_materialization_event(key)) and not instance.get_run_by_id(last.run_id):
                instance.wipe_assets([key])


def compact_history(home: Home) -> None:
    """SQLite leaves deleted rows in its files until they are overwritten."""
    for file in (home.instance / "history").glob("*.db"):
        with closing(sqlite3.connect(file, timeout=60)) as database:
            database.executescript("vacuum; pragma wal_checkpoint(truncate)")


def _delete_check_results(instance: dg.DagsterInstance, run_id: str) -> None:
    """They name the items at fault, and outlive their run. Dagster deletes them only with all an asset's history."""
    with instance.event_log_storage.index_connection() as connection:  # type: ignore[attr-defined]
        connection.execute(db.text("delete from asset_check_executions where run_id = :run"), {"run": run_id})


def _runs_showing(instance: dg.DagsterInstance, step: Step, withdrawals: Sequence[Withdrawal]) -> Iterator[str]:
    shards, withdrawn = {each.shard for each in withdrawals}, ids_of(withdrawals)
    was_sampled = step.table.key[0] == "language" and any(each.sampled_for for each in withdrawals)
    cursor, has_more = None, True
    while has_more:
        records, cursor, has_more = instance.fetch_materializations(dg.AssetKey(step.name), _EVENTS_AT_ONCE, cursor)
        for record in records:
            if was_sampled or record.partition_key in shards or _names_any(record, withdrawn):
                yield record.run_id


def _names_any(record: dg.EventLogRecord, ids: Collection[str]) -> bool:
    """Other shards' rows name the copy that they repeat."""
    shown = str(record.asset_materialization and record.asset_materialization.metadata)
    return any(name in shown for name in ids)
