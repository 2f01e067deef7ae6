"""The records that declare a step: its items, its inputs, its checks and what it needs of a machine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.settings import Settings
from typecase.home.storage import WHOLE_COLLECTION, Partition

BUCKETS = 256


@dataclass(frozen=True)
class Needs:
    """The processors, memory and GPUs that a step needs of a machine."""

    cpus: int
    memory_gb: int
    gpus: int = 0


LIGHT = Needs(cpus=1, memory_gb=2)


@dataclass(frozen=True)
class Item:
    """One item of a partition, such as a volume or a scan, as a step sees it before computing it."""

    key: str
    source: str
    made_from: Sequence[object] | None
    """What the rows depend on beside the recipe. It is None when the source is gone, and the stored rows are kept."""
    arguments: Callable[[], tuple[Any, ...]]
    """Loads the arguments of the step's `compute`. Called only for an item that has to be computed."""
    language: str | None = None
    text_from: str = ""
    """The digests of the item's rows in the tables from which this table's view takes its text."""


@dataclass(frozen=True)
class Deferred:
    """An argument of a step's `compute` that the worker works out, as it has to read many rows for it."""

    read: Callable[[], Any]


@dataclass(frozen=True)
class Scope:
    """All that a step is given to work on one partition: the home, the settings and the inputs."""

    home: Home
    partition: str
    settings: Settings
    inputs: Mapping[str, Sequence[Partition]]
    """Each input table's partitions, by its name: this shard's, or all for a step over the whole collection."""

    only: str | None = None
    """The id of the one item that is wanted, if any. A step may list others too."""

    def input(self, table: Table) -> Partition:
        """Return this shard's partition of an input table."""
        (partition,) = self.inputs[table.name]
        return partition


@dataclass(frozen=True)
class Finding:
    """The result of a check on one partition."""

    passed: bool
    figure: float
    """The value that the check measured."""
    message: str
    worst: list[str]
    """Ids of the items to look at first."""


@dataclass(frozen=True)
class Check:
    """A test of a written partition, which Dagster shows as an asset check."""

    name: str
    description: str
    judge: Callable[[Scope, Partition], Finding]


@dataclass(frozen=True)
class Step:
    """The declaration of how one table is made. Each step becomes a Dagster asset."""

    table: Table
    version: int
    """The code version. Raise it whenever the same input would give other rows."""
    compute: str
    """The `module:function` that makes one item's `Columns`. Only workers import it, with all that it needs."""
    items: Callable[[Scope], Sequence[Item]]
    """Lists a partition's items, without computing them."""
    inputs: tuple[Table, ...] = ()
    settings: tuple[str, ...] = ()
    """The settings that affect the rows, as `section.name`. A change to one makes the rows stale."""
    model: Callable[[Settings], str] | None = None
    """Gives the name and revision of the model that the step uses."""
    partitioned_by: Literal["shard", "bucket", "collection"] = "shard"
    needs: Callable[[Settings], Needs] = field(default=lambda _: LIGHT)
    reads_sources: bool = False
    """Whether `items` compares files that no run writes, so that only calling it can show a change."""
    costly: bool = False
    """Whether each item is saved as it is finished, so that a killed run goes on from there."""
    reads_pixels: bool = False
    """Whether it decodes the scan. Chained steps that do so share one decoding."""
    chained: bool = False
    """Whether an item's rows depend on no other item's, so that a worker can list it alone and take it on from the step
    before."""
    joined: bool = False
    """Whether an item's rows depend on the other items too. `compute` is then called once, with the scope and the keys
    of the items that have not changed, and yields every row in batches, in the items' order."""
    tools: tuple[str, ...] = ()
    """The programs that read its pages, such as `tesseract`, for the UI to show."""
    picture: str | None = None
    """The `module:function` that draws an item as a small JPEG for the UI, from its rows and `compute`'s arguments."""
    checks: tuple[Check, ...] = ()

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def sharded(self) -> bool:
        return self.partitioned_by == "shard"

    def partition_keys(self, shards: list[str], settings: Settings) -> list[str]:
        """Return the keys of the step's partitions: the shards, the ranges of buckets, or one for the collection."""
        if self.sharded or not shards:
            return shards
        return bucket_keys(settings) if self.partitioned_by == "bucket" else [WHOLE_COLLECTION]


def bucket_keys(settings: Settings) -> list[str]:
    """Return the keys of a join's partitions. Each names a range of hash buckets, such as `000-063`."""
    edges = [BUCKETS * index // settings.duplicates.buckets for index in range(settings.duplicates.buckets + 1)]
    return [f"{first:03d}-{after - 1:03d}" for first, after in pairwise(edges)]


def bucket_range(key: str) -> range:
    """Return the hash buckets that a key from `bucket_keys` names."""
    first, last = map(int, key.split("-"))
    return range(first, last + 1)
