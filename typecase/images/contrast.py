"""Evens out a scan: paper becomes white and ink black, however stained, shaded or faint each part is."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from typecase.images.straight import Grey

_LEAST_CONTRAST = 24
"""Grey levels between paper and ink, under which there is only grain or show-through."""
_TILES = 16
_MOST_SAMPLED = 1024
_LEAST_TILE_SPREAD = 8
_MOST_TILES = 0.75


def even(grey: Grey, pitch: float, *, gentle: bool = False) -> Grey:
    """`pitch` is the distance between lines, in pixels.

    `gentle` clips neither the paper's grain nor the ink's depth, since OCR reads hairlines from those shades.
    """
    cell = max(2, round(pitch / 2))
    blur = max(1, round(pitch / 14))
    smooth = cv2.blur(grey, (blur, blur))
    lightest = cv2.dilate(smooth, box(cell, cell))[::cell, ::cell]
    darkest = cv2.erode(smooth, box(cell, cell))[::cell, ::cell]
    paper = cv2.morphologyEx(cv2.medianBlur(lightest, 5), cv2.MORPH_CLOSE, box(7, 7)).astype(np.float32)
    # A photograph or a black border has no paper in it, and must not be bleached into some.
    paper = np.maximum(paper, max(1.0, 0.6 * float(np.quantile(paper, 0.7))))
    depth = (1 - darkest / paper).clip(0, 1) * (lightest > 0.6 * paper)
    usual = max(float(np.quantile(depth, 0.9)), _LEAST_CONTRAST / float(np.quantile(paper, 0.7)))
    # The depth of the letters nearby: their mean, with bare paper left out.
    weight = np.square(np.minimum(depth, usual))
    near = _spread(weight * depth) / (_spread(weight) + 1e-6)
    ink = np.maximum(near, max(0.4 * usual, 0.15))
    size = grey.shape[1], grey.shape[0]
    white = _spread(paper, 3) * (1 if gentle else 1 - 0.12 * ink)
    ink = np.minimum(1.4 * ink, 1) if gentle else ink
    ceiling, span = (cv2.resize(level.round().clip(1, 255).astype(np.uint8), size) for level in (white, white * ink))
    return np.asarray(255 - cv2.divide(cv2.subtract(ceiling, grey), span, scale=255), np.uint8)


def box(width: float, height: float) -> NDArray[np.uint8]:
    """A structuring element. Its sides are odd, or an opening would shift what it keeps."""
    return np.ones((round(height) | 1, round(width) | 1), np.uint8)


def _spread(values: NDArray[np.floating], cells: int = 7) -> NDArray[np.float32]:
    return np.asarray(cv2.blur(values.astype(np.float32), (cells, cells)), np.float32)


def as_published(grey: Grey) -> Grey:
    """With the contrast of the scans in Institutional Newspapers, on which its models were trained."""
    return np.asarray(ImageOps.autocontrast(Image.fromarray(cv2.createCLAHE(1.5, (8, 8)).apply(grey)), cutoff=1))


def positive(scan: Grey) -> Grey:
    return 255 - scan if negative_share(scan) > _MOST_TILES else scan


def negative_share(scan: Grey) -> float:
    """The share of the marked parts whose marks are lighter than their ground. Darkness alone may be a border's."""
    step = 1 + max(scan.shape) // _MOST_SAMPLED
    sampled = scan[::step, ::step]
    height, width = (side // _TILES for side in sampled.shape)
    if min(height, width) < 8:
        return 0
    rows = sampled[: height * _TILES, : width * _TILES].reshape(_TILES, height, _TILES, width)
    tiles = rows.swapaxes(1, 2).reshape(_TILES**2, -1)
    marked = tiles[tiles.std(axis=1) > _LEAST_TILE_SPREAD]
    ground = np.median(marked, axis=1)
    # A frame or a blot on an empty page marks a few tiles, and says nothing of its print.
    return float(((marked.mean(axis=1) > ground) & (ground < 128)).sum() / max(len(marked), _TILES**2 / 4))
