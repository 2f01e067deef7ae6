"""The tables of corrections, doubtful pages and the search index."""

import polars as pl

from ib_assets.intake.tables import VOLUME
from typecase.graph.review import FAULT, NUMBER, VALUE
from typecase.graph.tables import INTEGER, REAL, TEXT, Column, Table
from typecase.search.index import index_table

_PAGE = ("book_pages.page",)
_EVIDENCE = (
    "book_endmatter.confidence",
    "book_lines.role",
    "book_page_numbers.printed",
    "book_paragraph_quality.misread",
)
_MARKS = pl.List(pl.Struct({"line": INTEGER, "reason": TEXT}))

CORRECTIONS = Table(
    "book_corrections",
    "Each correction in the home's `corrections/books`, and whether it still fits its page.",
    ("volume_id", "correction"),
    (
        VOLUME,
        NUMBER,
        Column(
            "kind",
            TEXT,
            "What it corrects: a `role`, a `matter`, a line's `text`, a mended `misreading`, or the volume's `title`, "
            "`author` or `year`. `distinct` says that something is not a duplicate, and `confirmed` that a page to "
            "check is right. Null if unreadable.",
            "source",
            nullable=True,
        ),
        Column("page", INTEGER, "The scanned page.", "source", _PAGE, nullable=True),
        Column("line", INTEGER, "The line that it corrects.", "source", nullable=True),
        VALUE,
        FAULT,
    ),
)

DOUBTS = Table(
    "book_doubtful_pages",
    "The pages of each volume that are most likely to be wrong. A doubt that a correction answers is left out.",
    ("volume_id", "page"),
    (
        VOLUME,
        Column("page", INTEGER, "The scanned page.", made_from=_PAGE),
        Column(
            "kind",
            TEXT,
            "What is in doubt.",
            "experimental",
            _EVIDENCE,
            choices=(
                *("matter", "rescan", "missing_pages", "running_head", "footnote"),
                *("set_aside", "debris", "reading", "page_turn"),
            ),
        ),
        Column(
            "score", REAL, "A score from 0 to 1 that ranks pages. It is not a probability.", "experimental", _EVIDENCE
        ),
        Column("reason", TEXT, "What looks wrong, in plain words that quote the page.", "experimental", _EVIDENCE),
        *(
            Column(name, kind, description, "experimental", _EVIDENCE, nullable=True, added=True)
            for name, kind, description in (
                (
                    "entry",
                    INTEGER,
                    "The first page with the same fault. Pages that share it are listed as one.",
                ),
                (
                    "marks",
                    _MARKS,
                    "Each line that looks wrong, and why.",
                ),
                ("remedy", TEXT, "The matter that the page should have, or else the role for its marked lines."),
                ("anchor", TEXT, "A hash of the page, so that no remedy is applied to one that has changed."),
            )
        ),
    ),
)

SEARCH_INDEX = index_table("book_search_index", VOLUME, "block", "book_blocks.text")
