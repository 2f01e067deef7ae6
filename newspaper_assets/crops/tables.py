"""The table of crops."""

import polars as pl

from newspaper_assets.intake.tables import SCAN
from typecase.graph.tables import BOOLEAN, INTEGER, REAL, TEXT, Column, Table

CROP = Column("crop", INTEGER, "The crop.", made_from=("newspaper_crops.crop",))
_IMAGE = ("newspaper_scans.source",)
PIXELS = (*_IMAGE, "newspaper_crops.straight_box")
_BOX = pl.List(INTEGER)
_EDGES = {"x0": "Left", "y0": "Top", "x1": "Right", "y1": "Bottom"}

CROPS = Table(
    "newspaper_crops",
    "The articles, headlines, adverts and pictures of each scan, as boxes.",
    ("scan_id", "crop"),
    (
        SCAN,
        Column("crop", INTEGER, "The crop's number on its scan, from 0, in no particular order."),
        *(
            Column(name, INTEGER, f"{edge} edge, in pixels of the upright full-size scan.", made_from=_IMAGE)
            for name, edge in _EDGES.items()
        ),
        Column(
            "confidence",
            REAL,
            "The segmenter's confidence, from 0 to 1. For `rules`, the share of the crop's edge that cuts no letter.",
        ),
        Column(
            "shape",
            TEXT,
            "How it looks: running text, a headline alone, a framed advert or notice, or a picture.",
            made_from=_IMAGE,
            choices=("text", "heading", "boxed", "picture"),
        ),
        Column("type_size", REAL, "Usual height of its letters, in pixels.", made_from=_IMAGE, nullable=True),
        Column("headed", BOOLEAN, "Whether it opens with a heading.", made_from=_IMAGE),
        Column("leaf", INTEGER, "1 on the right half of a two-page spread, else 0.", made_from=_IMAGE),
        Column("skew", REAL, "Degrees anticlockwise, about the scan's centre, that level its lines.", made_from=_IMAGE),
        Column("straight_box", _BOX, "Its edges once the scan is turned by `skew`.", made_from=_IMAGE),
        Column(
            "rule_above",
            _BOX,
            "The printed rule just above it, in the same frame as `straight_box`.",
            made_from=_IMAGE,
            nullable=True,
        ),
        Column("segmenter", TEXT, "`rules`, `delivered`, or the model that found it."),
        Column("warning", TEXT, "Why the scan's delivered XML was not used, where it was asked for.", nullable=True),
    ),
)
