"""One scan's rows, as the stage works on them, and a story as a list of pieces."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import polars as pl

from newspaper_assets.stories.cues import Page
from newspaper_assets.stories.pieces import Crop, Piece, cut_page
from typecase.formats.records import Box
from typecase.images.straight import Frame
from typecase.text.compounds import spelling_of
from typecase.text.language import UNDETERMINED

Maker = Literal["model", "mets", "correction"]


@dataclass(frozen=True, eq=False)
class ScanRows:
    """A scan's rows in each table that stories are made from."""

    scan: pl.DataFrame
    crops: pl.DataFrame
    lines: pl.DataFrame
    text: pl.DataFrame
    order: pl.DataFrame
    types: pl.DataFrame
    language: str | None

    @cached_property
    def scan_id(self) -> str:
        return str(self.scan["scan_id"].item())

    @property
    def printed_number(self) -> str:
        """The page's number where one is stated, and else its place in the issue, from 1."""
        return str(self.scan["page_number"].item() or self.scan["page"].item() + 1)

    def page(self, cuts: Collection[tuple[int, int]] = ()) -> Page:
        """Return the scan cut into pieces. `cuts` names each crop and line that must open one."""
        rows = self.order.join(self.crops, "crop").join(self.text.select("crop", "text", "engine"), "crop", "left")
        types = self.types.select("crop", "type", type_confidence="confidence", type_decided_by="decided_by")
        rows = (
            rows.join(types, "crop", "left")
            .sort("position")
            .with_columns(pl.col("text").fill_null(""), box="straight_box")
        )
        crops = [Crop(**row) for row in rows.select(*Crop.__annotations__).iter_rows(named=True)]
        return Page(*cut_page(crops, self.lines, cuts), spelling_of(self.language or UNDETERMINED).word_list)

    def on_scan(self, crop: int, box: Box) -> Box:
        """Return where a straight box in one of its crops lies on the upright scan."""
        return self._frames[crop].to_original(box)

    @cached_property
    def _frames(self) -> dict[int, Frame]:
        width, height = self.scan.select("width", "height").row(0)
        return {crop: Frame(width, height, skew) for crop, skew in self.crops.select("crop", "skew").iter_rows()}


def scan_rows(rows: Sequence[pl.DataFrame], language: str | None) -> ScanRows:
    """Return a `ScanRows`, given a scan's rows in each table of `SCAN_READS`."""
    scan, crops, lines, text, order, types = rows
    return ScanRows(scan, crops, lines, text, order, types, language)


class Placed(NamedTuple):
    """A piece, with its scan's place in the list of the issue's scans, and its own place on that page."""

    scan: int
    page: Page
    number: int

    @property
    def piece(self) -> Piece:
        return self.page.pieces[self.number]

    @property
    def position(self) -> tuple[int, int]:
        """Its place in the issue's reading order."""
        return self.scan, self.page.positions[self.number]

    @property
    def extent(self) -> tuple[int, ...]:
        """The lines that it holds, which tell it again once its page has been cut up afresh."""
        return self.scan, self.piece.crop.crop, self.piece.first_line, len(self.piece.lines)


@dataclass(eq=False)
class Story:
    pieces: list[Placed]
    """In the order in which they are read."""
    type: str | None = None
    joined_by: Maker = "model"
    marked_headline: list[Placed] = field(default_factory=list)
    """The pieces that a person or the delivery says are its headline."""
    given_headline: str | None = None
    """The headline as a person or the delivery wrote it."""
    stated: Mapping[tuple[int, ...], "Stated"] = field(default_factory=dict)
    """What the delivery says of its pieces, by their `extent`."""


class Stated(NamedTuple):
    """A piece's role as a delivery states it, its text if it is a heading, and its lines in the crop with this box."""

    role: str | None
    heading: str | None
    crop_box: Sequence[int] | None = None
    first_line: int | None = None
    lines: int | None = None
