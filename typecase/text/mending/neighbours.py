"""How well a word fits the words on each side, judged by the pairs of words in the text itself."""

import numpy as np

from typecase.text.mending.letters import Reals
from typecase.text.mending.running_text import Bytes, Gap
from typecase.text.numbering import Keys, Mask, numbered
from typecase.text.tokens import WordList

_ENDINGS = 2039
_MIN_USES = 3
"""A word that is used less often is judged together with the other rare words that end like it."""
# A pair that was never seen fits a little worse than average, and far worse if chance would often have made it.
_DISCOUNT, _UNSEEN_FIT, _UNSEEN_SCALE, _BEST_FIT = 0.9, 0.6, 0.5, 100.0
_LEAST_CHANCE = 0.01  # This keeps one meeting of two rare words from counting as a habit.
_LAST_LETTER = 131


def ending_classes(words: WordList) -> Keys:
    """Return each word's class, by its last two letters."""
    last, before = (words.codes[words.stops - back].astype(np.int64) for back in (1, 2))
    return np.asarray(len(Gap) + (last * _LAST_LETTER + before) % _ENDINGS)


def classes_of(endings: Keys, uses: Keys) -> Keys:
    """Return each word's class: one of its own if it is used often enough, or else that of its ending."""
    return np.where(uses >= _MIN_USES, len(Gap) + _ENDINGS + np.arange(len(uses)), endings)


class Neighbours:
    """The pairs of classes that stand side by side in a text. A mark of punctuation has a class too."""

    def __init__(self, classes: Keys, gaps: Bytes, words: int) -> None:
        self._own, self._size = classes, len(Gap) + _ENDINGS + words
        is_space = gaps == Gap.SPACE
        self._before = np.where(is_space[:-1], np.roll(classes, 1), gaps[:-1])
        self._after = np.where(is_space[1:], np.roll(classes, -1), gaps[1:])
        closing = np.flatnonzero(~is_space[1:])
        lefts, rights = np.append(self._before, classes[closing]), np.append(classes, self._after[closing])
        self._pairs, numbers = numbered(lefts * self._size + rights)
        self._counts = np.bincount(numbers)
        self._lefts = np.bincount(lefts, minlength=self._size) + 1.0
        self._rights = (np.bincount(rights, minlength=self._size) + 1.0) / len(rights)

    def fit(self, first: Keys, last: Keys, opening: Keys, closing: Keys) -> Reals:
        """Return how many times likelier than usual some words are, in place of the tokens from `first` to `last`.

        `opening` and `closing` are the classes of the words' first and last.
        """
        left = self.attraction(self._before[first], opening, self._own[first] == opening)
        return left * self.attraction(closing, self._after[last], self._own[last] == closing)

    def attraction(self, left: Keys, right: Keys, counted: Mask | int = 0) -> Reals:
        """Return how many times more often than by chance one class follows another, less the `counted` occurrences."""
        by_chance = self._lefts[left] * self._rights[right]
        seen = self._pairs.look_up(left * self._size + right, self._counts, 0) - counted
        ratio = np.maximum(seen - _DISCOUNT, 0) / (by_chance + _LEAST_CHANCE) + _UNSEEN_FIT / (
            1 + by_chance / _UNSEEN_SCALE
        )
        return np.asarray(np.minimum(ratio, _BEST_FIT))
