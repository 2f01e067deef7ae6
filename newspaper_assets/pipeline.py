"""The stages of the newspapers pipeline. Each is a folder beside this file."""

from newspaper_assets.crop_types import steps as crop_types
from newspaper_assets.crops import steps as crops
from newspaper_assets.enrichment import steps as enrichment
from newspaper_assets.export import steps as export
from newspaper_assets.intake import steps as intake
from newspaper_assets.ocr import steps as ocr
from newspaper_assets.reading_order import steps as reading_order
from newspaper_assets.reprints import steps as reprints
from newspaper_assets.review import steps as review
from newspaper_assets.stories import steps as stories
from typecase.graph.pipelines import Pipeline

NEWSPAPERS = Pipeline(
    "newspapers",
    "scan",
    (
        intake.STAGE,
        crops.STAGE,
        ocr.STAGE,
        reading_order.STAGE,
        crop_types.STAGE,
        stories.STAGE,
        enrichment.STAGE,
        reprints.STAGE,
        review.STAGE,
        export.STAGE,
    ),
)
