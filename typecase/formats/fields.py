"""Catalogue values as libraries write them."""

import re
import unicodedata

_YEAR = re.compile(r"(?<!\d)(1\d{3}|20\d{2})(?:[01]\d[0-3]\d)?(?!\d)")


def year_of(date: object) -> int | None:
    """The first year in `1859`, `[c1859?]`, `1859-03-01` and the like."""
    year = _YEAR.search(str(date))
    return int(year[1]) if year else None


def composed(text: str) -> str:
    """With each accent and its letter as one character, as a keyboard gives them. Catalogues often store two."""
    return unicodedata.normalize("NFC", text)


def joined(value: object) -> str | None:
    """A value, or a list of them, as one line."""
    values = value if isinstance(value, list) else [value]
    return "; ".join(filter(None, (" ".join(str(v).split()) for v in values if v is not None))) or None
