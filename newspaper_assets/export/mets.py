"""Writes an issue's METS, whose logical structure has each story and leads to its lines in the ALTO."""

from collections.abc import Sequence

from newspaper_assets.crop_types.tables import ADVERT, MASTHEAD
from newspaper_assets.export.scan_row import id_type
from newspaper_assets.export.stored_scans import ReadPage
from newspaper_assets.export.story_lines import Part, PlacedStory, placed_stories
from newspaper_assets.intake.mets_articles import PART_TYPES
from newspaper_assets.stories.tables import HEADING_ROLES
from typecase.export.mets import Area, Description, Division, PageFile, PhysicalPage, as_mets

_STORY_TYPES = {ADVERT: "ADVERTISEMENT", MASTHEAD: "TITLE_SECTION"}


def issue_mets(pages: Sequence[ReadPage], files: Sequence[PageFile]) -> bytes:
    """Return the METS of an issue, given its exported pages in order and the ALTO of each."""
    facts = pages[0].facts
    description = Description(
        title=facts.title,
        date=facts.date,
        place=facts.place,
        language=facts.language,
        serial_identifiers={id_type(facts.title_id): facts.title_id} if facts.title_id else {},
        edition=facts.edition,
    )
    listed = [PhysicalPage([file], page.number) for page, file in zip(pages, files, strict=True)]
    whole = Division("issue", facts.caption, children=list(map(_story, placed_stories(pages))))
    return as_mets(pages[0].scan.issue_id, description, listed, whole)


def _story(story: PlacedStory) -> Division:
    row = story.row
    parts = list(map(_part, story.parts))
    described = Description(title=row["headline"], author=row["byline"], genre=row["type"])
    kind = _STORY_TYPES.get(row["type"], "ARTICLE")
    return Division(kind, row["headline"], children=parts, identifier=row["story_id"], description=described)


def _part(part: Part) -> Division:
    """Return a part's division. A heading has its text as its label, which may be a better reading than the ALTO's."""
    role = part.row["role"]
    return Division(PART_TYPES[role], part.row["text"] if role in HEADING_ROLES else None, [_area(part)])


def _area(part: Part) -> Area:
    crop = f"crop{part.row['crop']}"
    if not part.lines:
        return Area(part.page, part.box, crop)
    first, last = (f"{crop}_{each.paragraph}_{each.place}" for each in (part.lines[0], part.lines[-1]))
    return Area(part.page, part.box, first, last)
