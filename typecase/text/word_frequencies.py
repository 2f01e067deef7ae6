"""How common a word is in today's language at large, from the lists of the `wordfreq` package."""

from functools import cache
from math import log10


def zipf(word: str, language: str) -> float:
    """Return the logarithm of a lower-case word's uses in a billion words: 0 if it is unlisted, 3 if it is common.

    `language` is one of the package's two-letter codes.
    """
    share = _shares(language).get(word)
    return 9 + log10(share) if share else 0


@cache
def _shares(language: str) -> dict[str, float]:
    from wordfreq import get_frequency_dict

    shares: dict[str, float] = get_frequency_dict(language)
    return shares
