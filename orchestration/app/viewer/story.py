"""Finds the stories at a crop, and gathers what is known of one from all its pages."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from newspaper_assets.crops.tables import CROPS
from newspaper_assets.enrichment.tables import ENTITIES, SUBJECTS
from newspaper_assets.ocr.tables import LINES
from newspaper_assets.review.citations import boxes_of, crop_link, issue_of
from newspaper_assets.review.printed_lines import READ_TABLES, ReadScan
from newspaper_assets.stories.tables import STORY_PARTS
from orchestration.app.viewer.pending_stories import IssueStories
from typecase.search.library import Holding, Library, Row, Rows

_MAX_SUBJECTS, _NAME_CHARACTERS = 3, 60


class Named(NamedTuple):
    """A story, as a list offers it."""

    story_id: str
    name: str
    page: str
    line: int
    """The first line that it has in the crop or on the page."""
    value: str = ""
    """That line as a form sends it."""


class PrintedLine(NamedTuple):
    crop: int
    text: str
    role: str
    value: str
    """The line as a form sends it."""


def line_value(scan_id: str, crop: int, line: int, anchor: str) -> str:
    return f"{crop}-{line}-{anchor}-{scan_id}"


@dataclass(frozen=True, eq=False)
class ShownStory:
    """One of an issue's stories, seen from one of its scans."""

    library: Library
    issue: IssueStories
    scan: Holding
    row: Row
    """Its row of `newspaper_stories`."""

    @cached_property
    def parts(self) -> Rows:
        return self.issue.parts.filter(story_id=self.row["story_id"])

    @cached_property
    def here(self) -> Rows:
        """Its parts on the scan that is shown."""
        return self.parts.filter(scan_id=self.scan.item)

    def pages(self) -> list[tuple[Holding, str]]:
        """Return each of its pages, with a link to where it starts there."""
        openings = self.parts.unique("scan_id", keep="first", maintain_order=True)["scan_id", "crop", "first_line"]
        return [
            (scan := self.issue.scans[item], crop_link(scan, boxes_of(self.library.rows(CROPS, scan))[crop], line))
            for item, crop, line in openings.rows()
        ]

    def crops(self) -> list[tuple[Holding, int, int]]:
        """Return the scan and number of each of its crops, with how many of its characters stand there."""
        lengths = self.parts.group_by("scan_id", "crop", maintain_order=True).agg(pl.col("text").str.len_chars().sum())
        return [(self.issue.scans[item], crop, length) for item, crop, length in lengths.rows()]

    def stored_articles(self) -> list[tuple[Holding, int]]:
        """Return the articles of the last run that share a line with it, since a correction renumbers them."""
        stored = self.library.rows(STORY_PARTS, issue_of(self.library, self.scan)).join(self.parts, ["scan_id", "crop"])
        shared = stored.filter(pl.col("start") < pl.col("stop_right"), pl.col("start_right") < pl.col("stop"))
        return [(self.issue.scans[item], number) for item, number in dict.fromkeys(shared["scan_id", "article"].rows())]

    def entities(self) -> list[dict[str, Any]] | None:
        """Return each name that is mentioned within its parts, or None if none was looked for."""
        found: dict[tuple[str, str], dict[str, Any]] = {}
        is_looked_for = False
        for (item,), parts in self.parts.group_by("scan_id", maintain_order=True):
            by_crop = dict(self.library.rows(ENTITIES, self.issue.scans[str(item)])["crop", "entities"].rows())
            for crop, start, stop in parts["crop", "start", "stop"].rows():
                is_looked_for |= by_crop.get(crop) is not None
                for entity in by_crop.get(crop) or ():
                    if any(start <= mention["start"] < stop for mention in entity.get("mentions") or ()):
                        found.setdefault((entity["type"], entity["text"].casefold()), entity)
        return list(found.values()) if is_looked_for else None

    def lines(self) -> list[PrintedLine]:
        """Return its printed lines on the scan that is shown. A crop in which nothing was read counts as one."""
        read, printed = self._read(self.scan), self.library.rows(LINES, self.scan).filter(~pl.col("is_ornament"))
        by_crop, found = printed.select("crop", "line", "text").rows_by_key("crop"), []
        for crop, first, count, role in self.here["crop", "first_line", "lines", "role"].rows():
            anchors = read.anchors(crop)
            own = [(line, text) for line, text in by_crop.get(crop, ()) if first <= line < first + count]
            found += [
                PrintedLine(crop, text, role, line_value(self.scan.item, crop, line, anchors[line]))
                for line, text in own or [(first, "")]
                if line in anchors
            ]
        return found

    def others(self) -> list[Named]:
        """Return the issue's other stories, each with the line at which it begins."""
        others = self.issue.parts.filter(pl.col("story_id") != self.row["story_id"])
        openings = others.unique("story_id", keep="first", maintain_order=True)
        read, names = {item: self._read(scan) for item, scan in self.issue.scans.items()}, names_of(self.issue)
        return [
            Named(
                story, names[story], self.issue.scans[item].page_number or "", line, line_value(item, crop, line, key)
            )
            for story, item, crop, line in openings["story_id", "scan_id", "crop", "first_line"].rows()
            if (key := read[item].anchors(crop).get(line))
        ]

    def _read(self, scan: Holding) -> ReadScan:
        return ReadScan(*(self.library.rows(table, scan) for table in READ_TABLES))


def names_of(issue: IssueStories) -> dict[str, str]:
    """Return each story's headline, or else its first words or its type."""
    return {
        story: " ".join((headline or text[: 2 * _NAME_CHARACTERS].replace("# ", "")).split())[:_NAME_CHARACTERS]
        or f"({kind or 'No text'})"
        for story, headline, text, kind in issue.stories["story_id", "headline", "text", "type"].rows()
    }


def stories_at(issue: IssueStories, scan: Holding, crop: int, line: int) -> tuple[list[Named], Row | None]:
    """Return the stories that a crop holds, and the row of the one that holds the line."""
    parts, names = issue.parts.filter(scan_id=scan.item, crop=crop).sort("first_line"), names_of(issue)
    if parts.is_empty():
        return [], None
    firsts = parts.unique("story_id", keep="first", maintain_order=True)["story_id", "first_line"].rows()
    chosen = [parts["story_id"][0], *parts.filter(pl.col("first_line") <= line)["story_id"]][-1]
    named = [Named(story, names[story], scan.page_number or "", first) for story, first in firsts]
    return named, issue.stories.filter(story_id=chosen).row(0, named=True)


def subjects_of(library: Library, crops: list[tuple[Holding, int, int]]) -> list[tuple[str, float]]:
    """Return the likeliest subjects of some crops, each of which counts by its given length."""
    by_scan = {scan: library.rows(SUBJECTS, scan) for scan in {scan for scan, _, _ in crops}}
    sums: Counter[str] = Counter()
    for scan, crop, length in crops:
        for names, scores in by_scan[scan].filter(crop=crop).drop_nulls("subjects")["subjects", "scores"].rows():
            sums.update({name: score * length for name, score in zip(names, scores, strict=True)})
    return [(name, score / sums.total()) for name, score in sums.most_common(_MAX_SUBJECTS) if score]
