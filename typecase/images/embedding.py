"""Embeds images with a vision transformer."""

from collections.abc import Iterable
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from PIL import Image

from typecase.errors import MachineFault
from typecase.images.straight import Grey
from typecase.models import Model
from typecase.models.dinov2 import load_dinov2
from typecase.models.networks import in_batches, load_network, load_processor

_BATCH = {"cpu": 4, "cuda": 128}


def embed_images(images: Iterable[Grey], model: Model) -> list[list[float]]:
    """Return the model's class token for each image.

    Each image is squeezed into the model's square, since its processor would keep only the middle.
    """
    if model.is_int8:
        side, class_token = load_dinov2(model)
        return [class_token(np.asarray(_squeezed(image, side))).tolist() for image in images]
    processor, network = load_processor(model, "AutoImageProcessor"), load_network(model, "AutoModel")
    size = getattr(processor, "crop_size", None) or processor.size
    side = size.get("height") or size["shortest_edge"]
    squares = (_squeezed(image, side) for image in images)
    vectors: list[list[float]] = []
    while batch := [square.convert("RGB") for square in islice(squares, _BATCH[network.device.type])]:
        pixels = processor(batch, do_resize=False, do_center_crop=False, return_tensors="pt")["pixel_values"]
        vectors += in_batches(model, [1] * len(batch), len(batch), partial(_class_tokens, model, network, pixels))
    return vectors


def _squeezed(image: Grey, side: int) -> Image.Image:
    return Image.fromarray(image).resize((side, side), Image.Resampling.BICUBIC, None, 3)


def _class_tokens(model: Model, network: Any, pixels: Any, chosen: list[int]) -> list[list[float]]:
    states = network(pixel_values=pixels[chosen].to(network.device, network.dtype)).last_hidden_state
    if states.ndim != 3:  # Images, tokens and features.
        raise MachineFault(f"{model.setting} is {model.name!r}, which has no class token. Name a ViT or DINOv2.")
    return list(states[:, 0].float().tolist())
