"""Removes what a home holds of a withdrawn item outside its tables."""

import shutil
from collections.abc import Collection, Iterator, Sequence

import dagster as dg

from orchestration.execution import checkpoints
from orchestration.instance import history_kept_open, open_instance
from orchestration.pipelines import TABLES
from orchestration.versions import MADE_FROM_TAG
from typecase.graph.pipelines import Pipeline
from typecase.home import Home
from typecase.home.files import UNFINISHED
from typecase.home.storage import digest_of, read_manifest
from typecase.home.withdrawals import Withdrawal, ids_of
from typecase.search.summaries import forget_shard

_EVENTS_AT_ONCE = 1000


def remove_working_files(home: Home, pipeline: Pipeline, withdrawals: Sequence[Withdrawal]) -> None:
    """Remove the items' page readings, their shards' summaries, and what stopped runs left behind.

    Other items keep their checkpoints.
    """
    withdrawn = ids_of(withdrawals)
    for shard in {each.shard for each in withdrawals}:
        forget_shard(home, pipeline.name, shard)
    readings = [home.page_readings / digest_of(each.item_id) for each in withdrawals if each.kind == "volume"]
    for folder in (*readings, home.spill, *home.path.glob(".spill-*")):
        if folder.exists():
            shutil.rmtree(folder)
    for folder in (home.registry(pipeline.name), *(home.tables / step.name for step in pipeline.steps)):
        for file in list(folder.rglob(f".*{UNFINISHED}")):
            file.unlink(missing_ok=True)
        for file in list(folder.glob(".*.checkpoints/*")):
            saved = checkpoints.restore(file)
            if saved is None or not withdrawn.isdisjoint(saved.rows.to_series().head(1)):
                file.unlink(missing_ok=True)


def remove_orphaned_partitions(home: Home, withdrawals: Sequence[Withdrawal]) -> None:
    """Delete what an uninstalled plugin may have made of the items, since no step is left to make it without them."""
    withdrawn = ids_of(withdrawals)
    for name in _orphaned_tables(home):
        for path in (home.tables / name).glob("*.parquet"):
            with path.open("rb") as file:
                manifest = read_manifest(file)
            is_of_others = path.stem.isdigit() and manifest and withdrawn.isdisjoint(manifest.items)
            if not is_of_others:
                path.unlink()
        for folder in (home.tables / name).glob(".*.checkpoints"):
            shutil.rmtree(folder)
        for leftover in (home.tables / name).glob(f".*{UNFINISHED}"):
            leftover.unlink(missing_ok=True)


def _orphaned_tables(home: Home) -> list[str]:
    known = {table.name for table in TABLES}
    return [folder.name for folder in home.tables.glob("*/") if folder.name not in known]


def delete_runs(home: Home, pipeline: Pipeline, withdrawals: Sequence[Withdrawal]) -> None:
    """Delete each run whose events may show the items.

    Dagster cannot delete one event, so such a run goes whole. The next run records its assets again.
    """
    with open_instance(home) as instance:
        named = [dg.AssetKey(s.name) for s in pipeline.steps if s.checks and _has_runs_of_format_1(instance, s.name)]
        by_language = {step.name: step.table.key[0] == "language" for step in pipeline.steps}
        by_language |= dict.fromkeys(_orphaned_tables(home), True)
        for run_id in {run for each in by_language.items() for run in _runs_showing(instance, *each, withdrawals)}:
            # A run that is between two steps finds that it is gone, and stops.
            instance.delete_run(run_id)
        # Homes of format 1 named items in check results, which Dagster deletes only with all an asset's history.
        if named:
            instance.wipe_assets(named)


def compact_history(home: Home) -> None:
    """Vacuum Dagster's event log, as SQLite leaves deleted rows in its files until they are overwritten."""
    with history_kept_open(home) as databases:
        for database in databases:
            database.executescript("vacuum; pragma wal_checkpoint(truncate)")


def _has_runs_of_format_1(instance: dg.DagsterInstance, name: str) -> bool:
    first = instance.fetch_materializations(dg.AssetKey(name), 1, ascending=True).records
    return any(
        each.asset_materialization and MADE_FROM_TAG not in (each.asset_materialization.tags or {}) for each in first
    )


def _runs_showing(
    instance: dg.DagsterInstance, name: str, by_language: bool, withdrawals: Sequence[Withdrawal]
) -> Iterator[str]:
    """Yield the id of each run whose materialisation of this asset may show a withdrawn item."""
    shards, withdrawn = {each.shard for each in withdrawals}, ids_of(withdrawals)
    was_sampled = by_language and any(each.sampled_for for each in withdrawals)
    cursor, has_more = None, True
    while has_more:
        records, cursor, has_more = instance.fetch_materializations(dg.AssetKey(name), _EVENTS_AT_ONCE, cursor)
        for record in records:
            if was_sampled or record.partition_key in shards or _names_any(record, withdrawn):
                yield record.run_id


def _names_any(record: dg.EventLogRecord, ids: Collection[str]) -> bool:
    """Tell whether the event's metadata holds any of these ids. Other shards' rows name the copy that they repeat."""
    metadata = str(record.asset_materialization and record.asset_materialization.metadata)
    return any(name in metadata for name in ids)
