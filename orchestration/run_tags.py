"""The tags by which Typecase knows its own runs."""

import dagster as dg

COMMAND_LINE_TAG = {"typecase/started_by": "command line"}
REDO_TAG = "typecase/redo"
"""A run or a backfill with this tag set to `true` forces its assets, as `StepConfig.redo` does."""
UPDATE_TAG, PIPELINE_TAG, PHASE_TAG = "typecase/update", "typecase/pipeline", "typecase/phase"
"""The runs that a schedule's tick or a job asks for share an update's id, through all the phases."""
WAITING_TAG = "typecase/waits"
"""On a job that waits for other runs. Two such could take every place in the queue."""
PARTITION_TAG = "dagster/partition"
# A backfill's run names its one partition as a range.
_RANGE_TAG = "dagster/asset_partition_range_start"


def is_of_command(run: dg.DagsterRun) -> bool:
    """Tell whether a command holds the home's lock for this run. A re-execution copies the tags, but has no command."""
    return COMMAND_LINE_TAG.items() <= run.tags.items() and not run.parent_run_id


def partition_of(run: dg.DagsterRun) -> str | None:
    return run.tags.get(PARTITION_TAG) or run.tags.get(_RANGE_TAG)
