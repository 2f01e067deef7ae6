"""The Dagster instance in a home, which the command line and the UI share."""

import dagster as dg

from orchestration.assets import shard_partitions
from orchestration.io_manager import COMMAND_LINE_TAG
from orchestration.pipelines import PIPELINES
from typecase.files import write_text
from typecase.home import Home

_CONFIGURATION = """\
telemetry:
  enabled: false
nux:
  enabled: false
# Runs started from the UI would print every event. The event log holds them all the same.
python_logs:
  python_log_level: WARNING
# One run already uses every core.
concurrency:
  runs:
    max_concurrent_runs: 1
# Steps report through the event log. Capturing their output would start two more processes a run.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
"""


def open_instance(home: Home) -> dg.DagsterInstance:
    """The home's instance, which knows every shard."""
    if not (configuration := home.instance / "dagster.yaml").exists():
        write_text(configuration, _CONFIGURATION)
    instance = dg.DagsterInstance.from_config(str(home.instance))
    for pipeline in PIPELINES:
        name = shard_partitions(pipeline).name
        assert name
        known = set(instance.get_dynamic_partitions(name))
        instance.add_dynamic_partitions(name, [key for key in pipeline.shards(home) if key not in known])
    return instance


def close_killed_runs(instance: dg.DagsterInstance) -> None:
    """A killed run would stay started and keep its slots. Call this only while holding the home's lock."""
    unfinished = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]
    for run in instance.get_runs(dg.RunsFilter(statuses=unfinished, tags=COMMAND_LINE_TAG)):
        instance.report_run_failed(run, "The command was stopped before this run ended.")
        instance.event_log_storage.free_concurrency_slots_for_run(run.run_id)
