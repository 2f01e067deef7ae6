"""Plain text, whose pages end at form feeds or begin at `<pb>` marks."""

import logging
import re

from typecase.errors import BadInput
from typecase.formats.records import Document, Page

_PAGE_BEGINNING = re.compile(r"<pb(?:\s[^<>]{0,300})?/?>(?:([^<>\n]{0,20})</pb>)?", re.IGNORECASE)
# Guesses among the Latin code pages are often wrong, so all of them give way to the commonest, Windows-1252.
_UNLIKELY = (
    *(f"{family}{page}" for family in ("cp", "windows-") for page in (1250, 1254, 1257, 1258)),
    *(f"iso8859_{part}" for part in (2, 3, 4, 9, 10, 13, 14, 15, 16)),
    *(f"cp{page}" for page in ("037", 273, 437, 500, 775, 850, 852, 857, 858, 860, 861, 863, 865, 1026, 1140)),
    *(
        f"mac{gap}{name}"
        for gap in ("", "_")
        for name in ("cyrillic", "greek", "iceland", "latin2", "roman", "turkish")
    ),
    *("hp_roman8", "johab"),
)
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]+")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f]")
_WEB_PAGE = re.compile(r"\s{0,100}<(?:!doctype html|html[\s>])", re.IGNORECASE)
_LONGEST_MEAN_PAGE = 50_000
_LABEL = re.compile(r"""\bn\s*=\s*["']?([^"'<>/]+)""", re.IGNORECASE)

# It takes a blank page for one that it could not decode.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode(data: bytes) -> tuple[str, list[str]]:
    """The text, and a warning if its encoding had to be guessed."""
    from bs4.dammit import UnicodeDammit

    likely = ["utf-8"] if is_utf8(data) or not _has_lone_accents(data) else ["windows-1252"]
    decoded = UnicodeDammit(data, user_encodings=likely, exclude_encodings=_UNLIKELY)
    encoding = decoded.original_encoding or "utf-8"
    guessed = f"not UTF-8, so read as {encoding}; if letters look wrong, save it as UTF-8"
    warnings = [] if encoding.startswith("utf") else [guessed]
    if decoded.contains_replacement_characters and decoded.unicode_markup:
        warnings.append(f"some bytes are not {encoding}, and were read as \ufffd; fetch the file again")
    return decoded.unicode_markup or "", warnings


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _has_lone_accents(data: bytes) -> bool:
    """Other scripts fill whole words with high bytes. Given only a few accents, the guesser often says Chinese."""
    runs = list(map(len, _BEYOND_ASCII.findall(data, 0, 1 << 20)))
    return 4 * sum(run for run in runs if run > 2) <= sum(runs)


def decode_lines(data: bytes) -> str:
    """The text, with every kind of line end as a line feed."""
    return decode(data)[0].replace("\r\n", "\n").replace("\r", "\n")


def ascii_of(head: bytes) -> str:
    """A file's start, good for finding ASCII names in, whatever the encoding. UTF-16 only adds zero bytes to them."""
    return head.replace(b"\0", b"").decode("latin-1")


def read_string(data: bytes) -> tuple[str, list[str]]:
    text, warnings = decode(data)
    start = text[:65536]
    if text.count("\x00") > len(text) / 500 + 2 or len(_CONTROL.findall(start)) > len(start) / 20 + 2:
        raise BadInput("it holds binary data, not text. Save it as UTF-8 text, or fetch it again")
    return text, warnings


def read_text(data: bytes) -> Document:
    text, warnings = read_string(data)
    if _WEB_PAGE.match(text) and not _PAGE_BEGINNING.search(text):
        raise BadInput("it is a web page, not text, as a failed download often is. Fetch it again as plain text")
    leaves = text.split("\f")
    if len(leaves) > 1 and not leaves[-1].strip():
        leaves.pop()  # A form feed ends a page, so the last one opens none.
    if len(text) > _LONGEST_MEAN_PAGE * len(leaves):
        leaves = ["\n\n".join(leaves)]  # So few form feeds are strays, or mark something longer than a page.
    pages = [page for leaf in leaves for page in _split_at_marks(leaf)]
    return Document("text", pages, warnings=warnings, has_page_marks=len(pages) > 1 or pages[0].label is not None)


def _split_at_marks(text: str) -> list[Page]:
    pages, start, label = [], 0, None
    for mark in _PAGE_BEGINNING.finditer(text):
        if start or text[: mark.start()].strip():
            pages.append(Page(text[start : mark.start()], label=label))
        stated = _LABEL.search(mark[0])
        start, label = mark.end(), (stated[1] if stated else mark[1] or "").strip() or None
    return [*pages, Page(text[start:], label=label)]
