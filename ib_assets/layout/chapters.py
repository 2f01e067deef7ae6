"""Finds the headings of chapters from the book's own sequence of them, and from its contents."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from ib_assets.layout.cues import (
    DIVISION,
    breaks_off,
    in_capitals,
    in_title_case,
    letters_of,
    numbers_a_section,
    opens_lower,
    reads_as_text,
)
from ib_assets.layout.lines import Line, PageLayout, Texts
from ib_assets.pages.page_numbers import Folio
from typecase.text.numerals import read_numeral

OPENS_CHAPTER = "opens the next of the book's chapters"
IN_CONTENTS = "a title that the contents give for this page"

_WORDS = ("chapter", "chapitre", "kapitel", "capitel", "capitolo", "capítulo", "capitulo", "hoofdstuk", "rozdział")
_SHORT_WORDS = (
    "chap",
    "cap",
    "caput",
    "глава",
    "book",
    "part",
    "canto",
    "letter",
    "lecture",
    "sermon",
    "livre",
    "libro",
)
_MAX_MISREAD_LETTERS = 2
_LABEL = r"^\W{0,2}([^\W\d_a-z][\w'’]{2,9})[.,]? ?\b([IVXLCYHUTnlij1]{1,8}|\d{1,3})\W{0,3}$"
# This undoes what OCR makes of roman numerals in capitals.
_AS_ROMAN = str.maketrans({"Y": "V", "l": "I", "i": "I", "j": "I", "1": "I", "T": "I", "H": "II", "U": "II", "n": "II"})
_ENTRY = re.compile(r"(?:\W*(?:[IVXLC]+|\d+)[.,]\W*)?(.{6,100}?)[\W_]+(\d{1,4})\W?$")
_MIN_TITLE_MATCH_PERCENT, _MIN_TITLE_LETTERS = 88, 6

_MAX_SCRAP_LETTERS = 3  # A line with no more letters says nothing of how the text opens.
_MAX_ENTRY_CHARACTERS = 200
_MAX_CHARACTERS_PER_TITLE_LETTER = 2
_MAX_TITLE_FILL = 0.75


class _Label(NamedTuple):
    """A line that holds only a word for a chapter and a number."""

    line: Line
    values: set[int]
    """Each number that its numeral may be."""
    is_plain: bool
    """Whether it is a heading by its appearance alone."""
    opens_text: bool
    """Whether new text begins under it."""


def mark_chapters(layouts: Sequence[PageLayout], all_lines: Texts, folios: Mapping[int, Folio]) -> None:
    """Mark the headings of chapters, before the rules for running heads and captions can take them."""
    by_page = {layout.page: layout for layout in layouts}
    labels: dict[str, list[_Label]] = defaultdict(list)
    for line in all_lines.matching(_LABEL):
        layout, label = by_page[line.page], re.match(_LABEL, line.text)
        if label and line.role == "body" and layout.kind != "toc_index" and (word := _chapter_word(label[1].lower())):
            is_sound = in_capitals(line.text) or (word == label[1].lower() and (bool(line.gap) or not line.line))
            labels[word].append(
                _Label(line, _values(label[2]), is_sound and _opens_text(layout, line), _opens_text(layout, line))
            )
    for own in labels.values():
        for line in _in_sequence(own):
            line.mark("heading", OPENS_CHAPTER)
    for line in _listed_titles(layouts, folios):
        line.mark("heading", IN_CONTENTS)
        above = by_page[line.page].lines[line.line - 1]
        if line.line and above.role == "body" and numbers_a_section(above.text, line.text):
            above.mark("heading", "a number on a line of its own")


def _chapter_word(word: str) -> str | None:
    """Return the known word for a chapter that `word` is, allowing for misreadings in the long ones, or None."""
    if word in _SHORT_WORDS:
        return word
    return next((known for known in _WORDS if Levenshtein.distance(word, known) <= _MAX_MISREAD_LETTERS), None)


def _values(numeral: str) -> set[int]:
    """Return each number that a chapter's numeral may be. A final L is often a misread "I."."""
    roman = numeral.translate(_AS_ROMAN)
    readings = map(read_numeral, (numeral, roman, re.sub("L$", "I", roman)))
    return {reading.value for reading in readings if reading}


def _opens_text(layout: PageLayout, line: Line) -> bool:
    """Tell whether new text begins under a line. Under a running head a sentence may go on."""
    below = (
        other
        for other in layout.lines[line.line + 1 : line.line + 4]
        if len(letters_of(other.text)) > _MAX_SCRAP_LETTERS
    )
    first = next(below, None)
    return first is not None and not opens_lower(first.text)


def _in_sequence(labels: Sequence[_Label]) -> Iterator[Line]:
    """Yield the first label of each number. Those that repeat it are running heads."""
    current: set[int] = set()
    for place, label in enumerate(labels):
        repeat = next((other for other in labels[place + 1 : place + 2] if other.values & label.values), None)
        # A page may have the chapter's number in its running head, and again where the chapter begins.
        if label.values & current or not label.values or (repeat and repeat.line.page == label.line.page):
            continue
        near = {value for other in labels[max(0, place - 3) : place + 4] for value in other.values}
        is_in_sequence = any(value + step in near for value in label.values for step in (-1, 1))
        # A chapter whose ornamental capital was not read opens in lower case, but its label stands only once.
        if label.is_plain or (is_in_sequence and (label.opens_text or not repeat)):
            current = label.values
            yield label.line


def _listed_titles(layouts: Sequence[PageLayout], folios: Mapping[int, Folio]) -> Iterator[Line]:
    """Yield the lines that are titles in the contents, on the pages that the contents give."""
    listed: dict[str, list[str]] = defaultdict(list)
    for layout in (layout for layout in layouts if layout.kind == "toc_index"):
        for line in layout.lines:
            text = line.text[division.end() :] if (division := DIVISION.match(line.text)) else line.text
            if (
                len(text) < _MAX_ENTRY_CHARACTERS
                and (entry := _ENTRY.match(text))
                and len(key := letters_of(entry[1])) >= _MIN_TITLE_LETTERS
            ):
                listed[entry[2]].append(key)
    seen: set[str] = set()
    for layout in layouts if listed else ():
        folio = folios.get(layout.page)
        titles = listed.get(folio.printed, ()) if folio and layout.kind == "body" else ()
        longest = _MAX_CHARACTERS_PER_TITLE_LETTER * max(map(len, titles), default=0)
        short = [line for line in layout.lines if len(line.text) <= longest] if titles else []
        for title in titles:
            like = [line for line in short if _is_title(line, title) and folio and line.line != folio.line]
            # An index lists the subjects of running heads too, but those were on the pages before.
            if like and (like[-1].line > 1 or title not in seen) and _opens_text(layout, like[-1]):
                above = layout.lines[like[-1].line - 1]
                # A list of plates gives captions, which may stand in the middle of a sentence.
                if not like[-1].line or not (breaks_off(above.text) and reads_as_text(above.text)):
                    yield like[-1]
        seen.update(letters_of(line.text) for line in layout.lines[:2] if layout.kind == "body")


def _is_title(line: Line, title: str) -> bool:
    if line.role != "body" or not len(title) <= len(line.text) <= _MAX_CHARACTERS_PER_TITLE_LETTER * len(title):
        return False
    return fuzz.ratio(letters_of(line.text), title) >= _MIN_TITLE_MATCH_PERCENT and _is_set_as_title(line)


def _is_set_as_title(line: Line) -> bool:
    """Tell whether a line has no figure, and is in capitals or else is short, apart and in title case."""
    is_apart = line.fill < _MAX_TITLE_FILL and (line.gap > 0 or not line.line)
    return (in_capitals(line.text) or (is_apart and in_title_case(line.text))) and not any(map(str.isdigit, line.text))
