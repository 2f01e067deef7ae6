"""Finds a text's misread words and what was printed in their place.

The model is a noisy channel. A candidate's weight is how often the text uses that word, times the rates at which its
OCR confuses those letters, times the word's fit with its neighbours. The rates are learnt from the text itself, first
from its unknown words. With them, known words such as "arid" for "and" are questioned too.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import regex  # type: ignore[import-untyped]

from typecase.text.mending.candidates import Candidates, Expectations, Finder
from typecase.text.mending.confusions import TALL_LETTERS, ErrorRates
from typecase.text.mending.letters import Reals
from typecase.text.mending.lexicon import Lexicon
from typecase.text.mending.places import Places, places_in
from typecase.text.mending.running_text import RunningText, running_text
from typecase.text.mending.surroundings import Surroundings, surroundings_of
from typecase.text.mending.weighing import DISCOUNT, Beliefs, Scales, rising_mean
from typecase.text.mending.word_priors import WordPriors
from typecase.text.numbering import distinct

MIN_CONFIDENCE = 0.85
MIN_WORDS, MIN_WORDS_WITHOUT_LIST = 200, 5000
"""A shorter text shows too little of its OCR's habits, and of its own spelling, for anything in it to be changed."""

_MAX_SPECKED_SHARE = 0.05
"""With more words than this holding specks, as when Fraktur is read as roman type, the common words are wrong too."""
_ROUNDS = 2
_SELDOM_CAPITAL, _NEARLY_ALWAYS_CAPITAL = 0.2, 0.9
_STRAY_CAPITALS = regex.compile(r"(?<=\p{L})(?<!^(?:Ma?c|D[eiu]|L[ae]|Fitz))\p{Lu}")
_BETWEEN = "\n"


class Mending(NamedTuple):
    """A stretch of one of the texts, what was printed there, and the chance that this is so."""

    text: int
    start: int
    stop: int
    printed: str
    confidence: float


def find_misreadings(texts: Sequence[str], lexicon: Lexicon) -> list[Mending]:
    """Return the mendings of texts that one OCR engine read from one work, in their order. No two overlap."""
    text = running_text(_BETWEEN.join(texts))
    if len(text.word) < (MIN_WORDS if lexicon.listed.has_words else MIN_WORDS_WITHOUT_LIST):
        return []
    if text.form_uses[text.specks > 0].sum() > _MAX_SPECKED_SHARE * len(text.word):
        return []
    priors = WordPriors(text, lexicon)
    places = places_in(text, priors)
    beliefs, mendings = _first_beliefs(text, places), iter(list[tuple[int, int, str, float]]())
    candidates: Candidates | None = None
    for later in range(_ROUNDS):
        prior = priors.expected_uses(beliefs.rightly_read, trusts_single_uses=bool(later))
        weight = np.maximum(beliefs.rightly_read + beliefs.misread_from - DISCOUNT, 0) + prior
        words = Expectations(prior, weight, np.minimum(rising_mean(prior, text.uses), weight))
        finder = Finder(text, places, priors, words, beliefs.rates)
        candidates = finder.first() if candidates is None else finder.again(candidates)
        if len(candidates.string):
            around = surroundings_of(text, places, priors, candidates, beliefs.likeliest, beliefs.doubt)
            chances, beliefs = Scales(text, places, priors, prior, candidates, around).weighed(beliefs)
            mendings = _confident(text, candidates, around, chances)
    starts = list(accumulate((len(each) + len(_BETWEEN) for each in texts), initial=text.offset))
    found = sorted(mendings)
    owners = (np.searchsorted(starts, [start for start, *_ in found], "right") - 1).tolist()
    return [
        Mending(owner, start - starts[owner], stop - starts[owner], printed, confidence)
        for owner, (start, stop, printed, confidence) in zip(owners, found, strict=True)
    ]


def mended_texts(texts: Sequence[str], mendings: Sequence[Mending]) -> list[str]:
    """Return the texts with the mendings made."""
    mended = list(texts)
    for owner, own in groupby(mendings, attrgetter("text")):
        pieces, done = [], 0
        for each in own:
            pieces += [texts[owner][done : each.start], each.printed]
            done = each.stop
        mended[owner] = "".join([*pieces, texts[owner][done:]])
    return mended


def _first_beliefs(text: RunningText, places: Places) -> Beliefs:
    """Return the beliefs to start from: all is rightly read, but for the halves that together spell a word."""
    halves = np.flatnonzero(places.is_whole_word[places.string])
    broken = np.bincount(text.word[np.append(places.first[halves], places.last[halves])], minlength=len(text.uses))
    rightly_read = np.maximum(text.uses - broken, 0)
    return Beliefs(rightly_read, 0 * rightly_read, np.zeros(len(text.word)), text.word, ErrorRates.expected_of(text))


def _confident(
    text: RunningText, candidates: Candidates, around: Surroundings, chances: Reals
) -> Iterator[tuple[int, int, str, float]]:
    """Yield the start, stop, new spelling and chance of each choice that is sure enough."""
    sure = np.flatnonzero(chances >= MIN_CONFIDENCE)
    first, last, chosen = around.first[around.place[sure]], around.last[around.place[sure]], around.candidate[sure]
    starts, stops = text.tokens.starts[first], text.tokens.stops[last]
    # A candidate is spelt once for all its places inside a sentence, and once for the others.
    spelling, own = distinct(2 * chosen + text.is_inside_sentence[first])
    columns = (
        starts[own],
        stops[own],
        candidates.edits[chosen[own]],
        text.is_in_capitals[text.form[first[own]]],
        text.is_inside_sentence[first[own]],
        around.capital_share[candidates.first[chosen[own]]],
    )
    spellings = []
    for start, stop, edits, in_capitals, inside, capitals in zip(*(each.tolist() for each in columns), strict=True):
        printed = _spelt(text.text[start:stop], edits, inside, capitals, text.has_long_s)
        spellings.append(
            printed.upper() if in_capitals else _STRAY_CAPITALS.sub(lambda found: found[0].lower(), printed)
        )
    printed_words = map(spellings.__getitem__, spelling.tolist())
    yield from zip(starts.tolist(), stops.tolist(), printed_words, chances[sure].clip(max=1).tolist(), strict=True)


def _spelt(read: str, edits: list[list[int]], is_inside_sentence: bool, capital_share: float, has_long_s: bool) -> str:
    """Return the string with the edits undone. The letters that they do not touch stay as they were read."""
    for first, second, *taken, at in reversed(edits):
        if not first and not taken[0]:
            continue
        letters, stop = (chr(first) + chr(second)).strip("\0"), at + len(taken) - taken.count(0)
        if at == 0 and _was_capital(first, read[:stop], is_inside_sentence, capital_share):
            letters = letters.capitalize()
        elif at > 1 and read[at - 2 : at].isupper():
            letters = letters.upper()
        elif has_long_s:
            letters = letters.replace("s", "ſ") if stop < len(read) else letters
        read = read[:at] + letters + read[stop:]
    return f"{read[:-1]}ς" if read.endswith("σ") else read


def _was_capital(printed: int, read: str, is_inside_sentence: bool, capital_share: float) -> bool:
    """Tell whether a word's first letter was printed as a capital, given what it was read as."""
    if capital_share > _NEARLY_ALWAYS_CAPITAL and read != "f":
        return True
    if read[:1].islower():
        return False
    if is_inside_sentence and (printed in TALL_LETTERS or not read[:1].isupper()):
        return capital_share > _SELDOM_CAPITAL if read[:1].isupper() else capital_share > 1 / 2
    return read != read.lower()
