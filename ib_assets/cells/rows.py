"""The function that makes a volume's rows of `book_table_cells`."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import Any

import polars as pl

from ib_assets.cells.grid import Piece, grid_of
from ib_assets.cells.tables import CELLS
from typecase.formats.layout import enclosing
from typecase.formats.word_boxes import boxed_words, word_boxes
from typecase.formats.words import Word
from typecase.graph.tables import Columns, Rows, record_lists
from typecase.home.settings import Settings

_WORD = re.compile(r"\S+")

SourceWords = Callable[[int, int], list[Word]]
"""A function that gives the words of a line of a page, as the source has them."""


def cells(_: Settings, pages: Rows, blocks: Rows) -> Columns:
    """Return the cells of a volume's tables. Every word of a table that has cells is in exactly one."""

    @lru_cache(maxsize=1)
    def page_lines(page: int) -> tuple[list[str], list[list[int | None] | None] | None]:
        text, edges = pages.select("text", "word_boxes").row(page)
        return list(filter(None, text.split("\n"))), edges

    def source_words(page: int, line: int) -> list[Word]:
        texts, edges = page_lines(page)
        return boxed_words(texts[line], edges[line] if edges else None)

    boxed = pages.filter(pl.col("word_boxes").is_not_null())["page"]
    tables = blocks.filter(pl.col("kind") == "table", pl.col("first_page").is_in(boxed.implode()))
    made = [
        cell
        for block, text, lines in tables.select("block", "text", "lines").rows()
        for cell in _cells(block, text, lines, source_words)
    ]
    names = [name for name in CELLS.schema if name != "volume_id"]
    columns = {name: [cell[name] for cell in made] for name in names}
    return columns | {"spans": record_lists(CELLS.schema["spans"], columns["spans"])}


def _cells(block: int, text: str, lines: list[dict[str, int]], source_words: SourceWords) -> Iterator[dict[str, Any]]:
    """Yield a table's cells, or none if some line has no boxes to place it by. Each page has columns of its own."""
    placed = []
    for line, stop in zip(lines, [*(line["start"] for line in lines[1:]), len(text)], strict=True):
        words = _words(text, line["line"], line["start"], stop, source_words(line["page"], line["line"]))
        if words is None:
            return
        placed += [(line["page"], words)] if words else []
    rows = (
        (page, row)
        for page, own in groupby(placed, lambda each: each[0])
        for row in grid_of([words for _, words in own], text)
    )
    for number, (page, row) in enumerate(rows):
        for column, pieces in row.items():
            yield {
                "block": block,
                "table_row": number,
                "table_column": column,
                "text": " ".join(text[piece.start : piece.stop] for piece in pieces),
                "page": page,
                "box": list(enclosing(piece.box for piece in pieces) or ()),
                "spans": [(piece.line, piece.start, piece.stop) for piece in pieces],
            }


def _words(text: str, line: int, start: int, stop: int, source: list[Word]) -> list[Piece] | None:
    """Return the words that begin in one line of a block's text, or None if the source has a box for none of them.

    The block's words may have been mended, so they are aligned with the source's. One with no box of its own takes
    that of the word before it.
    """
    own = text[start:stop]
    boxes = [word.box for word in boxed_words(own, word_boxes(own, source))]
    last = next(filter(None, boxes), None)
    words = []
    for found, box in zip(_WORD.finditer(text, start, stop), boxes, strict=True):
        if not (last := box or last):
            return None
        # A word that was broken at the end of a line belongs, whole, to that line.
        if not found.start() or text[found.start() - 1].isspace():
            words.append(Piece(line, *(_WORD.match(text, found.start()) or found).span(), last))
    return words
