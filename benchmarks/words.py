"""Splits text into words for comparison with a transcript, without using Typecase's own rules."""

import re
import unicodedata
from collections.abc import Sequence

Run = tuple[str, ...]
SMALL_E_ABOVE, DIAERESIS = "\u0364", "\u0308"


def words_of(text: str) -> list[str]:
    """Return the words in lower case, with old letter forms made modern and inner hyphens kept."""
    modern = unicodedata.normalize("NFKC", text.replace(SMALL_E_ABOVE, DIAERESIS))
    return re.findall(r"\w+(?:-\w+)*", modern.replace("_", " ").casefold())


def runs_of(words: Sequence[str], length: int) -> list[Run]:
    """Return every run of that many consecutive words."""
    return list(zip(*(words[start:] for start in range(length)), strict=False))
