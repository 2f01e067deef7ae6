"""What a doubt is made of."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Mark(NamedTuple):
    """A line that looks wrong, and why."""

    line: int
    reason: str


class DoubtedPage(NamedTuple):
    """A page that looks wrong, and the lines that show it."""

    page: int
    reason: str
    marks: tuple[Mark, ...] = ()


class Doubt(NamedTuple):
    """One fault, on all the pages that have it."""

    kind: str
    score: float
    pages: list[DoubtedPage]
    remedy: str | None = None
    """The matter that the pages should have, or else the role for their marked lines."""


def marked_page(page: int, marks: Iterable[Mark]) -> DoubtedPage:
    """Return a page whose reason is that of its first mark."""
    own = tuple(marks)
    return DoubtedPage(page, own[0].reason, own)


def runs(pages: Iterable[DoubtedPage], max_step: int) -> Iterator[list[DoubtedPage]]:
    """Yield the pages in runs, in which each is at most `max_step` pages after the one before."""
    run: list[DoubtedPage] = []
    for each in sorted(pages):
        if run and each.page - run[-1].page > max_step:
            yield run
            run = []
        run.append(each)
    if run:
        yield run
