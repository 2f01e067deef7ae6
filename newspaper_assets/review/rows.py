"""Makes a scan's rows of `newspaper_search_index`."""

import polars as pl

from newspaper_assets.intake.records import Scan
from typecase.graph.tables import Columns
from typecase.home.settings import Settings
from typecase.search.index import index_rows

Rows = pl.DataFrame


def search_index(settings: Settings, scan: Scan, text: Rows) -> Columns:
    return index_rows(text.sort("crop")["text"])
