"""Takes one volume or scan through several steps in one worker, while its rows or its pixels are still in memory.

This only works ahead. Each result carries its fingerprint, and a step takes it up only if that is the one it wants.
Whatever goes wrong in a later step is met again, and reported, in that step's own turn.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from uuid import UUID

import polars as pl

from orchestration.execution.assembly import Assembly, Part, Pieces
from orchestration.execution.items import compute_item, job_for
from orchestration.execution.scopes import opened
from orchestration.pipelines import step_named
from typecase.errors import TypecaseError
from typecase.graph.plans import fingerprint_of, recipe_of, stands
from typecase.graph.steps import LIGHT, Scope, Step
from typecase.home import Home
from typecase.home.settings import Settings
from typecase.home.snapshots import version_of
from typecase.home.storage import WHOLE_COLLECTION, ItemRecord, Manifest, Partition, partition_path

Recipes = dict[str, dict[str, str]]
Results = dict[str, Part | None]
"""An item's part in each step that it reached, by name. It is None where the step has no such item."""


@dataclass(frozen=True)
class Chain:
    """The steps that a worker takes an item through. The first is computed, and the others where they are stale."""

    home: Home
    shard: str
    settings: Settings
    recipes: Recipes
    """Each step's recipe, by name, in order."""
    made_ahead: Mapping[str, Path]
    """For each step that has one, the file of its partition that an earlier chain made."""
    pieces: Pieces
    turn: UUID
    """An id under which a worker keeps the stored partitions open from one item to the next."""


def steps_to_chain(step: Step, settings: Settings, waiting: Collection[str]) -> Recipes:
    """Return the recipes of the steps that can follow this one, out of those that are still `waiting` in its run."""
    recipes: Recipes = {}
    needs = step.needs(settings)
    for later in step_named(step.name)[0].steps:
        inputs, made = {table.name for table in later.inputs}, {step.name, *recipes}
        # Steps that load large models would hold them all at once, which pays only if they share a decoded scan.
        is_alike = later.needs(settings) == needs and (needs == LIGHT or (step.reads_pixels and later.reads_pixels))
        is_ready = later is not step and later.name in waiting and (inputs - made).isdisjoint(waiting)
        # On a cluster, a step that does not wait for this one may be running already.
        is_idle = not settings.cluster.enabled or not inputs.isdisjoint(made)
        if later.chained and later.table.key[0] == step.table.key[0] and is_alike and is_ready and is_idle:
            try:
                recipes[later.name] = recipe_of(later, settings)
            except TypecaseError:
                continue
    return recipes


class Later:
    """What a chain has made for the steps that follow its first."""

    def __init__(self, scope: Scope, recipes: Recipes, made_ahead: Mapping[str, Partition]) -> None:
        self._scope, self._recipes, self._made_ahead = scope, recipes, made_ahead
        self.results: dict[str, Results] = {}
        self._versions = self._read_versions()

    def assemblies(self, keys: Sequence[str]) -> Iterator[Assembly]:
        """Yield each later partition that differs from the stored one, as far as it is known."""
        home, shard = self._scope.home, self._scope.partition
        for name, recipe in self._recipes.items():
            table = step_named(name)[1].table
            stored = Partition(home, table, shard)
            known = self._made_ahead.get(name, stored)
            before = {key: Part(record, str(known.path)) for key, record in known.items.items()}
            parts = [part for key in keys if (part := self.results.get(key, {}).get(name, before.get(key)))]
            if [part.record for part in parts] != list(stored.items.values()):
                yield Assembly(home, table, shard, recipe, parts)

    def is_current(self) -> bool:
        """Tell whether the files that the later steps read are as they were. Their locks are not held."""
        return self._read_versions() == self._versions

    def _read_versions(self) -> list[object]:
        steps = [step_named(name)[1] for name in self._recipes]
        read = {table.name: step_named(table.name)[1] for step in steps for table in (step.table, *step.inputs)}
        home, shard = self._scope.home, self._scope.partition
        paths = (
            partition_path(home, each.table, shard if each.sharded else WHOLE_COLLECTION) for each in read.values()
        )
        return list(map(version_of, paths))


def compute_chain(job: tuple[Chain, str]) -> Results:
    """Take the item with this id through the chain, as far as the first later step that raises an error."""
    chain, key = job
    first, *later = chain.recipes
    made: dict[str, Partition] = {}
    results = {first: _compute(chain, step_named(first)[1], key, made, is_forced=True)}
    for name in later:
        try:
            results[name] = _compute(chain, step_named(name)[1], key, made, is_forced=False)
        except Exception:  # Even a plugin that cannot be imported must not cost the steps before it their work.
            break
    return results


class _OneItem(Partition):
    """Stands for a partition that holds one item or none, so that a step lists no other."""

    def __init__(self, whole: Partition, record: ItemRecord | None, read: Callable[[str], pl.DataFrame]) -> None:
        self.table, self.path = whole.table, whole.path
        self.manifest, self._read = Manifest({}, {record.key: record} if record else {}), cache(read)

    def rows(self, key: str) -> pl.DataFrame:
        # Several steps are given these rows, and one may change its frame in place. A clone shares their memory.
        return self._read(key).clone()


def _compute(chain: Chain, step: Step, key: str, made: dict[str, Partition], *, is_forced: bool) -> Part | None:
    """Return the item's part in one step, and note its rows in `made` for the steps that follow."""
    reader = _readers(chain.turn, chain.home, chain.shard)
    for table in (table for table in step.inputs if table.name not in made):
        whole = reader(table.name, None)
        is_by_item = table.key[0] == step.table.key[0]
        made[table.name] = _OneItem(whole, whole.items.get(key), whole.rows) if is_by_item else whole
    scope = Scope(chain.home, chain.shard, chain.settings, {each.name: [made[each.name]] for each in step.inputs}, key)
    stored = reader(step.name, None)
    if not (item := next((each for each in step.items(scope) if each.key == key), None)):
        made[step.name] = _OneItem(stored, None, stored.rows)
        return None
    fingerprint = fingerprint_of(chain.recipes[step.name], item)
    # The step before may have left what it read of the source on disk, which only computing this one clears away.
    ahead = None if step.reads_sources else chain.made_ahead.get(step.name)
    for source in () if is_forced else (stored, reader(step.name, ahead)):
        if (old := source.items.get(key)) and stands(old, item, fingerprint):
            made[step.name] = _OneItem(source, old, source.rows)
            return Part(old, str(source.path))
    record, rows = compute_item(job_for(step, item, fingerprint, stored.path))
    made[step.name] = _OneItem(stored, record, lambda _: pl.DataFrame() if rows is None else rows)
    return chain.pieces.leave((record, rows))


@lru_cache(1)
def _readers(turn: UUID, home: Home, shard: str) -> Callable[[str, Path | None], Partition]:
    """Return a function that opens each table's partition once in a turn, so that small items are read ahead."""

    @cache
    def reader(name: str, file: Path | None) -> Partition:
        step = step_named(name)[1]
        return opened(home, step.table, shard if step.sharded else WHOLE_COLLECTION, file)

    return reader
