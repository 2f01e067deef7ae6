"""The step that joins crops into articles."""

from newspaper_assets.crop_types.tables import CROP_TYPES
from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.scan_steps import from_rows
from newspaper_assets.ocr.tables import BEST_TEXT
from newspaper_assets.reading_order.tables import READING_ORDER
from newspaper_assets.stories.tables import ARTICLES
from typecase.graph.pipelines import Stage

STAGE = Stage(
    "stories",
    (
        from_rows(
            ARTICLES, 4, "newspaper_assets.stories.articles:articles", CROPS, BEST_TEXT, READING_ORDER, CROP_TYPES
        ),
    ),
)
