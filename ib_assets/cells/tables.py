"""The table of the cells of printed tables."""

import polars as pl

from ib_assets.intake.tables import PAGE, VOLUME
from typecase.graph.tables import INTEGER, TEXT, Column, Table, records

_BOXES = ("book_pages.word_boxes",)

CELLS = Table(
    "book_table_cells",
    "The cells of each table block whose source has word boxes. An empty cell has no row.",
    ("volume_id", "block", "table_row", "table_column"),
    (
        VOLUME,
        Column("block", INTEGER, "The table's block.", made_from=("book_blocks.block",)),
        Column("table_row", INTEGER, "The printed row, from 0 in the block.", made_from=_BOXES),
        Column("table_column", INTEGER, "The column in which it begins, from 0 in reading order.", made_from=_BOXES),
        Column("text", TEXT, "The cell's words, as the block has them.", made_from=("book_blocks.text",)),
        PAGE,
        Column("box", pl.List(INTEGER), "The left, top, right and bottom edges of its words.", made_from=_BOXES),
        Column(
            "spans",
            records(line=INTEGER, start=INTEGER, stop=INTEGER),
            "Each line of the page that gives it words, and where they start and stop in the block's text.",
            made_from=("book_blocks.lines",),
        ),
    ),
)
