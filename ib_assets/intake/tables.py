"""The tables of volumes and their pages, as they were read."""

import polars as pl

from typecase.formats.records import UNITS
from typecase.graph.tables import BOOLEAN, INTEGER, TEXT, Column, Table, records

ENDMATTER_KINDS = ("toc_index", "biblio", "otherendmatter")
VOLUME = Column("volume_id", TEXT, "The volume's id.", "source", ("book_volumes.volume_id",))
PAGE = Column("page", INTEGER, "The scanned page, from 0.", made_from=("book_pages.page",))
PAGE_TEXT = ("book_pages.text",)
VOLUMES = Table(
    "book_volumes",
    "One row for each volume that could be read.",
    ("volume_id",),
    (
        Column("volume_id", TEXT, "The library's identifier, else one made from the name and content.", "source"),
        Column("source", TEXT, "Absolute path of the volume's file or folder.", "source"),
        Column("format", TEXT, "The format that was read.", "source"),
        Column("language", TEXT, "The language as an ISO 639-3 code, or `und` if unknown."),
        Column("language_detected", BOOLEAN, "Whether the language was detected from the text, as none was stated."),
        Column("title", TEXT, "The title: typed, or from the catalogue or the source.", "looked up", nullable=True),
        Column("author", TEXT, "The author, found like the title.", "looked up", nullable=True),
        Column("year", INTEGER, "Year of publication.", "looked up", nullable=True),
        *(
            Column(f"{name}_guess", kind, description, "experimental", nullable=True, added=True)
            for name, kind, description in (
                ("title", TEXT, "The title as guessed from the title page and running heads, if they give one."),
                ("author", TEXT, "The author as guessed from the title page."),
                ("year", INTEGER, "The year as guessed from the title page. No filter uses it."),
            )
        ),
        Column("rights", TEXT, "Rights statement or code.", "looked up", nullable=True),
        Column("identifiers", records(scheme=TEXT, value=TEXT), "Catalogue ids, such as `lccn`.", "looked up"),
        Column("ocr_engine", TEXT, "The OCR program, where the source names it.", "source", nullable=True),
        Column("page_count", INTEGER, "The number of scanned pages, blank ones included.", "source"),
        Column("pages_inferred", BOOLEAN, "Whether the source had no page marks, so that pages were worked out."),
        Column("repairs", records(kind=TEXT, count=INTEGER), "Counts of repairs to doubly encoded text and entities."),
        Column("warnings", pl.List(TEXT), "Damage found in the source, and what was lost to it."),
    ),
)

PAGES = Table(
    "book_pages",
    "The text of every scanned page, before any cleaning.",
    ("volume_id", "page"),
    (
        VOLUME,
        Column("page", INTEGER, "The scanned page, from 0. Blank pages count.", "source"),
        Column("text", TEXT, "The page's text, soft-normalised, with the source's line breaks.", "source"),
        Column("label", TEXT, "The page's label in the source.", "source", nullable=True),
        Column("width", INTEGER, "The page's width, in the source's unit.", "source", nullable=True),
        Column("height", INTEGER, "The page's height, in the source's unit.", "source", nullable=True),
        Column(
            "line_boxes",
            pl.List(pl.List(INTEGER)),
            "Left, top, right and bottom of each non-blank line, where the source has boxes.",
            "source",
            nullable=True,
        ),
        Column(
            "word_boxes",
            pl.List(pl.List(INTEGER)),
            "For each non-blank line, the left, top, right and bottom of each whitespace-separated word, in one list.",
            "source",
            nullable=True,
            added=True,
        ),
        Column(
            "line_roles",
            pl.List(TEXT),
            "The role of each non-blank line, where the source's markup or layout states it. In Typecase's own "
            "export, ` continued` follows it where a block goes on after an interruption.",
            "source",
            nullable=True,
            added=True,
        ),
        Column(
            "endmatter",
            TEXT,
            "The kind of page, where the source says that it is no part of the work.",
            "source",
            nullable=True,
            choices=ENDMATTER_KINDS,
            added=True,
        ),
        Column(
            "read_by",
            TEXT,
            "Whether the text is a file's own, a PDF's text layer, Tesseract's reading of the image, or "
            "Typecase's own export of TEI or ALTO.",
            nullable=True,
            choices=("source", "text_layer", "ocr", "export"),
            added=True,
        ),
        Column("read_because", TEXT, "Why a PDF's page was read by OCR.", nullable=True, added=True),
        Column("turn", INTEGER, "Degrees clockwise by which the page was turned upright.", nullable=True, added=True),
        Column("fault", TEXT, "Why the page gave no credible text, if it gave none.", nullable=True, added=True),
        Column(
            "unit",
            TEXT,
            "The unit of the page's size and boxes, where that is not the pixel.",
            "source",
            nullable=True,
            choices=UNITS,
            added=True,
        ),
    ),
)


def is_export(pages: pl.DataFrame) -> bool:
    """Tell whether these rows of `book_pages` are of Typecase's own export, and so have been cleaned once."""
    return bool((pages.filter(pl.col("text") != "")["read_by"] == "export").all(ignore_nulls=False))
