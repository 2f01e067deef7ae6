"""What a worker does with a step that it is handed, which may not be for the first time."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import dagster as dg
from dagster._core.definitions.reconstruct import ReconstructableJob
from dagster._grpc.types import ExecuteStepArgs
from dagster_shared.serdes import serialize_value, unpack_value

from orchestration.cluster.repository import current_repository
from orchestration.cluster.runs import PARTITION_TAG
from orchestration.cluster.servers import sole_writer
from orchestration.pipelines import step_named
from orchestration.progress import say
from typecase.errors import MachineFault
from typecase.home import Home
from typecase.settings import Cluster
from typecase.storage import WHOLE_COLLECTION

# A step that exhausts a machine's memory would otherwise kill every worker in turn.
MOST_STARTS = 3

# A backfill's run names its one partition as a range.
_RANGE_TAG = "dagster/asset_partition_range_start"
_Event = dg.DagsterEventType
_ENDINGS = {_Event.STEP_SUCCESS, _Event.STEP_FAILURE}


def take_step(
    carry_out: Callable[[Any, Any], list[str]],
    home: Home,
    cluster: Cluster,
    instance: dg.DagsterInstance,
    execute_step_args_packed: Any,
    executable_dict: Any,
) -> list[str]:
    """Stands before dagster-celery's task, `carry_out`, whose arguments and serialised events it passes on."""
    request = unpack_value(execute_step_args_packed, ExecuteStepArgs)
    assert request.instance_ref and request.step_keys_to_execute
    sender = Path(request.instance_ref.local_artifact_storage_data.config_dict["base_dir"]).parent
    if sender != home.path:
        raise MachineFault(
            f"A step of {sender} reached a worker of {home.path}. Mount a home at the same path on every machine, "
            "and give each home its own cluster.postgres and cluster.redis."
        )
    step, run = request.step_keys_to_execute[0], instance.get_run_by_id(request.run_id)
    partition = partition_of(step, run.tags if run else {})
    with sole_writer(cluster, step, partition):
        events = _recorded(instance, request.run_id, step)
        if any(event.event_type in _ENDINGS for event in events):
            return [serialize_value(event) for event in events]
        run = instance.get_run_by_id(request.run_id)
        if not run or run.status != dg.DagsterRunStatus.STARTED:
            say(f"Dropped {step} {partition}, as its run has ended.")
            return []
        if sum(event.is_step_start for event in events) >= MOST_STARTS:
            raise MachineFault(
                f"{step} {partition} lost its worker {MOST_STARTS} times, most likely for lack of memory. "
                "Give the workers more, or lower their --workers, and run again."
            )
        job = ReconstructableJob.from_dict(executable_dict)._replace(repository=current_repository(home))
        return carry_out(execute_step_args_packed, job.to_dict())


def partition_of(step: str, tags: Mapping[str, str]) -> str:
    if step_named(step)[1].partitioned_by == "collection":
        return WHOLE_COLLECTION
    return tags.get(PARTITION_TAG) or tags.get(_RANGE_TAG, WHOLE_COLLECTION)


def _recorded(instance: dg.DagsterInstance, run_id: str, step: str) -> list[dg.DagsterEvent]:
    """As much of the step's history as its run needs in order to go on."""
    kinds = {_Event.STEP_START, _Event.STEP_OUTPUT, _Event.ASSET_CHECK_EVALUATION, *_ENDINGS}
    return [entry.get_dagster_event() for entry in instance.all_logs(run_id, kinds) if entry.step_key == step]
