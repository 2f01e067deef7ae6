"""The Dagster instance in a home, which the command line and the UI share."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import dagster as dg
import yaml  # type: ignore[import-untyped]

from orchestration.assets import shard_partitions
from orchestration.cluster.servers import check_servers, postgres_url
from orchestration.pipelines import PIPELINES
from orchestration.tags import COMMAND_LINE_TAG, UPDATE_TAG, WAITING_TAG, is_of_command
from typecase.home import Home
from typecase.home.files import write_text
from typecase.home.settings import Cluster
from typecase.home.settings_file import load_settings

UNFINISHED_RUNS = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]

_BUSY_SECONDS = 60
_DEFAULTS = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
    # Runs started from the UI would print every event. The event log holds them all the same.
    "python_logs": {"python_log_level": "WARNING"},
    # Steps report through the event log. Capturing their output would start two more processes a run.
    "compute_logs": {"module": "dagster.core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"},
}
# Dagster lets any of the last three keys override the first, so all are removed before ours is written.
_STORAGE_KEYS = ("storage", "event_log_storage", "run_storage", "schedule_storage")


def _managed_configuration(home: Home, cluster: Cluster) -> dict[str, Any]:
    """Return the keys that follow from the home's path and settings. They are reset each time the instance opens."""
    # On one machine, one run already uses every core. One extra slot is for a job that waits for an update's runs.
    runs = cluster.runs if cluster.enabled else 1
    limits = {UPDATE_TAG: runs, "dagster/backfill": runs, WAITING_TAG: 1}
    by_tag = [{"key": key, "limit": limit} for key, limit in limits.items()]
    concurrency = {"runs": {"max_concurrent_runs": runs + 1, "tag_concurrency_limits": by_tag}}
    if cluster.enabled:
        return {"storage": {"postgres": {"postgres_url": postgres_url(cluster)}}, "concurrency": concurrency}
    log = {"module": "dagster.core.storage.event_log", "class": "ConsolidatedSqliteEventLogStorage"}
    return {
        "event_log_storage": log | {"config": {"base_dir": str(home.instance / "history")}},
        "concurrency": concurrency,
    }


def configure_instance(home: Home, cluster: Cluster) -> None:
    """Write the instance's `dagster.yaml`, keeping the user's own keys where Typecase does not manage them."""
    file = home.instance / "dagster.yaml"
    on_disk = yaml.safe_load(file.read_bytes()) or {} if file.exists() else {}
    kept = {key: value for key, value in on_disk.items() if key not in _STORAGE_KEYS}
    configuration: dict[str, Any] = _DEFAULTS | kept | _managed_configuration(home, cluster)
    # The user's limits on pools stay. They count runs, as a killed step would never give back a slot of its own.
    configuration["concurrency"]["pools"] = kept.get("concurrency", {}).get("pools", {}) | {"granularity": "run"}
    if configuration != on_disk:
        write_text(file, yaml.safe_dump(configuration))


def open_instance(home: Home) -> dg.DagsterInstance:
    """Configure and return the home's instance, with a partition for every shard."""
    cluster = load_settings(home.settings_file).cluster
    if cluster.enabled:
        check_servers(cluster)
    configure_instance(home, cluster)
    instance = dg.DagsterInstance.from_config(str(home.instance))
    sync_partitions(home, instance)
    return instance


@contextmanager
def history_kept_open(home: Home) -> Iterator[list[sqlite3.Connection]]:
    """Hold the instance's SQLite files open, and yield their connections. Dagster connects anew for each query.

    Whenever a file's last connection closes, SQLite copies its write-ahead log into it and flushes both to disk.
    """
    with ExitStack() as stack:
        files = (home.instance / "history").glob("*.db")
        connections = [stack.enter_context(closing(sqlite3.connect(file, _BUSY_SECONDS))) for file in files]
        for connection in connections:
            connection.execute("pragma user_version")  # SQLite opens the log only when it first reads.
        yield connections


def sync_partitions(home: Home, instance: dg.DagsterInstance) -> None:
    """Tell an instance of the shards that it does not know."""
    for pipeline in PIPELINES:
        name = shard_partitions(pipeline).name or ""
        known = set(instance.get_dynamic_partitions(name))
        if new := [key for key in pipeline.shards(home) if key not in known]:
            instance.add_dynamic_partitions(name, new)


def close_killed_runs(instance: dg.DagsterInstance) -> None:
    """Mark the runs of killed commands as failed, since they would keep their places in the queue.

    Call this only while no other command holds the home's lock.
    """
    unfinished = dg.RunsFilter(statuses=[dg.DagsterRunStatus.NOT_STARTED, *UNFINISHED_RUNS], tags=COMMAND_LINE_TAG)
    for run in filter(is_of_command, runs_matching(instance, unfinished)):
        instance.report_run_failed(run, "The command was stopped before this run ended.")


def runs_matching(instance: dg.DagsterInstance, wanted: dg.RunsFilter) -> list[dg.DagsterRun]:
    """Return the runs that pass a filter, newest first."""
    return [record.dagster_run for record in instance.get_run_records(wanted)]
