"""Evens out a scan: paper becomes white and ink black, however stained, shaded or faint each part is."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from typecase.images.straight import Grey

_MIN_CONTRAST_IN_GREY_LEVELS = 24
"""Paper and ink differ by at least this many grey levels. Anything fainter is grain or show-through."""
_MIN_PAPER_BRIGHTNESS_RATIO = 0.6

# A negative is recognised tile by tile.
_TILES_PER_SIDE = 16
_MAX_SAMPLED_SIDE_IN_PIXELS = 1024
_MIN_MARKED_TILE_DEVIATION = 8
_MIN_NEGATIVE_TILE_SHARE = 0.75
_MIN_TILE_SIDE_IN_PIXELS = 8
_MID_GREY = 128


def even(grey: Grey, pitch: float, *, gentle: bool = False) -> Grey:
    """Return the scan with white paper and black ink.

    `pitch` is the distance between lines, in pixels.

    `gentle` clips neither the paper's grain nor the ink's depth, since OCR reads hairlines from those shades.
    """
    cell = max(2, round(pitch / 2))
    blur = max(1, round(pitch / 14))
    smooth = cv2.blur(grey, (blur, blur))
    lightest = cv2.dilate(smooth, box(cell, cell))[::cell, ::cell]
    darkest = cv2.erode(smooth, box(cell, cell))[::cell, ::cell]
    paper = cv2.morphologyEx(cv2.medianBlur(lightest, 5), cv2.MORPH_CLOSE, box(7, 7)).astype(np.float32)
    # A photograph or a black border has no paper in it, and must not be bleached into some.
    paper = np.maximum(paper, max(1.0, _MIN_PAPER_BRIGHTNESS_RATIO * float(np.quantile(paper, 0.7))))
    depth = (1 - darkest / paper).clip(0, 1) * (lightest > _MIN_PAPER_BRIGHTNESS_RATIO * paper)
    usual = max(float(np.quantile(depth, 0.9)), _MIN_CONTRAST_IN_GREY_LEVELS / float(np.quantile(paper, 0.7)))
    # The depth of the letters nearby: their mean, with bare paper left out.
    weight = np.square(np.minimum(depth, usual))
    near = _blurred(weight * depth) / (_blurred(weight) + 1e-6)
    ink = np.maximum(near, max(0.4 * usual, 0.15))
    size = grey.shape[1], grey.shape[0]
    white = _blurred(paper, 3) * (1 if gentle else 1 - 0.12 * ink)
    ink = np.minimum(1.4 * ink, 1) if gentle else ink
    ceiling, span = (cv2.resize(level.round().clip(1, 255).astype(np.uint8), size) for level in (white, white * ink))
    return np.asarray(255 - cv2.divide(cv2.subtract(ceiling, grey), span, scale=255), np.uint8)


def box(width: float, height: float) -> NDArray[np.uint8]:
    """Return a structuring element. Its sides are odd, or an opening would shift what it keeps."""
    return np.ones((round(height) | 1, round(width) | 1), np.uint8)


def _blurred(values: NDArray[np.floating], cells: int = 7) -> NDArray[np.float32]:
    return np.asarray(cv2.blur(values.astype(np.float32), (cells, cells)), np.float32)


def as_published(grey: Grey) -> Grey:
    """Return the scan with the contrast of those in Institutional Newspapers, on which its models were trained."""
    return np.asarray(ImageOps.autocontrast(Image.fromarray(cv2.createCLAHE(1.5, (8, 8)).apply(grey)), cutoff=1))


def positive(scan: Grey) -> Grey:
    """Return the scan as dark print on light paper, inverting it if it is a negative."""
    return 255 - scan if negative_share(scan) > _MIN_NEGATIVE_TILE_SHARE else scan


def negative_share(scan: Grey) -> float:
    """Return the share of the marked tiles whose marks are lighter than their background.

    Darkness alone does not show a negative, since it may be a border's.
    """
    step = 1 + max(scan.shape) // _MAX_SAMPLED_SIDE_IN_PIXELS
    sampled = scan[::step, ::step]
    height, width = (side // _TILES_PER_SIDE for side in sampled.shape)
    if min(height, width) < _MIN_TILE_SIDE_IN_PIXELS:
        return 0
    rows = sampled[: height * _TILES_PER_SIDE, : width * _TILES_PER_SIDE].reshape(
        _TILES_PER_SIDE, height, _TILES_PER_SIDE, width
    )
    tiles = rows.swapaxes(1, 2).reshape(_TILES_PER_SIDE**2, -1)
    marked = tiles[tiles.std(axis=1) > _MIN_MARKED_TILE_DEVIATION]
    ground = np.median(marked, axis=1)
    # A frame or a blot on an empty page marks a few tiles, and says nothing of its print.
    return float(
        ((marked.mean(axis=1) > ground) & (ground < _MID_GREY)).sum() / max(len(marked), _TILES_PER_SIDE**2 / 4)
    )
