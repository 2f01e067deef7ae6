"""Orders boxes by the method of the Institutional Newspapers pipeline, from its published parameters.

Its last sort, by vertical strips of the page, moves every crop. The HDBSCAN columns therefore only settle ties.
"""

from collections.abc import Sequence

import numpy as np

from newspaper_assets.reading_order.geometry import Boxes, Indices, Mask

_STRIPS_ON_SPARSE_PAGE = 10
_MAX_BOXES_ON_SPARSE_PAGE = 40
_STRIPS_ON_MEDIUM_PAGE = 12
_MAX_BOXES_ON_MEDIUM_PAGE = 80
_STRIPS_ON_DENSE_PAGE = 15
_MAX_NARROW_WIDTH_IN_LOWER_QUARTILES = 1.4


def published_order(boxes: Boxes, width: float, texts: Sequence[str], is_picture: Mask) -> list[int]:
    """Return the indices of the boxes, sorted by vertical strip and then from the top down."""
    left, top, _, bottom = boxes.T
    strips = (
        _STRIPS_ON_SPARSE_PAGE
        if len(boxes) <= _MAX_BOXES_ON_SPARSE_PAGE
        else _STRIPS_ON_MEDIUM_PAGE
        if len(boxes) <= _MAX_BOXES_ON_MEDIUM_PAGE
        else _STRIPS_ON_DENSE_PAGE
    )
    strip = np.floor(left / max(width, 1) * strips)
    level = np.where(is_picture, top, (top + bottom) / 2)
    runs_on = np.array([text.lstrip()[:1].islower() for text in texts])
    return [int(i) for i in np.lexsort((top, _columns(boxes, is_picture), runs_on, level, strip))]


def _columns(boxes: Boxes, is_picture: Mask) -> Indices:
    """Return each box's column, numbered from the left.

    A wide box, a picture or noise joins the nearest clustered box.
    """
    from sklearn.cluster import HDBSCAN  # type: ignore[import-untyped]

    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    across, widths = centres[:, 0], boxes[:, 2] - boxes[:, 0]
    if len(boxes) == 2:
        sideways, downwards = np.abs(centres[1] - centres[0])
        return np.argsort(across) if downwards < sideways / 2 else np.zeros(2, np.intp)
    narrow = np.flatnonzero((widths <= _MAX_NARROW_WIDTH_IN_LOWER_QUARTILES * np.percentile(widths, 25)) & ~is_picture)
    labels = np.full(len(boxes), -1)
    if len(narrow) >= 2:
        labels[narrow] = HDBSCAN(min_cluster_size=2, min_samples=1, copy=True).fit_predict(across[narrow, None])
    clustered = np.flatnonzero(labels >= 0)
    if not len(clustered):
        return np.zeros(len(boxes), np.intp)
    nearest = clustered[np.abs(across[:, None] - across[clustered]).argmin(axis=1)]
    middles = [across[labels == label].mean() for label in range(labels.max() + 1)]
    return np.asarray(np.argsort(np.argsort(middles))[labels[nearest]])
