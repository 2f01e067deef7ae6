"""The clean text that one page of a book gave, paragraph by paragraph, and the book's table of contents."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import NamedTuple

import polars as pl

from ib_assets.annotations.tables import BPB, PARAGRAPH_LANGUAGES
from ib_assets.duplicates.tables import DUPLICATES
from ib_assets.layout.cues import DIVISION
from ib_assets.review.citations import book_citation, book_link
from ib_assets.text import tables
from orchestration.app.viewer.marking import Mark, Piece, hit_marks, pieces
from orchestration.app.viewer.pending_words import BlockWords, MendedWord, Row, line_spans
from typecase.search.library import Holding, Library, Rows
from typecase.search.query import Query, spans_in

_CONTEXT_CHARACTERS, _MAX_TITLE_CHARACTERS, _MAX_WORD_CHARACTERS = 160, 90, 40
_MAX_BARE_DIVISION_CHARACTERS = 30
"""A division's heading that is shorter than this is listed with the heading under it."""
_DIVISION_NUMBER_CHARACTERS = 20
"""How far into a heading its number, and a bracket after that, may reach."""
_MAX_LETTERS_IN_SCRAP = 3
"""A heading with no more letters than this is left out of the contents."""
_JOINS = ("hyphen_removed", "hyphen_kept", "word_rejoined")
_WORD_END, _WORD_START = re.compile(r"\S*\Z"), re.compile(r"\S*")


class Stretch(NamedTuple):
    """The pieces of one mended word, or of the text between two."""

    word: MendedWord | None
    pieces: list[Piece]


@dataclass
class Passage:
    """A paragraph, or a block that is in none, as far as it stands on the page."""

    paragraph: int | None
    label: str
    printed: str
    citation: str
    link: str
    facts: Row
    parts: list[tuple[str, list[Stretch]]] = field(default_factory=list)
    """Each block's kind and text."""


class Chapter(NamedTuple):
    title: str
    page: int
    line: int


def on_page(page: int) -> pl.Expr:
    """Return the filter for the blocks or paragraphs that reach over this page."""
    return pl.col("first_page").le(page) & pl.col("last_page").ge(page)


def passages(
    library: Library,
    volume: Holding,
    page: int,
    pages: Sequence[str],
    printed: dict[int, str],
    blocks: Rows,
    corrections: Rows,
    query: Query,
    lagging: Collection[str],
) -> list[Passage]:
    """Return the passages of clean text that stand on the page, with its footnotes last."""
    paragraphs = _annotated(library, volume, lagging).filter(on_page(page)).to_dicts()

    def new_passage(block: Row, start: int, label: str, paragraph: Row | None) -> Passage:
        """Return an empty passage, which is cited by its first line on this page."""
        line = next(line for at, line, _, stop in line_spans(block) if at == page and stop > start)
        edges = ((paragraph or block)[name] for name in ("first_page", "last_page"))
        numbers = "–".join(dict.fromkeys(printed[each] for each in edges if each in printed))
        cited = book_citation(volume, page, line, printed.get(page)), book_link(volume, page, line, pages[page])
        return Passage(paragraph["paragraph"] if paragraph else None, label, numbers, *cited, paragraph or {})

    found: list[Passage] = []
    for block in blocks.filter(on_page(page)).sort(pl.col("kind") == "footnote", "block").to_dicts():
        words = BlockWords(block, page, pages, corrections)
        marks = [*_marks(block, page), *hit_marks(spans_in(block["text"], query))]
        for paragraph, start, stop in _spans_on_page(block, page, paragraphs):
            if paragraph is None:
                label = block["kind"] if block["matter"] == "body" else f"{block['matter']} matter"
                if block["kind"] == "footnote" or not found or found[-1].label != label:
                    found.append(new_passage(block, start, label, None))
            elif not found or found[-1].paragraph != paragraph["paragraph"]:
                found.append(new_passage(block, start, "paragraph", paragraph))
            found[-1].parts.append((block["kind"], _stretches(block["text"], marks, words, start, stop)))
    return found


def contents(blocks: Rows) -> list[Chapter]:
    """Return the book's numbered divisions, each with the heading under it, or failing those its runs of headings."""
    headings = blocks.filter(kind="heading", matter="body").select("block", "text", pl.col("lines").list.first()).rows()
    following = {block - 1: text for block, text, _ in headings if not DIVISION.match(text)}
    chapters = [
        (f"{text} {following.get(block, '')}" if len(text) < _MAX_BARE_DIVISION_CHARACTERS else text, first)
        for block, text, first in headings
        # A bracket after the number is a running head's.
        if DIVISION.match(text) and "]" not in text[:_DIVISION_NUMBER_CHARACTERS]
    ]
    if len(chapters) < 2:
        opening = [(text, first) for block, text, first in headings if block - 2 not in following]
        chapters = [
            (text, first)
            for text, first in opening
            if sum(map(str.isalpha, text)) > max(_MAX_LETTERS_IN_SCRAP, len(text) / 2)
        ]
    per_page = Counter(first["page"] for _, first in chapters)
    # A page that is thick with divisions lists them, or holds a statute's articles. Its first will do.
    thinned = (
        list(own)[: 1 if per_page[page] > 2 else None] for page, own in groupby(chapters, lambda each: each[1]["page"])
    )
    distinct = (next(same) for _, same in groupby(chain(*thinned), lambda each: each[0]))
    return [Chapter(_shortened(text.strip()), first["page"], first["line"]) for text, first in distinct]


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_TITLE_CHARACTERS else f"{text[:_MAX_TITLE_CHARACTERS]}…"


def _annotated(library: Library, volume: Holding, lagging: Collection[str]) -> Rows:
    """Return the volume's paragraphs with their annotations, leaving out the tables that lag behind their inputs.

    Paragraphs are offsets and annotations go by paragraph number, so neither holds once what it points at has changed.
    """
    paragraphs = library.rows(tables.PARAGRAPHS, volume)
    if tables.PARAGRAPHS.name in lagging:
        paragraphs = paragraphs.clear()
    for table in (PARAGRAPH_LANGUAGES, BPB, DUPLICATES):
        is_old = table.name in lagging or (table is DUPLICATES and PARAGRAPH_LANGUAGES.name in lagging)
        notes = library.rows(table, volume).drop("volume_id")
        paragraphs = paragraphs.join(notes.clear() if is_old else notes, "paragraph", "left", maintain_order="left")
    return paragraphs


def _spans_on_page(block: Row, page: int, paragraphs: list[Row]) -> Iterator[tuple[Row | None, int, int]]:
    """Yield each paragraph's span of the block on this page, with a little of what the page before or after gave."""
    if not (own := [(start, stop) for at, _, start, stop in line_spans(block) if at == page]):
        return
    first, last, text = own[0][0], own[-1][1], block["text"]
    spans: list[tuple[Row | None, int, int]] = [
        (paragraph, span["start"], span["stop"])
        for paragraph in paragraphs
        for span in paragraph["spans"]
        if span["block"] == block["block"]
    ]
    before = (
        text.find(" ", first - _CONTEXT_CHARACTERS, first) + 1 or first - _CONTEXT_CHARACTERS
        if first > _CONTEXT_CHARACTERS
        else 0
    )
    after = (
        max(text.rfind(" ", last, last + _CONTEXT_CHARACTERS), last)
        if len(text) > last + _CONTEXT_CHARACTERS
        else len(text)
    )
    for paragraph, start, stop in spans or [(None, 0, len(text))]:
        if start < last and stop > first:
            yield paragraph, max(start, before), min(stop, after)


def _marks(block: Row, page: int) -> Iterator[Mark]:
    """Yield a mark for each of the block's source lines, and for each word that cleaning joined."""
    text = block["text"]
    for at, line, start, stop in line_spans(block):
        yield Mark(start, stop, "line", str(line)) if at == page else Mark(start, stop, "elsewhere")
    for edit in block["edits"]:
        if edit["kind"] in _JOINS:
            at = edit["start"]
            head, tail = _WORD_END.search(text, max(at - _MAX_WORD_CHARACTERS, 0), at), _WORD_START.match(text, at)
            assert head and tail
            yield Mark(head.start(), tail.end(), "joined", f"Printed as {head[0]}{edit['removed']} / {tail[0]}")


def _stretches(text: str, marks: list[Mark], words: BlockWords, start: int, stop: int) -> list[Stretch]:
    """Return a part of a block, with each mended word apart, and with the corrections that wait for a run made."""
    mended = {str(word.start): word for word in words.mended()}
    replaced = {str(each.start): each for each in words.replacements()}
    word_marks = [
        *(Mark(word.start, word.stop, "mended", key) for key, word in mended.items()),
        *(Mark(each.start, each.stop, "pending", key) for key, each in replaced.items()),
        *(Mark(line.start, line.stop, "typed") for line in words.typed()),
    ]
    shown: list[Piece] = []
    cut = _marked_excerpt(text, marks + word_marks, start, stop)
    for key, own in groupby(cut, lambda piece: piece.marks.get("pending")):
        if key is None:
            shown += own
        # A line that two paragraphs share is shown whole in the first.
        elif replaced[key].start >= start:
            kept = {kind: note for kind, note in next(own).marks.items() if kind not in ("hit", "joined")}
            shown.append(Piece(replaced[key].text, kept))
    return [
        Stretch(mended.get(key), list(own)) for key, own in groupby(shown, lambda piece: piece.marks.get("mended", ""))
    ]


def _marked_excerpt(text: str, marks: list[Mark], start: int, stop: int) -> list[Piece]:
    """Return a stretch of the text as pieces, with an ellipsis where it is cut within another page's text."""
    cut, gap = pieces(text, marks, start, stop), {"elsewhere": ""}
    opening = [Piece("… ", gap)] if start and cut and "elsewhere" in cut[0].marks else []
    closing = [Piece(" …", gap)] if stop < len(text) and cut and "elsewhere" in cut[-1].marks else []
    return [*opening, *cut, *closing]
