"""The `wordfreq` list of a language, for judging whether a word was read rightly."""

from collections.abc import Mapping
from functools import cache

from typecase.text.compounds import word_shares

# These lists hold morphemes or segments, not what stands between two spaces.
_NOT_OF_WORDS = ("zh", "ja", "ko")
_CODES = {"nor": "nb", "hrv": "sh", "bos": "sh", "hbs": "sh", "tgl": "fil", "zsm": "ms"}


def word_list(language: str) -> Mapping[str, float]:
    """Return each case-folded word's share of modern text in a language, given as ISO 639-3. It may have no list."""
    code = list_code(language)
    return word_shares(code) if code else {}


@cache
def list_code(language: str) -> str | None:
    """Return the code in `wordfreq` of a language that is given as ISO 639-3, or None if it has no list of words."""
    import pycountry
    from wordfreq import available_languages

    code = _CODES.get(language) or getattr(pycountry.languages.get(alpha_3=language), "alpha_2", language)
    return code if code in available_languages() and code not in _NOT_OF_WORDS else None
