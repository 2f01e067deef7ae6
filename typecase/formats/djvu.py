"""Reads the Internet Archive's `_djvu.xml`."""

from collections.abc import Iterator

from typecase.formats.layout import Line, Mark, NewBlock, box_of, enclosing, number
from typecase.formats.markup import Element, local_name, parse_pages
from typecase.formats.records import Document, Page
from typecase.formats.words import Word, in_reading_direction, line_text


def read_djvu(data: bytes) -> Document:
    pages, _, warnings = parse_pages(data, "OBJECT", _marks)
    return Document("djvu_xml", pages, warnings=warnings)


def _marks(tree: Element) -> Iterator[Mark]:
    for element in tree.iter("{*}OBJECT", "{*}PARAGRAPH", "{*}REGION", "{*}LINE"):
        match local_name(element):
            case "LINE":
                words = in_reading_direction(list(map(_word, element.iterchildren("{*}WORD"))))
                yield Line(line_text(words) or element.text or "", enclosing(word.box for word in words), words=words)
            case "OBJECT":
                yield Page("", width=number(element.get("width")), height=number(element.get("height")))
            case _:
                yield NewBlock()


def _word(element: Element) -> Word:
    return Word(element.text or "", box_of(element.get("coords", "").split(",")))
