"""Tells what OCR made of figures and specks from text, by the book's own words and with no dictionary."""

import re
from collections.abc import Sequence
from itertools import filterfalse, repeat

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
from ib_assets.layout.lines import Line, PageLayout, Texts, unclaimed
from typecase.text.numbering import distinct_texts
from typecase.text.vocabulary import Vocabulary, count_words, matching_form

# Two well-formed words side by side clear nearly every line of prose at once.
_PROSE = re.compile(r"[a-zà-ÿſа-яα-ω]{3}[,;]? [A-ZА-Я]?[a-zà-ÿſа-яα-ω]{3}")
# So do figures of two digits or more in a table.
_ONLY_FIGURES = r"^(?:[0-9](?:[.,:-]?[0-9])+(?: |$))+$"
_PUNCTUATION = ".,;:!?\"'“”‘’„«»()[]{}—–-*"
_FIGURE = re.compile(r"[$£€§№+±−]?\d[\d.,:/'°′″%½¼¾⅓⅔⅛–—-]*(?:[a-z]{1,2}|°)?")
_PARTS = re.compile(r"[-—–'’.,/]+")
_FORMULA = re.compile(r"[\w)\]²³'] ?[=≡≤≥≠→] ?[-−]?[\w(\[√∫∑]|[\w)] [+×÷±] [\w(]|[\w)][+×][\w(].*[+×()]|[√∫∑∞∂]")
_NEVER_IN_FORMULAS = re.compile(r"[■•«»\\^~]")
_LEADERS = r"\. ?(?:\. ?){3,}"
_SPEECH = re.compile(r"[\"“«„] ?[^\W\d_]+(?:[ ,'’-]{1,2}[^\W\d_]+)*[ .!?—…-]+[\"”»“]")
_SPACED_LETTERS = re.compile(r"(?:\b[^\W\d_] ){3}")
_CASELESS = regex.compile(r"[\p{Lo}\p{Lm}\p{M}]")
# Among other debris, a line has to be sounder to stay.
_LEAST_SOUND, _LEAST_SOUND_IN_FIGURE = 0.4, 0.6


def mark_debris(layouts: Sequence[PageLayout], every: Texts) -> None:
    bodies = [layout.body() for layout in layouts]
    words = count_words([line.text for body in bodies for line in body])
    doubtful = [line for line in unclaimed(every.lacking(f"{_PROSE.pattern}|{_ONLY_FIGURES}")) if not line.stated]
    soundness_of = dict(zip(doubtful, _soundness(Texts(doubtful).texts, words), strict=True))
    unsound = {line for line, own in soundness_of.items() if own < _LEAST_SOUND_IN_FIGURE}
    for body in filterfalse(unsound.isdisjoint, bodies):
        soundness = list(map(soundness_of.get, body, repeat(1.0)))
        for place in [place for place, own in enumerate(soundness) if own < _LEAST_SOUND_IN_FIGURE]:
            beside = soundness[max(0, place - 2) : place] + soundness[place + 1 : place + 3]
            in_figure = bool(beside) and sum(beside) / len(beside) < 0.3
            if not in_figure and soundness[place] >= _LEAST_SOUND:
                continue
            if not _belongs(body, place, in_figure) and not _is_letter_spaced(body[place].text, words):
                body[place].mark("debris", "few letters, and few words that the book uses elsewhere")


def is_formula(text: str) -> bool:
    return bool(_FORMULA.search(text)) and len(_NEVER_IN_FORMULAS.findall(text)) <= len(text) // 12


def _soundness(texts: pl.Series, words: Vocabulary) -> list[float]:
    """For each line, the share of its characters that lie in words or figures. A token is weighed once."""
    tokens = texts.str.head(400).str.replace_all(_LEADERS, " ").str.replace_all("\t", " ").str.split(" ")
    distinct, numbers = distinct_texts(tokens.explode())
    weights = np.array([_weigh(words, token) for token in distinct.to_list()]).reshape(-1, 2)[numbers]
    owners = np.repeat(np.arange(len(texts)), tokens.list.len())
    sound, whole = (np.bincount(owners, column, len(texts)) for column in weights.T)
    shares: list[float] = np.divide(sound, whole, out=np.zeros(len(texts)), where=whole > 0).tolist()
    return shares


def _weigh(words: Vocabulary, token: str) -> tuple[float, float]:
    """How many of the token's characters are sound, and of how many."""
    core = token.strip(_PUNCTUATION)
    size = len(core)
    if not core:
        return 0, len(token) / 2
    if not core.isascii() and 2 * len(_CASELESS.findall(core)) > size:
        return size, size  # Scripts without case may have no spaces either, so their words cannot be counted.
    if core.isalpha():
        return size * _word_soundness(core, words), size
    if _FIGURE.fullmatch(core):
        return size if size > 1 else 0.5, size
    return sum([(len(part) + 1) * _word_soundness(part, words) for part in _PARTS.split(core) if part]) * 0.9, size


def _word_soundness(word: str, words: Vocabulary) -> float:
    count = words[matching_form(word)]
    if len(word) <= 2:
        return 0.3 if len(word) == 1 and word.isalnum() else 0.8 if count > words.total / 1500 else 0.1
    formed = word.islower() or word.istitle() or word.isupper() or _is_headword(word)
    varied = len(set(word.lower())) > min(3, len(word) / 2)
    if count >= 2 and varied:
        return 1 if formed or len(word) > 3 else 0.3
    if not varied:
        return 0
    letters = sum(map(str.isalpha, word))
    if letters == len(word) and formed:
        return 1 if len(word) > 4 else 0.5
    # A long word with one misread character is still a word.
    return 0.6 if letters >= 5 and letters >= 0.8 * len(word) and sum(map(str.isupper, word[1:])) <= 1 else 0


def _is_headword(word: str) -> bool:
    """Dictionaries set a stem in capitals and its ending in small letters, and OCR reads small capitals either way."""
    return len(word) > 6 and word[:4].isupper()


def _is_letter_spaced(text: str, words: Vocabulary) -> bool:
    """A title whose letters the OCR took for words, as in `C A P V T. X I.`"""
    if not _SPACED_LETTERS.search(text):
        return False
    letters = matching_form(letters_of(text))
    spans = (
        (start, stop) for start in range(len(letters)) for stop in range(start + 5, min(len(letters), start + 15) + 1)
    )
    return any(words[letters[start:stop]] and 3 * (stop - start) >= len(letters) for start, stop in spans)


def _belongs(body: Sequence[Line], place: int, in_figure: bool) -> bool:
    """Whether a line with few words is still part of the text."""
    line = body[place]
    text = line.text
    if is_formula(text) or DIVISION.match(text) or CAPTION.match(text):
        return True
    above = body[place - 1] if place and body[place - 1].role == "body" else None
    below = body[place + 1] if place + 1 < len(body) else None
    alphanumeric = sum(map(str.isalnum, text[:400]))
    if above and not line.gap and alphanumeric and above.fill > 0.8 and _PROSE.search(above.text):
        wrapped = breaks_off(above.text) or ends_sentence(text)
        if ends_in_hyphen(above.text) or (wrapped and (alphanumeric > 1 or len(text) > 1)) or line.fill > 0.8:
            return True
    if in_figure:
        return False
    if not place and line.text[0].islower() and ends_sentence(text) and alphanumeric > 1:
        return True
    if sum(_is_figures(other.text) for other in (above, below) if other) and alphanumeric:
        return True
    return bool(_SPEECH.fullmatch(text) or (below and numbers_a_section(text, below.text)))


def _is_figures(text: str) -> bool:
    return 2 * sum(map(str.isdigit, text[:400])) > len(text[:400].replace(" ", ""))
