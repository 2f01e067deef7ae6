"""The rows of `book_representatives` and `book_export`."""

import polars as pl

from ib_assets.export.formats import FORMATS
from ib_assets.export.markup import described, pieces
from ib_assets.export.tables import PIECES
from ib_assets.export.volume import gather
from typecase.settings import Settings
from typecase.steps import Columns
from typecase.tables import record_lists


def representatives(_: Settings, clusters: pl.DataFrame) -> Columns:
    return clusters.filter("representative").select("paragraph", "cluster_id").to_dict()


def export(_: Settings, *inputs: pl.DataFrame) -> Columns:
    rows = {table.name: own for table, own in zip(FORMATS["institutional"].reads, inputs, strict=True)}
    volume = gather(lambda table: rows[table.name])
    columns = {name: [value] for name, value in described(volume).items()}
    return {**columns, "pieces": record_lists(PIECES, [list(pieces(volume))])}
