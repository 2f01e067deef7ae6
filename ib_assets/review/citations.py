"""How a line of a book is cited and linked, and the hashes by which a link or a correction finds it again."""

from collections.abc import Sequence
from urllib.parse import urlencode

from typecase.home.storage import digest_of
from typecase.search.library import Holding

_DISTINCT_PAGE = 50


def lines_of(page: str) -> list[str]:
    return [line for line in page.split("\n") if line]


def line_anchor(lines: Sequence[str], line: int) -> str:
    """With its neighbours, as the same running head stands on many pages."""
    return digest_of([lines[line], lines[max(line - 1, 0) : line + 2]])[:10]


def page_anchor(pages: Sequence[str], page: int) -> str:
    """A page that is all but blank is known by its neighbours."""
    return digest_of(pages[page] if len(pages[page]) >= _DISTINCT_PAGE else pages[max(page - 1, 0) : page + 2])[:10]


def book_citation(volume: Holding, page: int, line: int, printed: str | None) -> str:
    """For people, so scans and lines count from 1."""
    work = ", ".join(filter(None, (volume.author, volume.title))) + (f" ({volume.date})" if volume.date else "")
    return f"{work}{f', p. {printed}' if printed else ''}. Volume {volume.item}, scan {page + 1}, line {line + 1}."


def book_link(volume: Holding, page: int, line: int, page_text: str) -> str:
    """Given the page's text, it carries the line's hash, by which the viewer finds a line that has moved."""
    place = {"id": volume.item, "page": page, "line": line}
    if line < len(lines := lines_of(page_text)):
        place["text"] = line_anchor(lines, line)
    return f"/book?{urlencode(place)}"
