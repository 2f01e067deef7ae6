"""A volume's rows in `book_search_index`."""

import polars as pl

from typecase.graph.tables import Columns
from typecase.home.settings import Settings
from typecase.search.index import index_rows


def search_index(_: Settings, blocks: pl.DataFrame) -> Columns:
    return index_rows(blocks["text"])
