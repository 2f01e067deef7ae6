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
    box = _box(line)
    level = box if box and box[2] - box[0] > box[3] - box[1] else None
    spaces = [place for place, text in enumerate(texts) if text == " "]
    words = [
        Word("".join(texts[space + 1 : stop]), _word_box(elements[space + 1 : stop], level))
        for space, stop in pairwise([-1, *spaces, len(texts)])
        if space + 1 < stop
    ]
    return Line("".join(texts), box, words=words)


def _word_box(characters: list[Element], level_line: Box | None) -> Box | None:
    """Return a word's box. In a level line it is as tall as the line, which saves reading each character's edges."""
    if not level_line:
        return enclosing(map(_box, characters))
    try:
        left, right = int(characters[0].get("l")), int(characters[-1].get("r"))
    except (TypeError, ValueError):
        return enclosing(map(_box, characters))
    # The first letter of a Hebrew or Arabic word is not its leftmost.
    if 0 <= left < right < NUMBER_LIMIT and (len(characters) == 1 or left < (number(characters[-1].get("l")) or 0)):
        return left, level_line[1], right, level_line[3]
    return enclosing(map(_box, characters))


def _box(element: Element) -> Box | None:
    return box_of([element.get(edge) for edge in "ltrb"])


def _chosen(character: Element) -> str:
    """Return the text of a character whose children are the engine's other guesses. It may follow them."""
    return (character.text or "") + "".join(child.tail or "" for child in character)
