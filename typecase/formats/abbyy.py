"""Reads ABBYY FineReader XML, with or without an element for each character."""

from collections.abc import Iterator

from typecase.formats.layout import Line, Mark, NewBlock, box_of, number
from typecase.formats.markup import Element, local_name, parse_pages
from typecase.formats.records import Document, Metadata, Page


def read_abbyy(data: bytes) -> Document:
    pages, root, warnings = parse_pages(data, "page", _marks)
    return Document("abbyy", pages, Metadata(ocr_engine=root.get("producer")), warnings)


def _marks(tree: Element) -> Iterator[Mark]:
    for element in tree.iter("{*}page", "{*}par", "{*}line"):
        match local_name(element):
            case "line":
                text = "".join(map(_run, element.iterchildren("{*}formatting")))
                yield Line(text, box_of([element.get(edge) for edge in "ltrb"]))
            case "par":
                yield NewBlock()
            case _:
                yield Page("", width=number(element.get("width")), height=number(element.get("height")))


def _run(formatting: Element) -> str:
    """Return the text of a run of characters that share a format."""
    characters = [_character(character) for character in formatting.iterchildren("{*}charParams")]
    return "".join(characters) if characters else formatting.text or ""


def _character(element: Element) -> str:
    # The engine's other guesses are children, and the chosen character may follow them.
    text = (element.text or "") + "".join(child.tail or "" for child in element) if len(element) else element.text
    return (text or "").strip() or " "
