"""Chooses, word by word, between Tesseract's reading and RapidOCR's."""

from collections.abc import Collection, Sequence

from rapidfuzz.distance import Levenshtein

from newspaper_assets.ocr.readings import FirstWord
from typecase.ocr.rapid import Letter, can_write

_KNOWN_WORD_BONUS = 0.3
"""This is added to the confidence of a word that Tesseract is sure of somewhere on the page."""
_MAX_SPECK_CONFIDENCE = 0.7
"""The confidence under which a word goes, if RapidOCR sees nothing there."""
_MIN_REPLACEMENT_CONFIDENCE = 0.4
_TYPEWRITTEN = dict.fromkeys("“”„«»", '"') | dict.fromkeys("‘’‚", "'") | dict.fromkeys("–—", "-")
"""The plain marks that RapidOCR tends to write for the printer's. Where it does, Tesseract's mark stays."""


def bare(word: str) -> str:
    """Return a word's letters and figures, in lower case."""
    return "".join(filter(str.isalnum, word)).lower()


def mended(words: Sequence[FirstWord], letters: Sequence[Letter], vocabulary: Collection[str]) -> list[str]:
    """Return what to write for each word: itself, another reading, or nothing. `vocabulary` holds `bare` words."""
    return [_chosen(word, own, vocabulary) for word, own in zip(words, _shared_out(words, letters), strict=True)]


def _shared_out(words: Sequence[FirstWord], letters: Sequence[Letter]) -> list[list[Letter]]:
    """Return RapidOCR's letters for each of Tesseract's words.

    RapidOCR often leaves out spaces, so Tesseract's words say where one ends.
    """
    first = " ".join(word.text for word in words)
    owners = [index for index, word in enumerate(words) for _ in range(len(word.text) + 1)]
    shares: list[list[Letter]] = [[] for _ in words]
    for step in Levenshtein.opcodes(list(map(_plain, first)), [_plain(letter.text) for letter in letters]):
        for offset, letter in enumerate(letters[step.dest_start : step.dest_end]):
            place = step.src_start if step.tag == "insert" else step.src_start + offset
            printed = step.tag == "equal" and first[place] in _TYPEWRITTEN
            shares[owners[place]].append(letter._replace(text=first[place]) if printed else letter)
    return shares


def _plain(letter: str) -> str:
    return _TYPEWRITTEN.get(letter, letter.lower())


def _chosen(word: FirstWord, letters: list[Letter], vocabulary: Collection[str]) -> str:
    text = " ".join("".join(letter.text for letter in letters).split())
    if not can_write(word.text):
        return word.text
    if not text:
        return "" if word.confidence < _MAX_SPECK_CONFIDENCE else word.text
    confidence = min((letter.confidence for letter in letters if letter.text.isalnum()), default=0)
    second = confidence + _KNOWN_WORD_BONUS * (bare(text) in vocabulary)
    first = word.confidence + _KNOWN_WORD_BONUS * (bare(word.text) in vocabulary)
    return text if second > max(first, _MIN_REPLACEMENT_CONFIDENCE) else word.text
