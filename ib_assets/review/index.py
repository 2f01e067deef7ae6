"""A volume's rows in `book_search_index`."""

import polars as pl

from typecase.search.index import index_rows
from typecase.settings import Settings
from typecase.steps import Columns


def search_index(_: Settings, blocks: pl.DataFrame) -> Columns:
    return index_rows(blocks["text"])
