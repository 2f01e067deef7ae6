"""Finds drop capitals, which sources set apart from the word that they open, and joins them to it."""

import re
from collections import Counter
from dataclasses import replace

from typecase.formats.records import Box, Page
from typecase.formats.word_boxes import carried_over

JOINER = "\ue0dc"
"""A reader puts this between a drop capital and its line. It gives way to a space, or to nothing."""

_MIN_HEIGHT_IN_LINES = 1.6
"""A drop capital is at least this many times as tall as the line beside it."""
_MAX_GAP_IN_LINES = 3
MAX_INITIAL_CHARS = 3
"""A drop capital may have a quotation mark before it and an apostrophe after it."""
_INITIAL = re.compile(r"[\"'“‘«„(]?[^\W\d_]['’]?")
_JOINED = re.compile(rf"(\w?['’]?){JOINER}(\w*)")
_ONE_LETTER_WORDS = "AIOÀYEÈÉВИКОСУЯ"


def is_drop_capital(text: str, box: Box | None, line: Box | None) -> bool:
    """Tell whether `text` is a tall capital that stands just to the left of a line."""
    is_capital = len(text) <= MAX_INITIAL_CHARS and text.isupper() and _INITIAL.fullmatch(text)
    return bool(is_capital and box and line and is_dropped_beside(box, line))


def is_dropped_beside(box: Box, line: Box) -> bool:
    """Tell whether something tall stands just to the left of a line."""
    height = line[3] - line[1]
    is_tall = box[3] - box[1] >= _MIN_HEIGHT_IN_LINES * height > 0
    return is_tall and box[1] - height < line[1] < box[3] and box[0] < line[0] < box[2] + _MAX_GAP_IN_LINES * height


def with_initials_joined(pages: list[Page]) -> list[Page]:
    """Resolve each `JOINER`. The book's other words tell "A" and "man" from "A" and "fter"."""
    if not any(JOINER in page.text for page in pages):
        return pages
    counts = Counter(word for page in pages for word in re.findall(r"\w+", _JOINED.sub("", page.text).lower()))

    def joined(found: re.Match[str]) -> str:
        initial, rest = found.groups()
        is_word = initial in _ONE_LETTER_WORDS and counts[rest.lower()] > counts[(initial + rest).lower()]
        return initial + " " * (is_word or (len(rest) > 1 and rest.istitle())) * initial.isalpha() + rest

    return [_with_text(page, _JOINED.sub(joined, page.text)) for page in pages]


def _with_text(page: Page, text: str) -> Page:
    """Return a page with its drop capitals resolved. Until now, each had the box of a word of its own."""
    lines = zip(page.text.split("\n"), text.split("\n"), strict=True)
    printed = ((old.replace(JOINER, " "), new) for old, new in lines if old.strip())
    edges = tuple(carried_over(own, *line) for own, line in zip(page.word_boxes, printed, strict=False))
    return replace(page, text=text, word_boxes=edges)
