"""What the second engines are given, and what they hand back."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING, Literal, NamedTuple

from rapidfuzz.distance import Levenshtein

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


def word_owners(text: str, words: Sequence[FirstWord]) -> list[int | None]:
    """Return, for each character of the best reading, the word of the first reading that holds it."""
    starts = list(accumulate((len(word.text) + 1 for word in words), initial=0))
    owners: list[int | None] = [None] * len(text)
    for block in Levenshtein.opcodes(text, " ".join(word.text for word in words), score_hint=32).as_matching_blocks():
        for step in range(block.size):
            if not text[block.a + step].isspace():
                owners[block.a + step] = bisect_right(starts, block.b + step) - 1
    return owners
