"""A citation or a correction knows its crop by its box, which outlasts its number."""

from collections.abc import Sequence

import polars as pl

from typecase.formats.records import Box


def boxes_of(crops: pl.DataFrame) -> dict[int, Box]:
    return {crop: (x0, y0, x1, y1) for crop, x0, y0, x1, y1 in crops["crop", "x0", "y0", "x1", "y1"].rows()}


def spelt_box(box: Sequence[int]) -> str:
    """As the viewer's addresses and forms give it."""
    return "-".join(map(str, box))
