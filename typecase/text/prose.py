"""Tells running text from rosters, indexes and columns of figures, by its shape alone and so in any language."""

import numpy as np
from numpy.typing import NDArray

from typecase.text.numbering import Mask
from typecase.text.passage_tokens import UNSPACED, Tokens, closes_group, opens_group

_MIN_RUN_WORDS, _MIN_LINE_WORDS, _MAX_CAPITALS_IN_A_ROW = 7, 4, 4
# German, which capitalises its nouns, has about a third. Curt dialogue has a mark after every third word.
_MAX_CAPITALISED_SHARE, _MAX_PUNCTUATED_SHARE = 0.55, 0.5
_WORDS_PER_UNSPACED_CHARACTER = 0.5

_CAPITALISED, _ONLY_PUNCTUATION, _PUNCTUATED = r"^\P{L}*\p{Lu}", r"^\p{P}+$", r"\p{P}$"
# Figures, symbols and abbreviations such as "p." or "(v." are what entries are made of.
_OF_AN_ENTRY = r"^\P{L}*$|[\p{N}\p{Sm}\^|]|^\P{L}*\p{Ll}\.\P{L}*$|\p{L}\.[,;:)]"


def prose_shares(tokens: Tokens) -> list[float]:
    """Return the share of each passage's characters that lie in runs of ordinary words.

    A run is a stretch between figures, strings of names, and lines too short to be part of a sentence.
    """
    is_word = ~tokens.matching(_ONLY_PUNCTUATION)
    is_capitalised, is_punctuated = tokens.matching(_CAPITALISED), tokens.matching(_PUNCTUATED)
    words = np.where(tokens.matching(f"^{UNSPACED}"), _WORDS_PER_UNSPACED_CHARACTER, is_word).astype(np.float64)
    breaks = (
        _is_in_short_line(tokens, words, is_punctuated)
        | (is_word & tokens.matching(_OF_AN_ENTRY))
        | (_capitals_in_a_row(tokens, is_word, is_capitalised) > _MAX_CAPITALS_IN_A_ROW)
    )
    run = np.cumsum(breaks | opens_group(tokens.passage))
    size, capitalised, punctuated = (
        np.bincount(run, each * ~breaks) for each in (words, is_capitalised, is_punctuated)
    )
    is_prose = (
        (size >= _MIN_RUN_WORDS)
        & (capitalised <= _MAX_CAPITALISED_SHARE * size)
        & (punctuated <= _MAX_PUNCTUATED_SHARE * size)
    )
    characters = tokens.distinct.str.len_chars().to_numpy()[tokens.number]
    running = tokens.by_passage(characters * (is_prose[run] & ~breaks))
    shares: list[float] = (running / tokens.by_passage(characters).clip(1)).tolist()
    return shares


def _is_in_short_line(tokens: Tokens, words: NDArray[np.float64], is_punctuated: Mask) -> Mask:
    """Tell, for each token, whether its line has few words and no mark at its end."""
    ends_in_mark = np.bincount(tokens.line, is_punctuated & closes_group(tokens.line)) > 0
    return np.asarray(((np.bincount(tokens.line, words) < _MIN_LINE_WORDS) & ~ends_in_mark)[tokens.line])


def _capitals_in_a_row(tokens: Tokens, is_word: Mask, is_capitalised: Mask) -> NDArray[np.int64]:
    """Return how many capitalised words each token's passage has had since its last word in small letters."""
    so_far = np.cumsum(is_capitalised)
    restarts = (is_word & ~is_capitalised) | opens_group(tokens.passage)
    return np.asarray(so_far - np.maximum.accumulate(restarts * (so_far - is_capitalised)))
