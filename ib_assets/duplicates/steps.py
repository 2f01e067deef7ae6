"""The steps that find duplicates: by shard, by hash bucket, for the collection, and by shard again."""

from dataclasses import replace

from ib_assets.annotations.tables import READING_QUALITY
from ib_assets.duplicates import tables
from ib_assets.duplicates.tables import PARAGRAPH_SIMHASHES
from ib_assets.intake.tables import VOLUMES
from ib_assets.intake.volume_steps import per_volume
from ib_assets.review.tables import CORRECTIONS
from ib_assets.text import tables as books
from typecase.duplicates.steps import join_step
from typecase.graph.pipelines import Stage
from typecase.graph.steps import Step
from typecase.graph.tables import Table

_METHOD = "duplicates.method"


def _join(table: Table, version: int, compute: str, *inputs: Table) -> Step:
    return join_step(table, version, compute, *inputs, settings=(_METHOD,))


_SHARED = (tables.LETTERS, READING_QUALITY, tables.PAIRS, tables.PASSAGES)

STAGE = Stage(
    "duplicates",
    (
        per_volume(
            tables.PARAGRAPH_SIMHASHES,
            1,
            "ib_assets.duplicates.rows:paragraph_simhashes",
            books.BLOCKS,
            books.PARAGRAPHS,
        ),
        per_volume(
            tables.LETTERS, 2, "ib_assets.duplicates.rows:letters", VOLUMES, books.BLOCKS, books.PARAGRAPHS, CORRECTIONS
        ),
        per_volume(tables.FINGERPRINTS, 1, "ib_assets.duplicates.rows:fingerprints", books.BLOCKS, books.PARAGRAPHS),
        replace(
            _join(
                tables.PAIRS,
                1,
                "ib_assets.duplicates.rows:pairs",
                tables.FINGERPRINTS,
                PARAGRAPH_SIMHASHES,
                READING_QUALITY,
            ),
            partitioned_by="bucket",
            settings=(_METHOD, "duplicates.copies_compared"),
        ),
        replace(
            _join(
                tables.PASSAGES, 3, "ib_assets.duplicates.rows:passages", books.BLOCKS, books.PARAGRAPHS, *_SHARED[:-1]
            ),
            settings=(_METHOD, "duplicates.shortest_passage", "duplicates.least_match"),
            joined=False,
        ),
        _join(tables.CLUSTERS, 1, "ib_assets.duplicates.rows:clusters", *_SHARED),
        _join(tables.RELATED_VOLUMES, 1, "ib_assets.duplicates.rows:related_volumes", *_SHARED),
        per_volume(tables.DUPLICATES, 1, "ib_assets.duplicates.rows:duplicates", tables.CLUSTERS),
        # Clusters are stored by shard. With rows of its own, a volume's export stays fresh when others change.
        per_volume(tables.REPRESENTATIVES, 1, "ib_assets.duplicates.rows:representatives", tables.CLUSTERS),
    ),
)
