"""Finds the scan that a reader means by a printed page number."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ib_assets.review.citations import lines_of
from typecase.text.numerals import Numeral, read_numeral, spell

_AROUND_NUMBER = re.compile(r"^\W*(?:pp?\.|page\b|p\b)?\W*|\W+$", re.IGNORECASE)
_MAX_PAGES_COUNTED = 12
"""Further than this from a numbered page, plates and blank leaves make a count too unsure."""
_MAX_LEAVES_BEFORE_NUMBERING = 12
"""A preface's page lies at most this many scans later than its number says."""


class Sought(NamedTuple):
    """The scans that may be the page that was asked for."""

    pages: list[int]
    is_sure: bool
    """Whether `book_page_numbers` gives them that number."""


def pages_numbered(typed: str, printed: Mapping[int, str], pages: Sequence[str]) -> Sought:
    """Return the pages that bear a number, or else the one that probably does. `XII`, `p. xii` and `xij` are alike."""
    bare = _AROUND_NUMBER.sub("", typed).lower()
    numeral = read_numeral(bare)
    spellings = {typed.lower(), bare, spell(numeral) if numeral else bare}
    if found := [page for page, label in printed.items() if label.lower() in spellings]:
        return Sought(found, is_sure=True)
    if not numeral:
        return Sought([], is_sure=False)
    known = {page: own for page, label in printed.items() if (own := read_numeral(label))}
    if numeral.system == "roman":
        # A short preface has too few numbers to make a run, so they may be in no table.
        known = {page: own for page, own in _roman_heads(pages) if page not in printed} | known
    nearest = sorted(
        (abs(step), page + step)
        for page, own in known.items()
        if own.system == numeral.system and abs(step := numeral.value - own.value) <= _MAX_PAGES_COUNTED
    )
    return Sought([page for _, page in nearest[:1] if 0 <= page < len(pages) and page not in printed], is_sure=False)


def _roman_heads(pages: Sequence[str]) -> list[tuple[int, Numeral]]:
    """Return the pages whose first line begins or ends with a roman numeral that fits their place in the book."""
    heads = ((page, lines[0].split()) for page, lines in enumerate(map(lines_of, pages)) if lines)
    return [
        (page, numeral)
        for page, words in heads
        for word in dict.fromkeys(words[:1] + words[-1:])
        # A lone I is mostly the pronoun, and a numeral with a stop is mostly a chapter's.
        if len(word) > 1 and word.isalpha() and not word.istitle() and (numeral := read_numeral(word))
        if numeral.system == "roman" and -2 <= page - numeral.value <= _MAX_LEAVES_BEFORE_NUMBERING
    ]
