"""Finds a crop's language: Lingua's answer where that is sure, and else its issue's language."""

from functools import cache
from typing import Any, NamedTuple

_MIN_CONFIDENCE, _MIN_WORDS = 0.5, 30


class Language(NamedTuple):
    language: str | None
    confidence: float | None
    detected: str | None


def crop_language(text: str, fallback: str | None) -> Language:
    """Return the detected language if it is sure or agrees with `fallback`, and else `fallback`."""
    best = _detector().compute_language_confidence_values(text.replace("ſ", "s"))[0]
    if not best.value:
        return Language(fallback, None, None)
    detected = _code(best.language)
    is_sure = best.value >= _MIN_CONFIDENCE and len(text.split()) >= _MIN_WORDS
    # Lingua is sure of the nearest language that it has, such as Hebrew for Yiddish.
    if not fallback or detected == fallback or (is_sure and fallback in _known()):
        return Language(detected, round(best.value, 4), detected)
    return Language(fallback, None, detected)


def _code(language: Any) -> str:
    return str(language.iso_code_639_3.name.lower())


@cache
def _known() -> set[str]:
    import lingua

    return set(map(_code, lingua.Language.all()))


@cache
def _detector() -> Any:
    from lingua import LanguageDetectorBuilder

    # The other mode takes 900 MB, and differs only on texts under 120 letters, which seldom have 30 words.
    return LanguageDetectorBuilder.from_all_languages().with_low_accuracy_mode().build()
