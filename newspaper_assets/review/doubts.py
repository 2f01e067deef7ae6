"""Says whether a person should look at a scan, and why."""

from collections.abc import Iterator

import polars as pl

from newspaper_assets.crops.steps import coverage
from newspaper_assets.intake.records import Scan
from newspaper_assets.ocr.steps import mean_confidence
from typecase.graph.tables import Columns
from typecase.home.settings import Settings

Rows = pl.DataFrame

_WELL_READ, _WELL_COVERED, _MOST_UNSURE, _UNSURE = 0.85, 0.5, 0.2, 0.6


def doubtful_page(
    settings: Settings, scan: Scan, record: Rows, crops: Rows, first: Rows, types: Rows, corrections: Rows
) -> Columns:
    doubts = [] if corrections["fault"].null_count() else sorted(_doubts(record, crops, first, types))[-1:]
    return {name: [doubt[place] for doubt in doubts] for place, name in enumerate(("score", "kind", "reason"))}


def _doubts(record: Rows, crops: Rows, first: Rows, types: Rows) -> Iterator[tuple[float, str, str]]:
    if (sure := mean_confidence(first)) is not None and sure < _WELL_READ:
        yield min(2 * (1 - sure), 1), "reading", f"Tesseract's confidence is {sure:.0%}."
    if (covered := coverage(record, crops)) < _WELL_COVERED:
        yield 1 - covered, "crops", f"Crops cover only {covered:.0%} of the scan."
    if (unsure := types.filter(pl.col("confidence") < _UNSURE).height) > _MOST_UNSURE * types.height:
        yield unsure / types.height, "types", f"The type of {unsure} of its {types.height} crops is unsure."
