"""What each format of export reads and holds."""

from collections.abc import Callable
from dataclasses import dataclass

from ib_assets.annotations.tables import BPB, NOTES, PARAGRAPH_LANGUAGES, PARAGRAPH_QUALITY, STATS
from ib_assets.cells.tables import CELLS
from ib_assets.endmatter.tables import ENDMATTER, MATTERS
from ib_assets.export.volume import MARK_TABLES, Rows
from ib_assets.intake.tables import PAGES, VOLUMES
from ib_assets.layout.tables import LINES
from ib_assets.pages.tables import DUPLICATE_PAGES, PAGE_NUMBERS
from ib_assets.text import tables
from typecase.graph.tables import Table


@dataclass(frozen=True)
class Format:
    """The tables that one format of export needs, and what it writes."""

    reads: tuple[Table, ...]
    extras: tuple[tuple[Table, ...], ...] = ()
    """The annotations that it gives where they have been made, each with the tables that hold it."""
    matters: tuple[str, ...] = MATTERS
    """The parts of a book that it holds unless told otherwise."""
    unfit: Callable[[Rows], str | None] = lambda _: None
    """Says why it cannot hold a volume, in words that can follow "3 volumes", or gives None if it can."""


def _lacks_boxes(rows: Rows) -> str | None:
    boxes = rows(PAGES)["line_boxes"]
    return "whose source has no boxes" if boxes.null_count() == len(boxes) else None


_TEXT = (VOLUMES, PAGE_NUMBERS, tables.BLOCKS)
_PARAGRAPHS = (tables.PARAGRAPHS, PARAGRAPH_QUALITY)
_PAGES = (PAGES, DUPLICATE_PAGES, ENDMATTER)
_PRINTED_LINES = (*_TEXT, PAGES, ENDMATTER, LINES)

FORMATS = {
    "institutional": Format((*_TEXT, *_PAGES, *_PARAGRAPHS, PARAGRAPH_LANGUAGES, BPB, STATS, NOTES, *MARK_TABLES)),
    "text": Format(_TEXT),
    "markdown": Format(_TEXT, ((NOTES,), (CELLS,))),
    "jsonl": Format((*_TEXT, *_PARAGRAPHS), ((PARAGRAPH_LANGUAGES,), (BPB,), MARK_TABLES), ("body",)),
    "tei": Format(_PRINTED_LINES, ((CELLS,),)),
    "alto": Format(_PRINTED_LINES, unfit=_lacks_boxes),
    "pdf": Format(_PRINTED_LINES),
}
