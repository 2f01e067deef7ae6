"""The steps that read people's corrections, index the text, and pick pages to check."""

from newspaper_assets.crop_types.tables import CROP_TYPES
from newspaper_assets.crops import tables as papers
from newspaper_assets.intake.scan_steps import from_rows
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.ocr.tables import BEST_TEXT, TESSERACT_OCR
from newspaper_assets.review import tables
from typecase.graph.pipelines import Stage
from typecase.graph.review import reading_corrections

STAGE = Stage(
    "review",
    (
        reading_corrections(
            from_rows(tables.CORRECTIONS, 1, "newspaper_assets.review.corrections:corrections", SCANS, papers.CROPS),
            "newspapers",
        ),
        from_rows(tables.SEARCH_INDEX, 1, "newspaper_assets.review.rows:search_index", BEST_TEXT),
        from_rows(
            tables.DOUBTS,
            1,
            "newspaper_assets.review.rows:doubtful_page",
            *(SCANS, papers.CROPS, TESSERACT_OCR, CROP_TYPES, tables.CORRECTIONS),
        ),
    ),
)
