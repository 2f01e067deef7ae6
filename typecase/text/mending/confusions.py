"""The letters that OCR takes for others, and how often one text's OCR did so."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import permutations, product
from typing import Self

import numpy as np
from scipy.special import gammaln  # type: ignore[import-untyped]

from typecase.text.mending.letters import Reals, sums, unaccented
from typecase.text.mending.look_alikes import OFTEN, SOMETIMES, readings_in
from typecase.text.mending.running_text import RunningText
from typecase.text.mending.search import MAX_EDITS, PLACE, PRINTED, READ, Channel, Edits
from typecase.text.numbering import ABSENT, Keys, Mask, Numbering, distinct, numbered, ranges
from typecase.text.tokens import SPACE, Codes, character_table

TALL_LETTERS = tuple(map(ord, "fhkltw"))
"""Small letters, mostly tall ones, that are often misread as capitals."""

GAPS_IN_WORDS = (*'.,;:/&"', '" ', "- ", *(f"-{quote}{space}" for quote in "'\"‘“«" for space in ("", " ")))
"""Marks that may stand inside a word: a speck, or a line's hyphen with the quotation mark that opens the next line."""
BROKEN_LETTERS = {"i'": "r", "i’": "r", "i-": "r", "j'": "y", "v'": "w", "u'": "w", "w'": "w"}
_BROKEN_LETTERS = {"v ": "w", "v/": "w", "v,": "w", "v.": "w", "i.": "r"}
_MINIMS = {"i": 1, "r": 1, "n": 2, "u": 2, "m": 3}
"""Letters that are made of short upright strokes, and how many each has. OCR often parts those in the wrong places."""
# Spelling varies in these between periods, printers and dialects, so they are never taken for misreadings.
_SPELLING_PAIRS = (
    "uv ij iy ck cq sz cz cs fv dt vw uw gj kq cg ae ai ao au ei eu ey ou oi mn её еѣ иі ий еэ ао ия ея фѳ"
)
_SPELLING_LETTERS = "acehouъь"

_OFTEN_RATE, _SOMETIMES_RATE, _ACCENT_RATE, _SPECK_RATE = 5e-4, 1e-4, 5e-5, 1e-5
_SPACE_RATE, _MINIM_RATE = 1e-4, 1e-5
_OTHER_RATE, _OTHER_DOUBLE_RATE, _SPELLING_RATE = 3e-6, 1e-7, 1e-12
_SHAPE_WEIGHT, _OTHER_WEIGHT = 2.0, 0.05
"""How many misreadings the expected rate counts as. The fewer, the sooner a text's own rate takes its place."""
_LEAST_CHANCES, _HALF_TRUSTED_ERRORS = 100.0, 0.5
_MIN_SIGHTINGS = 1.5
"""A confusion that is not in the tables is sought in its own right once this many different words show it."""
_USUAL_MISREAD_WORDS, _NOISE_WEIGHT, _LEAST_NOISE, _MOST_NOISE = 0.003, 5, 0.1, 5.0
_USUAL_S_SHARE = 0.75
"""The share of s among the letters s and f that do not end a word, which is about this or more in most languages."""
_REGULAR_SHARE = 0.5
_FACTORS = np.array([1, 0x1E3779B97F4A7C15, 0x42B2AE3D27D4EB4F, 0x165667B19E3779F9, 0x27D4EB2F165667C5])


class _PrintedLetters:
    """How often a text has each small letter, capital and pair of letters."""

    def __init__(self, text: RunningText) -> None:
        places, uses = ranges(text.forms.starts, text.forms.sizes), np.repeat(text.form_uses, text.forms.sizes)
        letters = text.lower[places].astype(np.int64)
        singles = np.where(_is_capital(text.forms.codes[places]), -letters, letters)
        self._numbering, numbers = numbered(np.append(singles, letters + _FACTORS[1] * text.lower[places + 1]))
        self._counts = sums(numbers, np.tile(uses, 2))
        self._final_s = text.uses[text.lower[text.words.stops - 1] == ord("s")].sum()
        # Where nearly every long s is an f, too few words stand beside their right spelling to show how common that is.
        f, s = text.inside_words("f"), text.inside_words("sſ")
        self.long_s_errors = max(_USUAL_S_SHARE * (f + s) - s, 0.0) * text.has_f_for_long_s
        self.letters, self.words = float(uses.sum()), len(text.word)

    def chances(self, edits: Edits) -> Reals:
        """Return at how many places each edit could have happened."""
        first, second = edits[:, 0].astype(np.int64), edits[:, 1].astype(np.int64)
        was_capital = _is_capital(edits[:, 2]) & (second == 0) & ~np.isin(first, TALL_LETTERS)
        counts = self._numbering.look_up(np.where(was_capital, -first, first + _FACTORS[1] * second), self._counts, 0)
        counts = np.maximum(counts - self._final_s * is_long_s(edits), 0)
        return np.select([first == 0, first == SPACE], [self.letters, self.words], counts)


@dataclass(frozen=True)
class ErrorRates:
    """Distinct confusions, and what one text shows of each. The first stands for no edit at all."""

    printed: _PrintedLetters
    edits: Edits
    usual: Reals
    """The rate in a text of ordinary quality, as a share of the places at which it could happen."""
    places: Reals
    """At how many places in the text it could have happened."""
    errors: Reals
    sightings: Reals
    """How often it seems to have happened, and in how many different words."""
    noise: float = 1.0
    """How many times more misread words the text has than one of ordinary quality."""

    @classmethod
    def expected_of(cls, text: RunningText) -> Self:
        """Return the rates to expect of a text before any error has been found in it."""
        printed, edits = _PrintedLetters(text), np.vstack([np.zeros(PLACE + 1, np.uint32), _tables()[1]])
        errors = np.where(is_long_s(edits), printed.long_s_errors, 0.0)
        return cls(printed, edits, _usual_rates(edits), printed.chances(edits), errors, np.zeros(len(edits)))

    @cached_property
    def is_alike(self) -> Mask:
        """Tell in which confusions the letters look alike."""
        return self.usual >= _SPECK_RATE

    @property
    def has_rule(self) -> bool:
        """Tell whether some letter is misread so regularly that a word may be misread every time it is used."""
        return bool((self.errors[1:] > _REGULAR_SHARE * (self.places[1:] + _LEAST_CHANCES)).any())

    def including(self, paths: Edits) -> tuple[Self, Keys]:
        """Return the rates with each edit of these candidates among them, and the number of each such edit."""
        every, known = np.vstack([self.edits, paths.reshape(-1, PLACE + 1)]), len(self.edits)
        numbers, firsts = distinct(_keys(every))
        new = every[firsts[known:]]
        added = {"usual": _usual_rates(new), "places": self.printed.chances(new)}
        added["errors"] = added["sightings"] = np.zeros(len(new))
        columns = {name: np.append(getattr(self, name), values) for name, values in added.items()}
        return replace(self, edits=every[firsts], **columns), numbers[known:].reshape(-1, MAX_EDITS)  # type: ignore[arg-type]

    def learnt(self, confusion: Keys, chosen: Reals) -> Self:
        """Return the rates that follow, given each candidate's confusions and at how many places it seems right."""
        seen = np.minimum(chosen, 1)
        errors, sightings = (
            sums(confusion.ravel(), each.repeat(MAX_EDITS), len(self.edits)) for each in (chosen, seen)
        )
        errors = np.maximum(errors, is_long_s(self.edits) * self.printed.long_s_errors)
        noise = (seen.sum() + _NOISE_WEIGHT) / (_USUAL_MISREAD_WORDS * self.printed.words + _NOISE_WEIGHT)
        return replace(self, errors=errors, sightings=sightings, noise=float(np.clip(noise, _LEAST_NOISE, _MOST_NOISE)))

    def chances(self, confusion: Keys, own_errors: Reals, uses: Reals) -> tuple[Reals, Reals]:
        """Return the chance of each candidate's edits, once and on average over a string's `uses`.

        `own_errors` are left out of the rates. A confusion that has happened is likelier to happen again.
        """
        rows, columns = np.nonzero(confusion)
        which, uses = confusion[rows, columns], uses[rows]
        errors = np.maximum(self.errors[which] - own_errors[rows, columns], 0)
        once = np.log(self._rates(which, errors))
        places = self.places[which] + errors + _LEAST_CHANCES
        again = gammaln(errors + uses) - gammaln(errors + 1) - gammaln(places + uses) + gammaln(places + 1)
        recurring = np.where(self.usual[which] == _SPELLING_RATE, once, (once + again) / uses)
        return np.exp(sums(rows, once)), np.exp(sums(rows, recurring))

    def _rates(self, which: Keys, errors: Reals) -> Reals:
        usual, places = self.usual[which], self.places[which] + errors + _LEAST_CHANCES
        weight, expected = np.where(self.is_alike[which], _SHAPE_WEIGHT, _OTHER_WEIGHT), usual * self.noise
        unseen, seen = (
            expected * weight / (weight + expected * places),
            errors**2 / (errors + _HALF_TRUSTED_ERRORS) / places,
        )
        return np.where(usual == _SPELLING_RATE, usual, unseen + seen)

    def channel(self, least_rate: float = 0.0, *, may_guess: bool = False, is_strict: bool = False) -> Channel:
        """Return the edits to search with.

        A strict channel leads to words that the text lacks, so it has no edit that a change of spelling could be.
        """
        edits, rates = self.edits, self._rates(np.arange(len(self.edits)), self.errors)
        is_learnt = self.sightings >= _MIN_SIGHTINGS
        if is_strict:
            is_learnt &= (edits[:, 0] > 0) & ~_is_accent(edits)
        is_listed = _tables()[0].find(_keys(edits)) != ABSENT
        has_mark = ((edits[:, READ] > 0) & ~_is_letter(edits[:, READ])).any(axis=1)
        is_sought = (is_listed | is_learnt) & ((rates >= least_rate) | has_mark) & (self.usual != _SPELLING_RATE)
        chosen = np.flatnonzero(is_sought & (edits[:, 2] > 0))
        chosen = chosen[np.lexsort((-rates[chosen], edits[chosen, 2]))]
        guesses = may_guess * self.noise
        firsts = np.append(0, np.bincount(edits[chosen, 2]).cumsum())
        return Channel(edits[chosen], firsts, rates[chosen], guesses * _OTHER_RATE, guesses * _OTHER_DOUBLE_RATE)


def edit(printed: str, read: str) -> list[int]:
    """Return the row of an edit at the start of a word."""
    return [*map(ord, printed.ljust(2, "\0") + read.ljust(3, "\0")), 0]


def is_long_s(edits: Edits) -> Mask:
    """Tell which edits read a long s as f. That letter never ends a word."""
    return np.asarray((edits[..., :PLACE] == edit("s", "f")[:PLACE]).all(axis=-1))


def _keys(edits: Edits) -> Keys:
    """Return a number that stands for each edit's letters, wherever in a word it is made."""
    return np.asarray(edits[:, :PLACE].astype(np.int64) @ _FACTORS)


def _is_capital(codes: Codes) -> Mask:
    return character_table(r"\p{Lu}").take(codes, mode="clip")


def _is_letter(codes: Codes) -> Mask:
    return character_table(r"[\p{L}\p{M}]").take(codes, mode="clip")


def _is_accent(edits: Edits) -> Mask:
    """Tell which edits change only the accent of one letter."""
    printed, read = (unaccented(edits[:, column].copy()) for column in (0, 2))
    return np.asarray((printed == read) & (edits[:, 1] == 0) & (edits[:, 3] == 0))


def _usual_rates(edits: Edits) -> Reals:
    numbering, _, rates = _tables()
    listed = numbering.find(_keys(edits))
    is_single = (edits[:, PRINTED] > 0).sum(axis=1) + (edits[:, READ] > 0).sum(axis=1) <= 2
    is_speck = is_single & (edits[:, 2] > 0) & ~_is_letter(edits[:, 2])
    # Vowel points and their like are written or left out at will.
    letter = np.maximum(edits[:, 0], edits[:, 2]) * ((edits[:, :PLACE] > 0).sum(axis=1) == 1)
    is_pointing = character_table(r"[\p{M}\p{Lm}]").take(letter, mode="clip")
    return np.select(
        [listed != ABSENT, is_pointing, _is_accent(edits), is_speck, is_single],
        [rates[listed], _SPELLING_RATE, _ACCENT_RATE, _SPECK_RATE, _OTHER_RATE],
        _OTHER_DOUBLE_RATE,
    )


@cache
def _tables() -> tuple[Numbering, Edits, Reals]:
    """Return the confusions and the variations of spelling that are listed above, with their rates."""
    rates: dict[tuple[str, str], float] = {}
    for pair in _SPELLING_PAIRS.split():
        for one, other in permutations(pair):
            rates[one, other] = rates[one, other.upper()] = _SPELLING_RATE
    for letter in _SPELLING_LETTERS:
        rates[letter, ""] = rates["", letter] = _SPELLING_RATE
    runs = {size: ["".join(run) for run in product(_MINIMS, repeat=size)] for size in (1, 2, 3)}
    for printed, read in product(runs[1] + runs[2], runs[1] + runs[2] + runs[3]):
        if _minims(printed) == _minims(read) and printed[0] != read[0] and printed[-1] != read[-1]:
            rates[printed, read] = _MINIM_RATE
    for table, rate in ((SOMETIMES, _SOMETIMES_RATE), (OFTEN, _OFTEN_RATE)):
        for printed, read in readings_in(table):
            rates[printed.lower(), read] = rate
    rates |= {("", gap): _SPACE_RATE if len(gap) > 1 else _SPECK_RATE for gap in GAPS_IN_WORDS}
    rates |= {(letter, read): _SOMETIMES_RATE for read, letter in (BROKEN_LETTERS | _BROKEN_LETTERS).items()}
    rates["", " "] = rates[" ", ""] = _SPACE_RATE
    edits = np.array([edit(*pair) for pair in rates], np.uint32)
    return numbered(_keys(edits))[0], edits, np.array(list(rates.values()))


def _minims(letters: str) -> int:
    return sum(map(_MINIMS.__getitem__, letters))
