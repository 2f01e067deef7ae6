"""Keeps text from being read as Markdown."""

import re

_MARKUP = re.compile(r"[\\`*_\[\]<>|~$#]|&(?=#?\w+;)")
_OPENS_STRUCTURE = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[-+=:]))", re.MULTILINE)


def as_literal(line: str) -> str:
    """Return the text as one line that Markdown shows as it stands."""
    return escape_openings(escape_inline(" ".join(line.split())))


def escape_inline(text: str) -> str:
    """Return the text with the characters of inline Markdown escaped."""
    return _MARKUP.sub(r"\\\g<0>", text)


def escape_openings(text: str) -> str:
    """Return the text escaped so that no line opens a list or underlines a heading."""
    return _OPENS_STRUCTURE.sub(r"\1\\", text)
