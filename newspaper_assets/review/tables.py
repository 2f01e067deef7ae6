"""The tables of corrections, doubtful pages and the search index."""

import polars as pl

from newspaper_assets.intake.tables import SCAN
from typecase.graph.review import FAULT, NUMBER, VALUE
from typecase.graph.tables import INTEGER, REAL, TEXT, Column, Table
from typecase.search.index import index_table

_EVIDENCE = ("newspaper_tesseract_ocr.confidence", "newspaper_crops.x0", "newspaper_crop_types.confidence")

CORRECTED = "correction"
"""The `engine` of a corrected text, and the `decided_by` of a corrected type."""

STORY_KINDS = ("split", "join", "headline")
"""The kinds of correction that name a printed line, and change its story."""

_MARKS = pl.List(pl.Struct({"box": pl.List(INTEGER), "reason": TEXT}))
_WORDS = ("newspaper_tesseract_ocr.words",)

CORRECTIONS = Table(
    "newspaper_corrections",
    "Each correction in the home's `corrections/newspapers`, and whether it still fits its scan.",
    ("scan_id", "correction"),
    (
        SCAN,
        NUMBER,
        Column(
            "kind",
            TEXT,
            "`type`, `text`, `order`, `split`, `join`, `headline` or `confirmed`. Null if it cannot be read.",
            "source",
            nullable=True,
        ),
        Column(
            "crops",
            pl.List(INTEGER),
            "The corrected crop, or all crops in their new order.",
            made_from=("newspaper_crops.crop",),
        ),
        VALUE,
        FAULT,
        Column("line", INTEGER, "The crop's line, for a split, a join or a headline.", made_from=_WORDS, nullable=True),
        Column("to_scan_id", TEXT, "For a join, a scan of the story that this one follows.", "source", nullable=True),
        Column("to_crop", INTEGER, "A crop of that story.", made_from=("newspaper_crops.crop",), nullable=True),
        Column("to_line", INTEGER, "A line of that story in that crop.", made_from=_WORDS, nullable=True),
        Column("saved", TEXT, "When it was saved. Stories are corrected in this order.", "source", nullable=True),
    ),
)

DOUBTS = Table(
    "newspaper_doubtful_pages",
    "The scans that are most likely to be wrong. A doubt that a correction answers is left out.",
    ("scan_id",),
    (
        SCAN,
        Column("kind", TEXT, "What is in doubt.", "experimental", _EVIDENCE, choices=("reading", "crops", "types")),
        Column(
            "score",
            REAL,
            "The doubt's strength, from 0 to 1. It ranks pages, and is no probability.",
            "experimental",
            _EVIDENCE,
        ),
        Column("reason", TEXT, "What looks wrong, in plain words that quote the page.", "experimental", _EVIDENCE),
        *(
            Column(name, kind, description, "experimental", _EVIDENCE, nullable=True, added=True)
            for name, kind, description in (
                ("marks", _MARKS, "The box of each crop that looks wrong, and why."),
                ("remedy", TEXT, "The type that those crops should have."),
            )
        ),
    ),
)

SEARCH_INDEX = index_table("newspaper_search_index", SCAN, "crop", "newspaper_text.text")
