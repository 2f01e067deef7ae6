"""Hashes by which a citation or a correction knows its line or page again."""

from collections.abc import Sequence

from typecase.storage import digest_of

_DISTINCT_PAGE = 50


def lines_of(page: str) -> list[str]:
    return [line for line in page.split("\n") if line]


def line_anchor(lines: Sequence[str], line: int) -> str:
    """With its neighbours, as the same running head stands on many pages."""
    return digest_of([lines[line], lines[max(line - 1, 0) : line + 2]])[:10]


def page_anchor(pages: Sequence[str], page: int) -> str:
    """A page that is all but blank is known by its neighbours."""
    return digest_of(pages[page] if len(pages[page]) >= _DISTINCT_PAGE else pages[max(page - 1, 0) : page + 2])[:10]
