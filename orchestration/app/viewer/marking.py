"""Cuts a text where its marks begin and end, so that a template can show them and never handles markup."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple


class Mark(NamedTuple):
    """A span of a text to highlight."""

    start: int
    stop: int
    kind: str
    note: str = ""


@dataclass(frozen=True)
class Piece:
    """A stretch of text over which the same marks hold."""

    text: str
    marks: dict[str, str]
    """Each mark's note, by its kind."""


def pieces(text: str, marks: Iterable[Mark], start: int = 0, stop: int | None = None) -> list[Piece]:
    """Return the text from `start` to `stop`, cut wherever a mark begins or ends."""
    stop = len(text) if stop is None else stop
    waiting = sorted((mark for mark in marks if mark.start < stop and mark.stop > start), reverse=True)
    cuts = sorted({start, stop, *(edge for mark in waiting for edge in mark[:2] if start < edge < stop)})
    cut, open_marks = [], list[Mark]()
    for begin, end in pairwise(cuts):
        while waiting and waiting[-1].start <= begin:
            open_marks.append(waiting.pop())
        open_marks = [mark for mark in open_marks if mark.stop > begin]
        cut.append(Piece(text[begin:end], {mark.kind: mark.note for mark in open_marks}))
    return cut


def hit_marks(spans: Iterable[tuple[int, int]]) -> list[Mark]:
    return [Mark(start, stop, "hit") for start, stop in spans]
