"""Formats text for messages, and makes it safe for a terminal, a table or a spreadsheet."""

import re
from collections.abc import Sequence

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_FORMULA_OPENINGS = ("=", "+", "-", "@", "\t", "\r")

_QUOTED_CHARACTERS = 60


def counted(count: int, noun: str) -> str:
    """Return the count with its noun, as in "1 volume" or "1,200 volumes"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(heading: str, names: Sequence[str], most: int = 5) -> list[str]:
    """Return a list of one sentence that gives the first `most` names, or an empty list if there are no names."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return [f"{heading}: {', '.join(names[:most])}{more}."] if names else []


def printable(text: str) -> str:
    """Return the text with control characters escaped. A file's name may hold some, and a terminal would obey them."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def storable(text: str) -> str:
    """Return the text with bytes that are not UTF-8 written as `\\xe9`. A file's name may hold them; no table can."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def as_cell(text: str | None) -> str | None:
    """Return the text as a spreadsheet cell, with a quote before any opening that would be run as a formula."""
    return f"'{text}" if text and text.startswith(_FORMULA_OPENINGS) else text


def quoted(text: str, *, end: bool = False) -> str:
    """Return the first words of a text in quotation marks, or its last."""
    text = " ".join(text.split())
    if len(text) <= _QUOTED_CHARACTERS:
        return f"“{text}”"
    if end:
        return f"“…{text[-_QUOTED_CHARACTERS:].split(' ', 1)[-1]}”"
    return f"“{text[:_QUOTED_CHARACTERS].rsplit(' ', 1)[0]}…”"
