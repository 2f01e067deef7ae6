"""A scan's rows in `newspaper_search_index`."""

import polars as pl

from newspaper_assets.intake import Scan
from typecase.search.index import index_rows
from typecase.settings import Settings
from typecase.steps import Columns


def search_index(settings: Settings, scan: Scan, text: pl.DataFrame) -> Columns:
    return index_rows(text.sort("crop")["text"])
