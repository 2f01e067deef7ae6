"""The tags by which Typecase knows its own runs, and those that tell Celery and Kubernetes what a step needs."""

import json
from dataclasses import dataclass

import dagster as dg

from typecase.graph.steps import Needs

COMMAND_LINE_TAG = {"typecase/started_by": "command line"}
REDO_TAG = "typecase/redo"
"""A run or a backfill with this tag set to `true` forces its assets, as `StepConfig.redo` does."""
UPDATE_TAG, PIPELINE_TAG, PHASE_TAG = "typecase/update", "typecase/pipeline", "typecase/phase"
"""The runs that a schedule's tick or a job asks for share an update's id, through all the phases."""
WAITING_TAG = "typecase/waits"
"""Marks a job that waits for other runs. Only one may run, as two could take every place in the queue."""
PARTITION_TAG = "dagster/partition"
# A backfill's run names its one partition as a range.
_RANGE_TAG = "dagster/asset_partition_range_start"


def is_of_command(run: dg.DagsterRun) -> bool:
    """Tell whether a command holds the home's lock for this run. A re-execution copies the tags, but has no command."""
    return COMMAND_LINE_TAG.items() <= run.tags.items() and not run.parent_run_id


def partition_of(run: dg.DagsterRun) -> str | None:
    """Return the key of the run's partition, or None if it has none."""
    return run.tags.get(PARTITION_TAG) or run.tags.get(_RANGE_TAG)


@dataclass(frozen=True)
class Placement:
    """Where a step runs: its Dagster pool, and the tags that choose its queue and resources."""

    pool: str
    op_tags: dict[str, str]
    """The tags for the asset's op, which is where Celery and Kubernetes look. An asset's own tags never reach it."""


def placement(needs: Needs) -> Placement:
    """Return the placement of a step with these needs."""
    queue = "gpu" if needs.gpus else "cpu"
    resources = {"requests": {"cpu": str(needs.cpus), "memory": f"{needs.memory_gb}Gi"}}
    if needs.gpus:
        resources["limits"] = {"nvidia.com/gpu": str(needs.gpus)}
    kubernetes = json.dumps({"container_config": {"resources": resources}})
    return Placement(queue, {"dagster-celery/queue": queue, "dagster-k8s/config": kubernetes})
