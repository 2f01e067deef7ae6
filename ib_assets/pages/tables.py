"""The tables of page hashes, rescanned pages and printed page numbers."""

from ib_assets.intake.tables import PAGE, PAGE_TEXT, VOLUME
from typecase.graph.tables import INTEGER, REAL, TEXT, Column, Table

SIMHASH_DESCRIPTION = "128-bit simhash of the character 9-grams, as 32 hexadecimal digits."
PAGE_SIMHASHES = Table(
    "book_page_simhashes",
    "A similarity hash of every page.",
    ("volume_id", "page"),
    (VOLUME, PAGE, Column("simhash", TEXT, SIMHASH_DESCRIPTION, made_from=PAGE_TEXT)),
)

DUPLICATE_PAGES = Table(
    "book_duplicate_pages",
    "Pages that were scanned twice. One row for each copy that is set aside.",
    ("volume_id", "page"),
    (
        VOLUME,
        PAGE,
        Column("duplicate_of", INTEGER, "The copy that is kept.", made_from=("book_page_simhashes.simhash",)),
        Column("similarity", REAL, "How alike the two readings are, from 0 to 1.", made_from=PAGE_TEXT),
    ),
)

PAGE_NUMBERS = Table(
    "book_page_numbers",
    "The printed number of each page that has one.",
    ("volume_id", "page"),
    (
        VOLUME,
        PAGE,
        Column("printed", TEXT, "The number, in ASCII digits or lower-case roman numerals.", made_from=PAGE_TEXT),
        Column(
            "basis",
            TEXT,
            "How it is known: read on the page, inferred from the pages around it, or the source's own label.",
            made_from=(*PAGE_TEXT, "book_pages.label"),
            choices=("read", "inferred", "source"),
        ),
        Column("line", INTEGER, "The line that holds the number.", made_from=PAGE_TEXT, nullable=True),
    ),
)
