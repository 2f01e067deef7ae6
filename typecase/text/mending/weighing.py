"""Weighs each candidate against the text as it stands, and learns the text's rates of error from the outcome.

Weights are expected numbers of uses. No word vouches for itself: whatever a group of places added to a word's uses or
to a confusion's rate is taken out again before that group is judged.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, gammaln  # type: ignore[import-untyped]

from typecase.text.mending.candidates import Candidates
from typecase.text.mending.confusions import ErrorRates, is_long_s
from typecase.text.mending.letters import Reals, sums
from typecase.text.mending.places import Places
from typecase.text.mending.running_text import RunningText
from typecase.text.mending.search import MAX_EDITS, PLACE, PRINTED, READ
from typecase.text.mending.surroundings import Surroundings
from typecase.text.mending.word_priors import WordPriors
from typecase.text.numbering import Keys, distinct

DISCOUNT = 0.7
"""What is taken off a word's uses to predict a further one, since so many words come only once."""
_PASSES = 3
# Words inflect at their ends, and old spelling doubles letters freely, so such edits are less often misreadings.
_AT_WORD_END, _DOUBLING, _FINAL_LONG_S = 0.2, 0.05, 0.001
_LEAST_RIGHT_SHARE = 0.1
_MIN_USES_WITH_NEIGHBOURS = 3
_MAX_FIXED_SHARE, _FIXED_PENALTY = 0.3, 3.0


@dataclass(frozen=True)
class Beliefs:
    """What is believed of a text so far."""

    rightly_read: Reals
    """How many tokens of each word are rightly read."""
    misread_from: Reals
    """How many other tokens each word was misread as."""
    doubt: Reals
    """The chance that each token is misread."""
    likeliest: Keys
    """Each token's likeliest word, among the text's own."""
    rates: ErrorRates


def rising_mean(first: Reals, count: Reals) -> Reals:
    """Return the geometric mean of `count` numbers that rise by one from `first`: the weight of a word as it recurs."""
    return np.asarray(np.exp((gammaln(first + count) - gammaln(first)) / count))


class Scales:
    """The choices at each place, with all that stays the same while they are weighed."""

    def __init__(
        self,
        text: RunningText,
        places: Places,
        priors: WordPriors,
        prior: Reals,
        candidates: Candidates,
        around: Surroundings,
    ) -> None:
        self._text, self._candidates, self._around = text, candidates, around
        self._prior = np.append(prior, candidates.listed_uses)
        self._opening, self._closing = text.word[around.first], text.word[around.last]
        self._is_pair = around.last > around.first
        uses = np.bincount(places.group[places.string], minlength=places.group.max() + 1).astype(float)
        free, uses[: len(prior)] = uses.copy(), text.uses
        self._group, self._candidate_group = places.group[around.string], places.group[candidates.string]
        self._uses, self._candidate_uses, self._groups = uses[self._group], uses[self._candidate_group], len(uses)
        self._forms = np.bincount(places.group)[self._group]
        self._with_candidates = np.bincount(self._group)[self._group]
        self._free = free[self._group]
        self._same_word = distinct(self._candidate_group * len(self._prior) + candidates.first)[0]

        # A string that looks no more like a word than the one that was read is a poor guess at what was printed.
        is_unknown = ~np.append(priors.is_vouched_for, np.ones(len(candidates.listed_uses), bool))[candidates.first]
        spelling = np.minimum(self._prior[candidates.first] / prior[places.string_first[candidates.string]], 1)
        self._factor = np.where(is_unknown, spelling, 1)
        self._factor *= np.where(candidates.is_two_words, around.halves_attraction / len(text.word), 1)
        self._places, self._has_list = places, priors.has_list

    def weighed(self, beliefs: Beliefs) -> tuple[Reals, Beliefs]:
        """Return the chance of each choice, and the beliefs that follow from those."""
        text, candidates, around, words = self._text, self._candidates, self._around, len(self._text.uses)
        rates, confusion = beliefs.rates.including(candidates.edits)
        factor = self._factor * self._edit_factors(rates, confusion)
        same_confusion = distinct((self._candidate_group[:, None] * len(rates.errors) + confusion).ravel())[0]
        rightly_read, misread_from = beliefs.rightly_read, np.append(beliefs.misread_from, 0 * candidates.listed_uses)
        chosen = sums(
            around.candidate,
            (beliefs.doubt[around.first] * ~self._is_pair)[around.place]
            * (beliefs.likeliest[around.first[around.place]] == candidates.first[around.candidate]),
            len(factor),
        )
        for _ in range(_PASSES):
            uses = misread_from + np.append(rightly_read, 0 * candidates.listed_uses)
            own = sums(self._same_word, chosen)[self._same_word]
            weight = np.maximum(uses[candidates.first] - own - DISCOUNT, 0) + self._prior[candidates.first]
            own = sums(same_confusion, chosen.repeat(MAX_EDITS))[same_confusion].reshape(confusion.shape)
            once, recurring = rates.chances(confusion, own, self._candidate_uses)
            scale = factor * np.where(candidates.is_two_words, uses[candidates.last], 1)
            recurring *= scale * rising_mean(weight, self._candidate_uses)
            chances = self._chances(once * scale * weight, recurring, weight, rightly_read, chosen)

            chosen, doubt = (
                sums(around.candidate, chances, len(factor)),
                self._by_token(sums(around.place, chances)),
            )
            touched = np.flatnonzero(doubt)
            rightly_read = np.maximum(text.uses - sums(text.word[touched], doubt[touched], words), 0)
            misread_from = sums(candidates.first, chosen, len(uses))
            misread_from += sums(candidates.last, chosen * candidates.is_two_words, len(uses))
            rates = rates.learnt(confusion, chosen)
        likeliest = text.word.copy()
        likely = np.flatnonzero((chances > 1 / 2) & (candidates.first[around.candidate] < words))
        likeliest[around.last[around.place[likely]]] = candidates.last[around.candidate[likely]]
        likeliest[around.first[around.place[likely]]] = candidates.first[around.candidate[likely]]
        return chances, Beliefs(rightly_read, misread_from[:words], doubt, likeliest, rates)

    def _edit_factors(self, rates: ErrorRates, confusion: Keys) -> Reals:
        """Return how much less likely each candidate's edits are for their places in the word."""
        edits, lower = self._candidates.edits, self._text.lower
        strings = self._places.strings.chosen(self._candidates.string)
        printed, read = (edits[..., PRINTED] > 0).sum(axis=-1), (edits[..., READ] > 0).sum(axis=-1)
        start = strings.starts[:, None] + edits[..., PLACE]
        at_end = (start + read == strings.stops[:, None]) & (confusion > 0)
        letter = np.maximum(edits[..., 0], edits[..., 2])
        is_doubling = (printed + read == 1) & ((lower[start - 1] == letter) | (lower[start + read] == letter))
        factors = np.select(
            [at_end & is_long_s(edits), is_doubling, at_end & ~rates.is_alike[confusion]],
            [_FINAL_LONG_S, _DOUBLING * self._has_list, _AT_WORD_END],
            1,
        )
        return np.asarray(factors.prod(axis=1))

    def _chances(self, once: Reals, recurring: Reals, weight: Reals, rightly_read: Reals, chosen: Reals) -> Reals:
        """Return each choice's chance, from its candidate's weight as one misreading and as a recurring one."""
        around, is_pair, uses = self._around, self._is_pair, self._uses
        place, candidate, prior = around.place, around.candidate, self._prior[self._opening]
        # A string that recurs is mostly the same word each time.
        share = (chosen + 1) / (sums(self._candidates.string, chosen)[self._candidates.string] + 1)
        by_once = once[candidate] * around.fit
        by_recurring = (recurring * np.where(self._candidate_uses >= _MIN_USES_WITH_NEIGHBOURS, share, 1))[
            candidate
        ] * around.fit

        # Either the string is no word and every use of it is misread, or it is a word and only some are.
        no_word = np.where(is_pair, 0, self._is_no_word(recurring, weight))
        expected_errors = sums(self._candidate_group, once, self._groups)[self._group] / self._forms
        as_word = np.maximum(uses - 1 - expected_errors, np.maximum(1, _LEAST_RIGHT_SHARE * uses)) + prior
        as_word = (
            np.where(is_pair, self._as_two_words(once, rightly_read), as_word) * around.fit_as_read * around.caution
        )
        as_new_word = prior * around.fit_as_new_word * around.caution
        chances = by_recurring * (no_word / (sums(place, by_recurring) + as_new_word))[place]
        chances += by_once * ((1 - no_word) / (sums(place, by_once) + as_word))[place]

        # A token is either mended alone or joined to one neighbour.
        joined = self._by_token(sums(place, chances) * is_pair)
        first, last = joined[around.first], joined[around.last]
        return np.asarray(
            chances * np.where(is_pair, 1 / np.maximum(np.maximum(first, last), 1), np.maximum(1 - first, 0))[place]
        )

    def _is_no_word(self, recurring: Reals, weight: Reals) -> Reals:
        """Return for each place the chance that all the other uses of its string are misreadings."""
        around, uses, judged, prior = self._around, self._uses, self._with_candidates, self._prior[self._opening]
        # A misreading that recurs would make its own neighbours usual for the right word too.
        share = ((self._candidate_uses - 1) / (self._candidate_uses + weight))[around.candidate]
        fit = around.fit + share * (around.fit_as_read[around.place] - around.fit)
        stands = np.where(uses >= _MIN_USES_WITH_NEIGHBOURS, around.fit_as_read, around.fit_as_new_word)
        odds = np.log(sums(around.place, recurring[around.candidate] * fit) / stands + np.finfo(float).tiny)
        others = sums(self._group, odds)[self._group] - odds - gammaln(prior + (judged - 1)) + gammaln(prior)
        others -= sums(self._group, np.log(around.caution))[self._group] / judged
        unexplained = (judged < (1 - _MAX_FIXED_SHARE) * uses) * _FIXED_PENALTY * np.log(uses)
        return np.where(uses == 1, 1, expit(others - unexplained))

    def _as_two_words(self, once: Reals, rightly_read: Reals) -> Reals:
        """Return the weight of each pair as two words, each either right or misread."""
        around = self._around
        misread = self._by_token(sums(around.place, once[around.candidate]) * ~self._is_pair)
        opening, closing = (
            np.maximum(rightly_read[words] - 1, 0) + self._prior[words] + misread[tokens]
            for words, tokens in ((self._opening, around.first), (self._closing, around.last))
        )
        return np.asarray(
            opening * closing * around.attraction * self._places.gap_share[around.string] / len(self._text.word)
        )

    def _by_token(self, values: Reals) -> Reals:
        """Return for each token the sum of the values of the places that hold it."""
        around, is_pair = self._around, self._is_pair
        return sums(
            np.append(around.first, around.last[is_pair]), np.append(values, values[is_pair]), len(self._text.word)
        )
