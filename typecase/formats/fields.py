"""Catalogue values as libraries write them."""

import json
import re
import unicodedata
from typing import Any

_YEAR = re.compile(r"(?<!\d)(1\d{3}|20\d{2})(?:[01]\d[0-3]\d)?(?!\d)")


def year_of(date: object) -> int | None:
    """The first year in `1859`, `[c1859?]`, `1859-03-01` and the like."""
    year = _YEAR.search(str(date))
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
