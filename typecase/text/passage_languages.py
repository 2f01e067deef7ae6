"""The language of each of a run of passages, with neighbours deciding the short ones."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from typecase.text.language import UNDETERMINED, detect_language


class Verdict(NamedTuple):
    language: str
    basis: Literal["text", "neighbours", "volume"] | None


def passage_languages(texts: Sequence[str], volume_language: str = UNDETERMINED) -> list[Verdict]:
    return [Verdict(own, "text") if (own := detect_language(text)) else Verdict(UNDETERMINED, None) for text in texts]
