"""The reprints' place in the newspapers graph: by shard, by hash bucket, for the collection, and by shard again."""

from dataclasses import replace

from newspaper_assets.reprints import tables
from newspaper_assets.scan_tables import ISSUES, SCANS
from newspaper_assets.tables import ARTICLES
from newspaper_assets.work import from_rows, switched
from typecase.duplicates.steps import join_step
from typecase.steps import Step
from typecase.tables import Table

_RUN = "reprints.run_letters"


def _join(table: Table, version: int, function: str, source: Table, *settings: str) -> Step:
    compute = f"newspaper_assets.reprints.rows:{function}"
    return switched(join_step(table, version, compute, ISSUES, SCANS, ARTICLES, source, settings=settings), "reprints")


REPRINT_STEPS = (
    switched(
        replace(from_rows(tables.FINGERPRINTS, 2, "reprints.rows:fingerprints", ARTICLES), settings=(_RUN,)), "reprints"
    ),
    replace(_join(tables.PAIRS, 1, "pairs", tables.FINGERPRINTS), partitioned_by="bucket"),
    _join(tables.PASSAGES, 2, "passages", tables.PAIRS, _RUN, "reprints.shortest_passage"),
    _join(tables.CLUSTERS, 1, "clusters", tables.PASSAGES),
    from_rows(tables.REPRINTS, 1, "reprints.rows:reprints", ARTICLES, tables.CLUSTERS),
)
