"""Lays what an export keeps of a volume back on its printed lines, for the formats that follow the page."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from ib_assets.endmatter.tables import ENDMATTER
from ib_assets.export.remaining import Block, remaining_blocks
from ib_assets.export.volume import CleanVolume
from ib_assets.intake.tables import PAGES
from ib_assets.layout.chapters import OPENS_CHAPTER
from ib_assets.layout.cues import DIVISION
from ib_assets.layout.tables import LINES, SET_ASIDE_ROLES
from ib_assets.text.stored_text import with_text
from typecase.text.normalise import HYPHENS

TYPED = "typed_line"
_JOINS = ("hyphen_removed", "word_rejoined")


class Mended(NamedTuple):
    """A stretch of a block's text that is not as the OCR read it."""

    start: int
    stop: int
    kind: str
    """The kind of edit: `misreading`, `typed_line`, or `variant` for the reading of another scan."""
    removed: str
    confidence: float | None


class KeptLine(NamedTuple):
    """A printed line, as a stretch of its block's text with no space at either end."""

    page: int
    line: int
    start: int
    stop: int
    is_joined: bool
    """Whether the next line follows with no space, as after a hyphen or a dash, or in Chinese."""
    is_broken: bool
    """Whether it ends inside a word."""


@dataclass(frozen=True, slots=True)
class KeptBlock:
    """A printed block, or a stretch of one that the filters leave."""

    block: int
    """The number in `book_blocks` of the block that it is, or is a part of."""
    offset: int
    """Where it begins in the text of that block."""
    role: str
    """The role of its lines in `book_lines`."""
    matter: str
    text: str
    lines: list[KeptLine]
    mended: list[Mended]
    opens_chapter: bool


class SetAside(NamedTuple):
    """A line that is no part of the text, or a running head that the OCR ran into the start of one that is."""

    page: int
    line: int
    role: str
    text: str


def kept_pages(volume: CleanVolume) -> dict[int, tuple[str, str]]:
    """Return the matter and the kind of each page in the parts of the book that are exported."""
    pages = volume.rows(ENDMATTER).select("page", "matter", "kind").rows()
    return {page: (matter, kind) for page, matter, kind in pages if matter in volume.matters}


def set_aside_lines(volume: CleanVolume) -> list[SetAside]:
    """Return the lines of the exported pages that cleaning set aside.

    An abridged volume has none, as a running head, a catchword or a second scan of a page may repeat what was cut.
    """
    if volume.is_abridged:
        return []
    lines = with_text(volume.rows(LINES), volume.rows(PAGES)).filter(pl.col("page").is_in(list(kept_pages(volume))))
    whole = lines.filter(is_aside := pl.col("role").is_in(SET_ASIDE_ROLES))
    heads = lines.filter(~is_aside, pl.col("head") != "").with_columns(role=pl.lit("running_head"), text=pl.lit(""))
    text = (pl.col("head") + pl.col("text")).str.strip_chars()
    return [SetAside(*row) for row in pl.concat([whole, heads]).select("page", "line", "role", text).rows()]


def kept_blocks(volume: CleanVolume) -> Iterator[KeptBlock]:
    """Yield the blocks that are exported, in the order in which they open."""
    edits, lines = volume.blocks["edits"].to_list(), volume.rows(LINES)
    chapters = set(lines.filter(reason=OPENS_CHAPTER).select("page", "line").rows())
    roles = {(page, line): role for page, line, role in lines.select("page", "line", "role").rows()}
    for part in remaining_blocks(volume):
        number, offset = part["whole"], part["offset"]
        own = [edit | {"start": edit["start"] - offset} for edit in edits[number] or ()]
        if not (placed := list(_lines(part, own))):
            continue
        first, is_heading = placed[0][:2], part["kind"] == "heading" and part["matter"] == "body"
        opens_chapter = is_heading and (first in chapters or bool(DIVISION.match(part["text"])))
        mended = list(_mended(part["text"], own, placed, with_typed=not volume.is_abridged))
        yield KeptBlock(number, offset, roles[first], part["matter"], part["text"], placed, mended, opens_chapter)


def mended_by_line(block: KeptBlock) -> defaultdict[int, list[Mended]]:
    """Return the mended stretches that touch each line, by the line's place in the block."""
    touching: defaultdict[int, list[Mended]] = defaultdict(list)
    first = 0
    for each in block.mended:
        while first < len(block.lines) and block.lines[first].stop <= each.start:
            first += 1
        for place in range(first, len(block.lines)):
            if block.lines[place].start >= each.stop:
                break
            touching[place].append(each)
    return touching


def _lines(part: Block, edits: list[dict[str, Any]]) -> Iterator[KeptLine]:
    text, starts = part["text"], [line["start"] for line in part["lines"]]
    joins = {edit["start"] for edit in edits if edit["kind"] in _JOINS}
    # A mending may have made one word of two lines' ends.
    mendings = (edit for edit in edits if edit["added"] and edit["kind"] != TYPED)
    joins.update(edit["start"] + at for edit in mendings for at in range(1, len(edit["added"])))
    for line, start, end in zip(part["lines"], starts, [*starts[1:], len(text)], strict=True):
        if own := text[start:end].strip():
            start += text[start:end].index(own)
            stop = start + len(own)
            is_joined = stop < len(text) and not text[stop].isspace()
            is_broken = is_joined and (stop in joins or own[-1] in HYPHENS)
            yield KeptLine(line["page"], line["line"], start, stop, is_joined, is_broken)


def _mended(text: str, edits: list[dict[str, Any]], lines: list[KeptLine], *, with_typed: bool) -> Iterator[Mended]:
    """Yield the edits that put other words in the OCR's place, and that lie wholly within the text.

    What the OCR read of a typed line may run on past a cut, so it is given only if asked for.
    """
    done, stops = 0, {line.start: line.stop for line in lines}
    for edit in sorted((edit for edit in edits if edit["added"]), key=lambda edit: edit["start"]):
        start, stop = edit["start"], edit["start"] + len(edit["added"])
        if edit["kind"] == TYPED:
            # The typed line may have lost its hyphen since.
            stop = stops.get(start, start) if with_typed else start
        if done <= start < stop <= len(text):
            yield Mended(start, stop, edit["kind"], edit["removed"], edit["confidence"])
            done = stop
