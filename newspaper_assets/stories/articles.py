"""Joins a scan's crops into articles, in one pass down the reading order.

Text with no heading belongs to the story before it unless the page shows otherwise. So short items with neither
heading nor rule run together, and a story that is continued on another page is two articles.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from newspaper_assets.crop_types.tables import ADVERT, CARTOON, CONTENT, MASTHEAD, PICTURE
from newspaper_assets.reading_order.continuation import ends_open, opens_midway
from newspaper_assets.reading_order.geometry import LINE, as_boxes, column_width
from newspaper_assets.reading_order.sections import section_breaks
from typecase.formats.records import Box
from typecase.graph.tables import Columns
from typecase.home.settings import Settings
from typecase.text.hyphens import Usage, join_lines, learn_usage
from typecase.text.language import UNDETERMINED
from typecase.text.normalise import HYPHENS

if TYPE_CHECKING:
    from newspaper_assets.intake.records import Scan

_MARK = "# "
_NUMERAL = re.compile(r"[IVXLC]+\W*")
_MASTHEAD_DEPTH = 0.3
_DEEPEST_CAPTION = 6 * LINE
_LARGE_TYPE = 1.5
_DEEPEST_HEADLINE = 6
"""In heights of its letters: three lines."""
_FEWEST_RULES = 3
_JOINED_END = 500
_MATTER = {CONTENT: "news", PICTURE: "news", CARTOON: "news", ADVERT: "advert", MASTHEAD: "masthead"}
"""No article mixes these. A heading or an empty crop may go with any."""


@dataclass(frozen=True, slots=True)
class _Piece:
    crop: int
    box: Box
    shape: str
    headed: bool
    type_size: float | None
    rule: Box | None
    leaf: int
    type: str | None
    text: str
    large: bool = False

    @property
    def width(self) -> int:
        return self.box[2] - self.box[0]

    @property
    def height(self) -> int:
        return self.box[3] - self.box[1]

    @property
    def matter(self) -> str | None:
        return _MATTER.get(self.type or "")

    @property
    def heading(self) -> str | None:
        first, _, rest = self.text.partition("\n")
        if not first.startswith(_MARK):
            return None
        # Capitals alone are also marked as a heading. They may be a sentence's first words, or a chapter's number.
        by_look = self.headed or self.shape == "heading"
        heading = first.removeprefix(_MARK)
        return heading if by_look or not (opens_midway(rest) or _NUMERAL.fullmatch(heading)) else None

    @property
    def is_heading(self) -> bool:
        return self.shape == "heading" or (self.shape == "text" and bool(self.heading) and "\n" not in self.text)

    @property
    def opens_story(self) -> bool:
        return self.is_heading or self.headed or bool(self.heading)

    def is_under(self, other: "_Piece") -> bool:
        shared = min(self.box[2], other.box[2]) - max(self.box[0], other.box[0])
        return 2 * shared > min(self.width, other.width) and self.box[1] + self.box[3] > other.box[1] + other.box[3]

    def finishes(self, other: "_Piece") -> bool:
        """Whether its first words end the other's last sentence."""
        return ends_open(other.text) and opens_midway(self.text.removeprefix(_MARK))


_Article = list[_Piece]


@dataclass(slots=True)
class _Growing:
    """An article so far, with what would take a pass over all its pieces to find again."""

    pieces: _Article = field(default_factory=list)
    matter: str | None = None
    depth: int = 0
    """The height of its deepest piece that is no heading."""

    def add(self, piece: _Piece) -> None:
        self.pieces.append(piece)
        self.matter = self.matter or piece.matter
        self.depth = max(self.depth, 0 if piece.is_heading else piece.height)

    def accepts(self, piece: _Piece) -> bool:
        return bool(self.pieces) and (not piece.matter or self.matter in (None, piece.matter))


def articles(
    settings: Settings, scan: "Scan", crops: pl.DataFrame, text: pl.DataFrame, order: pl.DataFrame, types: pl.DataFrame
) -> Columns:
    rows = order.join(crops, on="crop").join(text.select("crop", "text"), on="crop", how="left")
    rows = rows.join(types.select("crop", "type"), on="crop", how="left").sort("position")
    fields = ("crop", "straight_box", "shape", "headed", "type_size", "rule_above", "leaf", "type")
    pieces = [_Piece(*row) for row in rows.select(*fields, pl.col("text").fill_null("")).iter_rows()]
    found = _grouped(_by_type_size(pieces)) if pieces else []
    lines = [line for piece in pieces for line in piece.text.split("\n") if line]
    usage = learn_usage(lines, scan.language or UNDETERMINED)
    return {
        "article": range(len(found)),
        "article_id": [f"{scan.scan_id}_a{number}" for number in range(len(found))],
        "type": list(map(_type, found)),
        "crops": [[piece.crop for piece in article] for article in found],
        "headline": list(map(_headline, found)),
        "text": [_run_together(article, usage) for article in found],
    }


def _by_type_size(pieces: Sequence[_Piece]) -> list[_Piece]:
    """A crop all in large type is a headline with its decks. One in the usual type that opens midway is text."""
    sizes = [(piece.type_size, piece.height + 1) for piece in pieces if piece.type_size]
    if not sizes:
        return list(pieces)
    values, heights = np.transpose(sizes)
    large = _LARGE_TYPE * np.quantile(values, 0.5, weights=heights, method="inverted_cdf")

    def revised(piece: _Piece) -> _Piece:
        if not piece.type_size or piece.shape not in ("text", "heading"):
            return piece
        if piece.type_size > large:
            # With no smaller type beside it in its crop, a headline may not have been marked as one.
            is_short = piece.height < _DEEPEST_HEADLINE * piece.type_size and "\n" not in piece.text
            if is_short and not piece.opens_story and piece.text[:1].isupper():
                piece = replace(piece, text=_MARK + piece.text)
            return replace(piece, shape="heading", large=True) if piece.opens_story else piece
        plain = piece.text.removeprefix(_MARK)
        return replace(piece, shape="text", headed=False, text=plain) if opens_midway(plain) else piece

    return list(map(revised, pieces))


def _grouped(pieces: Sequence[_Piece]) -> list[_Article]:
    column = column_width(as_boxes([piece.box for piece in pieces]))
    tops = [_masthead([piece for piece in pieces if piece.leaf == leaf], column) for leaf in {p.leaf for p in pieces}]
    head_of = {piece.crop: part for top in tops for part in _by_matter(top) for piece in part}
    ruled_off = sum(bool(b.rule) and b.opens_story and b.is_under(a) and not a.is_heading for a, b in pairwise(pieces))
    found: list[_Article] = []
    last = _Growing()
    # News and adverts each run on past the other.
    stories = {False: _Growing(), True: _Growing()}
    for piece in pieces:
        if head := head_of.get(piece.crop):
            found += [head] if piece is head[0] else []
            last = _Growing()
            continue
        if piece.matter == "masthead":
            if last.pieces or not found or _matter(found[-1]) != "masthead":
                found.append([])
            found[-1].append(piece)
            last = _Growing()
            continue
        story = stories[piece.matter == "advert"]
        end, before = story.pieces[-1] if story.accepts(piece) else None, last.pieces[-1] if last.pieces else None
        crosshead = ruled_off >= _FEWEST_RULES and end and last is story and _is_crosshead(piece, end, column)
        if not (last.accepts(piece) and _is_attached(piece, last, column)):
            last = story if crosshead or (end and _runs_on(piece, end, before, column)) else _Growing()
        if not last.pieces:
            found.append(last.pieces)
        last.add(piece)
        if last.pieces[0].shape in ("text", "heading"):
            stories[last.matter == "advert"] = last
    return found


def _matter(article: _Article) -> str | None:
    return next((piece.matter for piece in article if piece.matter), None)


def _by_matter(top: _Article) -> list[_Article]:
    """An advert or a news item may stand beside the nameplate."""
    parts: dict[str, _Article] = {}
    for piece in top:
        parts.setdefault(piece.matter or "masthead", []).append(piece)
    return list(parts.values())


def _type(article: _Article) -> str | None:
    """A story is Content however large its picture, and a picture stays one with its caption."""
    typed = [piece for piece in article if piece.matter] or [piece for piece in article if piece.type]
    if article[0].type not in (PICTURE, CARTOON) and any(piece.type == CONTENT for piece in typed):
        return CONTENT
    return max(typed, key=lambda piece: piece.width * piece.height).type if typed else None


def _masthead(leaf: Sequence[_Piece], column: float) -> _Article:
    """What stands over the last rule or clear strip that crosses the leaf near its top, above any column of text."""
    boxes = as_boxes([piece.box for piece in leaf])
    width, top, bottom = np.ptp(boxes[:, ::2]), boxes[:, 1].min(), boxes[:, 3].max()
    deep = (piece.box[3] for piece in leaf if piece.shape == "text" and piece.height > column)
    limit = min((top + _MASTHEAD_DEPTH * (bottom - top), *deep))

    def above(level: float) -> _Article:
        return [piece for piece in leaf if level < limit and piece.box[1] + piece.box[3] < 2 * level]

    rules = (piece.rule for piece in leaf if piece.rule)
    ruled = [above(level) for level in {y for x0, y, x1, _ in rules if x1 - x0 > max(0.8 * width, 1.5 * column)}]
    clear = map(above, section_breaks(boxes, column, [piece.text for piece in leaf]))
    # With no rule under it, a heading may be a banner over the first story.
    unruled = (head for head in clear if head and head[-1].shape != "heading")
    return max(ruled if any(ruled) else unruled, key=len, default=[])


def _is_attached(piece: _Piece, article: _Growing, column: float) -> bool:
    """Whether it is what a heading announces, or a picture's caption."""
    before, depth = article.pieces[-1], article.depth
    if piece.shape == "boxed" or not piece.is_under(before):
        return False
    if before.shape == "picture":
        close = piece.box[1] - before.box[3] < 3 * LINE * column
        return close and piece.shape != "picture" and piece.height < _DEEPEST_CAPTION * column and not piece.rule
    rule = piece.rule[2] - piece.rule[0] if piece.rule else 0
    if not article.pieces[0].is_heading or piece.box[1] - before.box[3] >= column:
        return False
    # Dashes part the decks of one headline, and the last deck from the text.
    if 0 < rule < column / 3 and depth < column / 2 and not piece.opens_story:
        return True
    # A byline or a date may stand among a headline's lines. A rule that is wider than the headline closes something.
    widest = max(before.width, piece.width) + column / 2 if before.is_heading else 0
    return depth < 2 * LINE * column and rule <= widest


def _runs_on(piece: _Piece, end: _Piece, before: _Piece | None, column: float) -> bool:
    """Whether it carries on the story that has reached `end`. An advert or a picture may have come between."""
    if piece.shape in ("boxed", "picture"):
        return False
    if piece.finishes(end) and piece.shape == "text":
        return True
    if piece.opens_story or not before:
        return False
    if piece.is_under(before):
        parted = piece.rule or before.shape == "boxed" or (before.type == ADVERT) != (end.type == ADVERT)
        return not parted and abs(piece.width - end.width) < column
    return piece.box[1] < end.box[3]


def _is_crosshead(piece: _Piece, end: _Piece, column: float) -> bool:
    """On a page that rules its stories off, a small heading with no rule over it is within a story."""
    modest = not (piece.large or (piece.heading or "").isupper()) and piece.width < end.width + column / 2
    return modest and piece.shape in ("text", "heading") and not piece.rule and piece.is_under(end)


def _headline(article: _Article) -> str | None:
    """The largest of the headings that open it."""
    opening = []
    for piece in article:
        opening += [piece] if piece.heading else []
        if not piece.is_heading and piece.shape != "picture":
            break
    largest = max(opening, key=lambda piece: (piece.is_heading, piece.type_size or 0), default=None)
    return largest.heading if largest else None


def _run_together(article: _Article, usage: Usage) -> str:
    """A sentence that a column's foot breaks off is made whole, and so is a word."""
    parts: list[str] = []
    before = None
    for piece in (piece for piece in article if piece.text):
        if before and _is_broken_off(before, piece):
            # Only the end of what went before bears on the join.
            earlier, end = parts[-1][:-_JOINED_END], parts[-1][-_JOINED_END:]
            parts[-1:] = earlier, join_lines([end, piece.text.removeprefix(_MARK)], usage)
        else:
            parts.append("\n\n" * bool(parts) + piece.text)
        before = piece
    return "".join(parts)


def _is_broken_off(before: _Piece, piece: _Piece) -> bool:
    if before.is_heading or piece.is_heading:
        return False
    # Names and German nouns open in capitals, and many scripts have none. There the column's foot is the sign.
    unfinished = before.text[-1].isalpha() or before.text[-1] in f",{HYPHENS}"
    return piece.finishes(before) or (unfinished and not piece.opens_story and not piece.is_under(before))
