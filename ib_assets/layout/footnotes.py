"""Finds where a page's footnotes begin, from their marks, their smaller type and the sentence that they cut."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from statistics import median
from typing import NamedTuple

from ib_assets.layout.cues import (
    CAPTION,
    DIVISION,
    breaks_off,
    ends_in_hyphen,
    ends_sentence,
    in_capitals,
    opens_lower,
    opens_upper,
)
from ib_assets.layout.lines import REFLOWED, Line, PageLayout, Texts, full_lines

_OPENING = r"[\"'“‘„«(\[]? ?[^\W\d_a-zà-ÿа-я]"
_SYMBOL = re.compile(r"(?:\(?(?:\*{1,3}|[†‡‖¶]{1,2})\)?|[¹²³⁴⁵⁶⁷⁸⁹][⁰¹²³⁴⁵⁶⁷⁸⁹]?\)?) ?[\"'“‘„«(\[]? ?\w")
_NUMBER = re.compile(rf"(?:(\d{{1,3}}) ?|[(\[]?(\d{{1,3}}|[a-z]) ?[)\]] ?){_OPENING}")
_LISTED = re.compile(rf"(\d{{1,3}})\. {_OPENING}")
# What OCR makes of a raised figure or a dagger.
_MISREAD = re.compile(rf"(?:[\^'’‘`•°®§«»■+|>%?!=~]{{1,2}}\)? ?|[tfJXaibsl] |\" (?=See|Ibid)){_OPENING}")
_MARK = re.compile("|".join(mark.pattern for mark in (_SYMBOL, _NUMBER, _LISTED, _MISREAD)))
# Nearly every line opens with a word or holds only figures.
_UNMARKED = r"^\p{L}{2}|^[0-9 .,:-]+$"
_CITATION = re.compile(
    r"\b(?:[Ii]bid|[Oo]p\. cit|[Ll]oc\. cit|[Cc]f\.|[Vv]gl\.|Vergl|Voy\.|Voyez|Vide|See |Siehe|Comp\.|[Vv]ol\. "
    r"|pp?\. ?\d|pag\. ?\d|S\. ?\d|[Ll]ib\. |[Cc]h?ap\. |[Tt]om\. |[ivx]+\. \d)"
)
_STARS_AS_QUOTES = re.compile(r"\* ?[*'\"’‘]|['\"’‘]\*")
_OPENING_STARS = re.compile(r"(?m)^\*+|(?<=\s)(?:\*[*'\"’‘]|['\"’‘]\*)")
_QUOTATION_MARK = re.compile(r"(?P<closing>[,.!?;] ?['’\"”](?!\w))|(?<!\w)['‘\"“] ?\w")
_LONGEST_SPEECH = 8
_FEWEST_SURE_PAGES, _LEAST_SURE_SHARE = 2, 0.25
"""A book has notes when so many of the pages that seem to have them show it themselves."""
_SMALL_TYPE, _LOWER_BOX = 1.09, 0.87
# No type is so small: the OCR ran lines together.
_JOINED_LINES = 1.9
_ENOUGH = 4.0
# What smaller type, a call in the text and a citation each add to the score.
_SMALLER, _CALLED, _CITES = 2.0, 1.5, 1.0


def opens_note(text: str) -> bool:
    return bool(_SYMBOL.match(text) or _NUMBER.match(text))


class _Notes(NamedTuple):
    start: int
    """The place of the first note among the page's unclaimed lines."""
    is_sure: bool
    """Whether the page itself shows that they are notes, by a call, small type, a citation or a cut sentence."""


def mark_footnotes(layouts: Sequence[PageLayout], every: Texts, measure: float) -> None:
    """Mark each page's notes. Lines that only stand where notes would are notes in a book that has others."""
    bodies = [layout.body() for layout in layouts]
    marked = {line for line in every.lacking(_UNMARKED) if line.role == "body" and _MARK.match(line.text)}
    found = _find_notes(layouts, bodies, marked, measure, trusting=True)
    sure = sum(notes.is_sure for notes in found.values())
    if sure < len(found) and sure < max(_FEWEST_SURE_PAGES, _LEAST_SURE_SHARE * len(found)):
        found = _find_notes(layouts, bodies, marked, measure, trusting=False)
    for place, (start, _) in found.items():
        notes = bodies[place][start:]
        runs_over = place - 1 in found and _runs_over(bodies[place - 1][-1], measure)
        for above, line in pairwise([None, *notes]):
            assert line
            line.mark("footnote", "under the text, with a note's mark or in smaller type")
            if above:
                opens = line in marked and not (breaks_off(above.text) and not line.gap)
                line.opens_block = opens or bool(line.gap and ends_sentence(above.text))
            else:
                line.opens_block = not runs_over or line in marked


def _find_notes(
    layouts: Sequence[PageLayout],
    bodies: Sequence[Sequence[Line]],
    marked: set[Line],
    measure: float,
    *,
    trusting: bool,
) -> dict[int, _Notes]:
    gapped = sum(any(line.gap for line in body[1:]) for body in bodies) > len(bodies) / 3
    found: dict[int, _Notes] = {}
    for place, (layout, body) in enumerate(zip(layouts, bodies, strict=True)):
        if layout.kind == "toc_index" or len(body) < 2 or body[-1].stated:
            continue
        opening = next((later[0].text for later in bodies[place + 1 : place + 4] if len(later) > 3), ".")
        unfinished = place - 1 in found and _runs_over(bodies[place - 1][-1], measure)
        candidates = _candidates(body, marked, measure, gapped, opening, unfinished)
        if notes := next((notes for notes in candidates if notes.is_sure or trusting), None):
            found[place] = notes
    return found


def _runs_over(last: Line, measure: float) -> bool:
    return breaks_off(last.text) and len(last.text) > 0.9 * measure


def _mark_weight(text: str) -> float:
    return 3 if _SYMBOL.match(text) else 2 if _NUMBER.match(text) else 1


def _candidates(
    body: Sequence[Line], marked: set[Line], measure: float, gapped: bool, opening: str, unfinished: bool
) -> Iterator[_Notes]:
    """Yield each place where notes could begin. `opening` is the next page's first line."""
    # A page has few notes. Trying only the last candidates keeps an enormous page linear.
    starts = [place for place, line in enumerate(body[1:], 1) if line.gap or line in marked][-40:]
    runs_on = opens_lower(opening)
    resumes = runs_on and ends_sentence(body[-1].text)
    for start in starts:
        line, above = body[start], body[start - 1]
        mark = _mark_weight(line.text) if line in marked else 0
        if line.text.startswith("* ") and not line.gap and (line.text[2].islower() or _is_quoting(body)):
            continue
        if not mark and (ends_sentence(above.text) and not unfinished):
            continue
        cut = breaks_off(above.text) and above.fill > 0.8
        # After a broken word a line in lower case is the word's other half, unless it lies apart.
        if cut and not line.gap and ends_in_hyphen(above.text) and opens_lower(line.text) and not mark:
            continue
        score = mark + (len(body) - start <= 2) * 0.5
        if cut and line.gap and (mark or not opens_lower(line.text)):
            score += 1.5
        if ends_in_hyphen(above.text) and not line.text[0].islower():
            score += 1
        if resumes and not ends_sentence(above.text):
            score += 2
        if gapped and not line.gap:
            score -= 1.5
        if not gapped and cut and mark < 3 and not runs_on:
            score -= 1
        if line.text.startswith("1 ") and not gapped and len(body) - start <= 3 and body[-1].fill < 0.9:
            score += 1.5
        if above.text.endswith((":", ":—", ": —", ":-")) and not runs_on:
            score -= 2
        # The rest is costly to weigh, so each part waits until it could still tip the scale.
        goes_on, most_for_call = unfinished and not mark, _CALLED if mark else 0
        if score + _SMALLER * (1 + goes_on) + most_for_call + _CITES < _ENOUGH:
            continue
        if (
            len(line.text) > 4 * REFLOWED
            or in_capitals(line.text)
            or DIVISION.match(line.text)
            or CAPTION.match(line.text)
        ):
            continue
        notes, text = body[start:], body[:start]
        type_score = _type_score(notes, text, _main_size(text, measure), goes_on)
        if score + type_score + most_for_call + _CITES < _ENOUGH:
            continue
        cites, called = bool(_CITATION.search(" ".join(note.text for note in notes[:2]))), _is_called(line.text, text)
        if score + type_score + _CITES * cites + _CALLED * called < _ENOUGH or (not called and _is_speech(notes)):
            continue
        signs = called + (type_score >= _SMALLER) + (cites and mark > 0)
        if not (_is_running_text(notes, above, opening, mark, signs) or (not mark and _is_verse(notes))):
            yield _Notes(start, signs > 0 or bool(mark and cut and resumes and line.gap))


def _is_running_text(notes: Sequence[Line], above: Line, opening: str, mark: float, signs: int) -> bool:
    """Tell whether taking these lines out would cut a sentence that does not go on after them."""
    if opens_lower(opening):
        # The next page goes on from one line or the other.
        stranded = ends_sentence(above.text) or (ends_in_hyphen(notes[-1].text) and not notes[0].gap and mark < 3)
        return stranded and breaks_off(notes[-1].text) and not ends_in_hyphen(above.text) and signs < 2
    return breaks_off(above.text) and above.fill > 0.8 and not signs and (mark < 2 or not notes[0].gap)


def _is_speech(lines: Sequence[Line]) -> bool:
    """OCR reads an opening quotation mark as stars. The closing one then has no partner."""
    if _STARS_AS_QUOTES.match(lines[0].text):
        return True
    rest = takewhile(lambda line: not line.gap and not _MARK.match(line.text), lines[1:_LONGEST_SPEECH])
    first = _QUOTATION_MARK.search(" ".join(line.text for line in (lines[0], *rest))[2:])
    return lines[0].text[0] in "*'‘`•^" and lines[0].text[1:2] != ")" and bool(first and first["closing"])


def _is_verse(lines: Sequence[Line]) -> bool:
    return len(lines) > 3 and sum(opens_upper(line.text) for line in lines) > 0.8 * len(lines)


def _is_quoting(body: Sequence[Line]) -> bool:
    """OCR reads the quotation marks down a margin as stars. A page has one starred note."""
    return sum(line.text.startswith("* ") for line in body) > 1


def _per_line(lines: Sequence[Line]) -> float | None:
    """Characters in a full line of this type."""
    lengths = [len(line.text) for line in full_lines(lines)]
    return median(lengths) if lengths else None


def _main_size(text: Sequence[Line], measure: float) -> float:
    """Characters in a full line of the text above the notes."""
    above = _per_line(text) if len(text) > 5 else None
    return min(above, measure * 1.04) if above and above > 0.85 * measure else measure


def _size_against(notes: Sequence[Line], main: float) -> float | None:
    """How many more characters a line of `notes` holds than one of the text. None when too short to tell."""
    own = _per_line(notes[:12])
    longest = max([len(line.text) for line in notes[:12]])
    if longest > _JOINED_LINES * main:
        return 1.0
    if own and own > 0.8 * main:
        return own / main
    return longest / main if longest > 1.15 * main else None


def _has_lower_boxes(notes: Sequence[Line], text: Sequence[Line]) -> bool:
    """Tell whether the lines' boxes show smaller type. A short line may have no tall letter, and is left out."""
    heights = [[line.box[3] - line.box[1] for line in own if line.box and len(line.text) > 25] for own in (notes, text)]
    return all(heights) and max(heights[0]) < _LOWER_BOX * median(heights[1])


def _type_score(notes: Sequence[Line], text: Sequence[Line], main: float, goes_on: bool) -> float:
    """Small type counts twice where the lines could go on from a note on the page before."""
    if _has_lower_boxes(notes, text[-20:]):
        return _SMALLER * (1 + goes_on)
    size = _size_against(notes, main)
    if size is None:
        return -2 if len(notes) > 12 else 0
    if size < _SMALL_TYPE - 0.03:
        return 0 if len(notes) <= 2 else -1.5 if len(notes) <= 5 else -3
    # Small type that gives way to the main type again was a quotation.
    last = _size_against(notes[-5:], main) if len(notes) > 5 else None
    continued = _SMALLER if goes_on and size >= _SMALL_TYPE else 0
    if last and last < 1.03 and len(full_lines(notes[-5:])) >= 3:
        return continued - 4
    return continued + (_SMALLER if size >= _SMALL_TYPE else 0.5)


def _is_called(note: str, text: Sequence[Line]) -> bool:
    """Whether the note's mark also stands after a word above it."""
    numbered = _NUMBER.match(note) or _LISTED.match(note)
    mark = (numbered[1] or numbered[2]) if numbered else note.lstrip("(")[:1]
    if not numbered and not _SYMBOL.match(note):
        return False
    above = _OPENING_STARS.sub("", "\n".join(line.text for line in text[-80:]))
    at = above.find(mark)
    while at > 0:
        before, after = above[max(0, at - 2) : at], above[at + len(mark) : at + len(mark) + 1]
        attached = before[-1] not in " \n" and not any(map(str.isdigit, before))
        if not after.isalnum() and (attached or not numbered):
            return True
        at = above.find(mark, at + 1)
    return False
