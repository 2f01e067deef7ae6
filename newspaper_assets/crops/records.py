"""What every segmenter returns, and how that becomes rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from typecase.formats.records import Box
from typecase.graph.tables import Columns
from typecase.images.straight import Frame

Shape = Literal["text", "heading", "boxed", "picture"]


@dataclass(frozen=True, slots=True)
class Crop:
    """A part of a page that is read as one. `newspaper_crops` describes its fields."""

    box: Box
    """Its edges on the straightened page."""
    shape: Shape = "text"
    confidence: float = 1.0
    type_size: float | None = None
    rule_above: Box | None = None
    headed: bool = False
    leaf: int = 0


def crop_columns(crops: Sequence[Crop], frame: Frame, segmenter: str) -> Columns:
    """Return the rows of `newspaper_crops` for crops that were found in one frame."""
    boxes = [frame.to_original(crop.box) for crop in crops]
    return {
        "crop": range(len(crops)),
        **{name: [box[side] for box in boxes] for side, name in enumerate(("x0", "y0", "x1", "y1"))},
        **{
            name: [getattr(crop, name) for crop in crops]
            for name in ("confidence", "shape", "type_size", "headed", "leaf")
        },
        "skew": [frame.skew] * len(crops),
        "straight_box": [list(crop.box) for crop in crops],
        "rule_above": [list(crop.rule_above) if crop.rule_above else None for crop in crops],
        "segmenter": [segmenter] * len(crops),
        "warning": [None] * len(crops),
    }
