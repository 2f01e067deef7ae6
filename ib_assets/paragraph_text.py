"""Paragraphs are stored as offsets into blocks. This gives their text, as the table's view does."""

import polars as pl


def paragraph_texts(blocks: pl.DataFrame, paragraphs: pl.DataFrame) -> list[str]:
    texts = blocks["text"].to_list()
    return [
        "\n".join(texts[span["block"]][span["start"] : span["stop"]] for span in spans)
        for spans in paragraphs["spans"].to_list()
    ]
