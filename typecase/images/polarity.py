"""Turns a negative, as microfilm is often scanned, into dark print on light paper."""

import numpy as np

from typecase.images.straight import Grey

_TILES = 16
_MOST_SAMPLED = 1024
_LEAST_CONTRAST = 8
_MOST_TILES = 0.75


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
    marked = tiles[tiles.std(axis=1) > _LEAST_CONTRAST]
    ground = np.median(marked, axis=1)
    # A frame or a blot on an empty page marks a few tiles, and says nothing of its print.
    return float(((marked.mean(axis=1) > ground) & (ground < 128)).sum() / max(len(marked), _TILES**2 / 4))
