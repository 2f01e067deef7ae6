"""The tables of stories: their parts, what each page holds of them, and the stories whole."""

import polars as pl

from newspaper_assets.crops.tables import CROP
from newspaper_assets.intake.tables import SCAN
from typecase.graph.tables import INTEGER, TEXT, Column, Table, records

HEADING_ROLES = ("headline", "deck", "crosshead")
ROLES = (*HEADING_ROLES, "byline", "text", "jump", "ornament")

_BOX, _TEXTS = pl.List(INTEGER), pl.List(TEXT)
_LINES, _PARTS = ("newspaper_lines.box",), ("newspaper_story_parts.text",)
_ISSUE = Column("issue_id", TEXT, "The issue.", made_from=("newspaper_issues.issue_id",))
_STORY_ID = Column("story_id", TEXT, "The story's id, which is the `article_id` of its beginning.")
_TYPE = Column(
    "type",
    TEXT,
    "The type of the whole story, as for crops. Null when both classifiers are switched off.",
    made_from=("newspaper_crop_types.type",),
    nullable=True,
)
_JOINED_BY = Column(
    "joined_by",
    TEXT,
    "What says where the story begins and ends: Typecase's model, the delivery's METS file, or a person.",
    choices=("model", "mets", "correction"),
)

LISTED_ARTICLES = Table(
    "newspaper_listed_articles",
    "The articles that an issue's METS file lists. If that file cannot be read, there is one row, with a `warning`.",
    ("issue_id", "article"),
    (
        _ISSUE,
        Column("article", INTEGER, "From 0, in the order of the METS file.", "source"),
        Column(
            "regions",
            records(scan_id=TEXT, box=_BOX, is_headline=pl.Boolean()),
            "Its blocks in reading order, each with its left, top, right and bottom on the upright scan.",
            "source",
            ("newspaper_scans.width",),
        ),
        Column("headline", TEXT, "Its title in MODS, or else its label.", "source", nullable=True),
        Column("type", TEXT, "Its type, as for crops. Null where METS does not mark adverts.", "source", nullable=True),
        Column("warning", TEXT, "Why some or all of its regions are missing.", nullable=True),
        Column(
            "parts",
            records(role=TEXT, heading=TEXT, crop_box=_BOX, first_line=INTEGER, lines=INTEGER),
            "The role of each region, a heading's text, the box of its crop, and which lines of that it holds. Only a "
            "METS that Typecase exported states these.",
            "source",
            nullable=True,
            added=True,
        ),
    ),
)

STORY_PARTS = Table(
    "newspaper_story_parts",
    "An issue's lines of text, in runs that share a crop, a story and a role.",
    ("issue_id", "part"),
    (
        _ISSUE,
        Column("part", INTEGER, "From 0, story by story, in reading order."),
        _STORY_ID,
        SCAN,
        Column("article", INTEGER, "The story's article on that scan."),
        CROP,
        Column("first_line", INTEGER, "Its first line in the crop.", made_from=("newspaper_lines.line",)),
        Column("lines", INTEGER, "How many lines it has. 0 for a crop in which none was read.", made_from=_LINES),
        Column("start", INTEGER, "The character of the crop's best text at which it starts."),
        Column("stop", INTEGER, "The character before which it stops."),
        Column("box", _BOX, "Its left, top, right and bottom on the upright scan.", made_from=_LINES),
        Column("role", TEXT, "What it is. A `jump` is a note such as “Continued on page 4”.", choices=ROLES),
        Column(
            "text", TEXT, "Its text. A heading's is the better of two readings.", made_from=("newspaper_text.text",)
        ),
        _TYPE,
        _JOINED_BY,
    ),
)

ARTICLES = Table(
    "newspaper_articles",
    "What each scan holds of each story: a headline with its text, across columns.",
    ("scan_id", "article"),
    (
        SCAN,
        Column("article", INTEGER, "From 0, in reading order."),
        Column("article_id", TEXT, "The scan's id, `_a` and `article`."),
        _TYPE,
        Column(
            "crops",
            pl.List(INTEGER),
            "In reading order. Two articles may share one.",
            made_from=("newspaper_reading_order.position",),
        ),
        Column("headline", TEXT, "Its headline on this page.", made_from=_PARTS, nullable=True),
        Column("text", TEXT, "Its parts' text, run together. Each heading follows `# `.", made_from=_PARTS),
        Column("story_id", TEXT, "Shared by the articles of a story that goes on to other pages.", nullable=True),
        Column(
            "parts",
            records(crop=INTEGER, first_line=INTEGER, lines=INTEGER, start=INTEGER, stop=INTEGER, box=_BOX, role=TEXT),
            "Where it lies, as in `newspaper_story_parts`.",
            made_from=("newspaper_story_parts.box",),
            nullable=True,
        ),
    ),
)

STORIES = Table(
    "newspaper_stories",
    "Each story whole, across columns and pages. Adverts, pictures and mastheads have rows too, with their `type`.",
    ("issue_id", "story"),
    (
        _ISSUE,
        Column("story", INTEGER, "From 0, in the order in which the stories begin."),
        _STORY_ID,
        Column("title", TEXT, "The newspaper's title.", "looked up", ("newspaper_issues.title",), nullable=True),
        Column("date", TEXT, "The issue's date.", "looked up", ("newspaper_issues.date",), nullable=True),
        Column("year", INTEGER, "The issue's year.", "looked up", ("newspaper_issues.year",), nullable=True),
        Column("pages", _TEXTS, "Each page's stated number, or else its place in the issue, from 1."),
        Column("scan_ids", _TEXTS, "The scan of each of those pages."),
        Column("article_ids", _TEXTS, "Its article on each of those pages."),
        Column("headline", TEXT, "Its headline.", made_from=_PARTS, nullable=True),
        Column("decks", _TEXTS, "The lesser headings that stand with its headline.", made_from=_PARTS),
        Column("byline", TEXT, "The author, where a line names one.", made_from=_PARTS, nullable=True),
        Column("dateline", TEXT, "The place and date with which its text opens.", made_from=_PARTS, nullable=True),
        _TYPE,
        Column(
            "text", TEXT, "Its text, without the notes and headlines that lead from page to page.", made_from=_PARTS
        ),
        _JOINED_BY,
    ),
)
