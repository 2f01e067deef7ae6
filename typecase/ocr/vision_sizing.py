"""The size at which a crop is sent to a vision model, as published for dots.mocr."""

import math

import cv2
import numpy as np

from typecase.images.straight import Grey

FEWEST_PIXELS, MOST_PIXELS = 250_000, 1_000_000
PATCH = 28
_LONGEST_ASPECT = 200


def fitted(image: Grey, most: int) -> Grey:
    size = fitted_size(image.shape[1], image.shape[0], most)
    method = cv2.INTER_AREA if size[0] < image.shape[1] else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(image, size, interpolation=method), np.uint8)


def fitted_size(width: int, height: int, most: int = MOST_PIXELS) -> tuple[int, int]:
    """The nearest size of whole patches that lies within the bounds on pixels."""
    fewest = min(FEWEST_PIXELS, most // 2)
    across, down = (max(1, round(side / PATCH)) for side in (width, height))
    if (pixels := across * down * PATCH**2) > most:
        scale = math.sqrt(most / (width * height)) / PATCH
        across, down = (max(1, math.floor(side * scale)) for side in (width, height))
    elif pixels < fewest:
        scale = math.sqrt(fewest / (width * height)) / PATCH
        across, down = (math.ceil(side * scale) for side in (width, height))
    return min(across, down * _LONGEST_ASPECT) * PATCH, min(down, across * _LONGEST_ASPECT) * PATCH
