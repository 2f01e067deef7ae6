"""Finds the mark in the text that calls a footnote."""

import re

_NOTE_MARK = re.compile(r"[(\[]?(\*{1,3}|[†‡‖¶§]{1,2}|[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2}|\d{1,3}(?!\d))")


def call_pattern(note: str) -> re.Pattern[str] | None:
    """Return the pattern of the call to a note with this text, or None if the note opens with no mark."""
    mark = _NOTE_MARK.match(note)
    if not mark:
        return None
    attached = r"(?<=[^\W\d]{2}|[^\W\d][.,;:!?\"”’')]|[.,;!?][\"”’')])" if mark[1].isdecimal() else r"(?<=[^\s*]) ?"
    return re.compile(rf"{attached}{re.escape(mark[1])}(?![\w*]|[.,]\d)")
