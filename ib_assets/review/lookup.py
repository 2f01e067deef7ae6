"""Indexes volumes for search, and reads them for search, the viewer and `typecase.open`."""

from bisect import bisect_right

import polars as pl

from ib_assets.annotations.tables import READING_QUALITY, WORDS_TO_JUDGE
from ib_assets.intake.tables import PAGES, VOLUMES
from ib_assets.pages.tables import PAGE_NUMBERS
from ib_assets.review.citations import book_citation, book_link
from ib_assets.review.tables import CORRECTIONS, SEARCH_INDEX
from ib_assets.text.tables import BLOCKS, PARAGRAPHS
from typecase.graph.tables import Columns, Table, rows_of
from typecase.home.settings import Settings
from typecase.search.index import index_rows
from typecase.search.library import Holding, Library, Lookup, Place, Row, Rows


def search_index(_: Settings, blocks: pl.DataFrame) -> Columns:
    """Return a volume's rows of `book_search_index`."""
    return index_rows(blocks["text"])


def _texts(library: Library, volume: Holding, blocks: list[int]) -> dict[int, Row]:
    return _numbered(library, BLOCKS, volume, blocks)


def _places(library: Library, volume: Holding, offsets: list[tuple[Row, int]], anchored: bool) -> list[Place | None]:
    """Return the page, paragraph, citation and link of each offset in a block. `anchored` links carry a line's hash."""
    lines = [
        block["lines"][bisect_right(block["lines"], at, key=lambda line: line["start"]) - 1] for block, at in offsets
    ]
    printed = dict(library.rows(PAGE_NUMBERS, volume)["page", "printed"].rows())
    pages = _numbered(library, PAGES, volume, [each["page"] for each in lines if anchored])

    spans = library.rows(PARAGRAPHS, volume).select("paragraph", "spans").explode("spans").unnest("spans")
    spans = spans.filter(pl.col("block").is_in([block["block"] for block, _ in offsets]))
    by_block = spans.select("block", "start", "stop", "paragraph").rows_by_key("block")
    paragraphs = (
        next((number for start, stop, number in by_block.get(block["block"], ()) if start <= at < stop), None)
        for block, at in offsets
    )

    def place(page: int, line: int, paragraph: int | None) -> Place:
        link = book_link(volume, page, line, pages[page]["text"] if page in pages else "")
        return Place(page, printed.get(page), book_citation(volume, page, line, printed.get(page)), link, paragraph)

    return [place(each["page"], each["line"], paragraph) for each, paragraph in zip(lines, paragraphs, strict=True)]


def _corrections(library: Library, volume: Holding) -> Rows:
    """Return a volume's saved corrections, checked against its pages as they are now."""
    from ib_assets.review.corrections import corrections
    from typecase.home.corrections import load_corrections

    saved = load_corrections(library.home, "books", volume.item)
    return rows_of(CORRECTIONS, volume.item, corrections(saved, pages=library.rows(PAGES, volume) if saved else None))


def _numbered(library: Library, table: Table, volume: Holding, wanted: list[int]) -> dict[int, Row]:
    """Return the wanted blocks or pages by number, reading only the stretch that holds them."""
    if not wanted:
        return {}
    rows, number = library.rows(table, volume, min(wanted), max(wanted) - min(wanted) + 1), table.key[1]
    return {row[number]: row for row in rows.filter(pl.col(number).is_in(wanted)).to_dicts()}


def _guessed(name: str) -> pl.Expr:
    return pl.col(f"{name}_guess").cast(pl.String) + " [guessed]"


def _volumes(volumes: pl.LazyFrame, quality: pl.LazyFrame) -> pl.LazyFrame:
    """Return each volume's title, author, date and quality, under the column names that both pipelines share."""
    nothing = pl.lit(None, pl.String)
    return (
        VOLUMES.filled(volumes)
        .join(quality, "volume_id", "left", maintain_order="left")
        .select(
            pl.coalesce("title", _guessed("title"), "volume_id"),
            pl.coalesce("author", _guessed("author")),
            *("year", "language"),
            kind=pl.lit("books"),
            item="volume_id",
            date=pl.coalesce(pl.col("year").cast(pl.String), _guessed("year")),
            page_number=nothing,
            pages="page_count",
            quality=pl.when(pl.col("words") >= WORDS_TO_JUDGE).then(1 - pl.col("misread") - pl.col("cut_off")),
        )
    )


LOOKUP = Lookup(_volumes, (VOLUMES, READING_QUALITY), SEARCH_INDEX, _texts, _places, _corrections)
