"""Reads ABBYY FineReader XML, with or without an element for each character."""

from collections.abc import Iterator
from itertools import pairwise

from typecase.formats.layout import NUMBER_LIMIT, Line, Mark, NewBlock, box_of, enclosing, number
from typecase.formats.markup import Element, local_name, parse_pages
from typecase.formats.records import Box, Document, Metadata, Page
from typecase.formats.words import Word


def read_abbyy(data: bytes) -> Document:
    pages, root, warnings = parse_pages(data, "page", _marks)
    return Document("abbyy", pages, Metadata(ocr_engine=root.get("producer")), warnings)


def _marks(tree: Element) -> Iterator[Mark]:
    for element in tree.iter("{*}page", "{*}par", "{*}line"):
        match local_name(element):
            case "line":
                yield _line(element)
            case "par":
                yield NewBlock()
            case _:
                yield Page("", width=number(element.get("width")), height=number(element.get("height")))


def _line(line: Element) -> Line:
    """Read a line from its runs of characters that share a format. A word may lie across several."""
    texts: list[str] = []
    elements: list[Element] = []
    for run in line.iterchildren("{*}formatting"):
        characters = list(run.iterchildren("{*}charParams"))
        read = [(_chosen(each) if len(each) else each.text or "").strip() or " " for each in characters]
        texts += read or [run.text or ""]
        elements += characters or [run]
    spaces = [place for place, text in enumerate(texts) if text == " "]
    words = [
        Word("".join(texts[space + 1 : stop]), _box(elements[space + 1 : stop]))
        for space, stop in pairwise([-1, *spaces, len(texts)])
        if space + 1 < stop
    ]
    return Line("".join(texts), _box([line]), words=words)


def _box(elements: list[Element]) -> Box | None:
    """Return the box around a line, or around a word's characters."""
    try:
        # A book has a million characters. In a word that runs to the right, only the ends give its sides.
        left, right = int(elements[0].get("l")), int(elements[-1].get("r"))
        top, foot = min([int(each.get("t")) for each in elements]), max([int(each.get("b")) for each in elements])
        runs_right = len(elements) == 1 or int(elements[0].get("r")) < right
        if runs_right and 0 <= left <= right < NUMBER_LIMIT and 0 <= top <= foot < NUMBER_LIMIT:
            return left, top, right, foot
    except (TypeError, ValueError):
        pass
    return enclosing(box_of([each.get(edge) for edge in "ltrb"]) for each in elements)


def _chosen(character: Element) -> str:
    """Return the text of a character whose children are the engine's other guesses. It may follow them."""
    return (character.text or "") + "".join(child.tail or "" for child in character)
