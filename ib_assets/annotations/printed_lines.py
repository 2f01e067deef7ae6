"""Lines are stored as places in pages. This gives their text."""

import polars as pl


def with_text(lines: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
    """Each line's `text`, less any running head that the OCR ran into it."""
    texts = pl.Series([text for page in pages["text"] for text in page.split("\n") if text], dtype=pl.String)
    return lines.with_columns(text=texts).with_columns(pl.col("text").str.slice(pl.col("head_length")))
