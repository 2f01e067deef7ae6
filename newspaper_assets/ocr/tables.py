"""The tables of the two readings of each crop, and of its best text."""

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
            "The text, with broken words mended, headings marked and leaders shortened.",
            made_from=("newspaper_tesseract_ocr.text", "newspaper_neural_ocr.text"),
        ),
        Column("engine", TEXT, "The engine that read it, or `correction`.", made_from=("newspaper_neural_ocr.status",)),
    ),
)
