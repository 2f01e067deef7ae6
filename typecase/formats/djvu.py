"""The Internet Archive's `_djvu.xml`."""

from collections.abc import Iterator

from typecase.formats.layout import Line, Mark, NewBlock, box_of, enclosing, number
from typecase.formats.markup import Element, local_name, parse_pages
from typecase.formats.records import Document, Page


def read_djvu(data: bytes) -> Document:
    pages, _, warnings = parse_pages(data, "OBJECT", _marks)
    return Document("djvu_xml", pages, warnings=warnings)


def _marks(tree: Element) -> Iterator[Mark]:
    for element in tree.iter("{*}OBJECT", "{*}PARAGRAPH", "{*}REGION", "{*}LINE"):
        match local_name(element):
            case "LINE":
                words = list(element.iterchildren("{*}WORD"))
                text = " ".join([word.text or "" for word in words]) if words else element.text or ""
                yield Line(text, enclosing(box_of(word.get("coords", "").split(",")) for word in words))
            case "OBJECT":
                yield Page("", width=number(element.get("width")), height=number(element.get("height")))
            case _:
                yield NewBlock()
