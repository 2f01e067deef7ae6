"""The Dagster instance in a home, which the command line and the UI share."""

from typing import Any

import dagster as dg
import yaml  # type: ignore[import-untyped]

from orchestration.assets import shard_partitions
from orchestration.cluster.servers import check_servers, postgres_url
from orchestration.io_manager import COMMAND_LINE_TAG
from orchestration.pipelines import PIPELINES
from typecase.files import write_text
from typecase.home import Home
from typecase.settings import Cluster
from typecase.settings_file import load_settings

UNFINISHED_RUNS = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]

_DEFAULTS = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
    # Runs started from the UI would print every event. The event log holds them all the same.
    "python_logs": {"python_log_level": "WARNING"},
    # Steps report through the event log. Capturing their output would start two more processes a run.
    "compute_logs": {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"},
}
# Any of the last three would win over the first.
_STORAGE_KEYS = ("storage", "event_log_storage", "run_storage", "schedule_storage")


def _managed(home: Home, cluster: Cluster) -> dict[str, Any]:
    """What follows from the home's place and settings, and so is put right whenever the instance is opened."""
    if cluster.enabled:
        return {
            "storage": {"postgres": {"postgres_url": postgres_url(cluster)}},
            "concurrency": {"runs": {"max_concurrent_runs": cluster.runs}},
        }
    history = {"base_dir": str(home.instance / "history")}
    return {
        "event_log_storage": {"module": "orchestration.event_log", "class": "EventLog", "config": history},
        # One run already uses every core.
        "concurrency": {"runs": {"max_concurrent_runs": 1}},
    }


def configure_instance(home: Home, cluster: Cluster) -> None:
    file = home.instance / "dagster.yaml"
    stated = yaml.safe_load(file.read_bytes()) or {} if file.exists() else {}
    kept = {key: value for key, value in stated.items() if key not in _STORAGE_KEYS}
    configuration = _DEFAULTS | kept | (managed := _managed(home, cluster))
    # The user's limits on pools stay.
    configuration["concurrency"] = kept.get("concurrency", {}) | managed["concurrency"]
    if configuration != stated:
        write_text(file, yaml.safe_dump(configuration))


def open_instance(home: Home) -> dg.DagsterInstance:
    """The home's instance, which knows every shard."""
    cluster = load_settings(home.settings_file).cluster
    if cluster.enabled:
        check_servers(cluster)
    configure_instance(home, cluster)
    instance = dg.DagsterInstance.from_config(str(home.instance))
    for pipeline in PIPELINES:
        name = shard_partitions(pipeline).name
        assert name
        known = set(instance.get_dynamic_partitions(name))
        instance.add_dynamic_partitions(name, [key for key in pipeline.shards(home) if key not in known])
    return instance


def close_killed_runs(instance: dg.DagsterInstance) -> None:
    """A killed command's run would stay started and keep its slots. Call this only while holding the home's lock."""
    for run in instance.get_runs(
        dg.RunsFilter(statuses=[dg.DagsterRunStatus.NOT_STARTED, *UNFINISHED_RUNS], tags=COMMAND_LINE_TAG)
    ):
        close_run(instance, run, "The command was stopped before this run ended.")


def close_run(instance: dg.DagsterInstance, run: dg.DagsterRun, reason: str) -> None:
    instance.report_run_failed(run, reason)
    instance.event_log_storage.free_concurrency_slots_for_run(run.run_id)
