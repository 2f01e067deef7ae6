"""An item's rows in a search index, and their declaration."""

import numpy as np
import polars as pl

from typecase.tables import TEXT, Column, Table

UNIT_STARTS = ""
"""In place of a word, for the row that says where each block or crop begins."""


def index_table(name: str, item: Column, unit: str, text: str) -> Table:
    columns = (
        item,
        Column(
            "word", TEXT, f"Folded for search. The empty one stands for the start of each {unit}.", made_from=(text,)
        ),
        Column(
            "gaps",
            pl.Binary(),
            "Its places among the item's words: the first, then each step to the next, in 4 little-endian bytes.",
            made_from=(text,),
        ),
    )
    description = f"Where each word stands in the text of every {unit}, for `typecase search`."
    return Table(name, description, (item.name, "word"), columns, stored_by="word")


def index_rows(texts: pl.Series) -> dict[str, pl.Series]:
    """`texts` are an item's blocks or crops, in the order of their numbers."""
    import pyarrow as pa  # type: ignore[import-untyped]

    from typecase.search.words import LONGEST_WORD, WORD, folded

    # The mark before each unit also keeps a phrase from running on into the next.
    marked = pl.concat_list(pl.lit([UNIT_STARTS]), pl.col("text").str.extract_all(WORD))
    words = texts.to_frame("text").select(word=marked).explode("word").drop_nulls().with_row_index("place")
    spellings = words["word"].unique()
    odd = spellings.filter(spellings.str.len_bytes() > spellings.str.len_chars())
    plain = pl.col("word").str.to_lowercase().str.slice(0, LONGEST_WORD)
    forms = pl.Series([folded(word) or None for word in odd], dtype=TEXT)
    words = words.with_columns(pl.col("word").replace_strict(odd, forms, default=plain)).drop_nulls()
    grouped = words.group_by("word").agg("place").sort("word")
    places = grouped["place"].explode().drop_nulls().to_numpy().astype("<u4")
    edges = np.concatenate([[0], np.cumsum(grouped["place"].list.len().to_numpy(), dtype=np.int64)])
    gaps = np.diff(places, prepend=places[:1])
    gaps[edges[:-1]] = places[edges[:-1]]
    packed = pa.Array.from_buffers(pa.large_binary(), grouped.height, [None, *map(pa.py_buffer, (4 * edges, gaps))])
    return {"word": grouped["word"], "gaps": pl.Series(packed)}
