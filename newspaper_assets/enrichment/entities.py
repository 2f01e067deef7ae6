"""Works out which model reads a crop's entities, where each mention is printed, and which mentions are one name."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from newspaper_assets.enrichment.flatten import flattened
from newspaper_assets.ocr.readings import FirstWord, word_owners
from typecase.errors import BadSetting
from typecase.formats.layout import enclosing
from typecase.home.settings import Models
from typecase.models import PROFILES
from typecase.text.entities import Mention
from typecase.text.language import language_code

_MIN_FOUND_PERCENT = 40


def model_names(models: Models) -> dict[str, str]:
    """Return the name of each language's model.

    A name with no language is for English, and `none` takes a language's model away.
    """
    names = {"eng": PROFILES[models.profile]["entities"]}
    for entry in filter(None, re.split(r"\s*[,;]\s*(?=[\w-]+\s*=)", models.entities.strip())):
        found = re.fullmatch(r"([\w-]+)\s*=\s*(.*)", entry)
        language, name = found.groups() if found else ("eng", entry)
        if not (code := language_code(language)) or not name:
            raise BadSetting(f"models.entities holds {entry!r}. Write a language and its model, as in deu=NAME.")
        names[code] = name
    return {code: name for code, name in sorted(names.items()) if name != "none"}


def merged(text: str, mentions: Sequence[Mention], words: Sequence[FirstWord]) -> list[dict[str, Any]]:
    """Return one record for each name of each type, whatever its case, in the spelling of its surest mention."""

    def name_of(mention: Mention) -> str:
        return flattened(text[mention.start : mention.stop])

    names: dict[tuple[str, str], list[Mention]] = defaultdict(list)
    for mention in mentions:
        names[mention.type, name_of(mention).casefold()].append(mention)
    owners = word_owners(text, words) if mentions else []
    return [
        {
            "type": (surest := max(own, key=lambda mention: mention.confidence)).type,
            "text": name_of(surest),
            "confidence": surest.confidence,
            "mentions": [
                {"start": start, "stop": stop, "boxes": printed_boxes(owners[start:stop], words)}
                for start, stop, *_ in own
            ],
        }
        for own in names.values()
    ]


def printed_boxes(owners: Sequence[int | None], words: Sequence[FirstWord]) -> list[list[int]]:
    """Return a box for each printed line of a mention, or none if the first reading has too little of it."""
    found = [owner for owner in owners if owner is not None]
    if 100 * len(found) < _MIN_FOUND_PERCENT * len(owners):
        return []
    lines = groupby(words[found[0] : found[-1] + 1], lambda word: word.line)
    boxes = (enclosing((word.x0, word.y0, word.x1, word.y1) for word in line) for _, line in lines)
    return [list(box) for box in boxes if box]
