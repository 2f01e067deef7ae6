"""A cleaned volume, gathered from its tables for export."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import Any

import polars as pl

from ib_assets.annotations.tables import BPB, NOTES, PARAGRAPH_LANGUAGES, PARAGRAPH_QUALITY, STATS
from ib_assets.cells.tables import CELLS
from ib_assets.duplicates.tables import DUPLICATES, REPRESENTATIVES
from ib_assets.endmatter.tables import ENDMATTER, MATTERS
from ib_assets.intake.tables import PAGES, VOLUMES
from ib_assets.pages.tables import DUPLICATE_PAGES, PAGE_NUMBERS
from ib_assets.text import tables
from ib_assets.text.stored_text import paragraph_texts
from typecase.graph.tables import Table
from typecase.text import normalise

Rows = Callable[[Table], pl.DataFrame]
"""A function that gives one volume's rows in a table. A table that the export does not read gives none."""

GUESSES = ("title_guess", "author_guess", "year_guess")
QUALITY = ("kinds", "misread", "prose")
MARK_TABLES = (DUPLICATES, REPRESENTATIVES)
"""The tables of a volume's marks, which say that a paragraph is a duplicate, or the copy that is kept."""


@dataclass(frozen=True, slots=True)
class Paragraph:
    """A paragraph with its annotations, and whether this export keeps it."""

    paragraph: int
    section: int
    text: str
    first_page: int
    first_line: int
    last_page: int
    last_line: int
    spans: list[dict[str, int]]
    language: str | None
    bpb: float | None
    cluster_id: str | None
    """Its cluster in the whole collection."""
    representative: tuple[str, int] | None
    """The volume and paragraph that stand for it in this export. A representative names itself."""
    is_duplicate: bool
    kept: bool


@dataclass(frozen=True, slots=True)
class Footnote:
    """A note in the body, and the paragraph that it follows."""

    block: int
    page: int
    text: str
    follows: int | None
    """The last kept paragraph on its page. None in a body that has no paragraphs."""


@dataclass(frozen=True, slots=True)
class EndPage:
    """A page of front or back matter."""

    page: int
    matter: str
    kind: str
    text: str


@dataclass(frozen=True)
class CleanVolume:
    """Everything that the writers need of one volume."""

    record: dict[str, Any]
    """Its row of `book_volumes`."""
    printed: dict[int, str]
    """The printed number of each scanned page that has one."""
    blocks: pl.DataFrame
    paragraphs: list[Paragraph] = field(default_factory=list)
    """All of its paragraphs, even those that a filter dropped, as they keep their numbers."""
    end_pages: list[EndPage] = field(default_factory=list)
    stats: dict[str, Any] = field(default_factory=dict)
    notes: str | None = None
    quality: dict[int, dict[str, Any]] = field(default_factory=dict)
    """The `kinds`, `misread` and `prose` of each paragraph, by its number."""
    readings: Counter[int] = field(default_factory=Counter)
    """The number of places at which each paragraph has the better reading of another scan."""
    matters: Collection[str] = MATTERS
    fold: bool = False
    withheld_blocks: frozenset[int] = frozenset()
    """Footnotes, and blocks of the front and back matter, that are left out, as when they repeat a withheld passage."""
    cells: pl.DataFrame = field(default_factory=CELLS.schema.to_frame)
    """Its rows of `book_table_cells`."""
    rows: Rows = field(default=lambda table: table.schema.to_frame())
    """Its rows in the tables that the export reads, to which no filter has been applied."""
    withheld_pages: frozenset[int] = frozenset()
    """The pages that, as they were read, hold some of a withheld passage, if only its heading in a running head."""

    @cached_property
    def is_abridged(self) -> bool:
        """Tell whether a filter has taken any text out of it, other than by leaving out whole parts of the book."""
        return bool(self.withheld_pages or self.withheld_blocks) or not all(each.kept for each in self.paragraphs)

    def folded(self, text: str) -> str:
        """Return the text, folded if the export asks for that. It changes lengths, so use it after every offset."""
        return normalise.fold(text) if self.fold else text

    @cached_property
    def footnotes(self) -> list[Footnote]:
        """Return the body's notes, except those whose page has lost every paragraph."""
        notes = self.blocks.filter(kind="footnote", matter="body").select("block", "first_page", "text").rows()
        notes = [note for note in notes if note[0] not in self.withheld_blocks]
        if not self.paragraphs:
            return [Footnote(block, page, text, None) for block, page, text in notes]
        on_page: dict[int, list[Paragraph]] = defaultdict(list)
        for paragraph in self.paragraphs:
            for page in range(paragraph.first_page, paragraph.last_page + 1):
                on_page[page].append(paragraph)
        pages, placed = sorted(on_page), []
        for block, page, text in notes:
            # A page of notes alone goes with the text before it.
            beside = on_page[pages[max(bisect_right(pages, page) - 1, 0)]]
            if kept := [paragraph.paragraph for paragraph in beside if paragraph.kept]:
                placed.append(Footnote(block, page, text, kept[-1]))
        return placed

    @property
    def kept_quality(self) -> list[dict[str, Any]]:
        """Return the number and the quality of each paragraph that is written."""
        written = (each.paragraph for each in self.paragraphs if each.kept and "body" in self.matters)
        return [{"paragraph": number, **self.quality[number]} for number in written]

    def footnotes_by_paragraph(self) -> defaultdict[int | None, list[Footnote]]:
        notes: defaultdict[int | None, list[Footnote]] = defaultdict(list)
        for note in self.footnotes:
            notes[note.follows].append(note)
        return notes


def gather(
    rows: Rows,
    *,
    kept: Collection[int] | None = None,
    marks: pl.DataFrame | None = None,
    matters: Collection[str] = MATTERS,
    fold: bool = False,
) -> CleanVolume:
    """Return a volume gathered from its tables.

    `marks` takes the place of the collection's own, where filters have changed which copies are kept.
    """
    return CleanVolume(
        record=_public(rows(VOLUMES).row(0, named=True)),
        printed=_by_number(rows(PAGE_NUMBERS), "page", "printed"),
        blocks=rows(tables.BLOCKS),
        paragraphs=_paragraphs(rows, kept, stored_marks(rows) if marks is None else marks),
        end_pages=_end_pages(rows),
        stats=next(rows(STATS).iter_rows(named=True), {}),
        notes=next(iter(rows(NOTES)["text"]), None),
        quality=rows(PARAGRAPH_QUALITY).select("paragraph", *QUALITY).rows_by_key("paragraph", named=True, unique=True),
        matters=matters,
        fold=fold,
        cells=rows(CELLS),
        rows=rows,
    )


def stored_marks(rows: Rows) -> pl.DataFrame:
    """Return the volume's members of the collection's clusters."""
    own = rows(REPRESENTATIVES).with_columns(of_volume_id="volume_id", of_paragraph="paragraph", representative=True)
    return pl.concat([own, rows(DUPLICATES).with_columns(representative=False).select(own.columns)])


def _paragraphs(rows: Rows, kept: Collection[int] | None, marks: pl.DataFrame) -> list[Paragraph]:
    stored = rows(tables.PARAGRAPHS)
    languages = _by_number(rows(PARAGRAPH_LANGUAGES), "paragraph", "language")
    scores = _by_number(rows(BPB), "paragraph", "bpb")
    clusters = _by_number(stored_marks(rows), "paragraph", "cluster_id")
    named = {number: (of, at) for number, of, at in marks.select("paragraph", "of_volume_id", "of_paragraph").rows()}
    duplicates = set(marks.filter(representative=False)["paragraph"])
    places = stored.select("paragraph", "section", "first_page", "first_line", "last_page", "last_line", "spans")
    return [
        Paragraph(
            **place,
            text=text,
            language=languages.get(number),
            bpb=scores.get(number),
            cluster_id=clusters.get(number),
            representative=named.get(number),
            is_duplicate=number in duplicates,
            kept=kept is None or number in kept,
        )
        for number, place, text in zip(
            stored["paragraph"], places.to_dicts(), paragraph_texts(rows(tables.BLOCKS), stored), strict=True
        )
    ]


def _end_pages(rows: Rows) -> list[EndPage]:
    pages = (
        rows(ENDMATTER)
        .filter(pl.col("matter") != "body")
        .join(rows(DUPLICATE_PAGES), "page", "anti")
        .join(rows(PAGES).select("page", "text"), "page")
        .filter(pl.col("text") != "")
    )
    return [EndPage(*row) for row in pages.sort("page").select("page", "matter", "kind", "text").rows()]


def _by_number(rows: pl.DataFrame, number: str, value: str) -> dict[int, Any]:
    return dict(rows.select(number, value).rows())


def _public(record: dict[str, Any]) -> dict[str, Any]:
    """Return the record with only the name of its source, so that an export does not tell how disks are laid out."""
    return record | {"source": PurePath(record["source"]).name}
