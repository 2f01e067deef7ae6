"""Lines and paragraphs are stored as offsets. These functions give their text, as the tables' views do."""

from itertools import islice, pairwise

import polars as pl


def paragraph_texts(blocks: pl.DataFrame, paragraphs: pl.DataFrame) -> list[str]:
    """Return the text of each of a volume's paragraphs, with one span to a line."""
    texts = blocks["text"].to_list()
    spans = paragraphs["spans"].explode().drop_nulls().struct.unnest().select("block", "start", "stop")
    pieces = (texts[block][start:stop] for block, start, stop in spans.rows())
    return ["\n".join(islice(pieces, count)) for count in paragraphs["spans"].list.len().to_list()]


def with_text(lines: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
    """Return the lines with their `text`, and the `head` that the OCR ran into each, which is mostly empty."""
    texts = pages["text"].str.split("\n").explode()
    text, length = pl.col("text"), pl.col("head_length")
    return lines.with_columns(text=texts.filter(texts != "")).with_columns(
        text.str.slice(length), head=text.str.head(length)
    )


def cleaned_lines(blocks: pl.DataFrame) -> list[str]:
    """Return the blocks' text in its printed lines. Two lines that share a word stay together."""
    starts = blocks["lines"].list.eval(pl.element().struct.field("start")).to_list()
    lines = []
    for text, own in zip(blocks["text"], starts, strict=True):
        breaks = [start for start in own if start and text[start - 1].isspace()]
        lines += [text[start:stop].strip() for start, stop in pairwise([0, *breaks, len(text)])]
    return lines
