"""Tells whether a crop's text is broken off at either end."""

import regex  # type: ignore[import-untyped]

# Two letters, because OCR often makes one of an ornament or a speck. A quotation repeats its mark on each line.
_LOWER_CASE = regex.compile(r"[\s\p{Quotation_Mark}]*(?:\p{Ll}[\p{Ll}'’]|\p{Ll} \p{Ll}{2})")
_CLOSED = regex.compile(r"[\p{Sentence_Terminal}…:][\p{Pe}\p{Pf}\p{Pi}\"'\s—–-]*\Z")
_ENDING_IN_CHARACTERS = 40


def opens_midway(text: str) -> bool:
    """Tell whether a text opens in lower case, in mid-sentence. One in a script without capitals never does."""
    return bool(_LOWER_CASE.match(text))


def ends_open(text: str) -> bool:
    """Tell whether a text ends without closing its sentence."""
    return bool(text.strip()) and not _CLOSED.search(text[-_ENDING_IN_CHARACTERS:])
