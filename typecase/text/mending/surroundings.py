"""What its surroundings say of each candidate at each place, and of the place as it stands."""

from dataclasses import dataclass

import numpy as np

from typecase.text.mending.candidates import Candidates
from typecase.text.mending.confusions import TALL_LETTERS
from typecase.text.mending.letters import Reals
from typecase.text.mending.neighbours import Neighbours, classes_of, ending_classes
from typecase.text.mending.places import Places
from typecase.text.mending.running_text import Gap, RunningText
from typecase.text.mending.search import PLACE
from typecase.text.mending.word_priors import WordPriors
from typecase.text.numbering import Keys, ranges
from typecase.text.tokens import code_points

_NAME = 5.0
"""How many times likelier than its spelling suggests an unknown word is to be right, if it may be a name."""
_FAMILIAR_WORD = 8.0
"""The pairs of words in one text are too few to overrule a familiar word as surely as they seem to."""
_USUAL_CAPITALS, _SUREST_CASE = 0.3, 0.99
# A word among foreign words or dialect is likelier to be one of them.
_STRANGE_NEIGHBOUR = 4.0
_PASSAGE_TOKENS, _USUAL_STRANGENESS = 40, 0.06
_LEFT_MISREAD = 3.0
_APOSTROPHES = code_points("'’")


@dataclass(frozen=True)
class Surroundings:
    """The places that have any candidate, and a choice for each of their candidates.

    Each fit is how many times likelier the surroundings make a reading than it is on average.
    """

    first: Keys
    last: Keys
    string: Keys
    fit_as_new_word: Reals
    """The fit of each place's token, as a word that the text has nowhere else."""
    fit_as_read: Reals
    caution: Reals
    attraction: Reals
    """How strongly the two words of a pair go together."""
    place: Keys
    candidate: Keys
    fit: Reals
    """Each choice's place, candidate and fit."""
    halves_attraction: Reals
    """How strongly the two words of each candidate go together."""
    capital_share: Reals
    """How often each word has a capital inside a sentence."""


def surroundings_of(
    text: RunningText, places: Places, priors: WordPriors, candidates: Candidates, likeliest: Keys, doubt: Reals
) -> Surroundings:
    """Return the fits, given each token's likeliest word so far and the chance that the token is misread."""
    counts = np.bincount(candidates.string, minlength=len(places.group))
    live = np.flatnonzero(counts[places.string])
    first, last, string = places.first[live], places.last[live], places.string[live]
    place = np.repeat(np.arange(len(live)), counts[string])
    candidate = ranges((counts.cumsum() - counts)[string], counts[string])

    endings = np.append(ending_classes(text.words), ending_classes(candidates.listed))
    classes = classes_of(endings, np.bincount(likeliest, minlength=len(endings)))
    neighbours = Neighbours(classes[likeliest], text.gaps, len(endings))
    opening, closing = text.word[first], text.word[last]

    has_capital = text.opens_with_capital[text.form]
    is_inside = text.is_inside_sentence
    inside, capitals = (
        np.bincount(text.word[each], minlength=len(endings)) for each in (is_inside, is_inside & has_capital)
    )
    capital_share = (capitals + _USUAL_CAPITALS) / (inside + 1)

    def case_fit(tokens: Keys, share: Reals) -> Reals:
        share = share.clip(1 - _SUREST_CASE, _SUREST_CASE)
        return np.where(is_inside[tokens], 2 * np.where(has_capital[tokens], share, 1 - share), 1)

    # A tall letter that is misread may look like a capital, or a capital like it.
    opening_edit = candidates.edits[candidate, 0]
    hides_case = (opening_edit[:, PLACE] == 0) & np.isin(opening_edit[:, 0], TALL_LETTERS)
    fit = neighbours.fit(
        first[place], last[place], classes[candidates.first[candidate]], classes[candidates.last[candidate]]
    )
    fit *= np.where(hides_case, 1, case_fit(first[place], capital_share[candidates.first[candidate]]))

    may_be_name = (is_inside[first] & has_capital[first] | text.is_in_capitals[text.form[first]]) & ~priors.is_familiar[
        opening
    ]
    own_share = (capitals[opening] - has_capital[first] + 1 / 2) / np.maximum(inside[opening], 1)
    is_counted = (classes[likeliest[first]] == classes[opening]) & (classes[likeliest[last]] == classes[closing])
    return Surroundings(
        first,
        last,
        string,
        neighbours.fit(first, last, endings[opening], endings[closing]) * np.where(may_be_name, _NAME, 1),
        neighbours.fit(first, last, classes[opening], classes[closing]) * case_fit(first, own_share),
        places.caution[live]
        * np.where(priors.is_familiar[opening] & (first == last), _FAMILIAR_WORD, 1)
        * _strangeness(text, priors, doubt, first, last),
        neighbours.attraction(classes[opening], classes[closing], is_counted),
        place,
        candidate,
        fit,
        neighbours.attraction(classes[candidates.first], classes[candidates.last]),
        capital_share,
    )


def _strangeness(text: RunningText, priors: WordPriors, doubt: Reals, first: Keys, last: Keys) -> Reals:
    """Return how many times likelier than usual an odd word is at each place, for the odd words around it."""
    is_strange = priors.is_strange[text.word_of_form] & (text.capitals == 0) & (text.specks == 0)
    strange = is_strange[text.form] * (1 - doubt)
    before = strange.take(first - 1, mode="clip") * (text.gaps[first] < Gap.STOP)
    after = strange.take(last + 1, mode="clip") * (text.gaps[last + 1] < Gap.STOP)

    # Unreadable words are strange too, but they are not repeated or listed, and drop no letter for an apostrophe.
    codes, _, stops = text.tokens
    elided = np.flatnonzero((text.gaps == Gap.QUOTE)[1:])
    elided = elided[np.isin(codes[stops[elided]], _APOSTROPHES)]
    dialect = strange * ((text.uses > 1) | priors.is_vouched_for)[text.word]
    dialect[elided] = 1
    total = np.append(0, dialect.cumsum())
    around = total.take(last + 1 + _PASSAGE_TOKENS, mode="clip") - total.take(first - _PASSAGE_TOKENS, mode="clip")
    density = (around - (total[last + 1] - total[first])) / (2 * _PASSAGE_TOKENS)
    # The worse the OCR, the more of the strange words are only misread.
    usual = _USUAL_STRANGENESS + _LEFT_MISREAD * doubt.mean()
    beside = (1 + _STRANGE_NEIGHBOUR * before * _USUAL_STRANGENESS / usual) * (
        1 + _STRANGE_NEIGHBOUR * after * _USUAL_STRANGENESS / usual
    )
    return np.asarray(beside * (1 + (density / usual) ** 3))
