"""Takes a scan through the next steps that read its pixels, while the worker still has it decoded.

Their rows are left as checkpoints, which those steps then take up. A checkpoint is found by its fingerprint, so one
that was made in vain is never used, and whatever goes wrong here is met again, and reported, in the step's own turn.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID, uuid4

import polars as pl

from orchestration.items import Batch, Job, compute_item, job_for
from orchestration.pipelines import step_named
from typecase.errors import TypecaseError
from typecase.home import Home
from typecase.settings import Settings
from typecase.steps import Scope, Step, make_plan, recipe_of
from typecase.storage import ItemRecord, Manifest, Partition
from typecase.tables import Table


@dataclass(frozen=True)
class Sequels:
    home: Home
    shard: str
    settings: Settings
    recipes: dict[str, dict[str, str]]
    """Of each later step, in order."""
    turn: UUID = field(default_factory=uuid4)


_failed_turns: set[UUID] = set()
"""A fault of the machine, such as a server that is down, would cost every further scan the same wait."""


class _OneItem(Partition):
    """Stands for a partition that is not written yet."""

    def __init__(self, home: Home, table: Table, shard: str, record: ItemRecord, rows: pl.DataFrame) -> None:
        super().__init__(home, table, shard)
        self.manifest, self._rows = Manifest({}, {record.key: record}), rows

    def rows(self, key: str) -> pl.DataFrame:
        return self._rows


def sequels_of(step: Step, scope: Scope, in_run: Collection[str]) -> Sequels:
    """The steps of this run that follow at once, need the same resources, and read nothing that is yet to be made."""
    steps, settings, recipes = step_named(step.name)[0].steps, scope.settings, {}
    at_hand = {table.name for table in (step.table, *step.inputs)}
    for later in steps[steps.index(step) + 1 :] if step.reads_pixels else ():
        is_alike = later.reads_pixels and later.needs(settings) == step.needs(settings)
        if not (is_alike and later.name in in_run and at_hand.issuperset(table.name for table in later.inputs)):
            break
        try:
            recipes[later.name] = recipe_of(later, settings)
        except TypecaseError:
            break
        at_hand.add(later.name)
    return Sequels(scope.home, scope.partition, settings, recipes)


def compute_with(sequels: Sequels, job: Job) -> Batch:
    # After a kill or a crash the item is not decoded here, and a sequel that crashed must not be blamed on this step.
    is_new = job.checkpoint and not job.checkpoint.exists()
    record, rows = compute_item(job)
    if is_new and rows is not None and sequels.turn not in _failed_turns:
        try:
            _go_on(sequels, _OneItem(sequels.home, job.table, sequels.shard, record, rows), record.key)
        except (TypecaseError, ImportError, OSError):
            _failed_turns.add(sequels.turn)
    return record, rows


def _go_on(sequels: Sequels, first: Partition, key: str) -> None:
    home, shard, made = sequels.home, sequels.shard, {first.table.name: first}
    for name, recipe in sequels.recipes.items():
        step = step_named(name)[1]
        inputs = {table.name: [made.get(table.name) or Partition(home, table, shard)] for table in step.inputs}
        stored = Partition(home, step.table, shard)
        plan = make_plan(step, Scope(home, shard, sequels.settings, inputs), stored.manifest, recipe=recipe)
        task = next((task for task in plan.tasks if task.work.key == key), None)
        if not task:
            return
        if not task.reuse:
            record, rows = compute_item(job_for(step, task, stored))
            if rows is None:
                return
            made[name] = _OneItem(home, step.table, shard, record, rows)
