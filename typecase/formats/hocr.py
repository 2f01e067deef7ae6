"""hOCR, as XHTML or as HTML."""

import re
from collections.abc import Iterator

from lxml import etree  # type: ignore[import-untyped]

from typecase.errors import BadInput
from typecase.formats.decoding import read_string
from typecase.formats.fields import year_of
from typecase.formats.layout import Line, Mark, NewBlock, assemble, box_of
from typecase.formats.markup import ELEMENTS_ONLY, TOO_DEEP, Element, parse_pages
from typecase.formats.records import Box, Document, Metadata, Page
from typecase.text.language import stated_language

_LINES = {"ocr_line", "ocrx_line", "ocr_header", "ocr_footer", "ocr_caption", "ocr_textfloat", "ocr_pageno"}
_BLOCKS = {"ocr_par", "ocr_carea", "ocrx_block"}
_WORDS = {"ocrx_word", "ocr_word"}
_PARTS = _LINES | _BLOCKS | {"ocr_page"}
_BBOX = re.compile(r"\bbbox\s+([^;]+)")


def read_hocr(data: bytes) -> Document:
    if b"<?xml" in data[:100]:
        pages, root, warnings = parse_pages(data, "div", _marks, lambda div: "ocr_page" in _classes(div))
    else:
        text, warnings = read_string(data)
        if not re.search(r"</(html|body)\s*>", text[-4096:], re.IGNORECASE) and "<body" in text[:65536].lower():
            raise BadInput("the HTML is cut short: it ends before </body>. Fetch it again")
        root = _parse_html(text)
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


def _parse_html(text: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, **ELEMENTS_ONLY)
    root = etree.fromstring(text.encode(), parser)
    # At one of its limits the parser stops, and gives what it has as if that were all.
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise BadInput(TOO_DEEP)
    if root is None:
        raise BadInput("it holds no HTML. Fetch it again")
    return root


def _marks(element: Element) -> Iterator[Mark]:
    classes = _classes(element)
    has_words = any(_classes(child) & _WORDS for child in element)
    if "ocr_page" in classes:
        box = _box(element)
        yield Page("", width=box[2] if box else None, height=box[3] if box else None)
    elif classes & _BLOCKS:
        yield NewBlock()
    if (has_words or classes & (_LINES | _BLOCKS)) and not any(_classes(e) & _PARTS for e in element.iterdescendants()):
        yield Line(" ".join("".join(_inline(element)).split()), _box(element))
        return
    if has_words:
        yield Line(" ".join(_word(child) for child in element if _classes(child) & _WORDS), _box(element))
    for child in element:
        if len(child) or not _classes(child) & _WORDS:
            yield from _marks(child)


def _inline(element: Element) -> Iterator[str]:
    """A line's text, in which words may be wrapped in other tags, or not be tagged at all."""
    yield element.text or ""
    for child in element:
        yield from (" ", _word(child), " ") if _classes(child) & _WORDS else _inline(child)
        yield child.tail or ""


def _word(word: Element) -> str:
    if not len(word):
        return word.text or ""
    # Lines inside a word are the work of damage, and are read in their own right.
    parts = ["".join(child.itertext()) + (child.tail or "") for child in word if not _classes(child) & _LINES]
    return "".join(part.strip() for part in (word.text or "", *parts))


def _classes(element: Element) -> set[str]:
    return set((element.get("class") or "").split())


def _box(element: Element) -> Box | None:
    edges = _BBOX.search(element.get("title", ""))
    return box_of(edges[1].split()) if edges else None
