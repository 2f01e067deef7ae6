"""Catalogue values as libraries write them."""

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
    """JSON can spell half a surrogate pair, which no table can store. It is read as a question mark."""
    value = json.loads(text, strict=False)
    if "\\ud" in text or "\\uD" in text:
        return json.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
    return value


def composed(text: str) -> str:
    """With each accent and its letter as one character, as a keyboard gives them. Catalogues often store two."""
    return unicodedata.normalize("NFC", text)


def joined(value: object) -> str | None:
    """A value, or a list of them, as one line."""
    values = value if isinstance(value, list) else [value]
    return "; ".join(filter(None, (" ".join(str(v).split()) for v in values if v is not None))) or None
