"""The places in a text that may be mended: single tokens, and pairs of tokens that may be one broken word."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from typecase.text.mending.confusions import BROKEN_LETTERS, GAPS_IN_WORDS
from typecase.text.mending.letters import Reals, joined, word_list
from typecase.text.mending.running_text import Gap, RunningText
from typecase.text.mending.word_priors import WordPriors
from typecase.text.numbering import Keys, Mask, distinct, is_in
from typecase.text.spellings import Spellings
from typecase.text.tokens import SPACE, Codes, WordList, character_table, code_points, keys_of

_MIN_LETTERS, _MIN_LETTERS_AFTER_ELISION, _MIN_LETTERS_BEFORE_QUOTE, _MIN_LETTERS_WITH_FIGURE = 2, 4, 8, 4
_MAX_ABBREVIATION_LETTERS, _MAX_GAP, _MIN_LETTERS_AROUND_MARK = 4, 3, 4
# How many times likelier than usual an unknown word is to be right as it stands.
_IN_COMPOUND, _AFTER_APOSTROPHE, _BEFORE_FULL_STOP = 5.0, 10.0, 10.0
WITH_INNER_CAPITAL = 0.1
_MAX_FAMILIAR_FRAGMENT, _MAX_BROKEN_LETTERS = 3, 13
_APOSTROPHES, _DIGITS = code_points("'’ʼ᾽"), code_points("0123456789")


@dataclass(frozen=True)
class Places:
    """Runs of one or two tokens. A string is what one or more places read, and the text's forms come first."""

    first: Keys
    last: Keys
    string: Keys
    caution: Reals
    """How many times likelier than usual each place is to be right as it stands."""
    strings: WordList
    string_first: Keys
    string_last: Keys
    """The words of each string's first and last token."""
    group: Keys
    """Each string's word, or for a pair a number of its own. The places of a group are mostly right or wrong alike."""
    is_whole_word: Mask
    """Whether each string is a pair that spells one of the text's words."""
    gap_share: Reals
    """How often the marks inside each pair stand between two words, where a space counts as 1."""


def places_in(text: RunningText, priors: WordPriors) -> Places:
    """Return the places that may be mended. Figures, numerals, initials and elided words are not among them."""
    codes, starts, stops = text.tokens
    before, after = codes[starts - 1], codes[stops]
    at_figure, after_apostrophe = _among(before, _DIGITS) | _among(after, _DIGITS), _among(before, _APOSTROPHES)
    singles = np.flatnonzero(~(at_figure | _is_fixed(text, priors, after, after_apostrophe)))
    pairs, is_whole_word, gap_share = _pairs(text, priors, ~at_figure & ~after_apostrophe)
    read = WordList(codes, starts[pairs], stops[pairs + 1])
    pair_string, firsts = distinct(keys_of(read))
    forms = len(text.word_of_form)
    first = np.append(singles, pairs)

    caution = np.where(text.has_inner_capital, WITH_INNER_CAPITAL, 1.0)[text.form]
    caution[(text.gaps[:-1] == Gap.HYPHEN) | (after == ord("-")) & (codes[stops + 1] != ord("-"))] *= _IN_COMPOUND
    caution[after_apostrophe] *= _AFTER_APOSTROPHE
    caution[(after == ord(".")) & (stops - starts <= _MAX_ABBREVIATION_LETTERS)] *= _BEFORE_FULL_STOP
    return Places(
        first,
        np.append(singles, pairs + 1),
        np.append(text.form[singles], forms + pair_string),
        np.append(caution[singles], np.ones(len(pairs))),
        WordList(
            codes, np.append(text.forms.starts, read.starts[firsts]), np.append(text.forms.stops, read.stops[firsts])
        ),
        np.append(text.word_of_form, text.word[pairs[firsts]]),
        np.append(text.word_of_form, text.word[pairs[firsts] + 1]),
        np.append(text.word_of_form, len(text.word_keys) + np.arange(len(firsts))),
        np.append(np.zeros(forms, bool), is_whole_word[firsts]),
        np.append(np.ones(forms), gap_share[firsts]),
    )


def _among(codes: Codes, marks: Codes) -> Mask:
    table = np.zeros(marks.max() + 2, bool)
    table[marks] = True
    return table.take(codes, mode="clip")


def _is_fixed(text: RunningText, priors: WordPriors, after: Codes, after_apostrophe: Mask) -> Mask:
    """Tell which tokens stay whatever they look like."""
    _, starts, stops = text.tokens
    sizes, form_sizes = stops - starts, text.forms.sizes
    is_numeral = is_in(text.word_keys, _roman_numerals())[text.word_of_form] & ~text.has_inner_capital
    is_symbol = (text.specks > 0) & (form_sizes < _MIN_LETTERS_WITH_FIGURE) & text.opens_with_capital
    fixed = ((form_sizes < _MIN_LETTERS) | is_numeral | is_symbol)[text.form]
    fixed |= after_apostrophe & (sizes < _MIN_LETTERS_AFTER_ELISION)

    elided = np.flatnonzero(_among(after, _APOSTROPHES))
    goes_on = text.gaps[elided + 1] == Gap.APOSTROPHE
    fixed[elided[~_is_possessive(text, elided) & (goes_on | (sizes[elided] < _MIN_LETTERS_BEFORE_QUOTE))]] = True

    # The halves of a word that has kept the hyphen of a line's end are not words themselves.
    hyphened = np.flatnonzero(text.gaps[1:-1] == Gap.HYPHEN)
    whole = joined(text.words.chosen(text.word[hyphened]), text.words.chosen(text.word[hyphened + 1]))
    halves = hyphened[is_in(keys_of(whole), text.word_keys) | priors.is_listed(whole)]
    fixed[halves] = fixed[halves + 1] = True
    return np.asarray(fixed)


def _is_possessive(text: RunningText, tokens: Keys) -> Mask:
    """Tell which of the tokens are followed by an apostrophe and a lone s."""
    codes, starts, stops = text.tokens
    start, stop = starts.take(tokens + 1, mode="clip"), stops.take(tokens + 1, mode="clip")
    return np.asarray((text.gaps[tokens + 1] == Gap.APOSTROPHE) & (stop - start == 1) & (codes[start] == ord("s")))


def _pairs(text: RunningText, priors: WordPriors, is_free: Mask) -> tuple[Keys, Mask, Reals]:
    """Return the first token of each pair that may be one word.

    With them come whether the two spell a word of the text, and what share of all gaps are like the one between them.
    """
    codes, starts, stops = text.tokens
    sizes = starts[1:] - stops[:-1]
    is_spaced = (sizes == 1) & (codes[stops[:-1]] == SPACE)
    is_free = is_free[:-1] & (text.capitals == 0)[text.form[1:]]
    others = np.flatnonzero(~is_spaced & is_free & (sizes <= _MAX_GAP))
    gaps = keys_of(WordList(codes, stops[others], starts[others + 1]))
    with_letter = keys_of(WordList(codes, stops[others] - 1, starts[others + 1]))
    is_marked = is_in(gaps, keys_of(word_list(GAPS_IN_WORDS))) | is_in(
        with_letter, keys_of(word_list(list(BROKEN_LETTERS)))
    )
    # Short runs of letters between full stops are abbreviations, such as "a.m." and "a.s.o."
    letters, ends_in_stop = stops[others + 1] - starts[others] - sizes[others], codes[stops[others + 1]] == ord(".")
    is_abbreviation = (letters < _MIN_LETTERS_AROUND_MARK) | ends_in_stop & (letters < 2 * _MIN_LETTERS_AROUND_MARK)
    # Hebrew writes its abbreviations with a quotation mark.
    is_abbreviation |= character_table(r"\p{Hebrew}").take(codes[starts[others]], mode="clip")
    is_marked &= ~_is_possessive(text, others) & ~(
        is_abbreviation & (text.gaps[others + 1] >= Gap.COMMA) & (sizes[others] == 1)
    )
    marked, kind = others[is_marked], distinct(gaps[is_marked])[0]

    spaced = np.flatnonzero(is_spaced & is_free)
    pairs = np.append(spaced, marked)
    shares = np.append(np.ones(len(spaced)), np.bincount(kind)[kind] / len(starts))
    left, right = text.word[pairs], text.word[pairs + 1]
    spellings = Spellings(text.lower, text.words.starts, text.words.sizes)
    is_whole_word = is_in(spellings.joined_keys(left, right), spellings.keys())
    sizes, is_word = spellings.sizes, priors.is_familiar & (spellings.sizes > _MAX_FAMILIAR_FRAGMENT)
    has_fragment = priors.may_be_fragment[left] | priors.may_be_fragment[right]
    is_short = ~is_word[left] & ~is_word[right] & (sizes[left] + sizes[right] <= _MAX_BROKEN_LETTERS)
    chosen = is_whole_word | has_fragment & is_short
    chosen[len(spaced) :] = True
    return pairs[chosen], is_whole_word[chosen], shares[chosen]


@cache
def _roman_numerals() -> Keys:
    units = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "iiii", "ij", "iij", "vij", "viij"]
    tens, hundreds = ([each.translate(str.maketrans("ivx", signs)) for each in units[:10]] for signs in ("xlc", "cdm"))
    return keys_of(word_list([hundred + ten + unit for hundred in hundreds[:4] for ten in tens for unit in units][1:]))
