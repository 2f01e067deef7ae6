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
from ib_assets.layout.lines import FULL_FILL, MAX_LINE_CHARACTERS, PAGES_AHEAD, Line, PageLayout, Texts, full_lines

_OPENING = r"[\"'“‘„«(\[]? ?[^\W\d_a-zà-ÿа-я]"
_SYMBOL = re.compile(r"(?:\(?(?:\*{1,3}|[†‡‖¶]{1,2})\)?|[¹²³⁴⁵⁶⁷⁸⁹][⁰¹²³⁴⁵⁶⁷⁸⁹]?\)?) ?[\"'“‘„«(\[]? ?\w")
_NUMBER = re.compile(rf"(?:(\d{{1,3}}) ?|[(\[]?(\d{{1,3}}|[a-z]) ?[)\]] ?){_OPENING}")
_LISTED = re.compile(rf"(\d{{1,3}})\. {_OPENING}")
# These are what OCR makes of a raised figure or a dagger.
_MISREAD = re.compile(rf"(?:[\^'’‘`•°®§«»■+|>%?!=~]{{1,2}}\)? ?|[tfJXaibsl] |\" (?=See|Ibid)){_OPENING}")
_MARK = re.compile("|".join(mark.pattern for mark in (_SYMBOL, _NUMBER, _LISTED, _MISREAD)))
# Nearly every line opens with a word or holds only figures, and so need not be tried against `_MARK`.
_UNMARKED = r"^\p{L}{2}|^[0-9 .,:-]+$"
_CITATION = re.compile(
    r"\b(?:[Ii]bid|[Oo]p\. cit|[Ll]oc\. cit|[Cc]f\.|[Vv]gl\.|Vergl|Voy\.|Voyez|Vide|See |Siehe|Comp\.|[Vv]ol\. "
    r"|pp?\. ?\d|pag\. ?\d|S\. ?\d|[Ll]ib\. |[Cc]h?ap\. |[Tt]om\. |[ivx]+\. \d)"
)
_STARS_AS_QUOTES = re.compile(r"\* ?[*'\"’‘]|['\"’‘]\*")
_OPENING_STARS = re.compile(r"(?m)^\*+|(?<=\s)(?:\*[*'\"’‘]|['\"’‘]\*)")
_QUOTATION_MARK = re.compile(r"(?P<closing>[,.!?;] ?['’\"”](?!\w))|(?<!\w)['‘\"“] ?\w")


class _Weight:
    """What each cue adds to the score of a line at which a page's notes might begin."""

    # The mark that opens the line: see `_mark_weight`.
    SYMBOL_MARK = 3
    NUMBER_MARK = 2
    DOUBTFUL_MARK = 1
    # Where the line stands: see `_position_score`.
    NEAR_FOOT = 0.5
    INTERRUPTS_SENTENCE = 1.5
    INTERRUPTS_WORD = 1
    TEXT_RESUMES_OVERLEAF = 2
    LACKS_USUAL_GAP = -1.5
    MAY_CONTINUE_TEXT = -1
    SHORT_FIRST_NOTE = 1.5
    FOLLOWS_COLON = -2
    # The size of the type from the line down: see `_type_score`.
    SMALLER_TYPE = 2.0
    SMALLER_TYPE_AFTER_UNFINISHED_NOTE = 2.0
    SLIGHTLY_SMALLER_TYPE = 0.5
    SEVERAL_LINES_IN_MAIN_TYPE = -1.5
    MANY_LINES_IN_MAIN_TYPE = -3
    MANY_LINES_OF_UNKNOWN_SIZE = -2
    RETURNS_TO_MAIN_TYPE = -4
    # What the text and the note say: see `_is_called` and `_cites`.
    CALLED = 1.5
    CITES = 1.0


_MIN_SCORE = 4.0

# A book has notes when this many of the pages that seem to have them, and this share, prove it by themselves.
_MIN_SURE_PAGES, _MIN_SURE_SHARE = 2, 0.25
# A page has few notes. Trying only the last candidates keeps an enormous page linear.
_MAX_CANDIDATES = 40

# These bound the cues from where a line stands.
_GAPS_ONCE_IN_PAGES = 3  # A book has gaps if they occur more often than once in this many pages.
_MIN_LINES_ON_TEXT_PAGE = 4  # A barer page is passed over, to find where the text goes on.
_MIN_RUN_OVER_FILL = 0.9  # A note's last line is this full when the note runs over to the next page.
_MAX_LINES_NEAR_FOOT = 2
_MAX_SHORT_NOTE_LINES, _MAX_SHORT_NOTE_FILL = 3, 0.9

# Type size is the characters in a full line, as a multiple of the main text's. More characters mean smaller type.
_MIN_SMALLER_SIZE, _SMALLER_SIZE_TOLERANCE = 1.09, 0.03
_MAX_MAIN_SIZE = 1.03
_MIN_CREDIBLE_SIZE = 0.8
_MAX_CREDIBLE_SIZE = 1.9  # No type is so small: the OCR ran lines together.
_MIN_SIZE_FROM_LONGEST_LINE = 1.15  # With no credible full line, the longest counts only if it is this long.
_MIN_TEXT_TO_MEASURE_RATIO, _MAX_TEXT_TO_MEASURE_RATIO = 0.85, 1.04  # A page's text is held near the book's measure.
_MAX_SMALLER_BOX_HEIGHT_RATIO = 0.87

# These say how much of a page is measured for its type.
_NOTE_LINES_MEASURED = 12
_MIN_TEXT_LINES_MEASURED, _TEXT_LINES_MEASURED = 6, 20
_ENDING_LINES_MEASURED, _MIN_FULL_LINES_IN_ENDING = 5, 3
_MIN_MEASURED_BOX_CHARACTERS = 25
_FEW_LINES, _SEVERAL_LINES = 2, 5

# These bound the cues from what the lines say.
_MAX_NOTE_CHARACTERS = 4 * MAX_LINE_CHARACTERS
_LINES_TRIED_FOR_CALL = 80
_MAX_SPEECH_LINES = 8
_MIN_VERSE_LINES, _MIN_VERSE_CAPITAL_SHARE = 4, 0.8


def opens_note(text: str) -> bool:
    """Tell whether a line opens with a note's symbol or number."""
    return bool(_SYMBOL.match(text) or _NUMBER.match(text))


class _Notes(NamedTuple):
    """Where the notes of one page begin."""

    start: int
    """The place of the first note among the page's unclaimed lines."""
    is_sure: bool
    """Whether the page itself shows that they are notes, by a call, small type, a citation or a cut sentence."""


def mark_footnotes(layouts: Sequence[PageLayout], all_lines: Texts, measure: float) -> None:
    """Mark each page's notes. `measure` is the characters in a full line of the main text.

    Lines that merely stand where notes would are taken for notes only in a book that has sure ones.
    """
    bodies = [layout.body() for layout in layouts]
    marked = {line for line in all_lines.lacking(_UNMARKED) if line.role == "body" and _MARK.match(line.text)}
    found = _find_notes(layouts, bodies, marked, measure, accept_unsure=True)
    sure = sum(notes.is_sure for notes in found.values())
    if sure < len(found) and sure < max(_MIN_SURE_PAGES, _MIN_SURE_SHARE * len(found)):
        found = _find_notes(layouts, bodies, marked, measure, accept_unsure=False)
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
    accept_unsure: bool,
) -> dict[int, _Notes]:
    """Return where the notes begin, for each page that has any, by the page's place in `layouts`."""
    book_has_gaps = sum(any(line.gap for line in body[1:]) for body in bodies) > len(bodies) / _GAPS_ONCE_IN_PAGES
    found: dict[int, _Notes] = {}
    for place, (layout, body) in enumerate(zip(layouts, bodies, strict=True)):
        if layout.kind == "toc_index" or len(body) < 2 or body[-1].stated:
            continue
        ahead = bodies[place + 1 : place + 1 + PAGES_AHEAD]
        opening = next((later[0].text for later in ahead if len(later) >= _MIN_LINES_ON_TEXT_PAGE), ".")
        unfinished = place - 1 in found and _runs_over(bodies[place - 1][-1], measure)
        candidates = _possible_notes(body, marked, measure, book_has_gaps, opening, unfinished)
        if notes := next((notes for notes in candidates if notes.is_sure or accept_unsure), None):
            found[place] = notes
    return found


def _runs_over(last: Line, measure: float) -> bool:
    """Tell whether a page's last line of notes goes on overleaf."""
    return breaks_off(last.text) and len(last.text) > _MIN_RUN_OVER_FILL * measure


def _mark_weight(text: str) -> float:
    if _SYMBOL.match(text):
        return _Weight.SYMBOL_MARK
    return _Weight.NUMBER_MARK if _NUMBER.match(text) else _Weight.DOUBTFUL_MARK


class _Candidate(NamedTuple):
    """A line at which a page's notes might begin, with what the cues need to know of its surroundings."""

    line: Line
    above: Line
    last: Line
    """The last unclaimed line of the page."""
    lines_to_foot: int
    """How many lines the notes would have."""
    mark: float
    """The weight of the mark that opens the line, or 0 if it has none."""
    cuts_text: bool
    """Whether the line above is full, and stops in the middle of a sentence."""
    book_has_gaps: bool
    """Whether this book's OCR leaves blank lines within its pages."""
    runs_on: bool
    """Whether the next page opens in the middle of a sentence."""
    resumes: bool
    """Whether it does so although this page's last line ends a sentence."""


def _is_near_foot(candidate: _Candidate) -> bool:
    return candidate.lines_to_foot <= _MAX_LINES_NEAR_FOOT


def _interrupts_sentence(candidate: _Candidate) -> bool:
    """Tell whether the line stands apart under an unfinished sentence, and does not continue it."""
    line = candidate.line
    return candidate.cuts_text and line.gap > 0 and (candidate.mark > 0 or not opens_lower(line.text))


def _interrupts_word(candidate: _Candidate) -> bool:
    """Tell whether the line stands under a broken word, and cannot be its other half."""
    return ends_in_hyphen(candidate.above.text) and not candidate.line.text[0].islower()


def _text_resumes_overleaf(candidate: _Candidate) -> bool:
    """Tell whether the next page continues a sentence that the line above, and not the last line, left open."""
    return candidate.resumes and not ends_sentence(candidate.above.text)


def _lacks_usual_gap(candidate: _Candidate) -> bool:
    return candidate.book_has_gaps and not candidate.line.gap


def _may_continue_text(candidate: _Candidate) -> bool:
    """Tell whether only this line can continue the sentence above, in a book with no gaps to say otherwise."""
    is_needed = candidate.cuts_text and not candidate.runs_on
    return is_needed and not candidate.book_has_gaps and candidate.mark < _Weight.SYMBOL_MARK


def _is_short_first_note(candidate: _Candidate) -> bool:
    """Tell whether the line opens with "1 " just above a short last line, in a book with no gaps."""
    if candidate.book_has_gaps or not candidate.line.text.startswith("1 "):
        return False
    return candidate.lines_to_foot <= _MAX_SHORT_NOTE_LINES and candidate.last.fill < _MAX_SHORT_NOTE_FILL


def _follows_colon(candidate: _Candidate) -> bool:
    """Tell whether the line above introduces something that the next page does not supply."""
    return not candidate.runs_on and candidate.above.text.endswith((":", ":—", ": —", ":-"))


def _position_score(candidate: _Candidate) -> float:
    """Return the score from the cheap cues: the line's mark, and where it stands."""
    return (
        candidate.mark
        + _Weight.NEAR_FOOT * _is_near_foot(candidate)
        + _Weight.INTERRUPTS_SENTENCE * _interrupts_sentence(candidate)
        + _Weight.INTERRUPTS_WORD * _interrupts_word(candidate)
        + _Weight.TEXT_RESUMES_OVERLEAF * _text_resumes_overleaf(candidate)
        + _Weight.LACKS_USUAL_GAP * _lacks_usual_gap(candidate)
        + _Weight.MAY_CONTINUE_TEXT * _may_continue_text(candidate)
        + _Weight.SHORT_FIRST_NOTE * _is_short_first_note(candidate)
        + _Weight.FOLLOWS_COLON * _follows_colon(candidate)
    )


def _possible_notes(
    body: Sequence[Line], marked: set[Line], measure: float, book_has_gaps: bool, opening: str, unfinished: bool
) -> Iterator[_Notes]:
    """Yield each place on a page that scores enough for notes to begin there, from the top down.

    `opening` is the next page's first line. `unfinished` says that a note on the page before may run over to this one.
    """
    starts = [place for place, line in enumerate(body[1:], 1) if line.gap or line in marked][-_MAX_CANDIDATES:]
    runs_on = opens_lower(opening)
    resumes = runs_on and ends_sentence(body[-1].text)
    main_type = _MainType(body, measure)
    for start in starts:
        line, above = body[start], body[start - 1]
        mark = _mark_weight(line.text) if line in marked else 0
        if not line.gap and line.text.startswith("* ") and (line.text[2].islower() or _is_quoting(body)):
            continue
        if not mark and (ends_sentence(above.text) and not unfinished):
            continue
        cuts_text = above.fill > FULL_FILL and breaks_off(above.text)
        # After a broken word a line in lower case is the word's other half, unless it lies apart.
        if cuts_text and not line.gap and ends_in_hyphen(above.text) and opens_lower(line.text) and not mark:
            continue
        score = _position_score(
            _Candidate(line, above, body[-1], len(body) - start, mark, cuts_text, book_has_gaps, runs_on, resumes)
        )
        # The other cues are costly, so each is weighed only if the score could still reach the minimum.
        continues_note = unfinished and not mark
        most_for_words = (_Weight.CALLED if mark else 0) + _Weight.CITES
        if score + _smaller_type_score(continues_note) + most_for_words < _MIN_SCORE or _cannot_open_note(line.text):
            continue
        notes, text = body[start:], body[:start]
        type_score = _type_score(notes, text, main_type.size_above(start), continues_note)
        if score + type_score + most_for_words < _MIN_SCORE:
            continue
        cites, called = _cites(notes), _is_called(line.text, text)
        if score + type_score + _Weight.CITES * cites + _Weight.CALLED * called < _MIN_SCORE:
            continue
        if not called and _is_speech(notes):
            continue
        signs = called + (type_score >= _Weight.SMALLER_TYPE) + (cites and mark > 0)
        if not (_is_running_text(notes, above, opening, mark, signs) or (not mark and _is_verse(notes))):
            yield _Notes(start, signs > 0 or bool(mark and cuts_text and resumes and line.gap))


def _cannot_open_note(text: str) -> bool:
    """Tell whether a line is too long for a note, or is a heading or a caption."""
    return len(text) > _MAX_NOTE_CHARACTERS or in_capitals(text) or bool(DIVISION.match(text) or CAPTION.match(text))


def _cites(notes: Sequence[Line]) -> bool:
    """Tell whether the first two lines hold a reference, such as "Ibid." or "p. 12"."""
    return bool(_CITATION.search(" ".join(note.text for note in notes[:2])))


def _is_running_text(notes: Sequence[Line], above: Line, opening: str, mark: float, signs: int) -> bool:
    """Tell whether taking these lines out would cut a sentence that does not go on after them."""
    if opens_lower(opening):
        # The next page continues either the line above the notes, or their last line.
        is_weak_start = not notes[0].gap and mark < _Weight.SYMBOL_MARK
        stranded = ends_sentence(above.text) or (ends_in_hyphen(notes[-1].text) and is_weak_start)
        return stranded and breaks_off(notes[-1].text) and not ends_in_hyphen(above.text) and signs < 2
    return (
        breaks_off(above.text)
        and above.fill > FULL_FILL
        and not signs
        and (mark < _Weight.NUMBER_MARK or not notes[0].gap)
    )


def _is_speech(lines: Sequence[Line]) -> bool:
    """Tell whether the lines are speech whose opening quotation mark the OCR read as a note's mark.

    The closing quotation mark then has no partner.
    """
    if _STARS_AS_QUOTES.match(lines[0].text):
        return True
    rest = takewhile(lambda line: not line.gap and not _MARK.match(line.text), lines[1:_MAX_SPEECH_LINES])
    first = _QUOTATION_MARK.search(" ".join(line.text for line in (lines[0], *rest))[2:])
    return lines[0].text[0] in "*'‘`•^" and lines[0].text[1:2] != ")" and bool(first and first["closing"])


def _is_verse(lines: Sequence[Line]) -> bool:
    capitalised = sum(opens_upper(line.text) for line in lines)
    return len(lines) >= _MIN_VERSE_LINES and capitalised > _MIN_VERSE_CAPITAL_SHARE * len(lines)


def _is_quoting(body: Sequence[Line]) -> bool:
    """Tell whether several lines open with a star.

    A page has one starred note, but OCR reads the quotation marks down a margin as stars.
    """
    return sum(line.text.startswith("* ") for line in body) > 1


def _characters_per_line(lines: Sequence[Line]) -> float | None:
    """Return the characters in a full line of this type, or None if no line is full."""
    lengths = [len(line.text) for line in full_lines(lines)]
    return median(lengths) if lengths else None


class _MainType:
    """Measures a page's text from the top down, so that no line is measured again for each candidate below it."""

    def __init__(self, body: Sequence[Line], measure: float) -> None:
        self._body, self._measure = body, measure
        self._lengths: list[int] = []
        self._measured = 0

    def size_above(self, start: int) -> float:
        """Return the characters in a full line of the text above `start`, which must grow from call to call."""
        if start < _MIN_TEXT_LINES_MEASURED:
            return self._measure
        self._lengths += [len(line.text) for line in full_lines(self._body[self._measured : start])]
        self._measured = start - 1
        if self._lengths and (size := median(self._lengths)) > _MIN_TEXT_TO_MEASURE_RATIO * self._measure:
            return min(size, self._measure * _MAX_TEXT_TO_MEASURE_RATIO)
        return self._measure


def _size_against(notes: Sequence[Line], main: float) -> float | None:
    """Return the characters in a line of `notes` as a multiple of `main`, or None if they are too short to tell."""
    own = _characters_per_line(notes[:_NOTE_LINES_MEASURED])
    longest = max([len(line.text) for line in notes[:_NOTE_LINES_MEASURED]])
    if longest > _MAX_CREDIBLE_SIZE * main:
        return 1.0
    if own and own > _MIN_CREDIBLE_SIZE * main:
        return own / main
    return longest / main if longest > _MIN_SIZE_FROM_LONGEST_LINE * main else None


def _has_lower_boxes(notes: Sequence[Line], text: Sequence[Line]) -> bool:
    """Tell whether the lines' boxes show smaller type. A short line may have no tall letter, and is left out."""
    heights = [
        [line.box[3] - line.box[1] for line in own if line.box and len(line.text) > _MIN_MEASURED_BOX_CHARACTERS]
        for own in (notes, text)
    ]
    return all(heights) and max(heights[0]) < _MAX_SMALLER_BOX_HEIGHT_RATIO * median(heights[1])


def _smaller_type_score(continues_note: bool) -> float:
    """Return the score for smaller type, which is higher where the lines could continue the last page's note."""
    return _Weight.SMALLER_TYPE + _Weight.SMALLER_TYPE_AFTER_UNFINISHED_NOTE * continues_note


def _type_score(notes: Sequence[Line], text: Sequence[Line], main: float, continues_note: bool) -> float:
    """Return the score from the size of the notes' type. `main` is the characters in a full line of the text."""
    if _has_lower_boxes(notes, text[-_TEXT_LINES_MEASURED:]):
        return _smaller_type_score(continues_note)
    size = _size_against(notes, main)
    if size is None:
        return _Weight.MANY_LINES_OF_UNKNOWN_SIZE if len(notes) > _NOTE_LINES_MEASURED else 0
    if size < _MIN_SMALLER_SIZE - _SMALLER_SIZE_TOLERANCE:
        if len(notes) <= _FEW_LINES:
            return 0
        return _Weight.SEVERAL_LINES_IN_MAIN_TYPE if len(notes) <= _SEVERAL_LINES else _Weight.MANY_LINES_IN_MAIN_TYPE
    is_smaller = size >= _MIN_SMALLER_SIZE
    continued = _Weight.SMALLER_TYPE_AFTER_UNFINISHED_NOTE if continues_note and is_smaller else 0
    if _returns_to_main_type(notes, main):
        return continued + _Weight.RETURNS_TO_MAIN_TYPE
    return continued + (_Weight.SMALLER_TYPE if is_smaller else _Weight.SLIGHTLY_SMALLER_TYPE)


def _returns_to_main_type(notes: Sequence[Line], main: float) -> bool:
    """Tell whether the last lines are in the main type again, so that the small type was a quotation."""
    ending = notes[-_ENDING_LINES_MEASURED:]
    size = _size_against(ending, main) if len(notes) > len(ending) else None
    return bool(size and size < _MAX_MAIN_SIZE and len(full_lines(ending)) >= _MIN_FULL_LINES_IN_ENDING)


def _is_called(note: str, text: Sequence[Line]) -> bool:
    """Tell whether the note's mark also stands after a word in the text above it."""
    numbered = _NUMBER.match(note) or _LISTED.match(note)
    mark = (numbered[1] or numbered[2]) if numbered else note.lstrip("(")[:1]
    if not numbered and not _SYMBOL.match(note):
        return False
    above = "\n".join([line.text for line in text[-_LINES_TRIED_FOR_CALL:]])
    if "*" in above:
        above = _OPENING_STARS.sub("", above)
    at = above.find(mark)
    while at > 0:
        before, after = above[max(0, at - 2) : at], above[at + len(mark) : at + len(mark) + 1]
        attached = before[-1] not in " \n" and not any(map(str.isdigit, before))
        if not after.isalnum() and (attached or not numbered):
            return True
        at = above.find(mark, at + 1)
    return False
