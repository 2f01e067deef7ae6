"""Makes a scan's rows of `newspaper_search_index` and `newspaper_doubtful_pages`."""

from collections.abc import Iterator

import polars as pl

from newspaper_assets.crops.steps import coverage
from newspaper_assets.intake.records import Scan
from newspaper_assets.ocr.steps import mean_confidence
from typecase.graph.tables import Columns
from typecase.home.settings import Settings
from typecase.search.index import index_rows

Rows = pl.DataFrame

_MIN_READING_CONFIDENCE = 0.85
_MIN_COVERED_SHARE = 0.5
_MAX_UNSURE_CROP_SHARE = 0.2
_MIN_TYPE_CONFIDENCE = 0.6


def search_index(settings: Settings, scan: Scan, text: Rows) -> Columns:
    return index_rows(text.sort("crop")["text"])


def doubtful_page(
    settings: Settings, scan: Scan, record: Rows, crops: Rows, first: Rows, types: Rows, corrections: Rows
) -> Columns:
    """Return a row for the scan's strongest doubt, or no row if it has none or has been corrected."""
    doubts = [] if corrections["fault"].null_count() else sorted(_doubts(record, crops, first, types))[-1:]
    return {name: [doubt[place] for doubt in doubts] for place, name in enumerate(("score", "kind", "reason"))}


def _doubts(record: Rows, crops: Rows, first: Rows, types: Rows) -> Iterator[tuple[float, str, str]]:
    """Yield the score, kind and reason of each doubt."""
    if (sure := mean_confidence(first)) is not None and sure < _MIN_READING_CONFIDENCE:
        yield min(2 * (1 - sure), 1), "reading", f"Tesseract's confidence is {sure:.0%}."
    if (covered := coverage(record, crops)) < _MIN_COVERED_SHARE:
        yield 1 - covered, "crops", f"Crops cover only {covered:.0%} of the scan."
    if (
        unsure := types.filter(pl.col("confidence") < _MIN_TYPE_CONFIDENCE).height
    ) > _MAX_UNSURE_CROP_SHARE * types.height:
        yield unsure / types.height, "types", f"The type of {unsure} of its {types.height} crops is unsure."
