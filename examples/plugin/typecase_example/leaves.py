"""Reads a made-up XML format: `<leaves><leaf number="iv"><para><row>A printed line</row>…`."""

from collections.abc import Iterator

from typecase.formats.layout import Line, Mark, NewBlock
from typecase.formats.markup import Element, local_name, parse_pages
from typecase.formats.records import Document, Page


def read_leaves(data: bytes) -> Document:
    """Return a file's pages. `parse_pages` sees to encodings, damage and memory."""
    pages, _, warnings = parse_pages(data, "leaf", _marks)
    return Document("leaves", pages, warnings=warnings)


def _marks(tree: Element) -> Iterator[Mark]:
    for element in tree.iter("{*}leaf", "{*}para", "{*}row"):
        match local_name(element):
            case "leaf":
                yield Page("", label=element.get("number"))
            case "para":
                yield NewBlock()
            case "row":
                yield Line(element.text or "")
