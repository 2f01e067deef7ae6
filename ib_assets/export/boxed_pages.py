"""Gives the words that an export keeps their boxes, page by page."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from ib_assets.export.printed_lines import (
    KeptBlock,
    KeptLine,
    Mended,
    kept_blocks,
    kept_pages,
    mended_by_line,
    set_aside_lines,
)
from ib_assets.export.volume import CleanVolume
from ib_assets.intake.tables import PAGES
from ib_assets.review.citations import lines_of
from typecase.formats.layout import enclosing
from typecase.formats.records import Box
from typecase.formats.word_boxes import boxed_words, source_words
from typecase.formats.words import Word

_WORD = re.compile(r"\S+")


@dataclass(frozen=True, slots=True)
class BoxedLine:
    """A printed line's words as they were cleaned. A broken word lacks the hyphen that cleaning removed."""

    line: int
    role: str
    block: tuple[int, int] | None
    """The `block` and `offset` of the `KeptBlock` that holds it, or None for a line that was set aside."""
    words: list[Word]
    box: Box | None
    read_as: dict[int, str] = field(default_factory=dict)
    """What the OCR had for each word that was mended or typed, by the word's place in the line."""
    finishes: str | None = None
    """The whole of a broken word whose second part opens the line."""
    begins: str | None = None
    """The whole of a broken word whose first part closes the line."""
    opens_block: bool = True


@dataclass(frozen=True, slots=True)
class BoxedPage:
    """A page with the lines that are exported, in the source's order."""

    record: dict[str, Any]
    """Its row of `book_pages`, which holds text that the filters have not seen."""
    lines: list[BoxedLine]


def boxed_pages(volume: CleanVolume) -> Iterator[BoxedPage]:
    """Yield each page in the parts of the book that are exported, even one that is blank or has lost all its text."""
    kept: defaultdict[int, list[tuple[KeptBlock, int, Sequence[Mended]]]] = defaultdict(list)
    for block in kept_blocks(volume):
        mended = mended_by_line(block)
        for place, line in enumerate(block.lines):
            kept[line.page].append((block, place, mended[place]))
    aside = {page: list(own) for page, own in groupby(sorted(set_aside_lines(volume)), lambda each: each.page)}
    pages, wholes = kept_pages(volume), volume.blocks.select("text", "lines").rows()
    for record in volume.rows(PAGES).iter_rows(named=True):
        if (page := record["page"]) not in pages:
            continue
        source, lines = _Source(record), []
        for each in aside.get(page, ()):
            words = source.words[each.line][: len(each.text.split())]
            lines.append(BoxedLine(each.line, each.role, None, words, source.box(each.line, words)))
        lines += [_boxed(*each, wholes[each[0].block], source) for each in kept[page]]
        yield BoxedPage(record, [_folded(line, volume) for line in sorted(lines, key=lambda line: line.line)])


class _Source:
    """A page's lines as the OCR read them."""

    def __init__(self, record: dict[str, Any]) -> None:
        texts = lines_of(record["text"])
        unknown = [None] * len(texts)
        self._boxes = record["line_boxes"] or unknown
        self.words = list(map(boxed_words, texts, record["word_boxes"] or unknown))

    def box(self, line: int, words: Sequence[Word]) -> Box | None:
        """Return the box of a line, or of its `words` where they are only some of it."""
        own = self._boxes[line]
        whole = (own[0], own[1], own[2], own[3]) if own else None
        around = enclosing(word.box for word in words)
        return (whole or around) if len(words) >= len(self.words[line]) else (around or whole)


def _boxed(
    block: KeptBlock, place: int, mended: Sequence[Mended], whole: tuple[str, list[dict[str, int]]], source: _Source
) -> BoxedLine:
    line = block.lines[place]
    read = source.words[line.line]
    # The whole line is matched with the OCR's, since a few of its words might fit in more than one place.
    start, stop = _whole_line(line, block.offset, *whole)
    tokens = list(_WORD.finditer(whole[0], start, stop))
    is_cut = len(whole[0][start:stop].strip()) != line.stop - line.start
    words: list[Word] = []
    read_as = {}
    for token, own in zip(tokens, source_words([token[0] for token in tokens], read), strict=True):
        first, last = max(token.start() - block.offset, line.start), min(token.end() - block.offset, line.stop)
        if first >= last:
            continue
        text, was = block.text[first:last], " ".join(word.text for word in own)
        if was not in ("", text) and not is_cut and any(each.start < last and first < each.stop for each in mended):
            read_as[len(words)] = was
        words.append(Word(text, enclosing(word.box for word in own)))
    finishes = _broken_word(block, place - 1) if place else None
    key, box = (block.block, block.offset), source.box(line.line, words)
    return BoxedLine(line.line, block.role, key, words, box, read_as, finishes, _broken_word(block, place), not place)


def _whole_line(line: KeptLine, offset: int, text: str, lines: list[dict[str, int]]) -> tuple[int, int]:
    """Return where a line starts and stops in its block's text, before any filter cut that."""
    after = bisect_right(lines, line.start + offset, key=lambda each: each["start"])
    return lines[after - 1]["start"], lines[after]["start"] if after < len(lines) else len(text)


def _broken_word(block: KeptBlock, place: int) -> str | None:
    """Return the word inside which a line ends, if it does."""
    if not block.lines[place].is_broken:
        return None
    upper, lower = (block.text[line.start : line.stop].split() for line in block.lines[place : place + 2])
    return upper[-1] + lower[0]


def _folded(line: BoxedLine, volume: CleanVolume) -> BoxedLine:
    if not volume.fold:
        return line
    return replace(
        line,
        words=[word._replace(text=volume.folded(word.text)) for word in line.words],
        finishes=line.finishes and volume.folded(line.finishes),
        begins=line.begins and volume.folded(line.begins),
    )
