"""The duplicates' place in the books graph: by shard, by hash bucket, for the collection, and by shard again."""

from dataclasses import replace
from functools import partial

from ib_assets import tables as books
from ib_assets.annotations.tables import READING_QUALITY
from ib_assets.duplicates import tables
from ib_assets.work import per_volume
from typecase.settings import Settings
from typecase.steps import Needs, Scope, Step, Work
from typecase.tables import Table

_ROWS = "ib_assets.duplicates.rows"
_METHOD = "duplicates.method"


def _shard_work(scope: Scope) -> list[Work]:
    """One item for each shard, which depends on that shard's file, or its own rows, in each input."""
    by_shard = {
        name: {part.path.stem: part.manifest.data_version for part in parts if part.manifest}
        for name, parts in scope.inputs.items()
        if parts and parts[0].table.key[0] != "shard"
    }
    keyed = [part for name, parts in scope.inputs.items() if name not in by_shard for part in parts]
    return [
        Work(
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


def _join(table: Table, version: int, function: str, *inputs: Table) -> Step:
    return Step(
        table,
        version,
        f"{_ROWS}:{function}",
        _shard_work,
        inputs,
        (_METHOD,),
        partitioned_by="collection",
        needs=_needs,
        joined=True,
    )


_SHARED = (tables.LETTERS, READING_QUALITY, tables.PAIRS, tables.PASSAGES)

DUPLICATE_STEPS = (
    per_volume(tables.LETTERS, 1, f"{_ROWS}:letters", books.VOLUMES, books.BLOCKS, books.PARAGRAPHS),
    per_volume(tables.FINGERPRINTS, 1, f"{_ROWS}:fingerprints", books.BLOCKS, books.PARAGRAPHS),
    replace(
        _join(tables.PAIRS, 1, "pairs", tables.FINGERPRINTS, books.PARAGRAPH_SIMHASHES, READING_QUALITY),
        partitioned_by="bucket",
        settings=(_METHOD, "duplicates.copies_compared"),
    ),
    replace(
        _join(tables.PASSAGES, 1, "passages", tables.LETTERS, tables.PAIRS),
        settings=(_METHOD, "duplicates.shortest_passage", "duplicates.least_match"),
        joined=False,
    ),
    _join(tables.CLUSTERS, 1, "clusters", *_SHARED),
    _join(tables.RELATED_VOLUMES, 1, "related_volumes", *_SHARED),
    per_volume(tables.DUPLICATES, 1, f"{_ROWS}:duplicates", tables.CLUSTERS),
)
