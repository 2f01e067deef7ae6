"""Reduces a text to its letters, and hashes its runs of letters."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

GRAM = 16
"""The number of letters in a run. With one letter in ten misread, one run in five is still whole."""
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def letters_of(texts: Sequence[str]) -> pl.Series:
    """Return each text as its letters and digits alone. Two readings differ most in spaces, marks, accents and case."""
    letters = lowered(texts).str.replace_all(r"[^\p{L}\p{N}]+", "")
    # One engine reads a long s as f, and another as s. An ideograph says as much as three letters.
    return letters.str.replace_all("f", "s", literal=True).str.replace_all(r"\p{Han}", "$0$0$0")


def lowered(texts: Sequence[str]) -> pl.Series:
    """Return each text in lower case, with accents and ligatures decomposed."""
    return pl.Series(texts, dtype=pl.String).str.normalize("NFKD").str.to_lowercase()


def run_hashes(letters: str) -> NDArray[np.uint64]:
    """Hash the run that begins at each letter. Homes store these hashes, so they must never change."""
    codes = np.frombuffer(letters.encode("utf-32-le"), "<u4").astype(np.uint64)
    hashes = np.zeros(count := max(0, len(codes) - GRAM + 1), np.uint64)
    for shift in range(GRAM):
        hashes += codes[shift : shift + count]
        hashes *= _MULTIPLIER
    return hashes
