"""People's splits, joins and headlines, laid over stories that the test states."""

import polars as pl
import pytest

from newspaper_assets.crop_types.tables import ADVERT, CONTENT, CROP_TYPES
from newspaper_assets.crops.records import Crop
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.stories.overrides import Edit, LineAt, with_edits
from newspaper_assets.stories.pages import Placed, ScanRows, Story
from newspaper_assets.stories.rows import part_columns
from tests.newspaper_assets.set_pages import stated_tables
from typecase.images.straight import Frame

PAGES = {
    "one": ["The mill burned\nin the night.\nBarley rose\nat the market.", "Nobody was hurt\nby the flames."],
    "two": ["The miller will\nbuild it again."],
}
MILL, BARLEY, HURT, MILLER = LineAt("one", 0, 0), LineAt("one", 0, 2), LineAt("one", 1, 0), LineAt("two", 0, 0)
FIRE, MARKET = "The mill burned in the night.", "Barley rose at the market."
NOBODY, AGAIN = "Nobody was hurt by the flames.", "The miller will build it again."


@pytest.fixture(scope="module")
def scans():
    def scan(page, scan_id, texts):
        crops = [Crop((100 + 500 * n, 100, 580 + 500 * n, 160)) for n in range(len(texts))]
        made = stated_tables(crops, texts, Frame(2200, 3000))
        record = pl.DataFrame([{"scan_id": scan_id, "page": page, "width": 2200, "height": 3000}], SCANS.schema)
        read = (made[f"newspaper_{name}"] for name in ("crops", "lines", "text", "reading_order"))
        return ScanRows(record, *read, pl.DataFrame(schema=CROP_TYPES.schema), "eng")

    return [scan(page, *pair) for page, pair in enumerate(PAGES.items())]


def edited(scans, *edits, type_of=None):
    """Each crop begins as a story of its own."""
    stories = [
        Story([Placed(place, page, n) for n, piece in enumerate(page.pieces) if piece.crop.crop == crop], CONTENT)
        for place, page in enumerate(scan.page() for scan in scans)
        for crop in scans[place].crops["crop"]
    ]
    stories = sorted(with_edits(stories, scans, edits, type_of), key=lambda story: story.pieces[0].position)
    return pl.DataFrame(part_columns(stories, scans, "eng"))


def texts(parts):
    return [" ".join(filter(None, own["text"])) for own in parts.partition_by("story_id")]


def headlines(parts):
    return [" ".join(filter(None, own.filter(role="headline")["text"])) for own in parts.partition_by("story_id")]


def test_a_split_cuts_a_crop_at_its_line_and_each_side_is_typed_again_unless_it_is_a_scrap(scans, monkeypatch):
    def split():
        return edited(scans, Edit("split", BARLEY), type_of=lambda own: ADVERT if own[0].piece.first_line else CONTENT)

    assert set(split()["type"]) == {CONTENT}
    monkeypatch.setattr("newspaper_assets.stories.overrides._MIN_LINES_TO_RETYPE", 2)
    parts = split()
    assert parts["text", "type", "joined_by"].rows() == [
        (FIRE, CONTENT, "correction"),
        (MARKET, ADVERT, "correction"),
        (NOBODY, CONTENT, "model"),
        (AGAIN, CONTENT, "model"),
    ]


def test_edits_are_made_in_their_order(scans):
    split, join = Edit("split", BARLEY), Edit("join", HURT, MILL)
    assert texts(edited(scans, split, join)) == [f"{FIRE} {NOBODY}", MARKET, AGAIN]
    assert texts(edited(scans, join, split)) == [FIRE, f"{MARKET} {NOBODY}", AGAIN]


@pytest.mark.parametrize("ends", [(MILLER, HURT), (HURT, MILLER)])
def test_a_join_keeps_the_order_of_the_pages_and_the_headline_of_the_first(scans, ends):
    parts = edited(scans, Edit("headline", HURT, text="All safe"), Edit("join", *ends))
    assert texts(parts)[1:] == [f"All safe by the flames. {AGAIN}"]
    assert headlines(parts) == ["", "All safe"]


def test_a_later_headline_replaces_an_earlier_unless_it_is_a_further_line(scans):
    first, second = Edit("headline", MILL, text="Fire"), MILL._replace(line=1)
    assert headlines(edited(scans, first, Edit("headline", second)))[0] == "in the night."
    assert headlines(edited(scans, Edit("headline", MILL), Edit("headline", second, is_further_line=True)))[0] == FIRE


def test_a_typed_headline_goes_with_its_line_when_the_story_is_split(scans):
    parts = edited(scans, Edit("headline", BARLEY, text="Dear barley"), Edit("split", BARLEY))
    assert headlines(parts)[:2] == ["", "Dear barley"]


def test_an_edit_with_nothing_to_do_changes_nothing(scans):
    gone = LineAt("one", 9, 0)
    idle = (Edit("split", gone), Edit("split", MILL), Edit("join", HURT, gone), Edit("join", BARLEY, MILL))
    assert edited(scans, *idle).equals(edited(scans))
