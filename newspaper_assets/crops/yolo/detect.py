"""Finds a page's crops with a YOLO model."""

import math
from functools import lru_cache
from typing import Any

import cv2

from newspaper_assets.crops.records import Crop, Shape
from newspaper_assets.crops.yolo.library import PUBLISHED_SIZE, load, model_input, predict
from typecase.images.straight import Grey
from typecase.models import PROFILES, Model

_PUBLISHED_OPTIONS = {"conf": 0.6, "iou": 0.15, "max_det": 500}
_CLASS_NAMES: dict[Shape, tuple[str, ...]] = {
    "heading": ("heading", "headline", "title", "section-header"),
    "boxed": ("boxed", "ad", "advert", "advertisement"),
    "picture": ("picture", "figure", "image", "illustration", "photograph", "cartoon", "map"),
}
_SHAPES = {name: shape for shape, names in _CLASS_NAMES.items() for name in names}


def find_crops(straight: Grey, model: Model) -> list[Crop]:
    """Return the crops of a straightened page.

    A crop is `text`, unless the model has classes whose names say otherwise.
    """
    network, size = _loaded(model)
    small = cv2.cvtColor(model_input(straight, size), cv2.COLOR_GRAY2BGR)
    # Two classes on one spot would have its text read twice. `nms=False` chooses YOLO26's own head, which the
    # published settings were made for: through the other, that overlap threshold drops neighbouring boxes.
    (found,) = predict(network, model, small, imgsz=size, agnostic_nms=True, nms=False, **_PUBLISHED_OPTIONS)
    height, width = straight.shape
    crops = []
    for (x0, y0, x1, y1), confidence, number in zip(
        found.boxes.xyxyn.tolist(), found.boxes.conf.tolist(), found.boxes.cls.tolist(), strict=True
    ):
        (left, right), (top, bottom) = _span(x0, x1, width), _span(y0, y1, height)
        shape = _SHAPES.get(str(found.names[int(number)]).lower(), "text")
        if left < right and top < bottom:
            crops.append(Crop((left, top, right, bottom), shape, confidence, headed=shape == "heading"))
    return sorted(crops, key=lambda crop: crop.box)


def _span(start: float, end: float, length: int) -> tuple[int, int]:
    return max(0, math.floor(start * length)), min(length, math.ceil(end * length))


@lru_cache(maxsize=1)
def _loaded(model: Model) -> tuple[Any, int]:
    """Return the network, and the size of page that it was trained on."""
    network = load(model)
    size = PUBLISHED_SIZE if model.name == PROFILES["gpu"]["crops"] else network.overrides.get("imgsz", PUBLISHED_SIZE)
    return network, size if isinstance(size, int) else max(size)
