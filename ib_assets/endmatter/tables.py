"""The table that places each page in the front matter, the body or the back matter."""

from ib_assets.intake.tables import ENDMATTER_KINDS, PAGE, PAGE_TEXT, VOLUME
from typecase.graph.tables import REAL, TEXT, Column, Table

MATTERS = ("front", "body", "back")
ENDMATTER = Table(
    "book_endmatter",
    "Whether each page is front matter, body or back matter, and of what kind.",
    ("volume_id", "page"),
    (
        VOLUME,
        PAGE,
        Column("matter", TEXT, "The part of the volume.", made_from=PAGE_TEXT, choices=MATTERS),
        Column(
            "kind",
            TEXT,
            "What the page holds.",
            made_from=PAGE_TEXT,
            choices=("body", *ENDMATTER_KINDS, "blank"),
        ),
        Column("confidence", REAL, "The classifier's probability for `kind`, from 0 to 1.", made_from=PAGE_TEXT),
    ),
)
