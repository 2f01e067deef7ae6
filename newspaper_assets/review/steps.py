"""Their places in the newspapers graph."""

from newspaper_assets import tables as papers
from newspaper_assets.crop_types.tables import CROP_TYPES
from newspaper_assets.review import tables
from newspaper_assets.scan_tables import SCANS
from newspaper_assets.work import from_rows
from typecase.corrections import reading_corrections

CORRECTIONS_STEP = reading_corrections(
    from_rows(tables.CORRECTIONS, 1, "review.corrections:corrections", SCANS, papers.CROPS), "newspapers"
)

REVIEW_STEPS = (
    from_rows(tables.SEARCH_INDEX, 1, "review.index:search_index", papers.BEST_TEXT),
    from_rows(
        tables.DOUBTS,
        1,
        "review.doubts:doubtful_page",
        *(SCANS, papers.CROPS, papers.TESSERACT_OCR, CROP_TYPES, tables.CORRECTIONS),
    ),
)
