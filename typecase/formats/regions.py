"""One page's regions, lines and words, where more is needed of ALTO or PAGE-XML than its text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rapidfuzz.distance import Levenshtein

from typecase.errors import BadInput
from typecase.formats.markup import Element
from typecase.formats.records import Box

Kind = Literal["text", "heading", "boxed", "picture"]


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    box: Box | None = None
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class TextLine:
    words: tuple[Word, ...]
    box: Box | None = None

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


@dataclass(frozen=True, slots=True)
class Region:
    box: Box | None
    paragraphs: tuple[tuple[TextLine, ...], ...] = ()
    kind: Kind | None = None
    """None where the file does not say. Nor does it then say whether the region is `headed`."""
    headed: bool = False
    fraktur: bool = False

    @property
    def lines(self) -> list[TextLine]:
        return [line for paragraph in self.paragraphs for line in paragraph]

    @property
    def text(self) -> str:
        return "\n\n".join("\n".join(line.text for line in paragraph) for paragraph in self.paragraphs)


@dataclass(frozen=True, slots=True)
class PageLayout:
    format: str
    width: int | None
    height: int | None
    unit: str
    regions: list[Region]
    """In the file's reading order."""
    rules: list[Box]
    software: str | None = None


def only_page(root: Element) -> Element:
    pages = root.findall(".//{*}Page")
    if len(pages) != 1:
        raise BadInput(f"it holds {len(pages)} pages, where one is needed")
    return pages[0]


def confidence(stated: str | None) -> float | None:
    """From 0 to 1. Some engines write a percentage."""
    try:
        value = float(stated or "")
    except ValueError:
        return None
    return value if 0 <= value <= 1 else value / 100 if 1 < value <= 100 else None


def matched_words(text: str, known: Sequence[Word]) -> tuple[Word, ...]:
    """The words of a line, with the boxes of another reading of it. A word that was changed has no confidence."""
    tokens = text.split()
    words = [Word(token) for token in tokens]
    for edit in Levenshtein.opcodes(tokens, [word.text for word in known]):
        if edit.tag in ("equal", "replace"):
            for i, other in zip(range(edit.src_start, edit.src_end), known[edit.dest_start :], strict=False):
                words[i] = other if edit.tag == "equal" else replace(words[i], box=other.box)
    return tuple(words)
