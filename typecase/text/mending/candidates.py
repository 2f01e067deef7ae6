"""The words that each string of a text may have been in print."""

from dataclasses import dataclass

import numpy as np

from typecase.text.mending.confusions import ErrorRates, edit
from typecase.text.mending.letters import Reals
from typecase.text.mending.places import WITH_INNER_CAPITAL, Places
from typecase.text.mending.running_text import Gap, RunningText
from typecase.text.mending.search import MAX_EDITS, PLACE, PRINTED, Channel, Edits, search
from typecase.text.mending.trie import Trie, build_trie, halves
from typecase.text.mending.word_priors import WordPriors
from typecase.text.numbering import Keys, Mask, distinct, is_in
from typecase.text.tokens import WordList, keys_of

_LEAST_ODDS = 0.002
"""A candidate must have these odds against the string as it stands, before its neighbours are weighed."""
_LEAST_LISTED_ODDS = 0.2
_LEAST_WEIGHT, _LEAST_PAIR_WEIGHT = 3e-7, 1e-8
"""These bound the search for a string that is like no word at all."""
_SUSPECT_USES, _SHORT_SUSPECT_USES, _SHORT_LETTERS = 0.02, 1.0, 3
"""A word that is expected less often than this is searched for with every edit."""
_HABITUAL_RATE = 1.5e-4
"""Known words, and pairs, are searched for only with the confusions that are this frequent."""
_OCCASIONAL_RATE = 5e-5
"""The same, for unknown words that are looked up in the list."""
_ONLY_MARKS = np.inf  # A channel always has the confusions that hold a space or a mark.
_MIN_TARGET_USES, _MIN_HALF_USES = 1.0, 3
_BROKEN_WEIGHT = 1e-6
"""A pair that is less likely than this as two words may have lost a letter where it broke."""
_MAX_USES_TO_CUT = 2.0

_Found = tuple[Keys, Keys, Edits]


@dataclass(frozen=True)
class Candidates:
    """Readings of the strings, in their order. A reading is one word, or two that have lost their space."""

    string: Keys
    first: Keys
    last: Keys
    """Each reading's words. Those of `listed` are numbered after the text's own."""
    is_two_words: Mask
    edits: Edits
    listed: WordList
    """The words that only the lexicon has."""
    listed_uses: Reals


@dataclass(frozen=True)
class Expectations:
    """What is believed of each of the text's words."""

    prior: Reals
    as_misread: Reals
    """Its weight as the word that another was misread for."""
    as_read: Reals
    """Its weight as it stands."""


class Finder:
    """Searches for the readings of a text's strings, each as far as its weight as it stands makes worth while."""

    def __init__(
        self, text: RunningText, places: Places, priors: WordPriors, words: Expectations, rates: ErrorRates
    ) -> None:
        self._text, self._places, self._priors, self._rates = text, places, priors, rates
        forms, first = len(text.word_of_form), places.string_first
        self._is_pair = is_pair = np.arange(len(first)) >= forms
        self._is_used = np.bincount(places.string, minlength=len(first)) > 0

        as_read = np.minimum(words.as_read, words.prior) if rates.has_rule else words.as_read
        as_pair = words.as_read[first] * words.as_read[places.string_last] * places.gap_share / len(text.word)
        self._stands = np.where(is_pair, as_pair, as_read[first])
        self._stands[:forms] *= np.where(text.has_inner_capital, WITH_INNER_CAPITAL, 1)
        least = np.where(is_pair, _LEAST_PAIR_WEIGHT, _LEAST_WEIGHT)
        self._floors = np.maximum(_LEAST_ODDS * self._stands, least)
        self._listed_floors = np.maximum(_LEAST_LISTED_ODDS * self._stands, least) / priors.list_weight

        is_odd = words.prior[first] < np.where(
            places.strings.sizes <= _SHORT_LETTERS, _SHORT_SUSPECT_USES, _SUSPECT_USES
        )
        is_odd[:forms] |= text.has_inner_capital
        self._is_suspect = is_odd & self._is_used & ~is_pair

        is_target = (words.as_misread > _MIN_TARGET_USES) | priors.is_vouched_for
        is_target &= ~(priors.is_lone_letter | priors.has_speck | priors.may_hide_long_s)
        self._trie = build_trie(text.words, words.as_misread * is_target)

    def first(self) -> Candidates:
        """Return readings of the unknown and broken words, with guesses at edits that no table has."""
        places, rates = self._places, self._rates
        # A guess would take an apostrophe or a hyphen for a speck.
        is_broken = self._is_pair & (self._stands < _BROKEN_WEIGHT)
        is_broken[places.string[np.isin(self._text.gaps[places.last], (Gap.APOSTROPHE, Gap.HYPHEN))]] = False
        own = [
            self._in(self._trie, rates.channel(may_guess=True), self._is_suspect, self._floors),
            self._in(self._trie, rates.channel(_ONLY_MARKS), places.is_whole_word, self._floors),
            self._in(
                self._trie, rates.channel(_ONLY_MARKS, may_guess=True), is_broken, self._floors.clip(_LEAST_WEIGHT)
            ),
        ]
        return self._with_cuts(own, [self._in_list(_OCCASIONAL_RATE, self._is_suspect & rates.has_rule)])

    def again(self, earlier: Candidates) -> Candidates:
        """Return the earlier readings, and those that the confusions learnt since then give for any string."""
        kept = ~earlier.is_two_words & (earlier.first < len(self._text.uses))
        own = [
            self._in(self._trie, self._rates.channel(_HABITUAL_RATE), self._is_used, self._floors),
            (earlier.string[kept], earlier.first[kept], earlier.edits[kept]),
        ]
        is_known = self._is_used & ~self._is_suspect
        return self._with_cuts(
            own, [self._in_list(_HABITUAL_RATE, is_known), self._in_list(_OCCASIONAL_RATE, self._is_suspect)]
        )

    def _in(self, trie: Trie, channel: Channel, chosen: Mask, floors: Reals) -> _Found:
        which = np.flatnonzero(chosen)
        owners, targets, edits = search(
            trie, channel, self._places.strings.chosen(which), self._text.lower, floors[which]
        )
        return which[owners], targets, edits

    def _in_list(self, least_rate: float, chosen: Mask) -> _Found:
        channel = self._rates.channel(least_rate, is_strict=True)
        return self._in(self._priors.listed.trie, channel, chosen, self._listed_floors)

    def _with_cuts(self, own: list[_Found], listed: list[_Found]) -> Candidates:
        text, forms = self._text, len(self._text.word_of_form)
        may_cut = (self._is_suspect & (self._stands < _MAX_USES_TO_CUT))[:forms] & ~text.is_in_capitals
        cuts = _cut(text, self._trie, may_cut)
        return _gathered(text, self._places, self._priors, _concatenated(own), _concatenated(listed), cuts)


def _concatenated(found: list[_Found]) -> _Found:
    """Return what several searches found. Of two ways from a string to one word, the first is kept."""
    strings, words, edits = map(np.concatenate, zip(*found, strict=True))
    firsts = distinct(strings << 32 | words)[1]
    return strings[firsts], words[firsts], edits[firsts]


def _cut(text: RunningText, trie: Trie, may_cut: Mask) -> tuple[Keys, Keys, Keys, Edits]:
    """Return the forms that are two of the text's common words, the two, and the edit that lost the space."""
    forms = np.flatnonzero(may_cut)
    cuts = halves(trie.nodes, text.words.chosen(text.word_of_form[forms]))
    owners, first, last = cuts[(text.uses[cuts[:, 1:]] >= _MIN_HALF_USES).all(axis=1)].T
    edits = np.zeros((len(owners), MAX_EDITS, PLACE + 1), np.uint32)
    edits[:, 0] = edit(" ", "")
    edits[:, 0, PLACE] = text.words.sizes[first]
    return forms[owners], first, last, edits


def _gathered(
    text: RunningText,
    places: Places,
    priors: WordPriors,
    own: _Found,
    listed: _Found,
    cut: tuple[Keys, Keys, Keys, Edits],
) -> Candidates:
    is_other = own[1] != places.group[own[0]]
    if text.has_f_for_long_s:
        # The f in such a text's own words may be a misreading too.
        is_other &= priors.is_in_list[own[1]] | ~(own[2][..., PRINTED] == ord("f")).any(axis=(1, 2))
    is_new = ~is_in(keys_of(priors.listed.words.chosen(listed[1])), keys_of(text.words, True))
    new_words, numbers = np.unique(listed[1][is_new], return_inverse=True)
    words = np.append(own[1][is_other], len(text.uses) + numbers)
    strings = np.concatenate([own[0][is_other], listed[0][is_new], cut[0]])
    order = np.argsort(strings, kind="stable")
    return Candidates(
        strings[order],
        np.append(words, cut[1])[order],
        np.append(words, cut[2])[order],
        order >= len(words),
        np.concatenate([own[2][is_other], listed[2][is_new], cut[3]])[order],
        priors.listed.words.chosen(new_words),
        priors.list_weight * priors.listed.trie.weights[new_words],
    )
