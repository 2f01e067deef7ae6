"""The steps that find reprints: by shard, by hash bucket, for the collection, and by shard again."""

from dataclasses import replace

from newspaper_assets.intake.scan_steps import from_rows, switched
from newspaper_assets.intake.tables import ISSUES, SCANS
from newspaper_assets.reprints import tables
from newspaper_assets.stories.tables import ARTICLES
from typecase.duplicates.steps import join_step
from typecase.graph.pipelines import Stage
from typecase.graph.steps import Step
from typecase.graph.tables import Table

_RUN = "reprints.run_letters"


def _join(table: Table, version: int, compute: str, source: Table, *settings: str) -> Step:
    return switched(join_step(table, version, compute, ISSUES, SCANS, ARTICLES, source, settings=settings), "reprints")


STAGE = Stage(
    "reprints",
    (
        switched(
            replace(
                from_rows(tables.FINGERPRINTS, 2, "newspaper_assets.reprints.rows:fingerprints", ARTICLES),
                settings=(_RUN,),
            ),
            "reprints",
        ),
        replace(
            _join(tables.PAIRS, 1, "newspaper_assets.reprints.rows:pairs", tables.FINGERPRINTS), partitioned_by="bucket"
        ),
        _join(
            tables.PASSAGES,
            2,
            "newspaper_assets.reprints.rows:passages",
            tables.PAIRS,
            _RUN,
            "reprints.shortest_passage",
        ),
        _join(tables.CLUSTERS, 1, "newspaper_assets.reprints.rows:clusters", tables.PASSAGES),
        from_rows(tables.REPRINTS, 1, "newspaper_assets.reprints.rows:reprints", ARTICLES, tables.CLUSTERS),
    ),
)
