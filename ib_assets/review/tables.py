"""The tables of corrections, doubtful pages and the search index."""

from ib_assets.intake.tables import VOLUME
from typecase.graph.review import FAULT, NUMBER, VALUE
from typecase.graph.tables import INTEGER, REAL, TEXT, Column, Table
from typecase.search.index import index_table

_PAGE = ("book_pages.page",)
_EVIDENCE = ("book_endmatter.confidence", "book_lines.role", "book_blocks.text", "book_bpb.bpb")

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
            "`author` or `year`. `distinct` says that something is not a duplicate. Null if unreadable.",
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
            choices=("matter", "set_aside", "page_turn", "rescan", "reading"),
        ),
        Column(
            "score", REAL, "A score from 0 to 1 that ranks pages. It is not a probability.", "experimental", _EVIDENCE
        ),
        Column("reason", TEXT, "Why the page is doubtful, in plain words.", "experimental", _EVIDENCE),
    ),
)

SEARCH_INDEX = index_table("book_search_index", VOLUME, "block", "book_blocks.text")
