"""Reads hOCR, as XHTML or as HTML."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from typecase.errors import BadInput
from typecase.formats.decoding import read_string
from typecase.formats.fields import year_of
from typecase.formats.layout import Mark, assemble, box_of
from typecase.formats.markup import Element, local_name, parse_html, parse_pages
from typecase.formats.records import Box, Document, Metadata
from typecase.formats.regions import PageLayout, Region, TextLine, marks_of, text_line
from typecase.formats.table_rows import rows_across
from typecase.formats.words import Word
from typecase.text.language import stated_language

_LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat", "ocr_pageno"}
_BLOCKS = {"ocr_par", "ocr_carea", "ocrx_block", "ocr_table"}
_WORDS = {"ocrx_word", "ocr_word"}
_TEXT_TAGS = {"p", "h1", "h2", "h3", "h4", "h5", "h6"}
_PARTS = _LINES | _BLOCKS | {"ocr_page"}
# Tesseract gives `ocr_header` and `ocr_caption` to lines of the text, so those say nothing.
_ROLES = {"ocr_pageno": "page_number", "ocr_footer": "running_head", "ocr_table": "table"}
_BBOX, _ORDER = re.compile(r"\bbbox\s+([^;]+)"), re.compile(r"\border\s+(\d{1,6})")
_CANDIDATES = ("lstm_choices", "timestep", "symbol")
"""The ids of the elements in which Tesseract lists its other guesses at a letter."""
# How near the start or the end of a file each tag is sought.
_DECLARATION_WITHIN_BYTES, _BODY_WITHIN_CHARS, _END_TAG_WITHIN_CHARS = 100, 65536, 4096


@dataclass(slots=True)
class _Block:
    role: str | None
    table: Element | None
    lines: list[TextLine] = field(default_factory=list)


def read_hocr(data: bytes) -> Document:
    if b"<?xml" in data[:_DECLARATION_WITHIN_BYTES]:
        pages, root, warnings = parse_pages(data, "div", _marks, lambda div: "ocr_page" in _classes(div))
    else:
        text, warnings = read_string(data)
        is_closed = re.search(r"</(html|body)\s*>", text[-_END_TAG_WITHIN_CHARS:], re.IGNORECASE)
        if not is_closed and "<body" in text[:_BODY_WITHIN_CHARS].lower():
            raise BadInput("the HTML is cut short: it ends before </body>. Fetch it again")
        root = parse_html(text)
        pages = assemble(_marks(root))
    # `lang` is not read: Tesseract writes `en` there whatever the language.
    meta = {tag.get("name", "").lower(): tag.get("content") for tag in root.iter("{*}meta")}
    metadata = Metadata(
        title=meta.get("dc.title"),
        author=meta.get("dc.creator"),
        year=year_of(meta.get("dc.date")),
        language=stated_language(meta.get("dc.language")),
        rights=meta.get("dc.rights"),
        ocr_engine=meta.get("ocr-system"),
    )
    return Document("hocr", pages, metadata, warnings)


def _marks(tree: Element) -> Iterator[Mark]:
    pages: list[tuple[Box | None, list[_Block]]] = []
    for part in _parts(tree, None, None):
        if not pages or not isinstance(part, _Block | TextLine):
            pages.append((None if isinstance(part, _Block | TextLine) else _box(part), [_Block(None, None)]))
        if isinstance(part, _Block):
            pages[-1][1].append(part)
        elif isinstance(part, TextLine):
            pages[-1][1][-1].lines.append(part)
    return marks_of(
        PageLayout("hOCR", box[2] if box else None, box[3] if box else None, "pixel", list(_regions(blocks)), [])
        for box, blocks in pages
    )


def _regions(blocks: list[_Block]) -> Iterator[Region]:
    for table, own in groupby((block for block in blocks if block.lines), lambda block: block.table):
        if table is None:
            yield from (Region(None, (tuple(block.lines),), role=block.role) for block in own)
        else:
            yield Region(None, rows_across([tuple(block.lines) for block in own]), role="table")


def _parts(
    element: Element, role: str | None, table: Element | None, *, in_page: bool = False
) -> Iterator[Element | _Block | TextLine]:
    """Yield each page's element, each block as it opens, and each line."""
    classes, outer = _classes(element), _Block(role, table)
    has_words = any(_classes(child) & _WORDS for child in element)
    role = next((_ROLES[name] for name in classes if name in _ROLES), role)
    table = element if "ocr_table" in classes else table
    if "ocr_page" in classes:
        yield element
    elif classes & _BLOCKS or role != outer.role:
        yield _Block(role, table)
    in_page = in_page or "ocr_page" in classes
    is_text = has_words or classes & (_LINES | _BLOCKS) or (in_page and local_name(element) in _TEXT_TAGS)
    if is_text and not any(_classes(e) & _PARTS for e in element.iterdescendants()):
        yield from _lines_in(element, is_one=bool(classes & _LINES))
    else:
        yield from _line((word for child in element if _classes(child) & _WORDS for word in _word(child)), element)
        yield from _untagged(element.text if classes & _BLOCKS else None)
        for child in _in_stated_order(element):
            if len(child) or not _classes(child) & _WORDS:
                yield from _parts(child, role, table, in_page=in_page)
            yield from _untagged(child.tail if classes & _BLOCKS else None)
    if role != outer.role:
        yield outer


def _in_stated_order(parent: Element) -> list[Element]:
    """Return an element's children, with those that state an `order` sorted by it."""
    places = {child: int(found[1]) for child in parent if (found := _ORDER.search(child.get("title", "")))}
    ordered = iter(sorted(places, key=places.__getitem__))
    return [next(ordered) if child in places else child for child in parent]


def _line(words: Iterator[Word], element: Element) -> list[TextLine]:
    return [text_line(listed, _box(element))] if (listed := list(words)) else []


def _untagged(text: str | None) -> list[TextLine]:
    return [text_line(list(map(Word, text.split())), None)] if text and text.strip() else []


def _lines_in(element: Element, *, is_one: bool) -> list[TextLine]:
    """Return an element's line, or the several that `<br>` makes of a paragraph."""
    pieces = list(_pieces(element))
    if is_one or None not in pieces:
        return _line(_inline(" " if piece is None else piece for piece in pieces), element)
    lines = (list(_inline(filter(None, own))) for _, own in groupby(pieces, lambda piece: piece is None))
    return [text_line(words, None) for words in lines if words]


def _inline(pieces: Iterable[str | Word]) -> Iterator[Word]:
    """Yield a line's words, which may be wrapped in other tags, or not be tagged at all."""
    untagged = ""
    for piece in pieces:
        if isinstance(piece, Word):
            yield from (*map(Word, untagged.split()), piece)
        untagged = "" if isinstance(piece, Word) else untagged + piece
    yield from map(Word, untagged.split())


def _pieces(element: Element) -> Iterator[str | Word | None]:
    """Yield text and tagged words, and None for a line break."""
    yield element.text or ""
    for child in element:
        if local_name(child) == "br":
            yield None
        elif not _is_other_guess(child):
            yield from _word(child) if _classes(child) & _WORDS else _pieces(child)
        yield child.tail or ""


def _word(word: Element) -> list[Word]:
    text = _chosen_text(word) if len(word) else word.text or ""
    return [Word(token, _box(word)) for token in text.split()]


def _chosen_text(element: Element) -> str:
    """Return the text of a word, without the engine's other guesses."""
    parts = [element.text or ""]
    for child in element:
        # Lines inside a word come from damage, and are read in their own right.
        is_text = not _is_other_guess(child) and not _classes(child) & _LINES
        parts += [_chosen_text(child) if is_text else "", child.tail or ""]
    return "".join(part.strip() for part in parts)


def _is_other_guess(element: Element) -> bool:
    """Tell whether an element holds a reading that the engine did not choose.

    The specification puts those in `del`. Tesseract gives each a bare `x_confs`.
    """
    if local_name(element) == "del" or element.get("id", "").startswith(_CANDIDATES):
        return True
    word = element.getparent()
    return element.get("title", "").startswith("x_confs") and bool(
        _classes(word) & _WORDS and (word.text or "").strip()
    )


def _classes(element: Element) -> set[str]:
    return set((element.get("class") or "").split())


def _box(element: Element) -> Box | None:
    edges = _BBOX.search(element.get("title", ""))
    return box_of(edges[1].split()) if edges else None
