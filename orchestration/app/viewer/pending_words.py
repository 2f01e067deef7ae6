"""Works out a block's mended words and typed lines with the corrections that are saved now, before a run makes them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ib_assets.review.citations import lines_of
from ib_assets.review.corrections import rejected_mendings, typed_lines
from typecase.search.library import Rows
from typecase.text.normalise import SOFT_HYPHEN

Row = dict[str, Any]


class LineSpan(NamedTuple):
    """The part of a block's text that one source line gave."""

    page: int
    line: int
    start: int
    stop: int


class Replacement(NamedTuple):
    """A span of a block's text, and what the next run will put there."""

    start: int
    stop: int
    text: str


@dataclass(frozen=True)
class MendedWord:
    """A mending in a block's text, with the lines in which it lies."""

    start: int
    stop: int
    read: str
    mended: str
    confidence: float
    lines: list[LineSpan]

    def line_on(self, page: int) -> int | None:
        """Return the first of the word's lines on this page, or None if it stands wholly on another."""
        return next((each.line for each in self.lines if each.page == page), None)


def line_spans(block: Row) -> list[LineSpan]:
    """Return the span of each of the block's lines."""
    stops = [*(line["start"] for line in block["lines"][1:]), len(block["text"])]
    return [
        LineSpan(line["page"], line["line"], line["start"], stop)
        for line, stop in zip(block["lines"], stops, strict=True)
    ]


class BlockWords:
    """The mendings and typed lines of one stored block near one page, beside the corrections that are saved now."""

    def __init__(self, block: Row, page: int, pages: Sequence[str], corrections: Rows) -> None:
        self._text, self._edits, self._pages = block["text"], block["edits"], pages
        self._typed, self._rejected = typed_lines(corrections), rejected_mendings(corrections)
        # A block may run through a whole book, and only the pages on each side are shown with this one.
        self.lines = [each for each in line_spans(block) if abs(each.page - page) <= 1]
        self._stored_typed = {edit["start"]: edit for edit in self._edits if edit["kind"] == "typed_line"}
        self._retyped = {each: text for each in self.lines if (text := self._new_text(each)) is not None}
        self._words = list(self._stored_words())

    def mended(self) -> list[MendedWord]:
        """Return the mendings against which no correction speaks."""
        return [word for word in self._words if not self._is_opposed(word)]

    def typed(self) -> list[LineSpan]:
        """Return the lines whose text a reader has typed."""
        return [each for each in self.lines if each[:2] in self._typed]

    def replacements(self) -> Iterator[Replacement]:
        """Yield what the next run will change. Only that run decides how a newly typed line joins the next."""
        for line, text in self._retyped.items():
            stored = self._text[line.start : line.stop]
            if (hyphen := self._hyphen_after(line)) and text.endswith(hyphen):
                yield Replacement(line.start, line.stop, text.removesuffix(hyphen))
            else:
                space = stored[len(stored.rstrip()) :] or ("" if text.endswith("-") else " ")
                yield Replacement(line.start, line.stop, text + space)
        for word in filter(self._is_opposed, self._words):
            for line in word.lines:
                if line not in self._retyped:
                    yield Replacement(max(word.start, line.start), min(word.stop, line.stop), self._cut(word, line)[1])

    def reading(self, line: LineSpan) -> str:
        """Return the line's best reading as it stands in print, with the hyphen at its end."""
        if line in self._retyped:
            return self._retyped[line]
        parts, done = [], line.start
        for word in self._words:
            if line in word.lines:
                parts += [self._text[done : word.start], self._part_in(word, line)]
                done = word.stop
        return "".join([*parts, self._text[done : line.stop]]).strip() + self._hyphen_after(line)

    def _stored_words(self) -> Iterator[MendedWord]:
        for edit in self._edits:
            if edit["kind"] == "misreading":
                start, stop = edit["start"], edit["start"] + len(edit["added"])
                if lines := [each for each in self.lines if each.start < stop and each.stop > start]:
                    yield MendedWord(start, stop, edit["removed"], edit["added"], edit["confidence"], lines)

    def _new_text(self, line: LineSpan) -> str | None:
        """Return a line's text if it has been typed, or its typing undone, since the block was made."""
        stored, typed = self._stored_typed.get(line.start), self._typed.get(line[:2])
        if not stored:
            return typed
        return None if typed == stored["added"] else typed or stored["removed"]

    def _is_opposed(self, word: MendedWord) -> bool:
        return any(each in self._retyped or (*each[:2], word.read) in self._rejected for each in word.lines)

    def _hyphen_after(self, line: LineSpan) -> str:
        removed = (e["removed"] for e in self._edits if e["kind"] == "hyphen_removed" and e["start"] == line.stop)
        hyphen: str = next(removed, "")
        return hyphen.replace(SOFT_HYPHEN, "-")

    def _part_in(self, word: MendedWord, line: LineSpan) -> str:
        """Return the part of a word that belongs in this line.

        Once the line is typed, the rest of a broken word goes back to what the OCR had, so the part must fit that.
        """
        before, own, after = self._cut(word, line)
        fits = word.mended.startswith(before) and word.mended.endswith(after)
        part = word.mended[len(before) : len(word.mended) - len(after)]
        return part if fits and part and not self._is_opposed(word) else own

    def _cut(self, word: MendedWord, line: LineSpan) -> tuple[str, str, str]:
        """Return what the OCR had of a word before this line, in it, and after it."""
        cuts = [0, *(self._break_before(word, each) for each in word.lines[1:]), len(word.read)]
        start, stop = cuts[(place := word.lines.index(line)) : place + 2]
        return word.read[:start], word.read[start:stop], word.read[stop:]

    def _break_before(self, word: MendedWord, line: LineSpan) -> int:
        """Return where this line begins in what the OCR had. Its `start` is earlier if mending shortened the word."""
        source = "".join(lines_of("".join(self._pages[line.page : line.page + 1]))[line.line : line.line + 1])
        least = line.start - word.start
        return next((at for at in range(least, len(word.read)) if source.startswith(word.read[at:])), least)
