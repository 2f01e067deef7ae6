"""The steps that type each crop by its text, by its image, and by both."""

from dataclasses import replace
from functools import partial

from newspaper_assets.crop_types.tables import CROP_TYPES, IMAGE_TYPES, TEXT_TYPES
from newspaper_assets.crops import tables
from newspaper_assets.intake.scan_steps import ONE_PAGE, from_rows, model_needs, switched, switched_pixels
from newspaper_assets.ocr.tables import BEST_TEXT
from newspaper_assets.reading_order.tables import READING_ORDER
from newspaper_assets.review.tables import CORRECTIONS
from typecase.graph.pipelines import Stage
from typecase.graph.steps import Needs
from typecase.home.settings import Settings
from typecase.models import BUILT_IN, identity_of, model_name


def _image_needs(settings: Settings) -> Needs:
    return ONE_PAGE if model_name("image_types", settings.models) == BUILT_IN["image_types"] else model_needs(settings)


# New shipped weights need a new version of their step.
_BY_TEXT = from_rows(TEXT_TYPES, 4, "newspaper_assets.crop_types.rows:text_types", BEST_TEXT, READING_ORDER)
_BY_IMAGE = switched_pixels(
    "image_types",
    IMAGE_TYPES,
    3,
    "newspaper_assets.crop_types.rows:image_types",
    tables.CROPS,
    READING_ORDER,
    model=partial(identity_of, "image_types"),
    needs=_image_needs,
)

STAGE = Stage(
    "crop_types",
    (
        switched(replace(_BY_TEXT, model=partial(identity_of, "text_types")), "text_types"),
        _BY_IMAGE,
        from_rows(CROP_TYPES, 2, "newspaper_assets.review.corrected:types", TEXT_TYPES, IMAGE_TYPES, CORRECTIONS),
    ),
)
