"""The step that puts a scan's crops in the order in which they are read."""

from dataclasses import replace

from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.scan_steps import from_rows
from newspaper_assets.ocr.tables import BEST_TEXT
from newspaper_assets.reading_order.tables import READING_ORDER
from newspaper_assets.review.tables import CORRECTIONS
from typecase.graph.pipelines import Stage

_ORDER = replace(
    from_rows(READING_ORDER, 2, "newspaper_assets.review.corrected:order", CROPS, BEST_TEXT, CORRECTIONS),
    settings=("newspapers.reading_order", "newspapers.direction"),
    picture="newspaper_assets.export.overlay:overlay",
)
STAGE = Stage("reading_order", (_ORDER,))
