"""What each format of export reads and holds."""

from dataclasses import dataclass

from ib_assets import tables
from ib_assets.annotations.tables import BPB, NOTES, PARAGRAPH_LANGUAGES, STATS
from ib_assets.export.volume import MARK_TABLES
from typecase.tables import Table


@dataclass(frozen=True)
class Format:
    reads: tuple[Table, ...]
    extras: tuple[tuple[Table, ...], ...] = ()
    """Annotations that it gives where they have been made, each with the tables that hold it."""
    matters: tuple[str, ...] = tables.MATTERS
    """What it holds unless told otherwise."""


_TEXT = (tables.VOLUMES, tables.PAGE_NUMBERS, tables.BLOCKS)
_PAGES = (tables.PAGES, tables.DUPLICATE_PAGES, tables.ENDMATTER)

FORMATS = {
    "institutional": Format((*_TEXT, *_PAGES, tables.PARAGRAPHS, PARAGRAPH_LANGUAGES, BPB, STATS, NOTES, *MARK_TABLES)),
    "text": Format(_TEXT),
    "markdown": Format(_TEXT, ((NOTES,),)),
    "jsonl": Format((*_TEXT, tables.PARAGRAPHS), ((PARAGRAPH_LANGUAGES,), (BPB,), MARK_TABLES), ("body",)),
}
