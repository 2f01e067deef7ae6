"""What is stale and why, worked out from footers alone, without Dagster."""

from collections.abc import Collection, Sequence

from typecase.home import Home
from typecase.settings import Settings
from typecase.steps import Pipeline, Plan, Scope, Step, make_plan
from typecase.storage import Partition


def plan_for(
    pipeline: Pipeline, step: Step, home: Home, key: str, settings: Settings, retry: Collection[str] = ()
) -> Plan:
    inputs = {
        table.name: [Partition(home, table, part) for part in pipeline.input_partitions(step, table, home, key)]
        for table in step.inputs
    }
    stored = Partition(home, step.table, key).manifest
    return make_plan(step, Scope(home, key, settings, inputs), stored, retry=retry)


def staleness(
    pipeline: Pipeline, home: Home, settings: Settings, steps: Sequence[Step] | None = None
) -> dict[str, dict[str, str]]:
    """For each asset, its stale partitions and the reason for each."""
    stale: dict[str, dict[str, str]] = {}
    for step in steps or pipeline.steps:
        stale[step.name] = {}
        for key in pipeline.partitions(step, home):
            waits = [
                table.name
                for table in step.inputs
                if stale[table.name] and stale[table.name].keys() & pipeline.input_partitions(step, table, home, key)
            ]
            reason = plan_for(pipeline, step, home, key, settings).stale_because
            if reason or waits:
                stale[step.name][key] = reason or f"may change with {waits[-1]}"
    return stale
