"""Finds the printed lines, with their words' boxes, that make up each part of an issue's stories."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from newspaper_assets.export.alto import crop_readings
from newspaper_assets.export.stored_scans import ReadPage, Row
from newspaper_assets.stories.tables import STORIES, STORY_PARTS
from typecase.formats.layout import enclosing
from typecase.formats.records import Box
from typecase.formats.regions import TextLine


class PartLine(NamedTuple):
    paragraph: int
    """Its paragraph's place in the crop."""
    place: int
    """Its own place in that paragraph."""
    line: TextLine


@dataclass(frozen=True)
class Part:
    """A run of a story's lines that share a crop and a role."""

    row: Row
    """Its row of `newspaper_story_parts`."""
    page: int
    """Its scan's place among those that are exported."""
    lines: list[PartLine] = field(default_factory=list)

    @property
    def box(self) -> Box:
        """The box around its lines. The stored one has a margin, which may reach into the next story."""
        left, top, right, bottom = self.row["box"]
        return enclosing(each.line.box for each in self.lines) or (left, top, right, bottom)


class PlacedStory(NamedTuple):
    row: Row
    """Its row of `newspaper_stories`."""
    parts: list[Part]


def placed_stories(pages: Sequence[ReadPage]) -> list[PlacedStory]:
    """Return the stories of an issue, given its exported pages in order. Each line of those is in exactly one part."""
    places = {page.scan.scan_id: place for place, page in enumerate(pages)}
    rows = pages[0].rows[STORY_PARTS.name].sort("part").to_dicts()
    parts = [Part(row, places[row["scan_id"]]) for row in rows if row["scan_id"] in places]
    by_crop, by_story = defaultdict(list), defaultdict(list)
    for part in parts:
        by_crop[part.page, part.row["crop"]].append(part)
        by_story[part.row["story_id"]].append(part)
    for place, page in enumerate(pages):
        for crop, paragraphs in crop_readings(page).items():
            own = sorted(by_crop[place, crop], key=lambda part: part.row["first_line"])
            starts = [part.row["first_line"] for part in own]
            for paragraph, lines in enumerate(paragraphs):
                for number, (printed, line) in enumerate(lines):
                    own[max(bisect_right(starts, printed) - 1, 0)].lines.append(PartLine(paragraph, number, line))
    stories = pages[0].rows[STORIES.name].sort("story").to_dicts()
    return [PlacedStory(row, by_story[row["story_id"]]) for row in stories if row["story_id"] in by_story]
