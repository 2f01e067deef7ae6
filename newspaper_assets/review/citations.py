"""Cites and links a crop. A crop is known by its box, which outlasts its number."""

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urlencode

import polars as pl

from newspaper_assets.intake.tables import SCANS
from typecase.formats.records import Box
from typecase.search.library import Holding, Library


def boxes_of(crops: pl.DataFrame) -> dict[int, Box]:
    """Return each crop's box on the upright scan, by crop number."""
    return {crop: (x0, y0, x1, y1) for crop, x0, y0, x1, y1 in crops["crop", "x0", "y0", "x1", "y1"].rows()}


def spelt_box(box: Sequence[int]) -> str:
    """Return a box as the viewer's addresses and forms give it."""
    return "-".join(map(str, box))


def crop_citation(scan: Holding, box: Box, headline: str | None = None) -> str:
    issue = ", ".join(filter(None, (headline and f"“{headline}”", scan.title, scan.date)))
    return f"{issue}, p. {scan.page_number}. Scan {scan.item}, at {box[0]},{box[1]} to {box[2]},{box[3]}."


def crop_link(scan: Holding, box: Box, line: int = 0) -> str:
    """Return the viewer's address for the crop at this box, with the story that holds one of its lines."""
    return f"/scan?{urlencode({'id': scan.item, 'at': spelt_box(box)})}" + f"&line={line}" * bool(line)


def issue_of(library: Library, scan: Holding) -> Holding:
    """Return the holding by which the rows of a scan's issue are read."""
    return replace(scan, item=next(iter(library.rows(SCANS, scan)["issue_id"]), ""))
