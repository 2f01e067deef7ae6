"""Tells what a person's corrections leave of a doubt. The step and the viewer both ask, and so always agree."""

import polars as pl

from ib_assets.review.doubts.records import DoubtedPage, marked_page
from typecase.home.corrections import CONFIRMED


class Answers:
    """The corrections that apply to a volume, from its rows in `book_corrections`."""

    def __init__(self, corrections: pl.DataFrame) -> None:
        rows = corrections["kind", "page", "line", "value", "fault"].rows() if corrections.height else []
        applied = [row[:4] for row in rows if row[4] is None]
        self._confirmed = {(page, value) for kind, page, _, value in applied if kind == CONFIRMED}
        self._lines = {(page, line) for kind, page, line, _ in applied if kind in ("role", "text")}
        self._pages = {(page, kind) for kind, page, _, _ in applied}

    def left_of(self, kind: str, doubted: DoubtedPage) -> DoubtedPage | None:
        """Return the page with the marks that no correction answers, or None if the doubt is settled there."""
        page = doubted.page
        if (page, kind) in self._confirmed:
            return None
        if kind == "missing_pages":
            return doubted
        if kind == "matter":
            return None if (page, "matter") in self._pages else doubted
        if kind in ("page_turn", "rescan") or not doubted.marks:
            # What parts a sentence may stand on either side of the turn.
            near = (page - 1, page) if kind == "page_turn" else (page,)
            return None if any((each, "role") in self._pages for each in near) else doubted
        marks = [mark for mark in doubted.marks if (page, mark.line) not in self._lines]
        return marked_page(page, marks) if marks else None
