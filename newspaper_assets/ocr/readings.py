"""What the second engines are given, and what they hand back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from typecase.formats.records import Box

if TYPE_CHECKING:
    import polars as pl

Status = Literal["ok", "not_better", "loop", "cut_off", "invented", "empty", "failed"]


class FirstWord(NamedTuple):
    """A word of the first reading, with its line in the crop and its box on the upright scan."""

    text: str
    line: int
    x0: int
    y0: int
    x1: int
    y1: int
    confidence: float


@dataclass(frozen=True, slots=True)
class FirstReading:
    """A crop, and what Tesseract made of it."""

    crop: int
    shape: str
    straight_box: Box
    skew: float
    text: str
    words: list[FirstWord]
    fraktur: bool


class Reading(NamedTuple):
    """A second engine's text for a crop. A `status` other than `ok` says why it is not used."""

    crop: int
    text: str | None
    status: Status
    reason: str | None = None


def first_readings(crops: pl.DataFrame, tesseract: pl.DataFrame) -> list[FirstReading]:
    """Join a scan's crops to their first readings, in order of crop number."""
    places = crops.select("crop", "shape", "straight_box", "skew")
    rows = places.join(tesseract.select("crop", "text", "words", "fraktur"), "crop").sort("crop")
    return [
        FirstReading(crop, shape, tuple(box), skew, text, [FirstWord(**word) for word in words], fraktur)
        for crop, shape, box, skew, text, words, fraktur in rows.iter_rows()
    ]
