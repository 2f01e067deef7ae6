"""The few lines of a volume's body that the search for doubts reads. Picking them out keeps it quick."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ib_assets.review.citations import lines_of
from typecase.graph.tables import Rows

_RUNNING_TEXT = ("body", "heading", "verse")
_MISTAKABLE = ("running_head", "signature", "catchword", "debris")
"""The roles with which a line of text may be set aside by mistake."""
_ROLES = _RUNNING_TEXT + _MISTAKABLE
_ROLE_CODES = pl.Enum(_ROLES)


class BodyLine(NamedTuple):
    """A row of `book_lines`. Its text lacks any running head that the OCR ran into it."""

    page: int
    line: int
    role: str
    opens_block: bool
    head_length: int
    text: str


class Turn(NamedTuple):
    """A page's first line of running text, and the last words before it."""

    top: BodyLine
    before: str


class Body:
    """The body's lines, from a volume's rows in `book_pages`, `book_endmatter` and `book_lines`."""

    def __init__(self, pages: Rows, endmatter: Rows, lines: Rows) -> None:
        self.texts: list[str] = pages["text"].to_list()
        self._page_texts, self._split = pages["text"], dict[int, list[str]]()
        self._columns = [lines[name].to_numpy() for name in ("page", "line", "opens_block", "head_length")]
        self._roles = lines["role"].cast(_ROLE_CODES, strict=False).to_physical().fill_null(len(_ROLES)).to_numpy()
        page = self._columns[0]
        is_body = (endmatter["matter"] == "body").to_numpy()[page]
        self._flow = np.flatnonzero(is_body & (self._roles < len(_RUNNING_TEXT)))
        self._flow_pages = page[self._flow]
        is_mistakable = (self._roles >= len(_RUNNING_TEXT)) & (self._roles < len(_ROLES))
        self.set_aside = self._at(np.flatnonzero(is_body & is_mistakable))
        ends = np.flatnonzero(np.diff(self._flow_pages))
        pairs = zip(self._at(self._flow[ends]), self._at(self._flow[ends + 1]), strict=True)
        self.turns = {top.page: Turn(top, last.text) for last, top in pairs if last.text and top.text}

    def text_of(self, page: int, part: slice = slice(None)) -> list[BodyLine]:
        """Return a page's lines of running text, or a part of them."""
        start, stop = self._flow_pages.searchsorted((page, page + 1))
        return [line for line in self._at(self._flow[start:stop][part]) if line.text]

    def pages_with(self, pattern: str) -> list[int]:
        """Return the volume's pages whose text matches a regular expression."""
        return self._page_texts.str.contains(pattern).arg_true().to_list()

    def _at(self, rows: NDArray[np.intp]) -> list[BodyLine]:
        columns = (each[rows].tolist() for each in (*self._columns, self._roles))
        return [
            BodyLine(page, line, _ROLES[role], opens_block, head, self._lines_on(page)[line][head:])
            for page, line, opens_block, head, role in zip(*columns, strict=True)
        ]

    def _lines_on(self, page: int) -> list[str]:
        if page not in self._split:
            self._split[page] = lines_of(self.texts[page])
        return self._split[page]
