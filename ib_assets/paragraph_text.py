"""Paragraphs are stored as offsets into blocks. This gives their text, as the table's view does."""

from itertools import islice

import polars as pl


def paragraph_texts(blocks: pl.DataFrame, paragraphs: pl.DataFrame) -> list[str]:
    texts = blocks["text"].to_list()
    spans = paragraphs["spans"].explode().drop_nulls().struct.unnest().select("block", "start", "stop")
    pieces = (texts[block][start:stop] for block, start, stop in spans.rows())
    return ["\n".join(islice(pieces, count)) for count in paragraphs["spans"].list.len().to_list()]
