"""Computes, in one worker, a step whose items depend on each other."""

import pkgutil
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import xxhash

from orchestration.execution.items import seconds_since
from orchestration.execution.scopes import SentScope
from orchestration.execution.writing import Batch, Staged, stage
from typecase.errors import MachineFault
from typecase.graph.plans import Plan
from typecase.graph.steps import Scope, Step
from typecase.graph.tables import Table, rows_by_item
from typecase.home.storage import ItemRecord, row_hashes


@dataclass(frozen=True)
class Join:
    """All that a worker needs to make one partition of a joined step."""

    table: Table
    compute: str
    scope: SentScope
    recipe: dict[str, str]
    records: Sequence[ItemRecord]
    unchanged: Mapping[str, float | None]
    """The items whose inputs have not changed, each with the seconds that it once took."""


def join_for(step: Step, scope: Scope, plan: Plan) -> Join:
    records = [ItemRecord(task.item.key, task.item.source, task.fingerprint) for task in plan.tasks]
    unchanged = {task.item.key: task.reuse.seconds for task in plan.tasks if task.reuse}
    return Join(step.table, step.compute, SentScope.of(scope), plan.recipe, records, unchanged)


def stage_joined(join: Join) -> Staged:
    """Compute the partition, and write it under a temporary name."""
    with join.scope.opened() as scope:
        return stage(scope.home, join.table, scope.partition, join.recipe, _batches(join, scope))


def _batches(join: Join, scope: Scope) -> Iterator[Batch]:
    """Yield the rows. An item may have many batches, and the record that comes with its last one covers them all."""
    compute, started = pkgutil.resolve_name(join.compute), time.perf_counter()
    pieces = (piece for rows in compute(scope, list(join.unchanged)) for piece in rows_by_item(join.table, rows))
    waiting = next(pieces, None)
    for planned in join.records:
        record, digest = planned, xxhash.xxh3_64()
        while waiting and waiting[0] == record.key:
            digest.update(row_hashes(waiting[1]))
            record = replace(record, rows=record.rows + waiting[1].height)
            yield record, waiting[1]
            waiting = next(pieces, None)
        seconds = join.unchanged.get(record.key, seconds_since(started))
        yield replace(record, digest=digest.hexdigest(), seconds=seconds), None
        started = time.perf_counter()
    if waiting:
        raise MachineFault(f"The inputs of {join.table.name} changed while it was being made. Run again.")
