"""Reads catalogue values as libraries write them."""

import json
import re
import unicodedata
from typing import Any

_YEAR = re.compile(r"(?<!\d)(1\d{3}|20\d{2})(?:[01]\d[0-3]\d)?(?!\d)")
_CORRECTED_YEAR = re.compile(
    r"(?:\bi\.? ?e\b\.?|\bd\. ?h\.|\brecte|\bsic,? for|=|(?<=\d{4})[ AH.]{0,6}\[(?![c©]))"
    r"[ ,]*(?:ca?\.? ?|© ?)?(1\d{3}|20\d\d)(?!\d)",
    re.IGNORECASE,
)


def year_of(date: object) -> int | None:
    """Return the year of `1859`, `[c1859?]`, `1859-03-01`, `1276 [i.e. 1859]` and the like."""
    text = str(date)
    # A cataloguer gives the true or the Gregorian year after the one that is printed.
    year = _CORRECTED_YEAR.search(text) or _YEAR.search(text)
    return int(year[1]) if year else None


def load_json(text: str) -> Any:
    """Parse JSON. Half a surrogate pair, which JSON can spell and no table can store, is read as a question mark."""
    value = json.loads(text, strict=False)
    if "\\ud" in text or "\\uD" in text:
        return json.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
    return value


def composed(text: str) -> str:
    """Return a text in NFC, with each accent and its letter as one character. Catalogues often store two."""
    return unicodedata.normalize("NFC", text)


def joined(value: object) -> str | None:
    """Return a value, or a list of them, as one line, or None if it is empty."""
    values = value if isinstance(value, list) else [value]
    return "; ".join(filter(None, (" ".join(str(v).split()) for v in values if v is not None))) or None
