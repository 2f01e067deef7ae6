"""The `wordfreq` list of a language, for judging whether a word was read rightly."""

from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import repeat

LISTS_KEPT = 4
"""How many languages' word lists a process keeps. One takes up to 100 MB, and a collection may touch dozens."""

# These lists hold morphemes or segments, not what stands between two spaces.
_NOT_OF_WORDS = ("zh", "ja", "ko")
_CODES = {"nor": "nb", "hrv": "sh", "bos": "sh", "hbs": "sh", "tgl": "fil", "zsm": "ms"}


def word_list(language: str) -> Mapping[str, float]:
    """Return each case-folded word's share of modern text in a language, given as ISO 639-3. It may have no list."""
    code = list_code(language)
    return word_shares(code) if code else {}


@lru_cache(LISTS_KEPT)
def word_shares(language: str) -> dict[str, float]:
    """Return each listed word's share of all the words of a language, given as a `wordfreq` code."""
    from wordfreq import available_languages, cB_to_freq, read_cBpack

    # `get_frequency_dict` would keep every list for ever.
    shares: dict[str, float] = {}
    for step, words in enumerate(read_cBpack(available_languages()[language])):
        shares.update(zip(words, repeat(cB_to_freq(-step))))
    return shares


@cache
def list_code(language: str) -> str | None:
    """Return the code in `wordfreq` of a language that is given as ISO 639-3, or None if it has no list of words."""
    import pycountry
    from wordfreq import available_languages

    code = _CODES.get(language) or getattr(pycountry.languages.get(alpha_3=language), "alpha_2", language)
    return code if code in available_languages() and code not in _NOT_OF_WORDS else None
