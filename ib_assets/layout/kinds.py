"""Tells headings, verse, tables and captions from prose."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from ib_assets.layout.chapters import OPENS_CHAPTER
from ib_assets.layout.cues import (
    CAPTION,
    DIVISION,
    breaks_off,
    ends_in_hyphen,
    ends_sentence,
    in_capitals,
    in_title_case,
    numbers_a_section,
    opens_lower,
    opens_upper,
)
from ib_assets.layout.debris import is_formula
from ib_assets.layout.lines import FULL_FILL, MAX_LINE_CHARACTERS, Line, Texts, unclaimed
from ib_assets.layout.table_lines import TableCues, mark_tables

_WORD = re.compile(r"[^\W\d_]{3}")
_DIVISION_REASONS = ("opens a numbered division", OPENS_CHAPTER)
_ENTRY = re.compile(r"\d\W?$")

_MAX_CAPTION_RUN_ON_LINES = 8
_MAX_CAPTION_END_FILL = 0.9
_MAX_HEADING_CHARACTERS = 100
_MAX_LOWER_CASE_HEADING_FILL = 0.85
_MAX_CHARACTERS_AFTER_DIVISION = 4
_MAX_DIVISION_TITLE_FILL = 0.75
_MAX_TITLE_FILL = 0.7
_MIN_FILL_UNDER_TITLE = 0.75
_MAX_VERSE_CHARACTERS = 90
_MAX_SHORT_VERSE_FILL = 0.88
_MIN_RUN_ONS_IN_SURE_VERSE = 6
_MIN_SHORT_SHARE_IN_SURE_VERSE = 0.6
_MAX_VERSE_LINES_WITH_ONE_RUN_ON = 3
_MAX_STANZA_LINES_PER_RUN_ON = 3
_MAX_TURNOVER_FILL = 0.35
_MAX_PROSE_LINES_LIKE_VERSE = 3


def find_captions(all_lines: Texts) -> set[Line]:
    """Return the lines that open as a caption does."""
    return {line for line in all_lines.matching(f"^{CAPTION.pattern}") if len(line.text) <= MAX_LINE_CHARACTERS}


def mark_kinds(
    body: list[Line], page_kind: str, captions: set[Line], tables: TableCues, unfinished: bool, last: Line | None
) -> None:
    """Mark the captions, tables, headings and verse among one page's lines.

    `captions` and `tables` are the volume's lines that look like captions and like parts of tables. `unfinished` says
    that the page before broke off in a sentence, and `last` is the line that it ended with.
    """
    if not captions.isdisjoint(body):
        _mark_captions(unclaimed(body), captions)
        body = _undecided(body)
    if page_kind == "toc_index":
        for line in unclaimed(body):
            if _ENTRY.search(line.text) or not in_capitals(line.text):
                line.mark("table", "an entry in the contents or index")
        body = _undecided(body)
    if not (tables.rows.isdisjoint(body) and tables.entries.isdisjoint(body)):
        mark_tables(unclaimed(body), tables)
        body = _undecided(body)
    _mark_headings(body, unfinished)
    body = unclaimed(body)
    _mark_verse(body, in_verse=bool(last and last.role == "verse"))
    opens_in_verse = bool(body) and body[0].role == "verse"
    if (
        opens_in_verse
        and last
        and last.role == "body"
        and last.gap
        and opens_upper(last.text)
        and breaks_off(last.text)
    ):
        last.mark("verse", "opens the verse that goes on overleaf")


def _undecided(lines: Sequence[Line]) -> list[Line]:
    """Return the unclaimed lines, and the headings that are known already, since a title may follow one."""
    return [line for line in lines if line.role in ("body", "heading")]


def unmark_verse_at_foot(ending: Sequence[Line], opening: Sequence[Line]) -> None:
    """Turn the verse that ends a page back into prose, if the next page goes on with it as prose.

    Two or three lines of prose may each open with a capital by chance.
    """
    run = list(takewhile(lambda line: line.role == "verse", reversed(ending)))
    if not (
        0 < len(run) <= _MAX_PROSE_LINES_LIKE_VERSE and len(run) < len(ending) and opening and opening[0].role == "body"
    ):
        return
    if (
        run[0].fill > FULL_FILL
        and breaks_off(run[0].text)
        and opening[0].text[0].islower()
        and opening[0].fill > FULL_FILL
    ):
        for line in run:
            line.mark("body", "running text, which goes on overleaf")


def _mark_captions(body: Sequence[Line], captions: set[Line]) -> None:
    for place, line in enumerate(body):
        if line not in captions or (place and not line.gap and not ends_sentence(body[place - 1].text)):
            continue
        line.mark("caption", "opens with a figure's number")
        for above, below in pairwise(body[place : place + 1 + _MAX_CAPTION_RUN_ON_LINES]):
            if below.gap or (ends_sentence(above.text) and above.fill < _MAX_CAPTION_END_FILL):
                break
            below.mark("caption", "goes on from a caption")


def _mark_headings(body: Sequence[Line], unfinished: bool) -> None:
    for place, line in enumerate(body):
        text = line.text
        if (
            line.role != "body"
            or len(text) > _MAX_HEADING_CHARACTERS
            or text[0].islower()
            or (line.fill > _MAX_LOWER_CASE_HEADING_FILL and text[-4:].islower() and text[-1] != ".")
        ):
            continue
        above = body[place - 1] if place else None
        if above and above.role == "body" and not line.gap and above.fill > FULL_FILL and breaks_off(above.text):
            continue
        below = body[place + 1] if place + 1 < len(body) else None
        runs_on = bool(below and not below.gap and below.text[0].islower())
        if runs_on or (not above and unfinished and line.fill > FULL_FILL):
            continue
        apart = (not above or line.gap or above.role == "heading") and (not below or below.gap)
        if (division := DIVISION.match(text)) and (
            len(text) - division.end() < _MAX_CHARACTERS_AFTER_DIVISION or apart or in_capitals(text)
        ):
            line.mark("heading", "opens a numbered division")
        elif (
            in_capitals(text)
            and _WORD.search(text.replace(" ", "") if apart else text)
            and not is_formula(text)
            and text[0] not in "\"“'‘"
        ):
            line.mark("heading", "in capitals, on a line of its own")
        elif below and numbers_a_section(text, below.text):
            line.mark("heading", "a number on a line of its own")
        elif (
            apart
            and below
            and _is_title(line, below)
            and not (above and breaks_off(above.text) and above.fill > FULL_FILL)
        ):
            line.mark("heading", "a short title, set apart")
        elif (
            above and above.reason in _DIVISION_REASONS and line.fill < _MAX_DIVISION_TITLE_FILL and in_title_case(text)
        ):
            line.mark("heading", "the title of a numbered division")


def _is_title(line: Line, below: Line) -> bool:
    """Tell whether a line is short and in title case, with a new paragraph under it."""
    text = line.text
    if line.fill > _MAX_TITLE_FILL or not text[0].isalnum() or not (text[-1].isalpha() or text[-1] == "."):
        return False
    return in_title_case(text) and opens_upper(below.text) and below.fill > _MIN_FILL_UNDER_TITLE


def _mark_verse(body: Sequence[Line], in_verse: bool) -> None:
    """Mark verse, which opens each line with a capital whether or not a sentence ended in the line above."""
    for places in _runs_of_capitalised(body):
        # The first line of the next paragraph also opens with a capital.
        if opens_lower(body[places[-1] + 1].text) if places[-1] + 1 < len(body) else ends_in_hyphen(body[-1].text):
            places.pop()
        if len(places) < 2:
            continue
        lines = [body[place] for place in places]
        run_on = [
            place
            for place, (line, below) in enumerate(pairwise(lines))
            if not ends_sentence(line.text) and line.text[-1] not in ":—" and not below.gap and opens_upper(below.text)
        ]
        short = sum(lines[place].fill < _MAX_SHORT_VERSE_FILL for place in run_on)
        goes_on = in_verse and not places[0]
        doubtful = (
            len(run_on) < _MIN_RUN_ONS_IN_SURE_VERSE and short < _MIN_SHORT_SHARE_IN_SURE_VERSE * len(run_on)
        ) or (len(run_on) == 1 and len(lines) > _MAX_VERSE_LINES_WITH_ONE_RUN_ON)
        if not run_on or (doubtful and not goes_on):
            continue
        first, last = run_on[0], run_on[-1] + 1
        if goes_on or len(run_on) > len(lines) / _MAX_STANZA_LINES_PER_RUN_ON:
            while first and not lines[first].gap and lines[first - 1].text[-1] not in ":—":
                first -= 1
            while last + 1 < len(lines) and not lines[last + 1].gap:
                last += 1
        for line in lines[first : last + 1]:
            line.mark("verse", "short lines that each open with a capital")


def _runs_of_capitalised(body: Sequence[Line]) -> list[list[int]]:
    """Return the places of each run of two or more lines that could be verse."""
    runs: list[list[int]] = []
    for place, line in enumerate(body):
        text = line.text
        if text[0].islower():
            fits = line.fill <= _MAX_TURNOVER_FILL and _is_turnover(body, place)
        else:
            fits = opens_upper(text) or not text[0].isalnum()
        if fits and len(text) <= _MAX_VERSE_CHARACTERS:
            if runs and runs[-1][-1] == place - 1:
                runs[-1].append(place)
            else:
                runs.append([place])
    return [run for run in runs if len(run) > 1]


def _is_turnover(body: Sequence[Line], place: int) -> bool:
    """Tell whether a short line is the rest of a line of verse that was too long for the page."""
    line = body[place]
    if not 0 < place < len(body) - 1 or not opens_upper(body[place - 1].text):
        return False
    return not ends_sentence(line.text) or (
        place > 1
        and opens_upper(body[place - 2].text)
        and not line.gap
        and (not ends_in_hyphen(body[place - 2].text) and not ends_sentence(body[place - 2].text))
    )
