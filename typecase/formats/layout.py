"""Builds pages from a flat run of page starts, block starts and lines, which is all that a format's reader gives.

The run is flat so that a damaged file, whose elements nest wrongly, still yields each line once.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from typecase.formats.initials import JOINER, with_initials_joined
from typecase.formats.records import Box, Page, WordBoxes
from typecase.formats.word_boxes import word_boxes
from typecase.formats.words import Word

NUMBER_LIMIT = 1 << 30


class Line(NamedTuple):
    """One printed line."""

    text: str
    box: Box | None = None
    role: str | None = None
    """What the source says that it is, as one of the roles of `book_lines`."""
    words: Sequence[Word] = ()
    """Its words with their boxes, in the order of `text`. They need not be spaced as `text` is."""


class NewBlock:
    """The start of a paragraph or block."""


Mark = Page | NewBlock | Line
"""One item of the run. A `Page` with no text stands for the start of that page."""


def assemble(marks: Iterable[Mark]) -> list[Page]:
    """Return the pages that a run of marks describes."""
    pages: list[Page] = []
    page: Page | None = None
    lines: list[str] = []
    printed: list[tuple[Box | None, str | None, WordBoxes]] = []

    def close() -> None:
        if page or lines:
            boxes, roles, edges = zip(*printed, strict=True) if printed else ((), (), ())
            pages.append(
                replace(
                    page or Page(""),
                    text="\n".join(lines).removesuffix("\n"),
                    boxes=boxes if any(boxes) else (),
                    roles=roles if any(roles) else (),
                    word_boxes=edges if any(edges) else (),
                )
            )

    for mark in marks:
        if isinstance(mark, Line):
            if mark.text.strip():
                lines.append(mark.text.replace("\n", " ").replace("\r", " "))
                edges = word_boxes(mark.text.replace(JOINER, " "), mark.words) if mark.words else ()
                printed.append((mark.box, mark.role, edges))
        elif isinstance(mark, Page):
            close()
            page, lines, printed = mark, [], []
        elif lines and lines[-1]:
            lines.append("")
    close()
    return with_initials_joined(pages)


def number(text: str | None) -> int | None:
    """Return a coordinate or count as an integer, or None if it is no number or is absurdly large."""
    try:
        value = round(float(text or ""))
    except (ValueError, OverflowError):
        return None
    return value if abs(value) < NUMBER_LIMIT else None


def box_of(edges: Sequence[str | None]) -> Box | None:
    """Return the box between two corners, given as x, y, x, y, or None if one is missing."""
    try:
        # Nearly every box is four plain integers, and there is one for each word of a book.
        x0, y0, x1, y1 = map(int, edges[:4])  # type: ignore[arg-type]
        if 0 <= x0 <= x1 < NUMBER_LIMIT and 0 <= y0 < NUMBER_LIMIT and 0 <= y1 < NUMBER_LIMIT:
            return (x0, y0, x1, y1) if y0 <= y1 else (x0, y1, x1, y0)
    except (TypeError, ValueError):
        pass
    values = [value for value in map(number, edges[:4]) if value is not None]
    if len(values) < 4:
        return None
    x0, y0, x1, y1 = values
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def enclosing(boxes: Iterable[Box | None]) -> Box | None:
    """Return the smallest box around all the known boxes, or None if there are none."""
    known = [box for box in boxes if box]
    if not known:
        return None
    lefts, tops, rights, bottoms = zip(*known, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
