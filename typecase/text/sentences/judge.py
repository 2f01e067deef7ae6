"""Decides whether a full stop ends a sentence, given the words on its two sides and the habits of the book."""

import re
from collections.abc import Collection
from enum import Enum, auto
from functools import cache
from typing import TYPE_CHECKING

import regex  # type: ignore[import-untyped]

from typecase.text.sentences.abbreviations import BEFORE_NUMBERS, COMMON, ROMAN, TITLES
from typecase.text.sentences.usage import OPENERS, Usage, word_in

if TYPE_CHECKING:
    from nupunkt import PunktParameters

# Languages that write "the third" as "3.".
_ORDINAL_LANGUAGES = frozenset(
    "bos ces dan deu ekk est eus fao fin gsw hrv hun isl lav ltz lvs nds nno nob nor pol slk slv srp tur".split()  # noqa: SIM905
)
_INITIAL = regex.compile(r"\p{L}\p{M}*")
_DOTTED = regex.compile(r"(?:(?:\p{L}\p{M}*){1,3}\.-?)+(?:\p{L}\p{M}*){1,2}")
_NO_VOWEL = re.compile("[B-DF-HJ-NP-TV-XZb-df-hj-np-tv-xz][b-df-hj-np-tv-xz]{1,4}")
_LAST_PART = re.compile(r"[^—(\[/]*$")
YEAR_DIGITS, _MAX_ORDINAL_DIGITS = 4, 3
_COMMON_WORD_USES = 20
# The longest unlisted word that may be an abbreviation before a number.
_MAX_LABEL_LETTERS, _MAX_CAPITALISED_LABEL_LETTERS = 3, 4


class Word(Enum):
    """The kind of word that stands before a full stop."""

    ORDINARY = auto()
    TITLE = auto()
    INITIAL = auto()
    ABBREVIATION = auto()
    NUMBER = auto()
    ORDINAL = auto()


class Judge:
    """Settles the plain cases by rule, and puts the doubtful ones to the book's Nupunkt model."""

    def __init__(self, language: str, abbreviations: Collection[str], usage: Usage, learnt: "PunktParameters") -> None:
        from nupunkt import PunktSentenceTokenizer

        self.usage = usage
        self._ordinals = language in _ORDINAL_LANGUAGES
        self._abbreviations = COMMON.union(abbreviations)
        self._learnt = learnt
        learnt.sent_starters = {word for word in learnt.sent_starters if usage.opens_sentences(word.title())}
        self._punkt = PunktSentenceTokenizer(learnt, include_common_abbrevs=False)
        self.kind = cache(self._kind)
        self._punkt_breaks = cache(self._ask_punkt)

    def ends_sentence(self, before: str, after: str) -> bool:
        """Tell whether a full stop ends a sentence.

        `before` is the token up to the stop, and `after` the next one from its first letter or digit.
        """
        kind, first = self.kind(before), after[0]
        if first.islower():
            return kind is Word.ORDINARY and not self.usage.capitalises
        if first.isdigit():
            if kind is Word.NUMBER:
                return len(before) == YEAR_DIGITS and not after.endswith(".")  # A year, and no list of verses or pages.
            return kind is Word.ORDINARY and not self._takes_numbers(before.lstrip(OPENERS))
        if kind is Word.ORDINARY:
            return not (after[-1] in ".," and ROMAN.fullmatch(after[:-1]) and self._takes_numbers(before))
        if kind is Word.NUMBER:
            return True
        if kind is Word.TITLE or not first.isupper() or after[1:2] == ".":
            return False
        word = word_in(after)
        if not self.usage.opens_sentences(word):
            return False
        if (
            kind is Word.INITIAL
            and word not in self.usage.openings
            and self.usage.bare(word.lower()) < _COMMON_WORD_USES
        ):
            return False  # "J. Long" is a name, though the book has the word "long".
        return self._punkt_breaks(before.lstrip(OPENERS).lower(), word)

    def _ask_punkt(self, before: str, word: str) -> bool:
        from nupunkt.core.constants import ORTHO_BEG_UC, ORTHO_MID_LC

        # One misread capital spoils Nupunkt's own record of a word's case, so the book's counts replace it.
        self._learnt.ortho_context[word.lower()] = ORTHO_BEG_UC | ORTHO_MID_LC
        return self._punkt.text_contains_sentbreak(f"{before}. {word}")

    def _takes_numbers(self, word: str) -> bool:
        """Tell whether the word may be an abbreviation that a number follows, such as "vol"."""
        if word.lower() in BEFORE_NUMBERS:
            return True
        short = len(word) <= (_MAX_CAPITALISED_LABEL_LETTERS if word.istitle() else _MAX_LABEL_LETTERS)
        return short and word.isalpha() and not word.isupper() and not self.usage.bare(word)

    def _kind(self, token: str) -> Word:
        word = token.lstrip(OPENERS)
        if not word.isalnum() and (part := _LAST_PART.search(word)):
            word = part.group()
        if word[-1:].isdigit():
            day = word.replace("–", "-").rpartition("-")[2]
            return Word.ORDINAL if self._ordinals and day.isdigit() and len(day) <= _MAX_ORDINAL_DIGITS else Word.NUMBER
        if word in TITLES:
            return Word.TITLE
        if (len(word) == 1 or not word.isalpha()) and _INITIAL.fullmatch(word):
            return Word.INITIAL if not word.islower() else Word.ABBREVIATION
        if "." in word and _DOTTED.fullmatch(word):
            return Word.INITIAL if word.isupper() else Word.ABBREVIATION
        if ROMAN.fullmatch(word):
            return Word.ORDINAL
        if word.lower() in self._abbreviations or _NO_VOWEL.fullmatch(word):
            # Another book's abbreviation may be a word in this one.
            return Word.ABBREVIATION if self.usage.bare(word) <= 2 * self.usage.dotted(word) else Word.ORDINARY
        return Word.ORDINARY
