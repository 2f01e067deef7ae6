"""Reads plain text, whose pages end at form feeds or begin at `<pb>` marks."""

import re

from typecase.errors import BadInput
from typecase.formats.decoding import read_string
from typecase.formats.records import Document, Page

_PAGE_BEGINNING = re.compile(r"<pb(?:\s[^<>]{0,300})?/?>(?:([^<>\n]{0,20})</pb>)?", re.IGNORECASE)
_WEB_PAGE = re.compile(r"\s{0,100}<(?:!doctype html|html[\s>])", re.IGNORECASE)
_MAX_MEAN_PAGE_CHARS = 50_000
_LABEL = re.compile(r"""\bn\s*=\s*["']?([^"'<>/]+)""", re.IGNORECASE)


def read_text(data: bytes) -> Document:
    text, warnings = read_string(data)
    if _WEB_PAGE.match(text) and not _PAGE_BEGINNING.search(text):
        raise BadInput("it is a web page, not text, as a failed download often is. Fetch it again as plain text")
    parts = text.split("\f")
    if len(parts) > 1 and not parts[-1].strip():
        parts.pop()  # A form feed ends a page, so the last one opens none.
    if len(text) > _MAX_MEAN_PAGE_CHARS * len(parts):
        parts = ["\n\n".join(parts)]  # So few form feeds are strays, or mark something longer than a page.
    pages = [page for part in parts for page in _split_at_marks(part)]
    return Document("text", pages, warnings=warnings, has_page_marks=len(pages) > 1 or pages[0].label is not None)


def _split_at_marks(text: str) -> list[Page]:
    if "<" not in text:
        return [Page(text)]
    pages, start, label = [], 0, None
    for mark in _PAGE_BEGINNING.finditer(text):
        if start or text[: mark.start()].strip():
            pages.append(Page(text[start : mark.start()], label=label))
        stated = _LABEL.search(mark[0])
        start, label = mark.end(), (stated[1] if stated else mark[1] or "").strip() or None
    return [*pages, Page(text[start:], label=label)]
