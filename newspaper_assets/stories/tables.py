"""The table of articles."""

import polars as pl

from newspaper_assets.intake.tables import SCAN
from typecase.graph.tables import INTEGER, TEXT, Column, Table

ARTICLES = Table(
    "newspaper_articles",
    "Crops joined into articles: a headline with its text, and text that runs on into the next column.",
    ("scan_id", "article"),
    (
        SCAN,
        Column("article", INTEGER, "From 0, in reading order."),
        Column("article_id", TEXT, "The scan's id, `_a` and `article`."),
        Column(
            "type",
            TEXT,
            "The type of its crops, headings aside. Null when both classifiers are switched off.",
            made_from=("newspaper_crop_types.type",),
            nullable=True,
        ),
        Column("crops", pl.List(INTEGER), "In reading order.", made_from=("newspaper_reading_order.position",)),
        Column("headline", TEXT, "Its heading.", made_from=("newspaper_text.text",), nullable=True),
        Column("text", TEXT, "Its crops' text, run together.", made_from=("newspaper_text.text",)),
    ),
)
