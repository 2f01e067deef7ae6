"""A classifier's answer, and the published rule that makes one of two."""

import re
from typing import Literal, NamedTuple

from newspaper_assets.crop_types.tables import ADVERT, CARTOON, CONTENT, EMPTY, MASTHEAD, PICTURE, SECTION_HEADING

Judge = Literal["text", "image"]

_IMAGE_WINS_ABOVE = {PICTURE: 0.5, EMPTY: 0.4}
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


def merged(text: Answer | None, image: Answer | None) -> tuple[Answer, Judge] | None:
    """The more confident answer, and the text's on a tie. A classifier that is switched off gives None."""
    if not image:
        return (text, "text") if text else None
    overrules = image.confidence > _IMAGE_WINS_ABOVE.get(image.type, 1)
    if not text or overrules or text.type == EMPTY or image.confidence > text.confidence:
        return image, "image"
    return text, "text"


def type_named(label: str) -> str | None:
    """The type that a label means, in any case and punctuation: a YOLO model's classes are the names of folders."""
    letters = "".join(word for word in re.findall(r"[^\W\d_]+", label.lower()) if word not in ("or", "and"))
    return _TYPE_OF.get(letters) or _TYPE_OF.get(letters.removesuffix("s"))
