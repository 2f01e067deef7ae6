"""What a home holds of a withdrawn item outside its tables."""

import shutil
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing

import dagster as dg

from orchestration import checkpoints
from orchestration.instance import open_instance
from orchestration.versions import MADE_FROM_TAG
from typecase.files import UNFINISHED
from typecase.home import Home
from typecase.steps import Pipeline, Step
from typecase.storage import digest_of
from typecase.withdrawals import Withdrawal, ids_of

_EVENTS_AT_ONCE = 1000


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
        named = [dg.AssetKey(name) for name in pipeline.checks if _has_runs_of_format_1(instance, name)]
        for run_id in {run for step in pipeline.steps for run in _runs_showing(instance, step, withdrawals)}:
            # One that is between two steps finds that it is gone, and stops.
            instance.delete_run(run_id)
        # Format 1 named items in the results of checks, which Dagster deletes only with all an asset's history.
        if named:
            instance.wipe_assets(named)


def compact_history(home: Home) -> None:
    """SQLite leaves deleted rows in its files until they are overwritten."""
    for file in (home.instance / "history").glob("*.db"):
        with closing(sqlite3.connect(file, timeout=60)) as database:
            database.executescript("vacuum; pragma wal_checkpoint(truncate)")


def _has_runs_of_format_1(instance: dg.DagsterInstance, name: str) -> bool:
    first = instance.fetch_materializations(dg.AssetKey(name), 1, ascending=True).records
    return any(
        each.asset_materialization and MADE_FROM_TAG not in (each.asset_materialization.tags or {}) for each in first
    )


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
