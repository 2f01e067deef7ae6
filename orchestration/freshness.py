"""What is stale and why, worked out from footers alone, without Dagster."""

from collections.abc import Collection, Sequence

from typecase.errors import TypecaseError
from typecase.home import Home
from typecase.settings import Settings
from typecase.steps import Pipeline, Plan, Scope, Step, fingerprint_of, make_plan
from typecase.storage import Partition


def plan_for(
    pipeline: Pipeline, step: Step, home: Home, key: str, settings: Settings, retry: Collection[str] = ()
) -> Plan:
    stored = Partition(home, step.table, key).manifest
    return make_plan(step, _scope(pipeline, step, home, key, settings), stored, retry=retry)


def out_of_step(pipeline: Pipeline, step: Step, home: Home, settings: Settings) -> set[str]:
    """Items whose stored rows were made from other inputs than those stored now, whatever the settings."""
    items = set()
    for key in pipeline.partitions(step, home):
        if stored := Partition(home, step.table, key).manifest:
            work = step.work(_scope(pipeline, step, home, key, settings))
            now = {each.key: fingerprint_of(stored.recipe, each) for each in work}
            now |= {
                each.key: old.fingerprint
                for each in work
                if each.made_from is None and (old := stored.items.get(each.key))
            }
            items |= {item.key for item in stored.items.values() if item.fingerprint != now.get(item.key)}
    return items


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
            try:
                reason = plan_for(pipeline, step, home, key, settings).stale_because
            except TypecaseError as error:  # A model or a file that cannot be had stops its own asset, not the report.
                reason = str(error)
            if reason or waits:
                stale[step.name][key] = reason or f"may change with {waits[-1]}"
    return stale


def _scope(pipeline: Pipeline, step: Step, home: Home, key: str, settings: Settings) -> Scope:
    inputs = {
        table.name: [Partition(home, table, part) for part in pipeline.input_partitions(step, table, home, key)]
        for table in step.inputs
    }
    return Scope(home, key, settings, inputs)
