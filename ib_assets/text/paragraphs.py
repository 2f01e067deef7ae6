"""Gathers a book's sentences into paragraphs, and its paragraphs into sections."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from typecase.home.settings import Chunker
from typecase.models import Model
from typecase.text.tiling import Method, choose_cuts, strengths

Span = tuple[int, int, int]
"""A block's number, and a start and an end in its text."""

# Sizes in characters: from a few sentences to about 500 tokens, and from a page to about a dozen.
SHORTEST_PARAGRAPH, LONGEST_PARAGRAPH = 400, 2000
SHORTEST_SECTION, LONGEST_SECTION = 2000, 24_000
# How strong a change of subject must be, in standard deviations from the book's mean.
PARAGRAPH_CUTOFF, SECTION_CUTOFF = -0.5, 1.0
_HEADING_BONUS = 1.0

_CHAPTERS = (
    r"[cog]\w{1,2}ap\w[eb]\w|chapitre|[kc]apitel|hauptstück|capitolo|cap[ií]tulo|caput|hoofdstuk|rozdział|глава"
    "|κεφ[αά]λαιον?"
)
# These are also everyday words, so they count only with a number.
_DIVISIONS = (
    "chap|cap|book|part|canto|act|lecture|letter|sermon|section|sect|livre|partie|chant|acte|lettre|buch|th?eil"
    "|abschnitt|abth?eilung|gesang|aufzug|libro|parte|livro|liber|pars|boek|deel|книга|часть"
)
_ORDINALS = (
    r"one|two|three|four|five|six|seven|eight|nine|ten|first|second[aeo]?|third|\w+th|premi\w+|\w+ième|\w+te[rs]"
    r"|(?:prim|secund|segund|terti|terz|tercer|quart|quint)\w{1,3}|(?:перв|втор|трет|четв[её]рт|пят)\w\w"
)
_CHAPTER = re.compile(
    rf"\W*(?:(?i:(?:\w+\.? ){{0,2}}(?:{_CHAPTERS})\b)"  # "Zweites Kapitel."
    rf"|(?i:{_DIVISIONS})\b\W*(?:\d|[IVXLC]+\b|(?i:(?:the )?(?:{_ORDINALS})\b))"  # "BOOK IV", "Part the First."
    rf"|(?i:(?:the )?(?:{_ORDINALS}) (?:{_DIVISIONS})\b)"  # "Erster Theil."
    r"|[IVXLC]{1,8}\W*$|(?:[IVX]|[IVXLC]{2,8})\.\W"  # "XII.", "IV. The Storm"
    r"|第.{1,5}[章回卷巻篇編]|[卷巻]之?第?[一二三四五六七八九十])"
)

_HEADING_CHARACTERS_TRIED = 200


class BlockText(NamedTuple):
    """A block's number, kind and text, with the start and end of each of its sentences."""

    block: int
    kind: str
    text: str
    sentences: Sequence[tuple[int, int]]


@dataclass(frozen=True, slots=True)
class Paragraph:
    """A run of sentences on one topic, and the number of its section."""

    section: int
    spans: list[Span]
    """A span for each block that the paragraph touches. Its text is theirs, joined by line breaks."""


def make_paragraphs(blocks: Sequence[BlockText], chunker: Chunker, long_block: int, vectors: Model) -> list[Paragraph]:
    """Cut the body's blocks into paragraphs. Every sentence lies in exactly one.

    Under every chunker, a table shares its paragraph only with other tables and with the headings over it.
    """
    blocks = [block for block in blocks if block.sentences]
    if not blocks:
        return []
    sentences = [block.text[start:end] for block in blocks for start, end in block.sentences]
    counts = [len(block.sentences) for block in blocks]
    firsts = np.cumsum([0, *counts[:-1]]).tolist()
    method: Method = "c99" if chunker == "c99" else "texttiling"

    breaks, free = np.zeros(len(sentences), bool), np.ones(len(sentences), bool)
    headings: list[int] = []
    chapters: list[int] = []
    if chunker != "texttiling_plain":
        free = np.repeat([len(block.text) > long_block and block.kind != "heading" for block in blocks], counts)
        free[firsts] = False
        breaks[firsts] = [True] + [block.kind != "heading" for block in blocks[:-1]]
        headings, chapters = _headings(blocks, firsts)
    for block, first in zip(blocks, firsts, strict=True):
        if block.kind == "table":
            # A full stop in a table is mostly a leader or an abbreviation, so only the end of a row may be cut.
            free[first : first + len(block.sentences)] &= _opens_row(block)

    if chunker == "printed":
        starts = np.flatnonzero(breaks).tolist()
    else:
        starts = choose_cuts(
            strengths(sentences, method, vectors, breaks, free),
            [len(sentence) + 1 for sentence in sentences],
            cutoff=PARAGRAPH_CUTOFF,
            shortest=min(SHORTEST_PARAGRAPH, long_block // 4),
            longest=min(LONGEST_PARAGRAPH, long_block),
            fixed=[*headings, *(firsts[index] for index in _table_edges(blocks))],
        )
    runs = list(pairwise([*starts, len(sentences)]))
    texts = [" ".join(sentences[start:stop]) for start, stop in runs]
    sections = _sections(
        texts, method, vectors, np.searchsorted(starts, headings).tolist(), np.searchsorted(starts, chapters).tolist()
    )
    owners = np.repeat(np.arange(len(blocks)), counts).tolist()

    def spans(start: int, stop: int) -> list[Span]:
        found = []
        for index in range(owners[start], owners[stop - 1] + 1):
            block, first = blocks[index], firsts[index]
            inside = block.sentences[max(start - first, 0) : stop - first]
            found.append((block.block, inside[0][0], inside[-1][1]))
        return found

    return [Paragraph(section, spans(*run)) for section, run in zip(sections, runs, strict=True)]


def _opens_row(table: BlockText) -> list[bool]:
    """Tell for each of a table's sentences whether it begins a row other than the first."""
    return [table.text[start - 1 : start] == "\n" for start, _ in table.sentences]


def _table_edges(blocks: Sequence[BlockText]) -> list[int]:
    """Return the index of each block that opens a run of tables, or the headings over one, or that follows one."""
    edges, opening = [], 0
    for index, (above, block) in enumerate(pairwise(blocks), 1):
        if above.kind != "heading":
            opening = index
        if (above.kind == "table") != (block.kind == "table"):
            edges.append(opening)
    return edges


def _headings(blocks: Sequence[BlockText], firsts: Sequence[int]) -> tuple[list[int], list[int]]:
    """Return the first sentence of each run of headings, and of each such run that opens a chapter."""
    headings, chapters = [], []
    for index, block in enumerate(blocks):
        if block.kind == "heading":
            if index == 0 or blocks[index - 1].kind != "heading":
                headings.append(firsts[index])
            if _CHAPTER.match(block.text[:_HEADING_CHARACTERS_TRIED]):
                chapters.append(headings[-1])
    return headings, chapters


def _sections(
    texts: Sequence[str], method: Method, vectors: Model, headed: list[int], chapters: list[int]
) -> list[int]:
    """Return each paragraph's section. A chapter always opens one, and any other heading is likelier to."""
    breaks = np.zeros(len(texts), bool)
    breaks[headed] = True
    scores = strengths(texts, method, vectors, breaks, ~breaks) + _HEADING_BONUS * breaks
    starts = choose_cuts(
        scores,
        [len(text) for text in texts],
        cutoff=SECTION_CUTOFF,
        shortest=SHORTEST_SECTION,
        longest=LONGEST_SECTION,
        fixed=chapters,
    )
    return [
        section for section, (start, stop) in enumerate(pairwise([*starts, len(texts)])) for _ in range(start, stop)
    ]
