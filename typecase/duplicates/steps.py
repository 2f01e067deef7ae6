"""Steps that join a whole collection, and whose items are its shards."""

from functools import partial

from typecase.graph.steps import Item, Needs, Scope, Step
from typecase.graph.tables import Table
from typecase.home.settings import Settings


def join_step(table: Table, version: int, compute: str, *inputs: Table, settings: tuple[str, ...] = ()) -> Step:
    """Return a step that reads every shard of its inputs at once, and has one partition."""
    return Step(
        table, version, compute, _shard_items, inputs, settings, partitioned_by="collection", needs=_needs, joined=True
    )


def _shard_items(scope: Scope) -> list[Item]:
    """Return an item for each shard, which depends on that shard's file, or its own rows, in each input."""
    # Dagster gives the inputs in another order than the step declares.
    inputs = sorted(scope.inputs.items(), key=lambda pair: pair[0])
    by_shard = {
        name: {part.path.stem: part.manifest.data_version for part in parts if part.manifest}
        for name, parts in inputs
        if parts and parts[0].table.key[0] != "shard"
    }
    keyed = [part for name, parts in inputs if name not in by_shard for part in parts]
    return [
        Item(
            shard,
            f"shard {shard}",
            [versions.get(shard) for versions in by_shard.values()]
            + [shard in part.items and part.items[shard].digest for part in keyed],
            partial(tuple, (scope.home, scope.settings, shard)),
        )
        for shard in sorted({shard for versions in by_shard.values() for shard in versions})
    ]


def _needs(settings: Settings) -> Needs:
    return Needs(cpus=1, memory_gb=2 + settings.duplicates.memory_mb // 1024)
