"""Names a printed line in a correction, and finds it again."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.ocr.tables import TESSERACT_OCR
from newspaper_assets.review.citations import boxes_of
from typecase.formats.records import Box
from typecase.home.corrections import Correction, Saved
from typecase.home.storage import digest_of

READ_TABLES = (SCANS, CROPS, TESSERACT_OCR)
"""The tables of a `ReadScan`, in the order of its fields."""

_ANCHOR_DIGITS = 10


@dataclass(frozen=True, eq=False)
class ReadScan:
    """A scan's rows in `newspaper_scans`, `newspaper_crops` and `newspaper_tesseract_ocr`."""

    record: pl.DataFrame
    crops: pl.DataFrame
    first: pl.DataFrame

    @cached_property
    def boxes(self) -> dict[int, Box]:
        return boxes_of(self.crops)

    def anchors(self, crop: int) -> dict[int, str]:
        """Return a hash of each of a crop's lines and the image. A crop in which nothing was read has the line 0."""
        lines: dict[int, list[str]] = {}
        for words in self.first.filter(crop=crop)["words"].to_list():
            for word in words:
                lines.setdefault(word["line"], []).append(word["text"])
        checksum = self.record["checksum"][0]
        return {line: digest_of([checksum, own])[:_ANCHOR_DIGITS] for line, own in (lines or {0: []}).items()}

    def find(self, box: Sequence[int], line: int | None, anchor: str) -> tuple[int, int] | None:
        """Return the crop that has this box, and the line of it that has this anchor, which may have moved."""
        if len(crops := [crop for crop, own in self.boxes.items() if own == tuple(box)]) != 1:
            return None
        lines = [number for number, own in self.anchors(crops[0]).items() if own == anchor]
        lines = [number for number in lines if number == line] or lines
        return (crops[0], lines[0]) if len(lines) == 1 else None


def join_value(scan_id: str, line: int) -> str:
    """Return the `value` of a join to the story that holds a line of this scan."""
    return f"{scan_id}#{line}"


def join_target(value: str) -> tuple[str, int | None]:
    """Return the scan and the line that a join's `value` names."""
    scan_id, _, line = value.rpartition("#")
    return scan_id, int(line) if line.isdecimal() and len(line) < _ANCHOR_DIGITS else None


def joined_scans(saved: Saved) -> list[str]:
    """Return the scans that these corrections join a story to."""
    joins = (each for _, each in saved if isinstance(each, Correction) and each.kind == "join")
    return sorted({join_target(each.value)[0] for each in joins})
