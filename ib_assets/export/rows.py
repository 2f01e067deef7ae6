"""The function that makes a volume's row of `book_export`."""

import polars as pl

from ib_assets.export.formats import FORMATS
from ib_assets.export.markup import metadata_columns, pieces
from ib_assets.export.tables import PIECES, QUALITY_COLUMN
from ib_assets.export.volume import gather
from typecase.graph.tables import Columns, record_lists
from typecase.home.settings import Settings


def export(_: Settings, *inputs: pl.DataFrame) -> Columns:
    """Return a volume's row of the dataset, with its text columns as pieces that point to the stored text."""
    rows = {table.name: own for table, own in zip(FORMATS["institutional"].reads, inputs, strict=True)}
    volume = gather(lambda table: rows[table.name] if table.name in rows else table.schema.to_frame())
    columns = {name: [value] for name, value in metadata_columns(volume).items()}
    columns[QUALITY_COLUMN] = [volume.kept_quality]
    return {**columns, "pieces": record_lists(PIECES, [list(pieces(volume))])}
