"""How a pipeline declares its assets, and the one rule that says what has to be computed."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

from typecase.checks import Check
from typecase.home import Home
from typecase.settings import Settings
from typecase.settings_file import load_settings, setting_value
from typecase.shards import shard_keys
from typecase.storage import WHOLE_COLLECTION, ItemRecord, Manifest, Partition, digest_of
from typecase.tables import Table

Columns = Mapping[str, Any]
"""One item's rows, as a sequence for each column."""

BUCKETS = 256
NOT_MADE = "not made yet"


@dataclass(frozen=True)
class Needs:
    cpus: int
    memory_gb: int
    gpus: int = 0


LIGHT = Needs(cpus=1, memory_gb=2)


@dataclass(frozen=True)
class Work:
    """One item of a partition."""

    key: str
    source: str
    made_from: Sequence[object] | None
    """What the rows depend on beside the recipe. None when the source is gone: its stored rows are kept."""
    arguments: Callable[[], tuple[Any, ...]]
    """Loads the arguments of the step's `compute`. Called only for an item that has to be computed."""
    language: str | None = None
    text_from: str = ""
    """As in `ItemRecord`."""


@dataclass(frozen=True)
class Scope:
    """What a step sees of one partition's work."""

    home: Home
    partition: str
    settings: Settings
    inputs: Mapping[str, Sequence[Partition]]
    """By table: this shard's partition, or every shard's for a step over the whole collection."""

    def input(self, table: Table) -> Partition:
        (partition,) = self.inputs[table.name]
        return partition


@dataclass(frozen=True)
class Step:
    table: Table
    version: int
    """Raise it whenever the same input would give other rows."""
    compute: str
    """The `module:function` that makes one item's `Columns`. Only workers import it, with all that it needs."""
    work: Callable[[Scope], Sequence[Work]]
    inputs: tuple[Table, ...] = ()
    settings: tuple[str, ...] = ()
    model: Callable[[Settings], str] | None = None
    """Gives the name and revision of the model that the step uses."""
    partitioned_by: Literal["shard", "bucket", "collection"] = "shard"
    needs: Callable[[Settings], Needs] = field(default=lambda _: LIGHT)
    reads_sources: bool = False
    """Whether `work` compares files that no run writes, so that only calling it can show a change."""
    costly: bool = False
    """Whether each item is saved as it is finished, so that a killed run goes on from there."""
    reads_pixels: bool = False
    """Whether it decodes the scan. Costly steps in a row that do so share one decoding: see `orchestration.sequels`."""
    joined: bool = False
    """Whether an item's rows depend on the other items too. `compute` is then called once, with the scope and the keys
    of the items that have not changed, and yields every row in batches, in the items' order."""
    tools: tuple[str, ...] = ()
    """What reads its pages, such as `tesseract`, for the UI to show."""
    picture: str | None = None
    """The `module:function` that draws an item as a small JPEG for the UI, from its rows and `compute`'s arguments."""

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def sharded(self) -> bool:
        return self.partitioned_by == "shard"

    def partition_keys(self, shards: list[str], settings: Settings) -> list[str]:
        if self.sharded or not shards:
            return shards
        return bucket_keys(settings) if self.partitioned_by == "bucket" else [WHOLE_COLLECTION]


@dataclass(frozen=True)
class Pipeline:
    name: Literal["books", "newspapers"]
    item: str
    """What one item is called, such as "volume"."""
    steps: tuple[Step, ...]
    """Each after its inputs."""
    checks: Mapping[str, tuple[Check, ...]]
    """By asset."""
    stages: Mapping[str, tuple[str, ...]]
    """The names of the assets of each stage, which is their group in the UI."""

    def stage_of(self, step: Step) -> str:
        return next(stage for stage, names in self.stages.items() if step.name in names)

    def shards(self, home: Home) -> list[str]:
        return shard_keys(home.registry(self.name))

    def partitions(self, step: Step, home: Home) -> list[str]:
        return step.partition_keys(self.shards(home), load_settings(home.settings_file))

    def needed_for(self, name: str) -> tuple[Step, ...]:
        """The step of that name, with all that it needs."""
        wanted = {name}
        for step in reversed(self.steps):
            if step.name in wanted:
                wanted.update(table.name for table in step.inputs)
        return tuple(step for step in self.steps if step.name in wanted)


@dataclass(frozen=True)
class Task:
    work: Work
    fingerprint: str
    reuse: ItemRecord | None


@dataclass(frozen=True)
class Plan:
    recipe: dict[str, str]
    tasks: list[Task]
    stale_because: str | None


def bucket_keys(settings: Settings) -> list[str]:
    """Each partition of a join is named for its range of hash buckets."""
    edges = [BUCKETS * index // settings.duplicates.buckets for index in range(settings.duplicates.buckets + 1)]
    return [f"{first:03d}-{after - 1:03d}" for first, after in pairwise(edges)]


def bucket_range(key: str) -> range:
    first, last = map(int, key.split("-"))
    return range(first, last + 1)


def fingerprint_of(recipe: Mapping[str, str], work: Work) -> str:
    return digest_of([recipe, work.made_from])


def recipe_of(step: Step, settings: Settings) -> dict[str, str]:
    recipe = {"code version": str(step.version)} | {name: str(setting_value(settings, name)) for name in step.settings}
    return recipe | {"model": step.model(settings)} if step.model else recipe


def recipe_change(old: Mapping[str, str], new: Mapping[str, str]) -> str:
    changed = (name for name, value in new.items() if old.get(name) != value)
    return "; ".join(f"{name} changed from {old.get(name)} to {new[name]}" for name in changed)


def make_plan(
    step: Step,
    scope: Scope,
    stored: Manifest | None,
    *,
    redo: bool = False,
    retry: Collection[str] = (),
    recipe: dict[str, str] | None = None,
) -> Plan:
    """Decide, for each item, whether its stored rows still stand. Reads footers, never rows."""
    recipe = recipe or recipe_of(step, scope.settings)
    tasks = []
    for work in step.work(scope):
        fingerprint = fingerprint_of(recipe, work)
        old = stored.items.get(work.key) if stored else None
        if old and work.made_from is None:
            tasks.append(Task(work, old.fingerprint, old))
        elif old and old.fingerprint == fingerprint and not redo and not (old.error and work.key in retry):
            tasks.append(Task(work, fingerprint, old))
        else:
            tasks.append(Task(work, fingerprint, None))
    return Plan(recipe, tasks, _why_stale(recipe, tasks, stored))


def _why_stale(recipe: dict[str, str], tasks: list[Task], stored: Manifest | None) -> str | None:
    if stored is None:
        return NOT_MADE
    if change := recipe_change(stored.recipe, recipe):
        return change
    keys = {task.work.key for task in tasks}
    counts = {
        "new": len(keys - stored.items.keys()),
        "changed": sum(not task.reuse and task.work.key in stored.items for task in tasks),
        "gone": len(stored.items.keys() - keys),
    }
    return ", ".join(f"{count} {what}" for what, count in counts.items() if count) or None
