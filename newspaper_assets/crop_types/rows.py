"""Makes a scan's rows in the three tables of crop types."""

from collections.abc import Sequence

import polars as pl

from newspaper_assets.crop_types.answers import Answer, merged, unless_blank
from newspaper_assets.crop_types.classifiers import image_classifier, text_classifier
from newspaper_assets.crop_types.tables import IMAGE_TYPES, TEXT_TYPES
from newspaper_assets.intake.reading import load_image
from newspaper_assets.intake.records import Scan
from newspaper_assets.intake.scan_steps import has_pixels, nulls
from typecase.graph.tables import Columns
from typecase.home.settings import Settings
from typecase.models import model_for


def text_types(settings: Settings, scan: Scan, text: pl.DataFrame, order: pl.DataFrame) -> Columns:
    if not settings.enrichment.text_types or text.is_empty():
        return nulls(TEXT_TYPES, text)
    model = model_for("text_types", settings.models)
    text = order.join(text, on="crop").sort("position")
    texts = text["text"].to_list()
    answers = unless_blank(text_classifier(model)(texts), texts)
    return _columns(text, answers) | {"model": [model.name] * text.height}


def image_types(settings: Settings, scan: Scan, crops: pl.DataFrame, order: pl.DataFrame) -> Columns:
    # A page with no image would look empty all over, and that answer would overrule the text's.
    if not settings.enrichment.image_types or crops.is_empty() or not has_pixels(scan):
        return nulls(IMAGE_TYPES, crops)
    model = model_for("image_types", settings.models)
    classify, crops = image_classifier(model), order.join(crops, on="crop").sort("position")
    answers = classify(load_image(scan, settings.limits), crops["skew"][0], crops["straight_box"].to_list())
    return _columns(crops, answers) | {"model": [model.name] * crops.height}


def crop_types(settings: Settings, scan: Scan, by_text: pl.DataFrame, by_image: pl.DataFrame) -> Columns:
    """Return each crop's type, merged from the two classifiers' answers."""
    texts, images = _answers(by_text), _answers(by_image)
    final = [merged(text, images[crop]) if text or images[crop] else None for crop, text in texts.items()]
    return _columns(by_text, [each and each[0] for each in final]) | {
        "decided_by": [each and each[1] for each in final]
    }


def _answers(rows: pl.DataFrame) -> dict[int, Answer | None]:
    stated = rows.select("crop", "type", "confidence").iter_rows()
    return {crop: Answer(name, confidence) if name else None for crop, name, confidence in stated}


def _columns(keys: pl.DataFrame, answers: Sequence[Answer | None]) -> dict[str, list[object]]:
    return {
        "crop": keys["crop"].to_list(),
        "type": [answer.type if answer else None for answer in answers],
        "confidence": [answer.confidence if answer else None for answer in answers],
    }
