"""Builds TEI's elements, and writes a block's text into them with its mended words and the calls to its notes."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lxml import etree  # type: ignore[import-untyped]

from ib_assets.export.printed_lines import KeptBlock, Mended
from typecase.export.xml import attributes_of, legal
from typecase.formats.markup import Element
from typecase.formats.tei import OF_OCR

NAMESPACE = "http://www.tei-c.org/ns/1.0"
_XML = "{http://www.w3.org/XML/1998/namespace}"
XML_ID = f"{_XML}id"
_ATTRIBUTES = {"id": XML_ID, "lang": f"{_XML}lang", "breaks": "break"}


class Call(NamedTuple):
    """The mark that calls a note, as a stretch of its block's text."""

    start: int
    stop: int
    note: str


def new(name: str, text: str | None = None, /, **attributes: object) -> Element:
    """Return an element with those attributes that are not None. `id` and `lang` are XML's own."""
    named = attributes_of({_ATTRIBUTES.get(key, key): value for key, value in attributes.items()})
    element = etree.Element(f"{{{NAMESPACE}}}{name}", named, nsmap={None: NAMESPACE})
    element.text = text and legal(text)
    return element


def add(parent: Element, name: str, text: str | None = None, /, **attributes: object) -> Element:
    """Append and return a new element."""
    parent.append(element := new(name, text, **attributes))
    return element


def write(parent: Element, text: str) -> None:
    """Append text after all that the element holds."""
    last = next(parent.iterchildren(reversed=True), None)
    if last is None:
        parent.text = (parent.text or "") + legal(text)
    else:
        last.tail = (last.tail or "") + legal(text)


class BlockText:
    """Writes stretches of one block."""

    def __init__(self, block: KeptBlock, calls: Sequence[Call], folded: Callable[[str], str]) -> None:
        self._block, self._folded = block, folded
        self._marks: list[Mended | Call] = sorted([*block.mended, *calls], key=lambda mark: mark.start)
        self._starts = [line.start for line in block.lines]

    def mark_around(self, offset: int) -> Mended | Call | None:
        """Return the mended stretch or the call that has text on both sides of an offset."""
        mark = next(iter(self._marks[(place := self._first_after(offset)) : place + 1]), None)
        return mark if mark and mark.start < offset else None

    def write(self, parent: Element, start: int, stop: int) -> None:
        """Append a stretch of the text. A mark that it holds only a part of is left out."""
        for place in range(self._first_after(start), len(self._marks)):
            if (mark := self._marks[place]).stop > stop:
                break
            if mark.start >= start:
                self._write_lines(parent, start, mark.start, is_followed=True)
                self._write_lines(self._opened(parent, mark), mark.start, mark.stop, is_followed=mark.stop < stop)
                start = mark.stop
        self._write_lines(parent, start, stop, is_followed=False)

    def _first_after(self, offset: int) -> int:
        return bisect_right(self._marks, offset, key=lambda mark: mark.stop)

    def _opened(self, parent: Element, mark: Mended | Call) -> Element:
        """Append a mark's elements, and return the one that takes its text."""
        if isinstance(mark, Call):
            return add(parent, "ref", target=f"#{mark.note}")
        add(choice := add(parent, "choice"), "sic", mark.removed)
        sure = mark.confidence and f"{mark.confidence:.2f}"
        return add(choice, "corr", type=OF_OCR, resp=f"#{mark.kind}", cert=sure)

    def _write_lines(self, parent: Element, start: int, stop: int, *, is_followed: bool) -> None:
        """Append plain text, with an `lb` wherever a line begins inside it, or at its end if more text follows."""
        text, last = self._block.text, stop if is_followed else stop - 1
        for edge in self._starts[bisect_right(self._starts, start) : bisect_right(self._starts, last)]:
            write(parent, self._folded(text[start:edge]))
            add(parent, "lb", breaks=None if text[edge - 1].isspace() else "no")
            start = edge
        write(parent, self._folded(text[start:stop]))
