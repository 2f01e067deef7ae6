"""The tables of the two readings of each crop, and of its best text."""

import polars as pl

from newspaper_assets.crops.tables import CROP, PIXELS
from newspaper_assets.intake.tables import SCAN
from typecase.graph.tables import BOOLEAN, INTEGER, REAL, TEXT, Column, Table, records

TESSERACT_OCR = Table(
    "newspaper_tesseract_ocr",
    "The first reading of every crop: Tesseract's, or the delivery's own where that is reused.",
    ("scan_id", "crop"),
    (
        SCAN,
        CROP,
        Column(
            "text",
            TEXT,
            "The text as read, with the printed line breaks and a blank line between paragraphs.",
            made_from=PIXELS,
        ),
        Column(
            "words",
            records(text=TEXT, line=INTEGER, x0=INTEGER, y0=INTEGER, x1=INTEGER, y1=INTEGER, confidence=REAL),
            "Each word, its non-blank line of `text` from 0, its box on the upright scan and a confidence from 0 to 1.",
            made_from=PIXELS,
        ),
        Column("confidence", REAL, "The words' mean confidence, weighted by length.", made_from=PIXELS, nullable=True),
        Column("language", TEXT, "ISO 639-3: the issue's, else the one found in the page's text, else `und`."),
        Column("fraktur", BOOLEAN, "Whether it was read as Fraktur.", made_from=PIXELS),
        Column("engine", TEXT, "`tesseract` or `delivered`.", choices=("tesseract", "delivered")),
        Column("model", TEXT, "The version, language data, scale and stroke weight used."),
    ),
)

LINES = Table(
    "newspaper_lines",
    "Each printed line of the first reading, with its type and the rule above it. Lengths are in the scan's pixels.",
    ("scan_id", "crop", "line"),
    (
        SCAN,
        CROP,
        Column("line", INTEGER, "From 0, as in the crop's words.", made_from=("newspaper_tesseract_ocr.words",)),
        Column("text", TEXT, "As it was first read.", made_from=("newspaper_tesseract_ocr.words",)),
        Column("box", pl.List(INTEGER), "Its edges, in the same frame as the crop's `straight_box`.", made_from=PIXELS),
        Column(
            "confidence", REAL, "Its words' mean, weighted by length.", made_from=("newspaper_tesseract_ocr.words",)
        ),
        Column("size", REAL, "The height of its taller letters.", made_from=PIXELS),
        Column("weight", REAL, "The width of its strokes. Null without an image.", made_from=PIXELS, nullable=True),
        Column("rule_width", INTEGER, "The length of the longest rule just above it, or 0.", made_from=PIXELS),
        Column("rules", INTEGER, "How many rules stand just above it.", made_from=PIXELS),
        Column("is_ornament", BOOLEAN, "Whether it is a rule that was read as letters.", made_from=PIXELS),
        Column(
            "second_reading",
            TEXT,
            "RapidOCR's, of an unsure line in large or bold type.",
            made_from=PIXELS,
            nullable=True,
        ),
    ),
)

NEURAL_OCR = Table(
    "newspaper_neural_ocr",
    "The second reading. RapidOCR's is Tesseract's text, with the unsure words that it reads better replaced.",
    ("scan_id", "crop"),
    (
        SCAN,
        CROP,
        Column("text", TEXT, "The engine's text, whether or not it is used.", made_from=PIXELS, nullable=True),
        Column("engine", TEXT, "`rapidocr`, or the vision model's name."),
        Column(
            "status",
            TEXT,
            "`ok`, or why the reading is not used.",
            made_from=("newspaper_tesseract_ocr.text",),
            choices=("ok", "not_better", "loop", "cut_off", "invented", "empty", "failed"),
        ),
        Column("reason", TEXT, "What was wrong with a reading that is not used.", nullable=True),
    ),
)

BEST_TEXT = Table(
    "newspaper_text",
    "The best reading of every crop, cleaned.",
    ("scan_id", "crop"),
    (
        SCAN,
        CROP,
        Column(
            "text",
            TEXT,
            "The text, with broken words joined, misread words mended, headings marked and leaders shortened.",
            made_from=("newspaper_tesseract_ocr.text", "newspaper_neural_ocr.text"),
        ),
        Column("engine", TEXT, "The engine that read it, or `correction`.", made_from=("newspaper_neural_ocr.status",)),
        Column(
            "edits",
            records(start=INTEGER, kind=TEXT, removed=TEXT, added=TEXT, confidence=REAL),
            "Each mended word: its place in `text`, the kind `misreading`, what the OCR had, what was put there, and "
            "the confidence that this is right.",
            made_from=("newspaper_tesseract_ocr.text", "newspaper_neural_ocr.text"),
            nullable=True,
            added=True,
        ),
    ),
)
