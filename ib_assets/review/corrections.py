"""Works out which of a volume's corrections still fit its pages."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import polars as pl

from ib_assets.endmatter.tables import MATTERS
from ib_assets.layout.tables import KEPT_ROLES, SET_ASIDE_ROLES
from ib_assets.review.citations import line_anchor, lines_of, page_anchor
from ib_assets.review.volume_corrections import DISTINCT, is_about_volume, volume_fault
from typecase.graph.tables import Columns
from typecase.home.corrections import CONFIRMED, Correction, Saved, Unreadable
from typecase.home.settings import Settings

_VALUES = {"role": KEPT_ROLES + SET_ASIDE_ROLES, "matter": MATTERS}
_KINDS = (*_VALUES, "text", "misreading", CONFIRMED, DISTINCT)
"""A `text` is a line as it should read. A `misreading` rejects a mending, and its value is the word to leave."""
_PAGE_KINDS = ("matter", CONFIRMED)
_REMEDY = "Undo it, and correct the page as it is now."


def corrections(saved: Saved, _: Settings | None = None, pages: pl.DataFrame | None = None) -> Columns:
    """Return a row for each saved correction, at the place where its text now stands, with any fault."""
    texts = [] if pages is None else pages["text"].to_list()
    places = _Places(texts)
    saved = [(number, each if isinstance(each, Unreadable) else places.relocated(each)) for number, each in saved]
    return {
        "correction": [number for number, _ in saved],
        **{name: [getattr(each, name, None) for _, each in saved] for name in ("kind", "page", "line", "value")},
        "fault": [fault_of(each, texts) for _, each in saved],
    }


class _Places:
    """Finds where a correction's line or page has gone, when a source is read in another order or cut otherwise."""

    def __init__(self, pages: Sequence[str]) -> None:
        self._pages = pages

    def relocated(self, correction: Correction) -> Correction:
        """Return the correction at the one place that has its anchor. With none, or several, it stays."""
        if correction.kind not in _KINDS or is_about_volume(correction) or not fault_of(correction, self._pages):
            return correction
        found = [
            each
            for each in self._by_anchor.get(correction.anchor, ())
            if (each[1] is None) == (correction.kind in _PAGE_KINDS)
        ]
        return (
            correction.model_copy(update={"page": found[0][0], "line": found[0][1]}) if len(found) == 1 else correction
        )

    @cached_property
    def _by_anchor(self) -> dict[str | None, list[tuple[int, int | None]]]:
        places: dict[str | None, list[tuple[int, int | None]]] = defaultdict(list)
        for page, lines in enumerate(map(lines_of, self._pages)):
            places[page_anchor(self._pages, page)].append((page, None))
            for line in range(len(lines)):
                places[line_anchor(lines, line)].append((page, line))
        return places


def fault_of(correction: Correction | Unreadable, pages: Sequence[str]) -> str | None:
    """Return why a correction cannot be applied to these pages, or None if it can."""
    if isinstance(correction, Unreadable):
        return correction.fault
    if is_about_volume(correction):
        return volume_fault(correction, pages)
    page, line = correction.page, correction.line
    if correction.kind not in _KINDS:
        return f"A book has no {correction.kind} to correct. Undo it."
    if (values := _VALUES.get(correction.kind)) and correction.value not in values:
        return f"{correction.value!r} is no {correction.kind}. Write one of: {', '.join(values)}."
    if correction.kind == "text" and (fault := text_fault(correction.value)):
        return fault
    if correction.kind == "misreading" and not correction.value:
        return "It names no word. Undo it, and reject the mending again."
    if page is None or page >= len(pages):
        return f"The volume no longer has that page. {_REMEDY}"
    if correction.kind in _PAGE_KINDS:
        return None if page_anchor(pages, page) == correction.anchor else f"The page has changed. {_REMEDY}"
    lines = lines_of(pages[page])
    if line is None or line >= len(lines) or line_anchor(lines, line) != correction.anchor:
        return f"The line, or one beside it, has changed. {_REMEDY}"
    return None


def text_fault(text: str) -> str | None:
    """Return why this cannot be a line's text, or None if it can."""
    if not any(each.isprintable() and not each.isspace() for each in text):
        return "A line's text cannot be empty. To set the line aside, correct its role."
    if len(text.strip().splitlines()) > 1:
        return "A line's text must be one line. Type each printed line on its own."
    return None


def corrected_roles(rows: pl.DataFrame) -> dict[tuple[int, int], str]:
    """Return the corrected roles by page and line, from a volume's rows in `book_corrections`."""
    return {(page, line): role for page, line, role in _applied(rows, "role").select("page", "line", "value").rows()}


def corrected_matters(rows: pl.DataFrame) -> dict[int, str]:
    """Return the corrected matters by page, from a volume's rows in `book_corrections`."""
    return dict(_applied(rows, "matter").select("page", "value").rows())


def typed_lines(rows: pl.DataFrame) -> dict[tuple[int, int], str]:
    """Return the text that was typed for lines, by page and line, from a volume's rows in `book_corrections`."""
    typed = _applied(rows, "text").select("page", "line", "value").rows()
    return {(page, line): " ".join(text.split()) for page, line, text in typed}


def rejected_mendings(rows: pl.DataFrame) -> set[tuple[int, int, str]]:
    """Return the page, line and source text of each word whose mending was rejected."""
    return set(_applied(rows, "misreading").select("page", "line", "value").rows())


def _applied(rows: pl.DataFrame, kind: str) -> pl.DataFrame:
    """Return the corrections of one kind that have no fault."""
    return rows.filter(pl.col("fault").is_null(), kind=kind) if rows.height else rows
