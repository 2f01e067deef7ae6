"""Sets Project Gutenberg's header and licence apart from the book between them."""

import re
from dataclasses import replace

from typecase.formats.records import Document, Metadata, Page
from typecase.text.language import stated_language

_START = re.compile(
    r"^[ \t]*(?:\*{3} ?START OF (?:THE|THIS) (?:COPYRIGHTED )?PROJECT GUTENBERG(?:[^*]{0,300}\*{3}|.*)"
    r"|\*END\*? ?THE SMALL PRINT.*)",
    re.IGNORECASE | re.MULTILINE,
)
_END = re.compile(
    r"^[ \t]*(?:\*{3} ?END OF (?:THE|THIS) (?:COPYRIGHTED )?|End of (?:the |this )?)PROJECT GUTENBERG",
    re.IGNORECASE | re.MULTILINE,
)
_CREDIT = re.compile(r"\s{1,40}(?:Produced by|E-?text prepared by|Transcribed from)\b(?:.{1,300}\n){1,6}(?=\s*\n)")
_FIELD = re.compile(r"^(Title|Author|Language) ?: *(.+(?:\n {3,}\S.*)*)", re.MULTILINE)
_MAX_HEADER_CHARS = 40_000
_LINE = re.compile(r"[^\n]*\S[^\n]*")


def without_boilerplate(document: Document) -> Document:
    """Mark the header and the licence as endmatter, and take the title from the header. Other books are unchanged."""
    if not any("GUTENBERG" in page.text or "Gutenberg" in page.text for page in document.pages):
        return document
    pages = [replace(page, text=page.text.replace("\r\n", "\n").replace("\r", "\n")) for page in document.pages]
    whole = "\n".join(page.text for page in pages)
    opening = _START.search(whole, 0, _MAX_HEADER_CHARS)
    start = (_CREDIT.match(whole, opening.end()) or opening).end() if opening else 0
    # Where a file holds several texts, all but the last licence stay in the body, so that no text leaves it.
    closing = _END.search(whole, max([start, *(each.end() for each in _START.finditer(whole, start))]))
    if not opening and not closing:
        return document
    stop, parts, offset = closing.start() if closing else len(whole), [], 0
    for page in pages:
        parts += _parted(page, max(start - offset, 0), max(stop - offset, 0), keep_whole=document.has_page_marks)
        offset += len(page.text) + 1
    fields = {name: " ".join(value.split()) for name, value in _FIELD.findall(whole, 0, start)}
    stated = Metadata(fields.get("Title"), fields.get("Author"), language=stated_language(fields.get("Language")))
    return replace(document, pages=parts, metadata=document.metadata.over(stated))


def _parted(page: Page, start: int, stop: int, *, keep_whole: bool) -> list[Page]:
    """Cut a page where the book starts and stops. On a marked page, which has to stay one, the rest is a stamp."""
    texts = page.text[:start], page.text[start:stop], page.text[stop:]
    before, within, after = (len(_LINE.findall(text)) for text in texts)
    if not before and not after:
        return [page]
    if not within:
        return [replace(page, endmatter="otherendmatter")]
    roles = page.roles[before : before + within] or (None,) * within
    if keep_whole:
        return [replace(page, roles=("watermark",) * before + roles + ("watermark",) * after)]
    parts = [
        Page(texts[0], endmatter="otherendmatter"),
        replace(page, text=texts[1], roles=roles if page.roles else ()),
    ]
    return [part for part in (*parts, Page(texts[2], endmatter="otherendmatter")) if part.text.strip()]
