"""The table of the places at which two scans of one edition differ."""

from ib_assets.intake.tables import VOLUME
from ib_assets.text.tables import PARAGRAPH
from typecase.graph.tables import INTEGER, TEXT, Column, Table

_BLOCK_TEXT, _BLOCK_LINES = ("book_blocks.text",), ("book_blocks.lines",)

VARIANTS = Table(
    "book_variants",
    "The places at which a volume's words differ from another scan of its edition, and the better reading. "
    "Each place is listed under both volumes.",
    ("volume_id", "other_volume_id", "block", "start"),
    (
        VOLUME,
        Column("other_volume_id", TEXT, "The other scan.", made_from=("book_related_volumes.better_volume_id",)),
        Column("reading", TEXT, "What this volume has.", made_from=_BLOCK_TEXT),
        Column("other_reading", TEXT, "What the other scan has.", made_from=_BLOCK_TEXT),
        Column(
            "better",
            TEXT,
            "The scan that has the better reading. Null where the evidence is thin. It is always `this` in a typed "
            "line, and for a word whose mending was rejected.",
            made_from=(*_BLOCK_TEXT, "book_corrections.value"),
            nullable=True,
            choices=("this", "other"),
        ),
        Column("better_reading", TEXT, "The better reading, or else this volume's own.", made_from=_BLOCK_TEXT),
        PARAGRAPH,
        Column("block", INTEGER, "The block that holds `reading`.", made_from=("book_blocks.block",)),
        Column("start", INTEGER, "Where it begins in the block's text, from 0.", made_from=_BLOCK_TEXT),
        Column("stop", INTEGER, "Where it ends, exclusive.", made_from=_BLOCK_TEXT),
        Column("page", INTEGER, "The scanned page on which its first word ends.", made_from=_BLOCK_LINES),
        Column("line", INTEGER, "The line on that page.", made_from=_BLOCK_LINES),
        Column("other_paragraph", INTEGER, "The other scan's paragraph.", made_from=("book_paragraphs.paragraph",)),
        Column("other_page", INTEGER, "The other scan's page.", made_from=_BLOCK_LINES),
        Column("other_line", INTEGER, "The other scan's line.", made_from=_BLOCK_LINES),
    ),
)
