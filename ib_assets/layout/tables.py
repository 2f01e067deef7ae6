"""The table of lines, and the roles that a line can have."""

import polars as pl

from ib_assets.intake.tables import PAGE, PAGE_TEXT, VOLUME
from typecase.graph.tables import BOOLEAN, INTEGER, TEXT, Column, Table

KEPT_ROLES = ("body", "heading", "verse", "table", "caption", "footnote", "marginal_note")
SET_ASIDE_ROLES = (
    *("running_head", "page_number", "signature", "catchword", "watermark"),
    *("figure_marker", "debris", "duplicate_page", "line_number"),
)

LINES = Table(
    "book_lines",
    "Every non-blank line of every page, with its role and the reason for it.",
    ("volume_id", "page", "line"),
    (
        VOLUME,
        PAGE,
        Column("line", INTEGER, "Its number among the page's non-blank lines, from 0.", made_from=PAGE_TEXT),
        Column("text", TEXT, "The line as it stands in the page.", "source", PAGE_TEXT, stored=False),
        Column("role", TEXT, "What the line is.", made_from=PAGE_TEXT, choices=KEPT_ROLES + SET_ASIDE_ROLES),
        Column("reason", TEXT, "Why it was given that role.", made_from=PAGE_TEXT),
        Column("opens_block", BOOLEAN, "Whether a printed block begins here.", made_from=PAGE_TEXT),
        Column(
            "head_length",
            INTEGER,
            "Characters at its start that are a running head, where the OCR ran one into the text. Mostly 0.",
            made_from=PAGE_TEXT,
        ),
        Column(
            "box",
            pl.List(INTEGER),
            "The line's left, top, right and bottom edges.",
            "source",
            ("book_pages.line_boxes",),
            nullable=True,
            stored=False,
        ),
    ),
    view="""
        select volume_id, page, line, text, role, reason, opens_block, head_length, box
        from (
            select volume_id, page, generate_subscripts(texts, 1)::integer - 1 as line,
                   unnest(texts) as text, unnest(line_boxes) as box
            from (select *, regexp_extract_all(text, '[^\\n]+') as texts from stored.book_pages)
        ) join stored.book_lines using (volume_id, page, line)""",
    view_reads=("book_pages",),
)
