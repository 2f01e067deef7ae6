"""How often each of a text's words would be expected in it, if it had not been seen there."""

import numpy as np

from typecase.text.mending.letter_model import count_letters, likelihoods
from typecase.text.mending.letters import Reals, sums
from typecase.text.mending.lexicon import Lexicon
from typecase.text.mending.running_text import RunningText
from typecase.text.numbering import Mask
from typecase.text.tokens import WordList, keys_of

# The lexicon counts as a further text of this many words, and this share of the text's own length.
_LEXICON_WORDS, _LEXICON_SHARE = 2000.0, 0.15
_SAMPLE_SHARE, _LEAST_SAMPLE_WORDS = 0.15, 100_000
_UNLISTED_TRUST = 0.1  # Other volumes have their misreadings too.
# Lists are full of rare short strings that are initials and codes in today's text, and seldom words in print.
_SHORT_LETTERS, _SHORT_TRUST = 3, 0.3
_COMMON, _FAMILIAR, _RARE, _VERY_RARE = 1e-4, 1e-5, 2e-6, 3e-7
"""Shares of running text."""
_MAX_FRAGMENT_LETTERS, _MAX_FRAGMENT_USES, _LETTER_WORD_SHARE = 4, 2, 0.002
_WITHOUT_LIST = 8.0
"""With no list, most of a word's inflections and variants are unknown, and so a new word is the likelier."""
_EXPECTED = 0.01
_UNEXPECTED, _LEAST_NEW_WORDS = 1e-3, 50
_BEYOND_MENDING = 3e-7
"""The least weight of any string as it stands, since it may be a misreading of a word that no search would find."""


class WordPriors:
    """What the lexicon, and the spelling of other words, say of each of a text's words."""

    def __init__(self, text: RunningText, lexicon: Lexicon) -> None:
        self._text, self.listed = text, lexicon.listed
        self.has_list = self.listed.has_words
        sizes, uses = text.words.sizes, text.uses
        weight = _LEXICON_WORDS + _LEXICON_SHARE * len(text.word)
        self.list_weight = weight * (1 - _SAMPLE_SHARE)
        self._share = share = self.listed.shares.of(keys_of(text.words, True))
        # The sample may hold this very text, which must not vouch for itself.
        elsewhere = np.maximum(lexicon.sampled.of(text.word_keys) - uses, 0) / (
            lexicon.sample_size + _LEAST_SAMPLE_WORDS
        )
        self.is_vouched_for = (share > 0) | (elsewhere > 0)
        self.is_in_list = share > 0
        self.has_speck = np.zeros(len(uses), bool)
        self.has_speck[text.word_of_form[text.specks > 0]] = True
        self.is_familiar = share > _FAMILIAR
        self.is_strange = (share < _RARE) & (elsewhere < _FAMILIAR) & (sizes > 1) & self.has_list
        self.may_hide_long_s = np.zeros(len(uses), bool)
        if text.has_f_for_long_s and self.has_list:
            count = np.cumsum(text.lower == ord("f"))
            self.may_hide_long_s = (count[text.words.stops - 2] > count[text.words.starts - 1]) & (share < _VERY_RARE)
        self.is_strange &= ~self.may_hide_long_s
        self.is_lone_letter = (sizes == 1) & (uses < _LETTER_WORD_SHARE * len(text.word))
        self.may_be_fragment = (
            self.is_lone_letter
            | (uses <= _MAX_FRAGMENT_USES) & (share < _VERY_RARE)
            | (sizes <= _MAX_FRAGMENT_LETTERS) & (share < _FAMILIAR) & (self.has_list | (uses <= _MAX_FRAGMENT_USES))
        )
        by_list = share * np.where((sizes <= _SHORT_LETTERS) & (share < _COMMON), _SHORT_TRUST, 1)
        by_sample = elsewhere * np.where((share == 0) & self.has_list, _UNLISTED_TRUST, 1)
        self._by_lexicon = self.list_weight * by_list + weight * _SAMPLE_SHARE * by_sample
        # Spelling adds next to nothing to what is expected of the others.
        self._rare = rare = np.flatnonzero(self._by_lexicon < _EXPECTED)
        self._by_listed_spelling = likelihoods(text.words.chosen(rare), self.listed.letters, np.zeros(len(rare), bool))

    def is_listed(self, words: WordList) -> Mask:
        return self.listed.shares.of(keys_of(words, True)) > _VERY_RARE

    def expected_uses(self, rightly_read: Reals, *, trusts_single_uses: bool) -> Reals:
        """Return each word's expected uses, given how many of its tokens seem rightly read.

        A word that no lexicon has is expected as often as the text brings in new words that are spelt so.
        """
        text, rare = self._text, self._rare
        is_sound = (rightly_read >= 1 / 2) & (trusts_single_uses | (self._share > _VERY_RARE) | (text.uses > 1))
        is_sound &= ~self.has_speck & ~self.may_hide_long_s
        spelling = self._by_listed_spelling
        if trusts_single_uses or not self.has_list:
            own = likelihoods(text.words.chosen(rare), count_letters(text.words.chosen(is_sound)), is_sound[rare])
            spelling = (own + spelling) / 2 if self.has_list else own * _WITHOUT_LIST
        new_words = (
            rightly_read[(text.uses == 1) & (self._by_lexicon < _UNEXPECTED) & ~self.may_hide_long_s].sum()
            + _LEAST_NEW_WORDS
        )
        return self._by_lexicon + sums(rare, new_words * spelling, len(text.uses)) + _BEYOND_MENDING
