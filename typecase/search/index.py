"""Declares the table of a search index, and makes an item's rows in it."""

import numpy as np
import polars as pl

from typecase.graph.tables import TEXT, Column, Table

UNIT_STARTS = ""
"""The word of the row that says where each unit, which is a block or a crop, begins."""
JOINED = "-"
"""Opens a word that is printed as two with a hyphen. It stands at its first half's position, and takes up two."""
SHORTEST_PREFIX = 3
"""The fewest letters that may stand before a `*`."""


def index_table(name: str, item: Column, unit: str, text: str) -> Table:
    """Return the declaration of an index. `unit` is "block" or "crop", and `text` is the column that is indexed."""
    columns = (
        item,
        Column(
            "word",
            TEXT,
            f"The word, folded for search. An empty word marks the start of each {unit}. "
            f"`{JOINED}today` is the two words of to-day, joined.",
            made_from=(text,),
        ),
        Column(
            "gaps",
            pl.Binary(),
            "The word's positions in the item: the first, then each gap to the next, in 4 little-endian bytes each.",
            made_from=(text,),
        ),
    )
    description = f"Where each word stands in the text of every {unit}, for `typecase search`."
    return Table(name, description, (item.name, "word"), columns, stored_by="word")


def index_rows(texts: pl.Series) -> dict[str, pl.Series]:
    """Return the index's columns for one item. `texts` are its blocks or crops, in the order of their numbers."""
    import pyarrow as pa  # type: ignore[import-untyped]

    from typecase.search.words import HYPHENS, LONGEST_WORD, WORD, folded
    from typecase.text.numbering import distinct_texts

    # The mark before each unit also keeps a phrase from running on into the next.
    marked = pl.concat_list(pl.lit([UNIT_STARTS]), pl.col("text").str.extract_all(f"(?:{WORD})[{HYPHENS}]*"))
    spellings, spelling = distinct_texts(texts.to_frame("text").select(word=marked)["word"].explode().drop_nulls())
    has_hyphen = spellings.str.contains(f"[^{HYPHENS}][{HYPHENS}]$").to_numpy()
    spellings = spellings.str.strip_chars_end(HYPHENS)
    non_ascii = (spellings.str.len_bytes() > spellings.str.len_chars()).arg_true()
    forms = spellings.str.to_lowercase().str.slice(0, LONGEST_WORD)
    forms.scatter(non_ascii, pl.Series([folded(word) or None for word in spellings[non_ascii].to_list()], dtype=TEXT))
    firsts = np.flatnonzero(has_hyphen[spelling[:-1]])
    halves = pl.DataFrame({"at": firsts, "one": forms[spelling[firsts]], "other": forms[spelling[firsts + 1]]})
    halves = halves.filter(pl.col("one").str.contains(r"\D$"), pl.col("other").str.contains(r"^\D"))
    joined = JOINED + (halves["one"] + halves["other"]).str.slice(0, LONGEST_WORD)
    positions = np.append(np.arange(len(spelling)), halves["at"].to_numpy())
    spelling, forms = np.append(spelling, len(forms) + np.arange(len(joined))), pl.concat([forms, joined])
    ranks = forms.rank("dense").fill_null(0).to_numpy().astype(np.int64)[spelling]
    # One sort of each word's rank, with its place in the lower half, groups the places and keeps them in order.
    ranked = np.sort((ranks << 32 | positions)[ranks > 0])
    edges = np.flatnonzero(np.diff(ranked >> 32, prepend=0, append=-1))
    places = ranked.astype("<u4")
    words = forms.drop_nulls().unique().sort().alias("word")
    gaps = np.diff(places, prepend=places[:1])
    gaps[edges[:-1]] = places[edges[:-1]]
    packed = pa.Array.from_buffers(pa.large_binary(), len(words), [None, *map(pa.py_buffer, (4 * edges, gaps))])
    return {"word": words, "gaps": pl.Series(packed)}
