"""The stage that puts a page's boxes in the order in which they are read."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from newspaper_assets.reading_order.columns import column_order
from newspaper_assets.reading_order.geometry import as_boxes, leaves_of, mirrored
from newspaper_assets.reading_order.published import published_order

Method = Literal["columns", "hdbscan"]


def reading_order(
    boxes: Sequence[Sequence[float]],
    width: float,
    height: float,
    *,
    rules: Sequence[Sequence[float]] = (),
    texts: Sequence[str | None] | None = None,
    right_to_left: bool = False,
    leaves: Sequence[int] | None = None,
    pictures: Sequence[bool] | None = None,
    method: Method = "columns",
) -> list[int]:
    """Return the indices of `(x0, y0, x1, y1)` boxes in reading order.

    `rules` are the boxes of printed horizontal rules. `leaves` gives each box's half of a spread, 0 for the left and 1
    for the right; without it a spread is told by its fold. `texts` and `pictures` also hold a value for each box.
    """
    for name, values in (("texts", texts), ("leaves", leaves), ("pictures", pictures)):
        if values is not None and len(values) != len(boxes):
            raise ValueError(f"there are {len(boxes)} boxes and {len(values)} {name}")
    if len(boxes) < 2:
        return list(range(len(boxes)))
    placed, ruled = as_boxes(boxes), as_boxes(rules)
    words = [text or "" for text in texts] if texts is not None else [""] * len(boxes)
    is_picture = np.zeros(len(boxes), bool) if pictures is None else np.array(pictures, bool)
    if right_to_left:
        placed, ruled = mirrored(placed, width), mirrored(ruled, width)
    if method == "hdbscan":
        return published_order(placed, width, words, is_picture)

    leaf = leaves_of(placed, width, height) if leaves is None else np.array(leaves) * (-1 if right_to_left else 1)
    order: list[int] = []
    for side in np.unique(leaf):
        members = np.flatnonzero(leaf == side)
        within = column_order(placed[members], ruled, [words[i] for i in members], is_picture[members])
        order += members[within].tolist()
    return order
