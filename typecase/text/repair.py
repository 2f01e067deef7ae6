"""Undoes damage that text took after OCR: UTF-8 that was read as Windows-1252, and entities left in plain text."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache
from html.entities import html5

_FOLLOWER = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
# One character's UTF-8 bytes, each shown as a character. It opens with a plain class, which `re` scans for quickly.
_MISREAD = re.compile(
    f"[\xc2-\xf0]{_FOLLOWER}(?:(?<=[\xc2-\xdf].)|(?<=[\xe0-\xef].){_FOLLOWER}|(?<=\xf0.){_FOLLOWER}{{2}})"
)
# A byte order mark, also after a later step has put ASCII stand-ins for two of its three characters.
_MISREAD_BOM = re.compile(r"ï(?:»¿|~~|\?\?)")
_ENTITY = re.compile(r"&(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_DEEPEST_DAMAGE = 3


def repair_pages(pages: Sequence[str]) -> tuple[list[str], dict[str, int]]:
    """The repaired pages of one item, and the number of each kind of repair. No line is added or removed."""
    repaired = [page[3:] if _MISREAD_BOM.match(page) else page for page in pages]
    marks = sum(new is not old for new, old in zip(repaired, pages, strict=True))
    counts = {"double_encoding": marks} if marks else {}
    for kind, repair in (("entities", _repair_entities), ("double_encoding", _repair_encoding)):
        for _ in range(_DEEPEST_DAMAGE):
            repaired, count = repair(repaired)
            if not count:
                break
            counts[kind] = counts.get(kind, 0) + count
    return repaired, counts


def _repair_entities(pages: list[str]) -> tuple[list[str], int]:
    """Only where most ampersands are escaped: elsewhere `&c;` and its like are what was printed."""
    suspects = [page for page in pages if "&" in page]
    escaped = sum(name[0] == "#" or f"{name};" in html5 for page in suspects for name in _ENTITY.findall(page))
    if 2 * escaped <= sum(page.count("&") for page in suspects):
        return pages, 0
    return [_ENTITY.sub(_unescaped, page) if "&" in page else page for page in pages], escaped


def _unescaped(entity: re.Match[str]) -> str:
    text = html.unescape(entity[0]) if entity[1][0] == "#" else html5.get(f"{entity[1]};", entity[0])
    return " " if text in ("\n", "\r", "\f") else text


def _repair_encoding(pages: list[str]) -> tuple[list[str], int]:
    """Sound text has such pairs too (`ÉTÉ»`, `daß“`), so they must explain most of the accents to count as damage."""
    found = {i: hits for i, page in enumerate(pages) if not page.isascii() and (hits := _MISREAD.findall(page))}
    if not found:
        return pages, 0
    telling = {i: [hit for hit in hits if _is_telling(hit)] for i, hits in found.items()}
    everywhere = any(telling.values()) and _explains(
        [hit for hits in found.values() for hit in hits], "".join(page for page in pages if not page.isascii())
    )
    repaired, count = list(pages), 0
    for i, hits in found.items():
        if everywhere or (len(hits) >= 3 and telling[i] and _explains(hits, pages[i])):
            repaired[i] = _MISREAD.sub(lambda hit: _reread(hit[0]), pages[i])
            count += sum(_reread(hit) != hit for hit in hits)
        else:
            for hit in dict.fromkeys(hit for hit in hits if hit.startswith(("Ã", "â€")) and hit[1] not in "»”’“"):
                count += repaired[i].count(hit)
                repaired[i] = repaired[i].replace(hit, _reread(hit))
    return repaired, count


def _explains(hits: list[str], text: str) -> bool:
    return 2 * sum(map(len, hits)) > len(text) - len(text.encode("ascii", "ignore"))


@lru_cache(maxsize=4096)
def _is_telling(hit: str) -> bool:
    """False for a letter and a closing mark, which is how a word ends in sound text."""
    return hit in ("Â«", "Â»", "Â\xa0", "Ã\xa0") or len(hit) > 2 or hit[1] not in "«»‹›‘’“”…–—\xa0\xad"


@lru_cache(maxsize=4096)
def _reread(hit: str) -> str:
    try:
        return b"".join(c.encode("latin-1" if c < "\u0100" else "cp1252") for c in hit).decode()
    except UnicodeDecodeError:
        return hit
