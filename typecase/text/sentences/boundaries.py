"""Finds where a block's sentences end: at Unicode's sentence terminals, and at the stops that the `Judge` accepts."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

import numpy as np
import polars as pl

from typecase.text.numbering import Keys
from typecase.text.sentences.abbreviations import BEFORE_NUMBERS
from typecase.text.sentences.joined import Joined
from typecase.text.sentences.judge import Judge, Word
from typecase.text.sentences.plain_stops import LONGEST_WORD, settle
from typecase.text.sentences.usage import OPENERS, Usage, word_in
from typecase.text.tokens import Codes, character_table, code_points

_LATIN_MARKS = ".!?…"
# Unicode's sentence terminals, with the Tibetan shad, which it does not count, and without the dot of a leader.
_TERMINAL = r"(?V1)[\p{Sentence_Terminal}\u0f0d\u0f0e--\u2024]"
_OWN_MARKS = {"ell": ";", "grc": ";", "hye": ":"}
_INWARD_GUILLEMETS = frozenset({"ces", "dan", "deu", "hrv", "hun", "slk", "slv"})
_CLOSERS = "”’)\\]}」』）》〉】〕*†‡¹²³⁰⁴-⁹_^■•"
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED}「『]")
# Japanese carries a quotation on into its sentence with a particle.
_PARTICLE = re.compile("と(?!ころ|ても|もかく|にかく)|って|など|[をがにのはでも](?![ぁ-ゖ])")
# '"Why?" Tom asked.'
_SPEAKER = re.compile(r"\w+ (?:[a-z]+ed|said|says|asks|thought)(?: [a-z]+ly)? ?[.,;]")
# Thai and Lao end a sentence with a space, and also put one between clauses and round names.
_THAI_SPACE = re.compile("(?<=[\u0e01-\u0e2e\u0e30-\u0e45\u0e47-\u0eff”]) (?=[\u0e01-\u0e44\u0e81-\u0ec4“]\\S{14})")
_MIN_THAI_SENTENCE_CHARACTERS = 60
_ROW_END = re.compile(r"\n(?:(?<=\d\n)|(?=\d+ \d))")
_LONGEST_LABEL = 16
_LONGEST_QUOTATION, _QUOTES_COUNTED = 2000, 24
_MAX_ABBREVIATION_LETTERS = 4
_DOTS_THAT_END = (2, 4)
_LAST_LATIN_1 = 0xFF
# A lost stop is not supposed after a word that is this short, or that the book uses this often.
_SHORT_WORD_LETTERS, _COMMON_WORD_USES = 3, 10
# A common opener opens at least so many sentences, and at least one in so many.
_MIN_OPENER_USES, _OPENINGS_PER_OPENER_USE = 3, 50
_MAX_OPENERS, _MAX_USES_PER_OPENING = 30, 3


class Boundaries:
    """The rules for where sentences end, fitted to the marks and words of one book."""

    def __init__(self, book: Joined, language: str, judge: Judge) -> None:
        self._book, self._judge, whole = book, judge, book.whole
        self._script_marks = "".join(map(chr, _terminals_in(book.codes)))
        self._other_marks = self._script_marks + _OWN_MARKS.get(language, "")
        self._stops = _stop_pattern(self._other_marks, language in _INWARD_GUILLEMETS)
        # Beside the danda or the ideographic stop, a dot is for abbreviations.
        own_stops = sum(whole.count(mark) for mark in self._script_marks if mark not in "؟？！")
        self._dots_abbreviate = own_stops > 0 and own_stops > whole.count(". ")
        # Each way to cut where there is no mark, after a pattern that a block must hold for it to apply.
        self._unmarked: list[tuple[str, Callable[[str], Iterable[int]]]] = [("\n", _row_ends)]
        if "\u0e32" in whole or "\u0eb2" in whole:
            self._unmarked.append(("[\u0e01-\u0ec4]", _thai_cuts))
        if openers := _commonest_openers(judge.usage):
            # Looking behind only after the word lets `re` skip from one capital to the next.
            unmarked = "|".join(rf"{word}(?<=[\w)] {word})" for word in openers)
            lost_stops = partial(self._lost_stops, re.compile(rf"(?:{unmarked}) (?=[a-zß-ÿа-яά-ώ])"))
            self._unmarked.append((rf"[^.,;:!?] (?:{'|'.join(openers)}) ", lost_stops))

    def cuts(self) -> Keys:
        """Return the offsets between the book's sentences, in no order."""
        book, cuts = self._book, [self._marked()]
        # The other kinds of cut are rare, and Polars is far quicker than `re` to rule a block out.
        blocks = pl.Series(book.texts, dtype=pl.String)
        for likely, find in self._unmarked:
            places = blocks.str.contains(likely).arg_true().to_list()
            cuts.append(book.offsets((place, list(find(book.texts[place]))) for place in places))
        return np.concatenate(cuts)

    def _marked(self) -> Keys:
        """Return the cuts that follow a punctuation mark."""
        book = self._book
        is_mark = np.zeros(len(book.codes), bool)
        for code in code_points(_LATIN_MARKS + self._other_marks):
            is_mark |= book.codes == code
        marks = np.flatnonzero(is_mark)
        ends, goes_on = settle(book, marks, self._judge)
        ends &= not self._dots_abbreviate
        sure, doubtful = marks[ends] + 1, marks[~ends & ~goes_on]
        owners = book.owners(doubtful)
        starts = book.starts[owners]
        openings = np.maximum(np.append(0, sure)[np.searchsorted(sure, doubtful, "right")], starts)
        cuts, read = [0], 0
        # A view yields its integers one by one, where a list of a long run of dots would fill the memory.
        columns = (each.data for each in (doubtful, owners, starts, openings))
        for mark, owner, start, opening in zip(*columns, strict=True):
            if mark >= read and (match := self._stops.match(text := book.texts[owner], mark - start)):
                read = start + match.end()
                if cut := self._cut_at(text, match, max(opening, cuts[-1]) - start):
                    cuts.append(start + cut)
        return np.append(sure, cuts)

    def _cut_at(self, text: str, match: re.Match[str], opened: int) -> int | None:
        """Return the cut after some marks, if they end the sentence that began at `opened`."""
        marks, closers, gap, lead, after = match.groups()
        if not after:
            return None
        start, cut = match.span()
        if marks[0] in self._script_marks or (not gap and _UNSPACED_LETTER.match(lead or after)):
            ends = _ends_unspaced(text, start, cut, marks)
        elif not after[0].isalnum() and not (gap and after[0] in "$£€§&"):
            ends = False
        elif marks == ".":
            ends = self._ends_at_stop(text, start, opened, closers, bool(gap or lead), after)
        else:
            ends = bool(gap or lead) and self._ends_at_mark(text, match)
        if not ends:
            return None
        return _cut_between(text, match) if closers or lead else cut

    def _ends_at_stop(self, text: str, stop: int, opened: int, closers: str, spaced: bool, after: str) -> bool:
        """Tell whether a single full stop ends the sentence that began at `opened`."""
        judge = self._judge
        # An abbreviation inside a sentence.
        if not (spaced or after[0].isupper()) or (after[0].islower() and judge.usage.capitalises):
            return False
        before = _token_before(text, stop)
        if closers and closers[-1] in '"”»“«' and after[0].isupper():
            return True
        if not judge.ends_sentence(before, after):
            return False
        if stop - opened < _LONGEST_LABEL and judge.kind(before) is not Word.ORDINARY:
            words = text[opened:stop].lstrip(OPENERS + " ").split()
            if len(words) < 2 or (len(words) == 2 and words[0].rstrip(".").lower() in BEFORE_NUMBERS):
                return False  # "3." and "Art. 3." belong to what they number.
        if self._dots_abbreviate and len(before) <= _MAX_ABBREVIATION_LETTERS and before.lower() == before.upper():
            return False
        # With no space it is "Amazon.Com" or "3.5", unless the OCR lost one.
        return spaced or (len(before) > 2 and judge.usage.opens_sentences(word_in(after)))

    def _ends_at_mark(self, text: str, match: re.Match[str]) -> bool:
        """Tell whether a question mark, an exclamation mark, an ellipsis or a dot leader ends a sentence."""
        marks, closers, _, lead, after = match.groups()
        usage = self._judge.usage
        if after[0].islower():
            return not usage.capitalises and not closers
        if not marks.strip(".… "):
            if after[0].isupper():
                return (
                    bool(closers or lead) or marks.count(".") in _DOTS_THAT_END or usage.opens_sentences(word_in(after))
                )
            return after[0].isalpha() and len(marks) != len("...")
        if closers[:1] in (")", "]") and text[match.start() - 1 : match.start()] in ("(", "["):
            return False
        if (closers and not lead) or lead == '" ':
            return usage.opens_sentences(word_in(after)) or not _SPEAKER.match(text, match.start(5))
        return True

    def _lost_stops(self, opener: re.Pattern[str], text: str) -> list[int]:
        """Return the cuts where a stop seems lost: before a word such as "The" that no mark precedes."""
        spaces = [match.start() - 1 for match in opener.finditer(text)] if len(text) > LONGEST_WORD else []
        return [space for space in spaces if self._could_end(text, space)]

    def _could_end(self, text: str, end: int) -> bool:
        """Tell whether the word before a lost stop is one that a sentence or a run-in heading might end in."""
        before = _token_before(text, end)
        if before.endswith(")") or before[-4:].isdigit():
            return len(before) > _SHORT_WORD_LETTERS
        return (
            len(before) > _SHORT_WORD_LETTERS
            and before.isalpha()
            and self._judge.usage.bare(before.lower()) < _COMMON_WORD_USES
        )


def _terminals_in(codes: Codes) -> list[int]:
    """Return the code points of the book's sentence terminals beyond Latin-1."""
    beyond_latin = codes[codes > _LAST_LATIN_1]
    return sorted(set(beyond_latin[character_table(_TERMINAL).take(beyond_latin, mode="clip")].tolist()))


@cache
def _stop_pattern(other_marks: str, inward_guillemets: bool) -> re.Pattern[str]:
    """Return a pattern with five groups: marks, what closes with them, the space, what opens next, and a token."""
    mark = f"[{_LATIN_MARKS}{other_marks}]"
    closing = "«‹" if inward_guillemets else "»›"
    closers = (
        rf"""[{_CLOSERS}"]|['“‘«»‹›](?![^\s.,;)”])|\ [”’)\]{closing}](?!\w)"""
        r"|(?<=[^\W\d]{3}\.)\d{1,2}(?=\ [A-Z])|\[\d{1,3}\]"  # The number of a footnote.
    )
    lead = rf"(?:[{re.escape(OPENERS)}]\ ?){{0,4}}+"
    marks = rf"{mark}(?!(?<=\d\.)\d)(?:\ ?{mark})*+"  # Not a decimal point.
    return re.compile(rf"({marks})((?:{closers})*+)(?=(\s*+)({lead})(\S{{0,{LONGEST_WORD}}}))")


def _commonest_openers(usage: Usage) -> list[str]:
    """Return the capitalised words that most often open the book's sentences."""
    fewest = max(_MIN_OPENER_USES, usage.openings.total() // _OPENINGS_PER_OPENER_USE)
    return [
        word
        for word, count in usage.openings.most_common(_MAX_OPENERS)
        if count >= fewest and len(word) > 1 and word.isalpha() and word.istitle()
        # A book that capitalises "He" for God, or runs its verse together, fails the second test.
        if usage.opens_sentences(word) and usage.bare(word) < _MAX_USES_PER_OPENING * count
    ]


def _row_ends(text: str) -> list[int]:
    return [match.start() for match in _ROW_END.finditer(text)]


def _cut_between(text: str, match: re.Match[str]) -> int:
    """Return where to cut within the quotes and dashes that lie between two sentences."""
    _, closers, gap, lead, _ = match.groups()
    cut = match.end(2)
    if lead.startswith(("—", "--")) and not gap:
        return cut + len(lead) - len(lead.lstrip("—-"))
    if lead[:2] == '" ' and not closers and _in_quotation(text, match.start(4)):
        return match.start(4) + 1
    if closers[-1:] == '"' and not gap and not lead and not _in_quotation(text, cut - 1):
        return cut - 1
    return cut


def _token_before(text: str, end: int) -> str:
    tokens = text[end - LONGEST_WORD if end > LONGEST_WORD else 0 : end].rsplit(None, 1)
    return tokens[-1] if tokens else ""


def _ends_unspaced(text: str, start: int, cut: int, marks: str) -> bool:
    """Tell whether a script's own marks, or Latin ones inside Chinese or Japanese, end a sentence."""
    if text[cut : cut + 1] in ("，", "、", ",", "،"):
        return False
    if marks[0] in ".…．":
        return marks[-1] == "。" or (marks in ".．" and bool(_UNSPACED_LETTER.match(text[start - 1 : start])))
    quoted = cut > start + len(marks) or marks[-1] in "!?！？"
    return not (quoted and _PARTICLE.match(text, cut))


def _in_quotation(text: str, position: int) -> bool:
    """Tell whether the straight quote at `position` closes a quotation. Old print spaces both kinds alike."""
    floor, closes = max(0, position - _LONGEST_QUOTATION), True
    for _ in range(_QUOTES_COUNTED):
        if (position := text.rfind('"', floor, position)) < 0:
            break
        spaced_before = position == 0 or text[position - 1].isspace()
        if spaced_before != text[position + 1].isspace():
            return closes == spaced_before
        closes = not closes
    return not closes


def _thai_cuts(text: str) -> Iterator[int]:
    opened = 0
    for match in _THAI_SPACE.finditer(text):
        if match.start() - opened >= _MIN_THAI_SENTENCE_CHARACTERS:
            opened = match.start()
            yield opened
