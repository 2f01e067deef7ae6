"""An asset that counts the words in each paragraph: its table, its function and its step."""

import polars as pl

from ib_assets.intake.tables import VOLUME
from ib_assets.intake.volume_steps import per_volume
from ib_assets.text.stored_text import paragraph_texts
from ib_assets.text.tables import BLOCKS, PARAGRAPH, PARAGRAPHS
from typecase.graph.pipelines import Stage
from typecase.graph.tables import INTEGER, Column, Columns, Table
from typecase.home.settings import Settings

LENGTHS = Table(
    "book_lengths",
    "How many words each paragraph has.",
    ("volume_id", "paragraph"),
    (
        VOLUME,
        PARAGRAPH,
        Column("words", INTEGER, "Runs of characters between spaces.", made_from=("book_paragraphs.text",)),
    ),
)


def lengths(_: Settings, blocks: pl.DataFrame, paragraphs: pl.DataFrame) -> Columns:
    """Return one volume's rows, without the `volume_id` that Typecase adds."""
    texts = paragraph_texts(blocks, paragraphs)
    return {"paragraph": paragraphs["paragraph"], "words": [len(text.split()) for text in texts]}


STAGE = Stage("lengths", (per_volume(LENGTHS, 1, "typecase_example.lengths:lengths", BLOCKS, PARAGRAPHS),))
