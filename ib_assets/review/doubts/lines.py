"""Finds lines of the body that seem to have the wrong role."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import dropwhile, groupby

from rapidfuzz import fuzz

from ib_assets.layout.cues import DIVISION, breaks_off, opens_lower
from ib_assets.review.doubts.body import Body
from ib_assets.review.doubts.records import Doubt, Mark, marked_page
from typecase.graph.review import growing
from typecase.wording import quoted

_NOT_LETTERS = re.compile(r"[\W\d_]+")

_HEAD_LINES, _HEAD_REACH_PAGES = 2, 6
_MIN_HEAD_LETTERS, _MAX_HEAD_LETTERS = 6, 70
_LIKE_A_HEAD, _SAME_AS_A_HEAD = 65, 88
"""These are likenesses out of 100. The first will do for a line that cuts a sentence in two or has a page's number."""
_NUMBER_AT_EDGE = re.compile(r"^\d{1,3}\s|\s\d{1,3}$")

_NOTE_OPENING = re.compile(r"[*†‡]+(?:\) ?| )[^\W\d].{10}")
_MAX_NOTE_LINES, _MIN_LINES_ABOVE_NOTE = 6, 8

_MIN_PROSE_WORDS, _MIN_PROSE_LETTERS = 5, 10
_PROSE_WORD = re.compile(r"(?<!\S)[^\W\d_]{3,}[,.;]?(?!\S)")
_MIN_OPENING_CHARACTERS = 20


class Heads:
    """The running heads that were found, by page."""

    def __init__(self, body: Body) -> None:
        self._by_page: dict[int, list[str]] = defaultdict(list)
        for line in body.set_aside:
            if line.role == "running_head":
                self._by_page[line.page].append(line.text)

    def likeness(self, text: str, pages: Iterable[int]) -> float:
        """Return how like a text's letters are to those of the likest head on these pages, out of 100."""
        letters, heads = _letters(text), (head for page in pages for head in self._by_page.get(page, ()))
        return max((fuzz.ratio(letters, _letters(head)) for head in heads), default=0)

    def __contains__(self, page: int) -> bool:
        return page in self._by_page


@lru_cache(256)
def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text.lower())


def heads_in_text(body: Body, heads: Heads) -> Iterator[Doubt]:
    """Yield the lines that open a page's text and read like the running heads before it, as one doubt.

    Only earlier heads count, as later ones repeat a chapter's title.
    """
    found = []
    for page, (top, before) in body.turns.items():
        if page in heads or top.head_length or top.line >= _HEAD_LINES or DIVISION.match(top.text):
            continue
        if not _MIN_HEAD_LETTERS <= len(_letters(top.text)) <= _MAX_HEAD_LETTERS:
            continue
        if (likeness := heads.likeness(top.text, range(page - _HEAD_REACH_PAGES, page))) < _LIKE_A_HEAD:
            continue
        is_in_sentence = breaks_off(before) or any(opens_lower(each.text) for each in body.text_of(page, slice(1, 2)))
        # One word that recurs is as often a numeral, or the heading of each of many sections.
        is_same = likeness >= _SAME_AS_A_HEAD and " " in top.text
        if is_same or (top.role == "body" and (is_in_sentence or _NUMBER_AT_EDGE.search(top.text))):
            reason = f"{quoted(top.text)} looks like a running head that was left in the text."
            found.append(marked_page(page, [Mark(top.line, reason)]))
    if found:
        yield Doubt("running_head", growing(0.6, 1, len(found), 3), found, "running_head")


def notes_in_text(body: Body) -> Iterator[Doubt]:
    """Yield the last lines of pages that open with a note's mark, which the text above also has, as one doubt."""
    found = []
    for page in body.pages_with(rf"\n{_NOTE_OPENING.pattern}"):
        foot = body.text_of(page, slice(-_MAX_NOTE_LINES, None))
        if not (note := list(dropwhile(lambda line: not _NOTE_OPENING.match(line.text), foot))):
            continue
        above = [line.text for line in body.text_of(page, slice(-len(note)))]
        stands_apart = f"\n\n{note[0].text}" in body.texts[page] or ")" in note[0].text.split()[0]
        if len(above) < _MIN_LINES_ABOVE_NOTE or not stands_apart or breaks_off(note[-1].text):
            continue
        sign = re.escape(note[0].text[0])
        # A mark that opens other lines too is a bullet, or a misread quotation mark.
        is_bullet = any(re.match(rf"\W?{sign}", text) for text in above)
        is_called = any(re.search(rf"[\w.,;] ?{sign}(?!\w)", text) for text in above)
        if is_called and not is_bullet:
            reason = f"{quoted(note[0].text)} looks like a footnote that was left in the text."
            found.append(marked_page(page, (Mark(line.line, reason) for line in note)))
    if found:
        yield Doubt("footnote", growing(0.5, 0.95, len(found), 2), found, "footnote")


def text_set_aside(body: Body, heads: Heads) -> Iterator[Doubt]:
    """Yield each page on which lines of prose were set aside, unless they read like the heads around them."""
    wordy = (line for line in body.set_aside if line.text.count(" ") >= _MIN_PROSE_WORDS and _is_prose(line.text))
    for page, own in groupby(wordy, lambda line: line.page):
        around = [each for each in range(page - _HEAD_REACH_PAGES, page + _HEAD_REACH_PAGES + 1) if each != page]
        marks = [
            Mark(line.line, f"{quoted(line.text)} reads like the book's text, but was set aside.")
            for line in own
            if heads.likeness(line.text, around) < _LIKE_A_HEAD
        ]
        if marks:
            yield Doubt("set_aside", growing(0.4, 0.9, len(marks), 2), [marked_page(page, marks)], "body")


def _is_prose(text: str) -> bool:
    """Tell whether a line has many words in small letters. A rule that was read as words has few different letters."""
    words = list(filter(str.islower, _PROSE_WORD.findall(text)))
    return len(words) >= _MIN_PROSE_WORDS and len(set("".join(words))) >= _MIN_PROSE_LETTERS


def cut_sentences(body: Body) -> Iterator[Doubt]:
    """Yield the pages that open a paragraph in the middle of a sentence, as one doubt."""
    found = []
    for page, (top, before) in body.turns.items():
        opens_midway = top.text[:2].isalpha() and top.text[:2].islower() and len(top.text) >= _MIN_OPENING_CHARACTERS
        if top.opens_block and top.role == "body" and opens_midway:
            reason = f"{quoted(top.text)} opens in mid-sentence, and is not joined to {quoted(before, end=True)}."
            found.append(marked_page(page, [Mark(top.line, reason)]))
    if found:
        yield Doubt("page_turn", growing(0.45, 0.9, len(found), 5), found)
