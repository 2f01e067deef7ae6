"""Tells what OCR made of figures and specks from text, by the book's own words and with no dictionary."""

import re
from collections.abc import Sequence
from itertools import chain, filterfalse, repeat

import numpy as np
import polars as pl
import regex  # type: ignore[import-untyped]

from ib_assets.layout.cues import (
    CAPTION,
    DIVISION,
    breaks_off,
    ends_in_hyphen,
    ends_sentence,
    letters_of,
    numbers_a_section,
)
from ib_assets.layout.lines import FULL_FILL, Line, PageLayout, Texts, unclaimed
from typecase.text.numbering import distinct_texts
from typecase.text.vocabulary import Vocabulary, count_words, matching_form

# Two well-formed words side by side clear nearly every line of prose at once.
_PROSE = re.compile(r"[a-zà-ÿſа-яα-ω]{3}[,;]? [A-ZА-Я]?[a-zà-ÿſа-яα-ω]{3}")
# Figures of two digits or more clear the lines of a table in the same way.
_ONLY_FIGURES = r"^(?:[0-9](?:[.,:-]?[0-9])+(?: |$))+$"
_PUNCTUATION = ".,;:!?\"'“”‘’„«»()[]{}—–-*"
_FIGURE = re.compile(r"[$£€§№+±−]?\d[\d.,:/'°′″%½¼¾⅓⅔⅛–—-]*(?:[a-z]{1,2}|°)?")
_PARTS = re.compile(r"[-—–'’.,/]+")
_FORMULA = re.compile(r"[\w)\]²³'] ?[=≡≤≥≠→] ?[-−]?[\w(\[√∫∑]|[\w)] [+×÷±] [\w(]|[\w)][+×][\w(].*[+×()]|[√∫∑∞∂]")
_OPERATOR = re.compile("[=≡≤≥≠→+×÷±√∫∑∞∂]")  # Every formula has one, and this alone is far quicker to look for.
_NEVER_IN_FORMULAS = re.compile(r"[■•«»\\^~]")
_LEADERS = r"\. ?(?:\. ?){3,}"
_SPEECH = re.compile(r"[\"“«„] ?[^\W\d_]+(?:[ ,'’-]{1,2}[^\W\d_]+)*[ .!?—…-]+[\"”»“]")
_SPACED_LETTERS = re.compile(r"(?:\b[^\W\d_] ){3}")
_CASELESS = regex.compile(r"[\p{Lo}\p{Lm}\p{M}]")
# A line's soundness is the share of its characters that lie in words or figures. Among debris, it needs more to stay.
_MIN_SOUNDNESS, _MIN_SOUNDNESS_IN_FIGURE = 0.4, 0.6

_MAX_SOUNDNESS_AROUND_FIGURE = 0.3  # A line lies in a figure if its neighbours' mean is lower.
_MIN_FORMULA_CHARACTERS_PER_STRAY = 12
_CHARACTERS_JUDGED = 400
_COMMON_WORD_ONCE_IN = 1500  # A word is common if it occurs more than once in this many words.
_MAX_DISTINCT_LETTERS_IN_NOISE = 3
_MAX_SHORT_MIXED_CASE_LETTERS = 3
_MAX_SHORT_SEEN_ONCE_LETTERS = 4
_MIN_MISREAD_WORD_LETTERS = 5
_MIN_MISREAD_WORD_LETTER_SHARE = 0.8
_MIN_HEADWORD_LETTERS = 7
_HEADWORD_STEM_LETTERS = 4
_MIN_SPACED_WORD_LETTERS = 5
_MAX_SPACED_WORD_LETTERS = 15
_MAX_SPACED_LINE_IN_WORD_LENGTHS = 3


class _Soundness:
    """How far each doubtful kind of token counts as text, from 0 to 1."""

    LONE_DIGIT = 0.5
    LONE_LETTER = 0.3
    COMMON_TWO_LETTERS = 0.8
    RARE_TWO_LETTERS = 0.1
    SHORT_IN_MIXED_CASE = 0.3
    SHORT_AND_SEEN_ONCE = 0.5
    MISREAD_WORD = 0.6
    PART_OF_COMPOUND = 0.9


def mark_debris(layouts: Sequence[PageLayout], all_lines: Texts) -> None:
    """Mark the unclaimed lines that hold too few words or figures to be text."""
    bodies = [layout.body() for layout in layouts]
    words = count_words([line.text for body in bodies for line in body])
    doubtful = [line for line in unclaimed(all_lines.lacking(f"{_PROSE.pattern}|{_ONLY_FIGURES}")) if not line.stated]
    soundness_of = dict(zip(doubtful, _soundness(Texts(doubtful).texts, words), strict=True))
    unsound = {line for line, own in soundness_of.items() if own < _MIN_SOUNDNESS_IN_FIGURE}
    for body in filterfalse(unsound.isdisjoint, bodies):
        soundness = list(map(soundness_of.get, body, repeat(1.0)))
        for place in [place for place, own in enumerate(soundness) if own < _MIN_SOUNDNESS_IN_FIGURE]:
            beside = soundness[max(0, place - 2) : place] + soundness[place + 1 : place + 3]
            in_figure = bool(beside) and sum(beside) / len(beside) < _MAX_SOUNDNESS_AROUND_FIGURE
            if not in_figure and soundness[place] >= _MIN_SOUNDNESS:
                continue
            if not _belongs_to_text(body, place, in_figure) and not _is_letter_spaced(body[place].text, words):
                body[place].mark("debris", "few letters, and few words that the book uses elsewhere")


def is_formula(text: str) -> bool:
    """Tell whether a line holds mathematical operators, and few of the marks that only specks give."""
    return (
        bool(_OPERATOR.search(text) and _FORMULA.search(text))
        and len(_NEVER_IN_FORMULAS.findall(text)) <= len(text) // _MIN_FORMULA_CHARACTERS_PER_STRAY
    )


def _soundness(texts: pl.Series, words: Vocabulary) -> list[float]:
    """Return, for each line, the share of its characters that lie in words or figures. A token is weighed once."""
    tokens = texts.str.head(_CHARACTERS_JUDGED).str.replace_all(_LEADERS, " ").str.replace_all("\t", " ").str.split(" ")
    distinct, numbers = distinct_texts(tokens.explode())
    weighed = chain.from_iterable([_sound_characters(words, token) for token in distinct.to_list()])
    weights = np.fromiter(weighed, np.float64).reshape(-1, 2)[numbers]
    owners = np.repeat(np.arange(len(texts)), tokens.list.len())
    sound, whole = (np.bincount(owners, column, len(texts)) for column in weights.T)
    shares: list[float] = np.divide(sound, whole, out=np.zeros(len(texts)), where=whole > 0).tolist()
    return shares


def _sound_characters(words: Vocabulary, token: str) -> tuple[float, float]:
    """Return how many of a token's characters are sound, and how many it counts for in all."""
    core = token.strip(_PUNCTUATION)
    size = len(core)
    if not core:
        return 0, len(token) / 2
    if not core.isascii() and 2 * len(_CASELESS.findall(core)) > size:
        return size, size  # Scripts without case may have no spaces either, so their words cannot be counted.
    if core.isalpha():
        return size * _word_soundness(core, words), size
    if _FIGURE.fullmatch(core):
        return size if size > 1 else _Soundness.LONE_DIGIT, size
    in_parts = sum([(len(part) + 1) * _word_soundness(part, words) for part in _PARTS.split(core) if part])
    return in_parts * _Soundness.PART_OF_COMPOUND, size


def _word_soundness(word: str, words: Vocabulary) -> float:
    """Return how far a token counts as a word, from 0 to 1, by its shape and how often the book uses it."""
    count = words[matching_form(word)]
    if len(word) <= 2:
        if len(word) == 1 and word.isalnum():
            return _Soundness.LONE_LETTER
        is_common = count > words.total / _COMMON_WORD_ONCE_IN
        return _Soundness.COMMON_TWO_LETTERS if is_common else _Soundness.RARE_TWO_LETTERS
    formed = word.islower() or word.istitle() or word.isupper() or _is_headword(word)
    distinct = len(set(word.lower()))
    if distinct <= _MAX_DISTINCT_LETTERS_IN_NOISE and 2 * distinct <= len(word):
        return 0
    if count >= 2:
        return 1 if formed or len(word) > _MAX_SHORT_MIXED_CASE_LETTERS else _Soundness.SHORT_IN_MIXED_CASE
    letters = len(word) if word.isalpha() else sum(map(str.isalpha, word))
    if letters == len(word) and formed:
        return 1 if len(word) > _MAX_SHORT_SEEN_ONCE_LETTERS else _Soundness.SHORT_AND_SEEN_ONCE
    # A long word with one misread character is still a word.
    is_mostly_letters = letters >= _MIN_MISREAD_WORD_LETTERS and letters >= _MIN_MISREAD_WORD_LETTER_SHARE * len(word)
    return _Soundness.MISREAD_WORD if is_mostly_letters and sum(map(str.isupper, word[1:])) <= 1 else 0


def _is_headword(word: str) -> bool:
    """Tell whether a long word opens in capitals, as a dictionary's headword does.

    Dictionaries set a stem in capitals and its ending in small letters, and OCR reads small capitals either way.
    """
    return len(word) >= _MIN_HEADWORD_LETTERS and word[:_HEADWORD_STEM_LETTERS].isupper()


def _is_letter_spaced(text: str, words: Vocabulary) -> bool:
    """Tell whether a line is a title whose letters the OCR took for words, as in `C A P V T. X I.`"""
    if not _SPACED_LETTERS.search(text):
        return False
    letters = matching_form(letters_of(text))
    spans = (
        (start, stop)
        for start in range(len(letters))
        for stop in range(start + _MIN_SPACED_WORD_LETTERS, min(len(letters), start + _MAX_SPACED_WORD_LETTERS) + 1)
    )
    return any(
        words[letters[start:stop]] and _MAX_SPACED_LINE_IN_WORD_LENGTHS * (stop - start) >= len(letters)
        for start, stop in spans
    )


def _belongs_to_text(body: Sequence[Line], place: int, in_figure: bool) -> bool:
    """Tell whether a line with few words is still part of the text."""
    line = body[place]
    text = line.text
    if is_formula(text) or DIVISION.match(text) or CAPTION.match(text):
        return True
    above = body[place - 1] if place and body[place - 1].role == "body" else None
    below = body[place + 1] if place + 1 < len(body) else None
    alphanumeric = sum(map(str.isalnum, text[:_CHARACTERS_JUDGED]))
    if above and not line.gap and alphanumeric and above.fill > FULL_FILL and _PROSE.search(above.text):
        wrapped = breaks_off(above.text) or ends_sentence(text)
        if ends_in_hyphen(above.text) or (wrapped and (alphanumeric > 1 or len(text) > 1)) or line.fill > FULL_FILL:
            return True
    if in_figure:
        return False
    if not place and line.text[0].islower() and ends_sentence(text) and alphanumeric > 1:
        return True
    if alphanumeric and ((above and _is_figures(above.text)) or (below and _is_figures(below.text))):
        return True
    return bool(_SPEECH.fullmatch(text) or (below and numbers_a_section(text, below.text)))


def _is_figures(text: str) -> bool:
    """Tell whether most of a line's characters are digits."""
    return 2 * sum(map(str.isdigit, text[:_CHARACTERS_JUDGED])) > len(text[:_CHARACTERS_JUDGED].replace(" ", ""))
