"""Takes a scan through the next steps that read its pixels, while the worker still has it decoded.

Their rows are left as checkpoints, which those steps then take up. A checkpoint is found by its fingerprint, so one
that was made in vain is never used, and whatever goes wrong here is met again, and reported, in the step's own turn.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID, uuid4

import polars as pl

from orchestration.execution.items import Batch, Job, compute_item, job_for
from orchestration.pipelines import step_named
from typecase.errors import TypecaseError
from typecase.graph.plans import make_plan, recipe_of
from typecase.graph.steps import Scope, Step
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.settings import Settings
from typecase.home.storage import ItemRecord, Manifest, Partition


@dataclass(frozen=True)
class FusedSteps:
    """The later steps that a worker computes straight after the current one, on the same scan."""

    home: Home
    shard: str
    settings: Settings
    recipes: dict[str, dict[str, str]]
    """The recipe of each later step, by name, in order."""
    turn: UUID = field(default_factory=uuid4)
    """An id for this materialisation, by which a worker remembers that fusing has failed in it."""


_failed_turns: set[UUID] = set()
"""The turns in which this worker has given up fusing.

A fault of the machine, such as a server that is down, would cost every further scan the same wait.
"""


class _OneItem(Partition):
    """Stands for a partition that is not written yet."""

    def __init__(self, home: Home, table: Table, shard: str, record: ItemRecord, rows: pl.DataFrame) -> None:
        super().__init__(home, table, shard)
        self.manifest, self._rows = Manifest({}, {record.key: record}), rows

    def rows(self, key: str) -> pl.DataFrame:
        return self._rows


def steps_to_fuse(step: Step, scope: Scope, in_run: Collection[str]) -> FusedSteps:
    """Return the steps of this run that follow at once, need the same resources, and read nothing yet to be made."""
    steps, settings, recipes = step_named(step.name)[0].steps, scope.settings, {}
    available = {table.name for table in (step.table, *step.inputs)}
    for later in steps[steps.index(step) + 1 :] if step.reads_pixels else ():
        is_alike = later.reads_pixels and later.needs(settings) == step.needs(settings)
        if not (is_alike and later.name in in_run and available.issuperset(table.name for table in later.inputs)):
            break
        try:
            recipes[later.name] = recipe_of(later, settings)
        except TypecaseError:
            break
        available.add(later.name)
    return FusedSteps(scope.home, scope.partition, settings, recipes)


def compute_fused(fused: FusedSteps, job: Job) -> Batch:
    """Compute an item, checkpoint its rows of the fused steps too, and return the item's own batch."""
    # After a kill or a crash the item is not decoded here, and a later step's crash must not be blamed on this one.
    is_new = job.checkpoint and not job.checkpoint.exists()
    record, rows = compute_item(job)
    if is_new and rows is not None and fused.turn not in _failed_turns:
        try:
            _compute_later_steps(fused, _OneItem(fused.home, job.table, fused.shard, record, rows), record.key)
        except (TypecaseError, ImportError, OSError):
            _failed_turns.add(fused.turn)
    return record, rows


def _compute_later_steps(fused: FusedSteps, first: Partition, key: str) -> None:
    home, shard, made = fused.home, fused.shard, {first.table.name: first}
    for name, recipe in fused.recipes.items():
        step = step_named(name)[1]
        inputs = {table.name: [made.get(table.name) or Partition(home, table, shard)] for table in step.inputs}
        stored = Partition(home, step.table, shard)
        plan = make_plan(step, Scope(home, shard, fused.settings, inputs), stored.manifest, recipe=recipe)
        task = next((task for task in plan.tasks if task.item.key == key), None)
        if not task:
            return
        if not task.reuse:
            record, rows = compute_item(job_for(step, task, stored))
            if rows is None:
                return
            made[name] = _OneItem(home, step.table, shard, record, rows)
