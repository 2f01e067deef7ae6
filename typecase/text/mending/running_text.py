"""A text as a run of words, each with what stands between it and the next."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property

import numpy as np
from numba import njit
from numpy.typing import NDArray

from typecase.text.mending.letters import Reals, folded, sums
from typecase.text.numbering import Keys, Mask, distinct, ranges
from typecase.text.tokens import Codes, WordList, character_table, code_points, keys_of

Bytes = NDArray[np.uint8]


class Gap(IntEnum):
    """What stands between two words."""

    SPACE = 0
    HYPHEN = 1
    APOSTROPHE = 2
    COMMA = 3
    STOP = 4
    FIGURE = 5
    QUOTE = 6
    BREAK = 7


_OTHER, _LETTER, _CAPITAL, _SPECK, _DIGIT = range(5)
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_MAX_SPECKS = 2
_MOSTLY = 0.7
_LATIN_LETTERS = 0x250
_MARGIN = "\n\n"
_GAPS = {" ": Gap.SPACE, ".!?": Gap.STOP, "\n": Gap.BREAK, "0123456789": Gap.FIGURE, "\"“”„«»'‘’:": Gap.QUOTE}
_HYPHENS, _APOSTROPHES = tuple(map(ord, "-‐⸗¬=")), tuple(map(ord, "'’ʼ᾽`"))
_OPENING_SPECKS = tuple(map(ord, "^\\"))


@dataclass(frozen=True)
class RunningText:
    """A text's tokens in order. A form is a token's exact spelling, and a word is that without regard to case."""

    text: str
    """The text, with margins of line breaks. The text that was given starts at `offset`."""
    offset: int
    lower: Codes
    tokens: WordList
    gaps: Bytes
    """The `Gap` before each token, and after the last."""
    form: Keys
    """Each token's form."""
    forms: WordList
    capitals: Keys
    specks: Keys
    """How many of each form's characters are capitals, and how many are not letters."""
    word_of_form: Keys
    words: WordList
    word_keys: Keys

    @cached_property
    def word(self) -> Keys:
        """Return each token's word."""
        return self.word_of_form[self.form]

    @cached_property
    def uses(self) -> Reals:
        """Return how many tokens each word has."""
        return sums(self.word_of_form, self.form_uses)

    @cached_property
    def has_f_for_long_s(self) -> bool:
        """Tell whether f outnumbers s inside words, as it does where OCR reads long s as f."""
        return self.inside_words("f") > self.inside_words("sſ")

    @cached_property
    def has_long_s(self) -> bool:
        return self.inside_words("ſ") > self.inside_words("s")

    def inside_words(self, letters: str) -> float:
        """Return how often any of the Latin letters stands before the end of a word."""
        return float(self._letters_inside[code_points(letters)].sum())

    @cached_property
    def _letters_inside(self) -> Reals:
        sizes = self.forms.sizes - 1
        letters = self.forms.codes[ranges(self.forms.starts, sizes)].clip(max=_LATIN_LETTERS).astype(np.int64)
        return sums(letters, np.repeat(self.form_uses, sizes), _LATIN_LETTERS)

    @cached_property
    def form_uses(self) -> Reals:
        return np.bincount(self.form).astype(float)

    @cached_property
    def opens_with_capital(self) -> Mask:
        return np.asarray(_kinds().take(self.forms.codes[self.forms.starts], mode="clip") == _CAPITAL)

    @cached_property
    def is_in_capitals(self) -> Mask:
        return (self.capitals > 1) & (self.capitals > _MOSTLY * (self.forms.sizes - self.specks))

    @cached_property
    def has_inner_capital(self) -> Mask:
        return (self.capitals > self.opens_with_capital) & ~self.is_in_capitals

    @cached_property
    def is_inside_sentence(self) -> Mask:
        """Tell of which tokens the first letter's case says something about the word."""
        return np.asarray((self.gaps[:-1] < Gap.STOP) & ~self.is_in_capitals[self.form])


def running_text(given: str) -> RunningText:
    text = f"{_MARGIN}{given}{_MARGIN}"
    codes = code_points(text)
    lower, tokens = folded(codes), WordList(codes, *_tokens(codes, _kinds()))
    form, firsts = distinct(keys_of(tokens))
    forms = tokens.chosen(firsts)
    lowered = WordList(lower, forms.starts, forms.stops)
    keys = keys_of(lowered)
    word_of_form, firsts = distinct(keys)
    gaps, (capitals, specks) = _gaps(tokens, _gap_table()), _count_kinds(forms, _kinds())
    words = lowered.chosen(firsts)
    return RunningText(
        text, len(_MARGIN), lower, tokens, gaps, form, forms, capitals, specks, word_of_form, words, keys[firsts]
    )


@cache
def _kinds() -> Bytes:
    kinds = character_table(r"[\p{L}\p{M}]").astype(np.uint8)
    kinds[character_table(r"\p{Lu}")] = _CAPITAL
    kinds[character_table(f"[{_UNSPACED}]")] = _OTHER
    kinds[code_points("^\\|~{}<>■•$%£€!\ufffd")] = _SPECK
    kinds[code_points("0123456789")] = _DIGIT
    return kinds


@cache
def _gap_table() -> Bytes:
    table = np.full(0x2100, Gap.COMMA, np.uint8)
    for marks, gap in _GAPS.items():
        table[code_points(marks)] = gap
    return table


@njit(cache=True, nogil=True)
def _tokens(codes: Codes, kinds: Bytes) -> tuple[Keys, Keys]:
    """Return where each run of letters starts and stops. A speck or a figure between letters belongs to the run."""
    starts, stops = np.empty(len(codes) // 2 + 1, np.int64), np.empty(len(codes) // 2 + 1, np.int64)
    count, at, top = 0, 0, len(kinds) - 1
    while at < len(codes):
        if not _LETTER <= kinds[min(codes[at], top)] <= _CAPITAL:
            at += 1
            continue
        starts[count], last = at - (codes[at - 1] in _OPENING_SPECKS), at
        while kinds[min(codes[at], top)] != _OTHER and at - last <= _MAX_SPECKS + 1:
            if kinds[min(codes[at], top)] <= _CAPITAL:
                last = at
            at += 1
        stops[count] = at = last + 1
        count += 1
    return starts[:count].copy(), stops[:count].copy()


@njit(cache=True, nogil=True)
def _count_kinds(forms: WordList, kinds: Bytes) -> tuple[Keys, Keys]:
    capitals, specks = np.zeros(len(forms.starts), np.int64), np.zeros(len(forms.starts), np.int64)
    for form in range(len(capitals)):
        for code in forms.codes[forms.starts[form] : forms.stops[form]]:
            capitals[form] += kinds[min(code, len(kinds) - 1)] == _CAPITAL
            specks[form] += kinds[min(code, len(kinds) - 1)] >= _SPECK
    return capitals, specks


@njit(cache=True, nogil=True)
def _gaps(tokens: WordList, table: Bytes) -> Bytes:
    """Return the kind of each gap: that of a lone hyphen or apostrophe, or else of its weightiest mark."""
    count, codes = len(tokens.starts), tokens.codes
    gaps = np.zeros(count + 1, np.uint8)
    for gap in range(count + 1):
        start, stop = tokens.stops[gap - 1] if gap else 0, tokens.starts[gap] if gap < count else len(codes)
        if stop - start == 1 and codes[start] in _HYPHENS:
            gaps[gap] = Gap.HYPHEN.value
        elif stop - start == 1 and codes[start] in _APOSTROPHES:
            gaps[gap] = Gap.APOSTROPHE.value
        else:
            for at in range(start, stop):
                gaps[gap] = max(gaps[gap], table[min(codes[at], len(table) - 1)])
    return gaps
