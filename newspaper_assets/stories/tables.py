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
        Column("article", INTEGER, "The article's position in the scan's reading order, from 0."),
        Column("article_id", TEXT, "The article's id: the scan's id, then `_a`, then `article`."),
        Column(
            "type",
            TEXT,
            "The type of the article's crops, headings aside. Null when both classifiers are switched off.",
            made_from=("newspaper_crop_types.type",),
            nullable=True,
        ),
        Column(
            "crops",
            pl.List(INTEGER),
            "The article's crops, in reading order.",
            made_from=("newspaper_reading_order.position",),
        ),
        Column(
            "headline",
            TEXT,
            "The largest of the headings that open the article.",
            made_from=("newspaper_text.text",),
            nullable=True,
        ),
        Column("text", TEXT, "The text of the article's crops, run together.", made_from=("newspaper_text.text",)),
    ),
)
