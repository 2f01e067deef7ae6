"""Small helps for messages."""

import re
from collections.abc import Sequence

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_FORMULA_OPENINGS = ("=", "+", "-", "@", "\t", "\r")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(heading: str, names: Sequence[str], most: int = 5) -> list[str]:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return [f"{heading}: {', '.join(names[:most])}{more}."] if names else []


def printable(text: str) -> str:
    """A file's name may hold control characters, which a terminal would obey."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def storable(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8, which no table can. They are written as `\\xe9`."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def as_cell(text: str | None) -> str | None:
    """A spreadsheet would run a cell of OCR text that opens like a formula."""
    return f"'{text}" if text and text.startswith(_FORMULA_OPENINGS) else text
