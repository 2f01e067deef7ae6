"""A classifier's answer, and the rule that merges the answers from text and image."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from newspaper_assets.crop_types.tables import ADVERT, CARTOON, CONTENT, EMPTY, MASTHEAD, PICTURE, SECTION_HEADING

Modality = Literal["text", "image"]

_IMAGE_WINS_ABOVE = {PICTURE: 0.5, EMPTY: 0.4}
# Faint print can look empty. The published rule would then lose a column that reads plainly as prose.
_NEVER_EMPTY_ABOVE = 0.9
_SPELLINGS = {
    CONTENT: "content",
    ADVERT: "advertisement advert ad",
    SECTION_HEADING: "sectionheading heading",
    MASTHEAD: "mastheadnameplaterunninghead masthead nameplate runninghead",
    PICTURE: "photographillustration photograph illustration photo picture",
    CARTOON: "cartoon",
    EMPTY: "empty",
}
_TYPE_OF = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}


class Answer(NamedTuple):
    type: str
    confidence: float


def unless_blank(answers: Iterable[Answer], texts: Iterable[str]) -> list[Answer]:
    """Return the answers, with Empty at 1.0 for each crop that has no text, as the published rule has it."""
    return [answer if text.strip() else Answer(EMPTY, 1.0) for answer, text in zip(answers, texts, strict=True)]


def merged(text: Answer | None, image: Answer | None) -> tuple[Answer, Modality]:
    """Return the more confident answer, or the text's on a tie, and which it is. One of the two may be missing."""
    if text and image:
        if image.type == EMPTY and text.type == CONTENT and text.confidence > _NEVER_EMPTY_ABOVE:
            return text, "text"
        overrules = text.type == EMPTY or image.confidence > min(text.confidence, _IMAGE_WINS_ABOVE.get(image.type, 1))
        return (image, "image") if overrules else (text, "text")
    answer = text or image
    assert answer
    return answer, "text" if text else "image"


def type_named(label: str) -> str | None:
    """Return the type that a label means, in any case and punctuation, since YOLO's classes are names of folders."""
    letters = "".join(word for word in re.findall(r"[^\W\d_]+", label.lower()) if word not in ("or", "and"))
    return _TYPE_OF.get(letters) or _TYPE_OF.get(letters.removesuffix("s"))
