"""Undoes damage that text took after OCR: UTF-8 that was read in a code page, and entities left in plain text."""

import html
import re
from collections.abc import Sequence
from html.entities import html5
from string import ascii_letters, digits

# ftfy also "repairs" OCR debris and a Portuguese IRMÃ”, so it is shown only pages that have a sure sign of damage:
# the start of a misread accent or dash, or two misread letters of another script in a row.
_MISREAD = re.compile(r"[Â-Å][\x80-\xac\xae-\xba\xbc-\xbf€‚ƒ„†‡ˆ‰ŠŒŽ˜™šœžŸ]|â[€\x80]|(?:[Î-Ù][^\0-\x7fÀ-ÿ]){2}")
_MISREAD_INITIALS = "ÂÃÄÅâÎÏÐÑÒÓÔÕÖ×ØÙ"  # These alone are many times quicker to look for.
# A byte order mark, also after a later step has put ASCII stand-ins for two of its three characters, or blank lines
# before it.
_MISREAD_BOM = re.compile(r"(\s*+)ï(?:»¿|~~|\?\?)")
_ENTITY = re.compile(r"&(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_DEEPEST_ESCAPING = 3
_NEVER_RESTORED = frozenset(ascii_letters + digits)


def repair_pages(pages: Sequence[str]) -> tuple[list[str], dict[str, int]]:
    """Return one item's repaired pages, and the number of each kind of repair. No line is added or removed."""
    repaired = [mark[1] + page[mark.end() :] if (mark := _MISREAD_BOM.match(page)) else page for page in pages]
    counts = {"double_encoding": sum(new is not old for new, old in zip(repaired, pages, strict=True)), "entities": 0}
    for _ in range(_DEEPEST_ESCAPING):
        repaired, count = _repair_entities(repaired)
        counts["entities"] += count
        if not count:
            break
    for number, page in enumerate(repaired):
        if _is_misread(page):
            lines = [_repair_encoding(line) for line in page.split("\n")]
            repaired[number] = "\n".join(line for line, _ in lines)
            counts["double_encoding"] += sum(count for _, count in lines)
    return repaired, {kind: count for kind, count in counts.items() if count}


def _repair_entities(pages: list[str]) -> tuple[list[str], int]:
    """Return the pages with HTML entities decoded, and their number.

    That is done only where most ampersands are escaped: elsewhere `&c;` and its like are what was printed.
    """
    suspects = [page for page in pages if "&" in page]
    escaped = sum(name[0] == "#" or f"{name};" in html5 for page in suspects for name in _ENTITY.findall(page))
    if 2 * escaped <= sum(page.count("&") for page in suspects):
        return pages, 0
    return [_ENTITY.sub(_unescaped, page) if "&" in page else page for page in pages], escaped


def _unescaped(entity: re.Match[str]) -> str:
    text = html.unescape(entity[0]) if entity[1][0] == "#" else html5.get(f"{entity[1]};", entity[0])
    return " " if text in ("\n", "\r", "\f") else text


def _is_misread(page: str) -> bool:
    """Tell whether a page has a sure sign of UTF-8 that was read in a code page."""
    starts = [] if page.isascii() else [page.index(initial) for initial in _MISREAD_INITIALS if initial in page]
    return bool(starts and _MISREAD.search(page, min(starts)))


def _repair_encoding(line: str) -> tuple[str, int]:
    """Return the line as it was written, and how many of its characters that restored."""
    if line.isascii():
        return line, 0
    from ftfy import fix_encoding

    fixed = fix_encoding(line)
    # A repair may turn a no-break space into a plain one, but it restores no letter or digit of ASCII.
    restored = set(fixed).difference(_NEVER_RESTORED)
    return fixed, sum(max(0, fixed.count(character) - line.count(character)) for character in restored)
