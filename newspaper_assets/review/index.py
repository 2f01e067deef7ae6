"""A scan's rows in `newspaper_search_index`."""

import polars as pl

from newspaper_assets.intake.records import Scan
from typecase.graph.tables import Columns
from typecase.home.settings import Settings
from typecase.search.index import index_rows


def search_index(settings: Settings, scan: Scan, text: pl.DataFrame) -> Columns:
    return index_rows(text.sort("crop")["text"])
