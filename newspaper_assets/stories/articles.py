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

_HEADING_MARK = "# "
_NUMERAL = re.compile(r"[IVXLC]+\W*")
_MAX_MASTHEAD_SHARE_OF_HEIGHT = 0.3
_MAX_CAPTION_HEIGHT_IN_COLUMNS = 6 * LINE
_MIN_LARGE_TYPE_RATIO = 1.5
"""Type is large when it exceeds the page's median size by this factor."""
_MAX_HEADLINE_HEIGHT_IN_LETTERS = 6
"""An unmarked headline is less deep than this many heights of its letters, which is three lines."""
_MIN_RULED_OFF_STORIES = 3
"""A page with this many stories under a rule is taken to rule all its stories off."""
_MIN_MASTHEAD_RULE_SHARE_OF_WIDTH = 0.8
_MIN_MASTHEAD_RULE_IN_COLUMNS = 1.5
_MAX_CAPTION_GAP_IN_LINES = 3
_MIN_DASHES_IN_COLUMN = 3
"""A rule is a mere dash when more than this many of it would fit across a column."""
_MAX_BYLINE_HEIGHT_IN_LINES = 2
_JOIN_CONTEXT_CHARACTERS = 500
_CATEGORY_OF_TYPE = {CONTENT: "news", PICTURE: "news", CARTOON: "news", ADVERT: "advert", MASTHEAD: "masthead"}
"""The category of each crop type. No article mixes categories, and a heading or an empty crop may go with any."""


@dataclass(frozen=True, slots=True)
class _Piece:
    """A crop, with all that decides which article it belongs to."""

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
    def category(self) -> str | None:
        return _CATEGORY_OF_TYPE.get(self.type or "")

    @property
    def heading(self) -> str | None:
        """Return the heading that the text opens with, or None."""
        first, _, rest = self.text.partition("\n")
        if not first.startswith(_HEADING_MARK):
            return None
        # Capitals alone are also marked as a heading. They may be a sentence's first words, or a chapter's number.
        looks_headed = self.headed or self.shape == "heading"
        heading = first.removeprefix(_HEADING_MARK)
        return heading if looks_headed or not (opens_midway(rest) or _NUMERAL.fullmatch(heading)) else None

    @property
    def is_heading(self) -> bool:
        """Tell whether the whole crop is a heading."""
        return self.shape == "heading" or (self.shape == "text" and bool(self.heading) and "\n" not in self.text)

    @property
    def opens_story(self) -> bool:
        return self.is_heading or self.headed or bool(self.heading)

    def is_under(self, other: "_Piece") -> bool:
        """Tell whether it lies lower than the other, and shares more than half the narrower one's width."""
        shared = min(self.box[2], other.box[2]) - max(self.box[0], other.box[0])
        return 2 * shared > min(self.width, other.width) and self.box[1] + self.box[3] > other.box[1] + other.box[3]

    def finishes(self, other: "_Piece") -> bool:
        """Tell whether its first words end the other's last sentence."""
        return ends_open(other.text) and opens_midway(self.text.removeprefix(_HEADING_MARK))


_Article = list[_Piece]


@dataclass(slots=True)
class _OpenArticle:
    """An article that may still gain pieces, with running facts that would take a pass over them all to find again."""

    pieces: _Article = field(default_factory=list)
    category: str | None = None
    depth: int = 0
    """The height of its deepest piece that is no heading."""

    def add(self, piece: _Piece) -> None:
        self.pieces.append(piece)
        self.category = self.category or piece.category
        self.depth = max(self.depth, 0 if piece.is_heading else piece.height)

    def accepts(self, piece: _Piece) -> bool:
        return bool(self.pieces) and (not piece.category or self.category in (None, piece.category))


def articles(
    settings: Settings, scan: "Scan", crops: pl.DataFrame, text: pl.DataFrame, order: pl.DataFrame, types: pl.DataFrame
) -> Columns:
    """Return the scan's rows of `newspaper_articles`."""
    rows = order.join(crops, on="crop").join(text.select("crop", "text"), on="crop", how="left")
    rows = rows.join(types.select("crop", "type"), on="crop", how="left").sort("position")
    fields = ("crop", "straight_box", "shape", "headed", "type_size", "rule_above", "leaf", "type")
    pieces = [_Piece(*row) for row in rows.select(*fields, pl.col("text").fill_null("")).iter_rows()]
    found = _grouped(_revised_by_type_size(pieces)) if pieces else []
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


def _revised_by_type_size(pieces: Sequence[_Piece]) -> list[_Piece]:
    """Return the pieces, with their headings corrected by the size of their type.

    A crop all in large type is a headline with its decks. One in the usual type that opens in mid-sentence is text.
    """
    sizes = [(piece.type_size, piece.height + 1) for piece in pieces if piece.type_size]
    if not sizes:
        return list(pieces)
    values, heights = np.transpose(sizes)
    large = _MIN_LARGE_TYPE_RATIO * np.quantile(values, 0.5, weights=heights, method="inverted_cdf")

    def revised(piece: _Piece) -> _Piece:
        if not piece.type_size or piece.shape not in ("text", "heading"):
            return piece
        if piece.type_size > large:
            # With no smaller type beside it in its crop, a headline may not have been marked as one.
            is_short = piece.height < _MAX_HEADLINE_HEIGHT_IN_LETTERS * piece.type_size and "\n" not in piece.text
            if is_short and not piece.opens_story and piece.text[:1].isupper():
                piece = replace(piece, text=_HEADING_MARK + piece.text)
            return replace(piece, shape="heading", large=True) if piece.opens_story else piece
        plain = piece.text.removeprefix(_HEADING_MARK)
        return replace(piece, shape="text", headed=False, text=plain) if opens_midway(plain) else piece

    return list(map(revised, pieces))


def _grouped(pieces: Sequence[_Piece]) -> list[_Article]:
    """Return the pieces, which are in reading order, grouped into articles."""
    column = column_width(as_boxes([piece.box for piece in pieces]))
    tops = [_masthead([piece for piece in pieces if piece.leaf == leaf], column) for leaf in {p.leaf for p in pieces}]
    head_of = {piece.crop: part for top in tops for part in _by_category(top) for piece in part}
    ruled_off = sum(bool(b.rule) and b.opens_story and b.is_under(a) and not a.is_heading for a, b in pairwise(pieces))
    found: list[_Article] = []
    last = _OpenArticle()
    # News and adverts each run on past the other.
    stories = {False: _OpenArticle(), True: _OpenArticle()}
    for piece in pieces:
        if head := head_of.get(piece.crop):
            found += [head] if piece is head[0] else []
            last = _OpenArticle()
            continue
        if piece.category == "masthead":
            if last.pieces or not found or _category(found[-1]) != "masthead":
                found.append([])
            found[-1].append(piece)
            last = _OpenArticle()
            continue
        story = stories[piece.category == "advert"]
        end, before = story.pieces[-1] if story.accepts(piece) else None, last.pieces[-1] if last.pieces else None
        crosshead = ruled_off >= _MIN_RULED_OFF_STORIES and end and last is story and _is_crosshead(piece, end, column)
        if not (last.accepts(piece) and _is_attached(piece, last, column)):
            last = story if crosshead or (end and _runs_on(piece, end, before, column)) else _OpenArticle()
        if not last.pieces:
            found.append(last.pieces)
        last.add(piece)
        if last.pieces[0].shape in ("text", "heading"):
            stories[last.category == "advert"] = last
    return found


def _category(article: _Article) -> str | None:
    return next((piece.category for piece in article if piece.category), None)


def _by_category(top: _Article) -> list[_Article]:
    """Split the top of a page by category, as an advert or a news item may stand beside the nameplate."""
    parts: dict[str, _Article] = {}
    for piece in top:
        parts.setdefault(piece.category or "masthead", []).append(piece)
    return list(parts.values())


def _type(article: _Article) -> str | None:
    """Return the article's type. A story is Content however large its picture, and a captioned picture is a picture."""
    typed = [piece for piece in article if piece.category] or [piece for piece in article if piece.type]
    if article[0].type not in (PICTURE, CARTOON) and any(piece.type == CONTENT for piece in typed):
        return CONTENT
    return max(typed, key=lambda piece: piece.width * piece.height).type if typed else None


def _masthead(leaf: Sequence[_Piece], column: float) -> _Article:
    """Return the pieces over the last rule or clear strip that crosses the leaf near its top, above any text column."""
    boxes = as_boxes([piece.box for piece in leaf])
    width, top, bottom = np.ptp(boxes[:, ::2]), boxes[:, 1].min(), boxes[:, 3].max()
    deep = (piece.box[3] for piece in leaf if piece.shape == "text" and piece.height > column)
    limit = min((top + _MAX_MASTHEAD_SHARE_OF_HEIGHT * (bottom - top), *deep))

    def above(level: float) -> _Article:
        return [piece for piece in leaf if level < limit and piece.box[1] + piece.box[3] < 2 * level]

    shortest = max(_MIN_MASTHEAD_RULE_SHARE_OF_WIDTH * width, _MIN_MASTHEAD_RULE_IN_COLUMNS * column)
    rules = (piece.rule for piece in leaf if piece.rule)
    ruled = [above(level) for level in {y for x0, y, x1, _ in rules if x1 - x0 > shortest}]
    clear = map(above, section_breaks(boxes, column, [piece.text for piece in leaf]))
    # With no rule under it, a heading may be a banner over the first story.
    unruled = (head for head in clear if head and head[-1].shape != "heading")
    return max(ruled if any(ruled) else unruled, key=len, default=[])


def _is_attached(piece: _Piece, article: _OpenArticle, column: float) -> bool:
    """Tell whether the piece is what the article's heading announces, or the caption of its picture."""
    before, depth = article.pieces[-1], article.depth
    if piece.shape == "boxed" or not piece.is_under(before):
        return False
    if before.shape == "picture":
        close = piece.box[1] - before.box[3] < _MAX_CAPTION_GAP_IN_LINES * LINE * column
        is_short = piece.height < _MAX_CAPTION_HEIGHT_IN_COLUMNS * column
        return close and piece.shape != "picture" and is_short and not piece.rule
    rule = piece.rule[2] - piece.rule[0] if piece.rule else 0
    if not article.pieces[0].is_heading or piece.box[1] - before.box[3] >= column:
        return False
    # Dashes part the decks of one headline, and the last deck from the text.
    if 0 < rule < column / _MIN_DASHES_IN_COLUMN and depth < column / 2 and not piece.opens_story:
        return True
    # A byline or a date may stand among a headline's lines. A rule that is wider than the headline closes something.
    widest = max(before.width, piece.width) + column / 2 if before.is_heading else 0
    return depth < _MAX_BYLINE_HEIGHT_IN_LINES * LINE * column and rule <= widest


def _runs_on(piece: _Piece, end: _Piece, before: _Piece | None, column: float) -> bool:
    """Tell whether the piece carries on the story that has reached `end`. An advert or a picture may lie between."""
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
    """Tell whether the piece is a small heading with no rule over it.

    On a page that rules its stories off, such a heading is within a story.
    """
    modest = not (piece.large or (piece.heading or "").isupper()) and piece.width < end.width + column / 2
    return modest and piece.shape in ("text", "heading") and not piece.rule and piece.is_under(end)


def _headline(article: _Article) -> str | None:
    """Return the largest of the headings that open the article, or None."""
    opening = []
    for piece in article:
        opening += [piece] if piece.heading else []
        if not piece.is_heading and piece.shape != "picture":
            break
    largest = max(opening, key=lambda piece: (piece.is_heading, piece.type_size or 0), default=None)
    return largest.heading if largest else None


def _run_together(article: _Article, usage: Usage) -> str:
    """Return the article's text, with any sentence or word that a column's foot broke off made whole."""
    parts: list[str] = []
    before = None
    for piece in (piece for piece in article if piece.text):
        if before and _is_broken_off(before, piece):
            # Only the end of what went before bears on the join.
            earlier, end = parts[-1][:-_JOIN_CONTEXT_CHARACTERS], parts[-1][-_JOIN_CONTEXT_CHARACTERS:]
            parts[-1:] = earlier, join_lines([end, piece.text.removeprefix(_HEADING_MARK)], usage)
        else:
            parts.append("\n\n" * bool(parts) + piece.text)
        before = piece
    return "".join(parts)


def _is_broken_off(before: _Piece, piece: _Piece) -> bool:
    """Tell whether the text of `before` breaks off, and goes on in `piece`."""
    if before.is_heading or piece.is_heading:
        return False
    # Names and German nouns open in capitals, and many scripts have none. There the column's foot is the sign.
    unfinished = before.text[-1].isalpha() or before.text[-1] in f",{HYPHENS}"
    return piece.finishes(before) or (unfinished and not piece.opens_story and not piece.is_under(before))
