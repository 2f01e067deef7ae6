"""Holds a volume's or a scan's source and clean text side by side, so that one alignment places both."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from typecase.evaluation.tokens import BREAK, Token


class Page(NamedTuple):
    """A page of a volume, or a scan."""

    item: str
    number: int | None
    """The scanned page of a volume, from 0. A scan has none."""


class Word(NamedTuple):
    """A token of the source, and what stands in its place in the clean text. Either may be empty."""

    source: str
    clean: str
    key: str


@dataclass(frozen=True, slots=True)
class Line:
    """A printed line."""

    page: Page
    words: Sequence[Word]
    set_aside_as: str | None = None
    """The role for which cleaning left it out, if it did."""

    @property
    def text(self) -> str:
        return "".join(word.source for word in self.words)

    def restored(self) -> "Line":
        """Return it as a line that belongs to the text, though the clean text lacks it."""
        return replace(self, set_aside_as=None)


def paired_lines(page: Page, source: Sequence[Sequence[Token]], clean: Sequence[Token]) -> list[Line]:
    """Return the source's lines, with the clean text that was made of them shared out among their words."""
    tokens = [token for line in source for token in line]
    if len(source) == 1 and tokens == clean:
        return [Line(page, [Word(text, text, key) for text, key in tokens])] if tokens else []
    line_of = [number for number, line in enumerate(source) for _ in line] or [0]
    lines: list[list[Word]] = [[] for _ in range(max(len(source), 1))]
    for edit in Levenshtein.opcodes([token.key for token in tokens], [token.key for token in clean]):
        own, made = tokens[edit.src_start : edit.src_end], clean[edit.dest_start : edit.dest_end]
        for i in range(max(len(own), len(made))):
            old, new = (side[i] if i < len(side) else Token("", "") for side in (own, made))
            # The clean word is the likelier to be found in a transcription, unless it joins two halves.
            key = old.key if old.text.endswith(BREAK) else new.key or old.key
            place = edit.src_start + i if own else max(edit.src_start - 1, 0)
            lines[line_of[place]].append(Word(old.text, new.text, key))
    return [Line(page, words) for words in lines if words]


def set_aside_line(page: Page, source: Sequence[Token], role: str) -> Line:
    return Line(page, [Word(token.text, "", token.key) for token in source], role)


def kept(lines: Iterable[Line]) -> list[Line]:
    """Return the lines that cleaning did not set aside."""
    return [line for line in lines if not line.set_aside_as]
