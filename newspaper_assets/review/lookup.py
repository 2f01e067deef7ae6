"""Tells search, the viewer and `typecase.open` how to read scans."""

import polars as pl

from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.tables import ISSUES, SCANS
from newspaper_assets.ocr.tables import BEST_TEXT, TESSERACT_OCR
from newspaper_assets.review.citations import boxes_of, crop_citation, crop_link
from newspaper_assets.review.tables import CORRECTIONS, SEARCH_INDEX
from typecase.graph.tables import rows_of
from typecase.search.library import Holding, Library, Lookup, Place, Row, Rows


def _scans(scans: pl.LazyFrame, issues: pl.LazyFrame, read: pl.LazyFrame) -> pl.LazyFrame:
    """Return a row for each scan, with the facts by which it is listed and cited."""
    found = read.group_by("scan_id").agg(found=pl.col("language").first())
    described = scans.join(issues.select("issue_id", "title", "title_id", "language"), "issue_id", "left")
    return (
        described.join(found, "scan_id", "left")
        .sort("issue_id", "page")
        .select(
            pl.coalesce("title", "title_id", "issue_id"),
            *("date", "year", "issue_id"),
            kind=pl.lit("newspapers"),
            item="scan_id",
            author=pl.lit(None, pl.String),
            language=pl.coalesce("language", "found"),
            page_number=pl.coalesce("page_number", (pl.col("page") + 1).cast(pl.String)),
        )
    )


def _texts(library: Library, scan: Holding, crops: list[int]) -> dict[int, Row]:
    """Return the rows of `newspaper_text` for these crops, without the marks that open headings."""
    wanted = library.rows(BEST_TEXT, scan).filter(pl.col("crop").is_in(crops)).sort("crop")
    without_heading_marks = wanted.with_columns(pl.col("text").str.replace_all("(?m)^# ", ""))
    return {row["crop"]: row for row in without_heading_marks.to_dicts()}


def _places(library: Library, scan: Holding, offsets: list[tuple[Row, int]], anchored: bool) -> list[Place | None]:
    """Return the citation and the link of the crop that holds each match."""
    boxes = boxes_of(library.rows(CROPS, scan))
    found = (boxes.get(row["crop"]) for row, _ in offsets)
    return [
        Place(None, scan.page_number, crop_citation(scan, box), crop_link(scan, box)) if box else None for box in found
    ]


def _corrections(library: Library, scan: Holding) -> Rows:
    """Return a scan's corrections as they are saved now, fitted to its crops."""
    from newspaper_assets.review.corrections import corrections
    from typecase.home.corrections import load_corrections

    saved = load_corrections(library.home, "newspapers", scan.item)
    record, crops = library.rows(SCANS, scan), library.rows(CROPS, scan)
    return rows_of(CORRECTIONS, scan.item, corrections(saved, record=record, crops=crops))


LOOKUP = Lookup(_scans, (SCANS, ISSUES, TESSERACT_OCR), SEARCH_INDEX, _texts, _places, _corrections)
