"""Loads whichever classifier a setting names: the shipped kind, Model2Vec or YOLO."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any

import cv2

from newspaper_assets.crop_types.answers import Answer, Modality, type_named
from newspaper_assets.crop_types.image_features import image_features
from newspaper_assets.crop_types.tables import TYPES
from newspaper_assets.crop_types.text_features import text_features
from newspaper_assets.crop_types.weights import Weights, load_weights, weights_file
from newspaper_assets.crops.yolo import library
from newspaper_assets.enrichment.flatten import flattened
from typecase.errors import MachineFault
from typecase.formats.records import Box
from typecase.images.straight import Frame, Grey
from typecase.models import PROFILES, Model, loading

TextClassifier = Callable[[Sequence[str]], list[Answer]]
ImageClassifier = Callable[[Grey, float, Sequence[Box]], list[Answer]]
"""An image classifier takes the page, its skew and the straight boxes. Both kinds are given crops in reading order."""

_PUBLISHED_SIZE = 768
_BATCH = 16


@lru_cache(maxsize=1)
def text_classifier(model: Model) -> TextClassifier:
    if weights := _own_weights("text", model):
        return lambda texts: weights.answers(text_features(texts))
    with loading(model.name, model.setting):
        from model2vec.inference import StaticModelPipeline

        pipeline = StaticModelPipeline.from_pretrained(str(model.folder))
        if pipeline.classes_ is None:
            raise ValueError("it has no classes")
        labels = [str(label) for label in pipeline.classes_]
    return partial(_by_model2vec, pipeline, _types_of(labels, model))


@lru_cache(maxsize=1)
def image_classifier(model: Model) -> ImageClassifier:
    if weights := _own_weights("image", model):
        return lambda image, skew, boxes: weights.answers(image_features(image, skew, boxes))
    yolo = library.load_classifier(model)
    published = model.name == PROFILES["gpu"]["image_types"]
    size = _PUBLISHED_SIZE if published else yolo.overrides.get("imgsz", _PUBLISHED_SIZE)
    return partial(_by_yolo, yolo, model, size, _types_of((yolo.names[i] for i in range(len(yolo.names))), model))


def _own_weights(modality: Modality, model: Model) -> Weights | None:
    """Return the model's weights, or None if it is not of the shipped kind."""
    path = model.file if model.file and model.file.suffix == ".npz" else weights_file(modality, model.folder)
    if model.folder and not (path.exists() and model.file in (None, path)):
        return None
    with loading(model.name, model.setting):
        weights = load_weights(path)
        if (weights.forest is None) != (modality == "text"):
            raise ValueError(f"{path.name} is not a classifier of {modality}")
        return weights


def _types_of(labels: Iterable[str], model: Model) -> list[str]:
    """Return the crop type that each of a model's labels means, or raise `MachineFault` if one means none."""
    named = [(label, type_named(label)) for label in labels]
    if unknown := [label for label, name in named if not name]:
        raise MachineFault(
            f"{model.setting} is {model.name!r}, whose labels {', '.join(map(repr, unknown[:5]))} are not crop types. "
            f"Name a classifier whose labels are among: {'; '.join(TYPES)}."
        )
    return [name for _, name in named if name]


def _by_model2vec(pipeline: Any, types: list[str], texts: Sequence[str]) -> list[Answer]:
    found = pipeline.predict_proba(list(map(flattened, texts)), max_length=None)
    return [Answer(types[row.argmax()], float(row.max())) for row in found]


def _by_yolo(
    yolo: Any, model: Model, size: int, types: list[str], image: Grey, skew: float, boxes: Sequence[Box]
) -> list[Answer]:
    page, frame = library.model_input(image, max(image.shape)), Frame(image.shape[1], image.shape[0], skew)
    answers = []
    for start in range(0, len(boxes), _BATCH):
        cuts = [cv2.cvtColor(frame.cut(page, box), cv2.COLOR_GRAY2BGR) for box in boxes[start : start + _BATCH]]
        found = library.predict(yolo, model, cuts, imgsz=size)
        answers += [Answer(types[each.probs.top1], float(each.probs.top1conf)) for each in found]
    return answers
