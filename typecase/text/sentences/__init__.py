"""Splits text into sentences, by Nupunkt (trained for the language and adapted to the book), Unicode rules or SaT."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import regex  # type: ignore[import-untyped]

from typecase.models import Model
from typecase.text.numbering import Keys
from typecase.text.sentences.abbreviations import confirmed, train
from typecase.text.sentences.boundaries import Boundaries
from typecase.text.sentences.joined import Joined
from typecase.text.sentences.judge import Judge
from typecase.text.sentences.sat import sat_cuts
from typecase.text.sentences.usage import sample, usage_of

# Sample sizes in characters. Nupunkt trains at about 1 s/MB; counting words is twenty times quicker.
_LANGUAGE_TRAINING, _LANGUAGE_COUNTING = 150_000, 3_000_000
_BOOK_TRAINING, _BOOK_COUNTING = 8_000, 300_000
_SCRIPT_SAMPLE = 10_000
LONGEST_SENTENCE = 2000

_LETTERS = regex.compile(r"\p{L}+")
# Scripts that space their words and end sentences with the Latin full stop.
_PUNKT_LETTERS = regex.compile(r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{Hebrew}\p{Georgian}\p{Tamil}]+")


@dataclass(frozen=True)
class Split:
    """The sentences of a book's blocks, and which splitter found them."""

    counts: Keys
    """The number of sentences in each text."""
    starts: Keys
    stops: Keys
    """Each sentence's start and end in its text, in code points. Only white space lies outside them."""
    splitter: str
    """`nupunkt`, `rules`, or the SaT model's name."""

    @property
    def spans(self) -> list[list[tuple[int, int]]]:
        """Return the starts and ends text by text."""
        spans = list(zip(self.starts.tolist(), self.stops.tolist(), strict=True))
        return [spans[first:stop] for first, stop in pairwise([0, *self.counts.cumsum().tolist()])]


def learn_abbreviations(texts: Sequence[str]) -> list[str]:
    """Return a language's abbreviations, in lower case and without their last stop, from pages of its books."""
    if not _suits_punkt(texts):
        return []
    proposed = train(sample(texts, _LANGUAGE_TRAINING)).abbrev_types
    return sorted(confirmed(proposed, usage_of(sample(texts, _LANGUAGE_COUNTING)), fewest_uses=2))


def split_sentences(texts: Sequence[str], language: str, abbreviations: Collection[str], model: Model) -> Split:
    """Split the printed blocks of one book. `model` is used only if the book's main script does not suit Nupunkt."""
    splitter = "nupunkt" if _suits_punkt(texts) else model.name
    book = Joined(texts)
    if splitter != "nupunkt" and model.folder is not None:
        cuts = book.offsets(enumerate(sat_cuts(texts, model)))
    else:
        usage = usage_of(sample(texts, _BOOK_COUNTING))
        learnt = train(sample(texts, _BOOK_TRAINING) if splitter == "nupunkt" else "")
        learnt.abbrev_types = confirmed(learnt.abbrev_types, usage, fewest_uses=1).union(abbreviations)
        cuts = Boundaries(book, language, Judge(language, learnt.abbrev_types, usage, learnt)).cuts()
    edges = _with_pauses(book.whole, np.sort(np.concatenate([book.starts, book.stops, cuts])))
    starts, stops = book.trimmed(edges[:-1], edges[1:])
    owners = book.owners(starts)
    shifts = book.starts[owners]
    return Split(np.bincount(owners, minlength=len(texts)), starts - shifts, stops - shifts, splitter)


def _suits_punkt(texts: Sequence[str]) -> bool:
    """Tell whether Nupunkt suits the texts' script. Catalogues often have the language wrong or not at all."""
    whole = "".join(texts)
    letters = "".join(_LETTERS.findall(whole[:: len(whole) // _SCRIPT_SAMPLE + 1]))
    return 2 * sum(map(len, _PUNKT_LETTERS.findall(letters))) >= len(letters)


def _with_pauses(text: str, edges: Keys) -> Keys:
    """Return the edges of the sentences, with overlong ones cut further."""
    overlong = np.flatnonzero(np.diff(edges) > LONGEST_SENTENCE)
    pauses = []
    for start, stop in zip(edges[overlong].tolist(), edges[overlong + 1].tolist(), strict=True):
        pause = start
        while stop - pause > LONGEST_SENTENCE:
            pauses.append(pause := _pause(text, pause))
    return np.sort(np.append(edges, pauses)) if pauses else edges


def _pause(text: str, start: int) -> int:
    """Return the best place to cut a run with no end in sight, such as a table or a text without stops."""
    for pause in ("\n", "; ", ": ", "；", ", ", "，", " "):
        found = text.rfind(pause, start + LONGEST_SENTENCE // 4, start + LONGEST_SENTENCE)
        if found >= 0:
            return found + 1
    return start + LONGEST_SENTENCE
