"""Tells search, the viewer and `typecase.open` how to read scans."""

import re

import polars as pl

from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.tables import ISSUES, SCANS
from newspaper_assets.ocr.tables import BEST_TEXT, TESSERACT_OCR
from newspaper_assets.review.citations import boxes_of, crop_citation, crop_link, issue_of
from newspaper_assets.review.printed_lines import READ_TABLES, joined_scans
from newspaper_assets.review.tables import CORRECTIONS, SEARCH_INDEX
from newspaper_assets.stories.tables import STORIES, STORY_PARTS
from typecase.formats.records import Box
from typecase.graph.tables import rows_of
from typecase.search.library import Holding, Library, Lookup, Place, Row, Rows

_HEADING_MARK = "(?m)^# "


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
    without_heading_marks = wanted.with_columns(pl.col("text").str.replace_all(_HEADING_MARK, ""), marked="text")
    return {row["crop"]: row for row in without_heading_marks.to_dicts()}


def _places(library: Library, scan: Holding, offsets: list[tuple[Row, int]], anchored: bool) -> list[Place | None]:
    """Return the citation and the link of the crop that holds each match, with the headline of the story there."""
    boxes, issue = boxes_of(library.rows(CROPS, scan)), issue_of(library, scan)
    parts = library.rows(STORY_PARTS, issue).filter(scan_id=scan.item).sort("start", "stop")
    by_crop = parts.select("crop", "start", "first_line", "story_id").rows_by_key("crop")
    headlines = dict(library.rows(STORIES, issue)["story_id", "headline"].rows())

    def place(row: Row, offset: int, box: Box) -> Place:
        for mark in re.finditer(_HEADING_MARK, row["marked"]):
            offset += len(mark[0]) * (mark.start() <= offset)
        before = [(line, story) for start, line, story in by_crop.get(row["crop"], ()) if start <= offset]
        line, story = before[-1] if before else (0, None)
        link = crop_link(scan, box, line if before and story != before[0][1] else 0)
        headline = headlines.get(story)
        return Place(None, scan.page_number, crop_citation(scan, box, headline), link, None, story, headline)

    return [place(row, offset, box) if (box := boxes.get(row["crop"])) else None for row, offset in offsets]


def _corrections(library: Library, scan: Holding) -> Rows:
    """Return a scan's corrections as they are saved now, fitted to its crops."""
    from newspaper_assets.review.corrections import corrections
    from typecase.home.corrections import load_corrections

    saved = load_corrections(library.home, "newspapers", scan.item)
    named = [scan, *filter(None, (library.holding("newspapers", item) for item in joined_scans(saved)))]
    read = {each.item: [library.rows(table, each) for table in READ_TABLES] for each in named if saved}
    return rows_of(CORRECTIONS, scan.item, corrections(saved, scan.item, read))


LOOKUP = Lookup(_scans, (SCANS, ISSUES, TESSERACT_OCR), SEARCH_INDEX, _texts, _places, _corrections)
