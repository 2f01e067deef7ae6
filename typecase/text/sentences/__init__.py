"""Splits text into sentences, by Nupunkt (trained for the language and adapted to the book), Unicode rules or SaT."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import regex  # type: ignore[import-untyped]

from typecase.models import Model
from typecase.text.sentences.abbreviations import confirmed, train
from typecase.text.sentences.boundaries import Boundaries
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

    spans: list[list[tuple[int, int]]]
    """For each text, its sentences' start and end in code points. Only white space lies outside them."""
    splitter: str
    """`nupunkt`, `rules`, or the SaT model's name."""


def learn_abbreviations(texts: Sequence[str]) -> list[str]:
    """Return a language's abbreviations, in lower case and without their last stop, from pages of its books."""
    if not _suits_punkt(texts):
        return []
    proposed = train(sample(texts, _LANGUAGE_TRAINING)).abbrev_types
    return sorted(confirmed(proposed, usage_of(sample(texts, _LANGUAGE_COUNTING)), fewest_uses=2))


def split_sentences(texts: Sequence[str], language: str, abbreviations: Collection[str], model: Model) -> Split:
    """Split the printed blocks of one book. `model` is used only if the book's main script does not suit Nupunkt."""
    splitter = "nupunkt" if _suits_punkt(texts) else model.name
    if splitter != "nupunkt" and model.folder is not None:
        cuts = sat_cuts(texts, model)
    else:
        usage = usage_of(sample(texts, _BOOK_COUNTING))
        learnt = train(sample(texts, _BOOK_TRAINING) if splitter == "nupunkt" else "")
        learnt.abbrev_types = confirmed(learnt.abbrev_types, usage, fewest_uses=1).union(abbreviations)
        boundaries = Boundaries("\n".join(texts), language, Judge(language, learnt.abbrev_types, usage, learnt))
        cuts = boundaries.cuts(texts)
    return Split([_spans(text, own) for text, own in zip(texts, cuts, strict=True)], splitter)


def _suits_punkt(texts: Sequence[str]) -> bool:
    """Tell whether Nupunkt suits the texts' script. Catalogues often have the language wrong or not at all."""
    whole = "".join(texts)
    letters = "".join(_LETTERS.findall(whole[:: len(whole) // _SCRIPT_SAMPLE + 1]))
    return 2 * sum(map(len, _PUNKT_LETTERS.findall(letters))) >= len(letters)


def _spans(text: str, cuts: list[int]) -> list[tuple[int, int]]:
    """Return the start and end of each sentence between the cuts, with overlong ones cut further."""
    spans, start = [], 0
    for cut in (*cuts, len(text)):
        while start < cut:
            end = cut if cut - start <= LONGEST_SENTENCE else _pause(text, start)
            if piece := text[start:end].lstrip():
                first = end - len(piece)
                spans.append((first, first + len(piece.rstrip())))
            start = end
    return spans


def _pause(text: str, start: int) -> int:
    """Return the best place to cut a run with no end in sight, such as a table or a text without stops."""
    for pause in ("\n", "; ", ": ", "；", ", ", "，", " "):
        found = text.rfind(pause, start + LONGEST_SENTENCE // 4, start + LONGEST_SENTENCE)
        if found >= 0:
            return found + 1
    return start + LONGEST_SENTENCE
