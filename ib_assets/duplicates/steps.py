"""The duplicates' place in the books graph: by shard, by hash bucket, for the collection, and by shard again."""

from dataclasses import replace

from ib_assets import tables as books
from ib_assets.annotations.tables import READING_QUALITY
from ib_assets.duplicates import tables
from ib_assets.work import per_volume
from typecase.duplicates.steps import join_step
from typecase.steps import Step
from typecase.tables import Table

_ROWS = "ib_assets.duplicates.rows"
_METHOD = "duplicates.method"


def _join(table: Table, version: int, function: str, *inputs: Table) -> Step:
    return join_step(table, version, f"ib_assets.duplicates.joins:{function}", *inputs, settings=(_METHOD,))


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
        _join(tables.PASSAGES, 2, "passages", books.BLOCKS, books.PARAGRAPHS, *_SHARED[:-1]),
        settings=(_METHOD, "duplicates.shortest_passage", "duplicates.least_match"),
        joined=False,
        compute=f"{_ROWS}:passages",
    ),
    _join(tables.CLUSTERS, 1, "clusters", *_SHARED),
    _join(tables.RELATED_VOLUMES, 1, "related_volumes", *_SHARED),
    per_volume(tables.DUPLICATES, 1, f"{_ROWS}:duplicates", tables.CLUSTERS),
)
