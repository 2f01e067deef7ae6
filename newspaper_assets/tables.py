"""The tables from crops to articles. Those of issues and scans are in `scan_tables`."""

import polars as pl

from typecase.tables import BOOLEAN, INTEGER, REAL, TEXT, Column, Table, records

SCAN = Column("scan_id", TEXT, "The scan.", "source", ("newspaper_scans.scan_id",))
CROP = Column("crop", INTEGER, "The crop.", made_from=("newspaper_crops.crop",))
_IMAGE = ("newspaper_scans.source",)
PIXELS = (*_IMAGE, "newspaper_crops.straight_box")
_BOX = pl.List(INTEGER)
_EDGES = {"x0": "Left", "y0": "Top", "x1": "Right", "y1": "Bottom"}

CROPS = Table(
    "newspaper_crops",
    "The articles, headlines, adverts and pictures of each scan, as boxes.",
    ("scan_id", "crop"),
    (
        SCAN,
        Column("crop", INTEGER, "From 0, in no particular order."),
        *(
            Column(name, INTEGER, f"{edge} edge, in pixels of the upright full-size scan.", made_from=_IMAGE)
            for name, edge in _EDGES.items()
        ),
        Column("confidence", REAL, "From 0 to 1. The `rules` segmenter gives the share of its edge that is clear."),
        Column(
            "shape",
            TEXT,
            "How it looks: running text, a headline alone, a framed advert or notice, or a picture.",
            made_from=_IMAGE,
            choices=("text", "heading", "boxed", "picture"),
        ),
        Column("type_size", REAL, "Usual height of its letters, in pixels.", made_from=_IMAGE, nullable=True),
        Column("headed", BOOLEAN, "Whether it opens with a heading.", made_from=_IMAGE),
        Column("leaf", INTEGER, "1 on the right half of a two-page spread, else 0.", made_from=_IMAGE),
        Column("skew", REAL, "Degrees anticlockwise, about the scan's centre, that level its lines.", made_from=_IMAGE),
        Column("straight_box", _BOX, "Its edges once the scan is turned by `skew`.", made_from=_IMAGE),
        Column(
            "rule_above",
            _BOX,
            "The printed rule just above it, in the same frame as `straight_box`.",
            made_from=_IMAGE,
            nullable=True,
        ),
        Column("segmenter", TEXT, "`rules`, `delivered`, or the model that found it."),
        Column("warning", TEXT, "Why the scan's delivered XML was not used, where it was asked for.", nullable=True),
    ),
)

TESSERACT_OCR = Table(
    "newspaper_tesseract_ocr",
    "The first reading of every crop: Tesseract's, or the delivery's own where that is reused.",
    ("scan_id", "crop"),
    (
        SCAN,
        CROP,
        Column(
            "text", TEXT, "As read: a printed line to a line, and a blank one between paragraphs.", made_from=PIXELS
        ),
        Column(
            "words",
            records(text=TEXT, line=INTEGER, x0=INTEGER, y0=INTEGER, x1=INTEGER, y1=INTEGER, confidence=REAL),
            "Each word, its non-blank line of `text` from 0, its box on the upright scan and a confidence from 0 to 1.",
            made_from=PIXELS,
        ),
        Column("confidence", REAL, "The words' mean, weighted by length.", made_from=PIXELS, nullable=True),
        Column("language", TEXT, "ISO 639-3: the issue's, else the one found in the page's text, else `und`."),
        Column("fraktur", BOOLEAN, "Whether it was read as Fraktur.", made_from=PIXELS),
        Column("engine", TEXT, "`tesseract` or `delivered`.", choices=("tesseract", "delivered")),
        Column("model", TEXT, "The version, language data, scale and stroke weight used."),
    ),
)

NEURAL_OCR = Table(
    "newspaper_neural_ocr",
    "The second reading. RapidOCR's is Tesseract's text, with the unsure words that it reads better replaced.",
    ("scan_id", "crop"),
    (
        SCAN,
        CROP,
        Column("text", TEXT, "As the engine gave it, whether or not it is used.", made_from=PIXELS, nullable=True),
        Column("engine", TEXT, "`rapidocr`, or the vision model's name."),
        Column(
            "status",
            TEXT,
            "`ok`, or why the reading is not used.",
            made_from=("newspaper_tesseract_ocr.text",),
            choices=("ok", "not_better", "loop", "cut_off", "invented", "empty", "failed"),
        ),
        Column("reason", TEXT, "What was wrong.", nullable=True),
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
            "With broken words mended, headings marked and leaders shortened.",
            made_from=("newspaper_tesseract_ocr.text", "newspaper_neural_ocr.text"),
        ),
        Column("engine", TEXT, "Whose reading it is, or `correction`.", made_from=("newspaper_neural_ocr.status",)),
    ),
)

READING_ORDER = Table(
    "newspaper_reading_order",
    "The order in which a scan's crops are read.",
    ("scan_id", "crop"),
    (
        SCAN,
        CROP,
        Column(
            "position",
            INTEGER,
            "From 0, within the scan.",
            made_from=("newspaper_crops.straight_box", "newspaper_crops.rule_above", "newspaper_text.text"),
        ),
    ),
)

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
