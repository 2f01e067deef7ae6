"""How a line of a book is cited and linked, and the hashes by which a link or a correction finds it again."""

from collections.abc import Sequence
from urllib.parse import urlencode

from typecase.home.storage import digest_of
from typecase.search.library import Holding

_MIN_DISTINCT_PAGE_CHARACTERS = 50

_ANCHOR_DIGITS = 10


def lines_of(page: str) -> list[str]:
    """Return a page's non-blank lines."""
    return list(filter(None, page.split("\n")))


def line_anchor(lines: Sequence[str], line: int) -> str:
    """Return a hash of a line and its neighbours. The line alone would not do, as a running head is on many pages."""
    return digest_of([lines[line], lines[max(line - 1, 0) : line + 2]])[:_ANCHOR_DIGITS]


def page_anchor(pages: Sequence[str], page: int) -> str:
    """Return a hash of a page, and of its neighbours too if it is all but blank."""
    is_distinct = len(pages[page]) >= _MIN_DISTINCT_PAGE_CHARACTERS
    return digest_of(pages[page] if is_distinct else pages[max(page - 1, 0) : page + 2])[:_ANCHOR_DIGITS]


def book_citation(volume: Holding, page: int, line: int, printed: str | None) -> str:
    """Return a citation of a line. It is for people, so scans and lines count from 1."""
    reference = ", ".join(filter(None, (volume.author, volume.title))) + (f" ({volume.date})" if volume.date else "")
    reference += f", p. {printed}" if printed else ""
    return f"{reference}. Volume {volume.item}, scan {page + 1}, line {line + 1}."


def book_link(volume: Holding, page: int, line: int, page_text: str) -> str:
    """Return the viewer's link to a line. Given the page's text, it carries a hash that finds the line if it moves."""
    place = {"id": volume.item, "page": page, "line": line}
    if line < len(lines := lines_of(page_text)):
        place["text"] = line_anchor(lines, line)
    return f"/book?{urlencode(place)}"
