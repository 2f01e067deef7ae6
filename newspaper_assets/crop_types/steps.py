"""Its place in the newspapers graph."""

from dataclasses import replace
from functools import partial

from newspaper_assets import tables
from newspaper_assets.crop_types.tables import CROP_TYPES, IMAGE_TYPES, TEXT_TYPES
from newspaper_assets.review.tables import CORRECTIONS
from newspaper_assets.work import ONE_PAGE, from_rows, model_needs, switched, switched_pixels
from typecase.models import BUILT_IN, identity_of, model_name
from typecase.settings import Settings
from typecase.steps import Needs, Step


def _image_needs(settings: Settings) -> Needs:
    return ONE_PAGE if model_name("image_types", settings.models) == BUILT_IN["image_types"] else model_needs(settings)


# New shipped weights need a new version of their step.
_BY_TEXT = from_rows(TEXT_TYPES, 4, "crop_types.rows:text_types", tables.BEST_TEXT, tables.READING_ORDER)
_BY_IMAGE = switched_pixels(
    "image_types",
    IMAGE_TYPES,
    3,
    "crop_types.rows:image_types",
    tables.CROPS,
    tables.READING_ORDER,
    model=partial(identity_of, "image_types"),
    needs=_image_needs,
)

TYPE_STEPS: tuple[Step, ...] = (
    switched(replace(_BY_TEXT, model=partial(identity_of, "text_types")), "text_types"),
    _BY_IMAGE,
    from_rows(CROP_TYPES, 1, "review.corrected:types", TEXT_TYPES, IMAGE_TYPES, CORRECTIONS),
)
