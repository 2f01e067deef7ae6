"""An item's rows in a search index, and their declaration."""

import numpy as np
import polars as pl

from typecase.graph.tables import TEXT, Column, Table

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
    from typecase.text.numbering import distinct_texts

    # The mark before each unit also keeps a phrase from running on into the next.
    marked = pl.concat_list(pl.lit([UNIT_STARTS]), pl.col("text").str.extract_all(WORD))
    spellings, spelling = distinct_texts(texts.to_frame("text").select(word=marked)["word"].explode().drop_nulls())
    odd = (spellings.str.len_bytes() > spellings.str.len_chars()).arg_true()
    forms = spellings.str.to_lowercase().str.slice(0, LONGEST_WORD)
    forms.scatter(odd, pl.Series([folded(word) or None for word in spellings[odd].to_list()], dtype=TEXT))
    ranks = forms.rank("dense").fill_null(0).to_numpy().astype(np.int64)[spelling]
    # One sort of each word's rank, with its place in the lower half, groups the places and keeps them in order.
    ranked = np.sort((ranks << 32 | np.arange(len(ranks)))[ranks > 0])
    edges = np.flatnonzero(np.diff(ranked >> 32, prepend=0, append=-1))
    places = ranked.astype("<u4")
    words = forms.gather(spelling[places[edges[:-1]]]).alias("word")
    gaps = np.diff(places, prepend=places[:1])
    gaps[edges[:-1]] = places[edges[:-1]]
    packed = pa.Array.from_buffers(pa.large_binary(), len(words), [None, *map(pa.py_buffer, (4 * edges, gaps))])
    return {"word": words, "gaps": pl.Series(packed)}
