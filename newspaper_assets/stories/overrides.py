"""Lays what is known over what the model found: the articles that a delivery lists, and people's corrections."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

from newspaper_assets.stories.pages import Placed, ScanRows, Story
from newspaper_assets.stories.pieces import Piece
from typecase.formats.records import Box


class LineAt(NamedTuple):
    """A printed line. A crop in which nothing was read counts as having the line 0."""

    scan_id: str
    crop: int
    line: int


@dataclass(frozen=True)
class Edit:
    """A person's change to the stories.

    `split` opens a new story at the line. `join` puts the line's story after that of `target`. `headline` makes the
    line its story's headline, or a further line of it, and `text` is the headline as the person typed it.
    """

    kind: Literal["split", "join", "headline"]
    at: LineAt
    target: LineAt | None = None
    text: str | None = None


@dataclass(frozen=True, eq=False)
class ListedArticle:
    """An article that a delivery's METS file lists."""

    regions: Sequence[tuple[str, Box]]
    """Each of its blocks in reading order: a scan's id, and a box on the upright scan."""
    headline: str | None = None
    type: str | None = None


def with_listed(stories: Sequence[Story], scans: Sequence[ScanRows], listed: Sequence[ListedArticle]) -> list[Story]:
    """Return the stories with each listed article as one. What no article covers stays as the model grouped it."""
    regions: dict[str, list[tuple[Box, ListedArticle, int]]] = defaultdict(list)
    for article in listed:
        for place, (scan_id, box) in enumerate(article.regions):
            regions[scan_id].append((box, article, place))

    def region_of(scan: ScanRows, piece: Piece, box: Box) -> tuple[ListedArticle, int] | None:
        left, top, right, bottom = scan.on_scan(piece.crop.crop, box)
        x, y = (left + right) / 2, (top + bottom) / 2
        return next(
            (
                each[1:]
                for each in regions[scan.scan_id]
                if each[0][0] <= x <= each[0][2] and each[0][1] <= y <= each[0][3]
            ),
            None,
        )

    cuts = [
        LineAt(scan.scan_id, piece.crop.crop, line.line)
        for scan, piece in ((scans[each.scan], each.piece) for story in stories for each in story.pieces)
        for (_, before), (line, region) in pairwise((line, region_of(scan, piece, line.box)) for line in piece.lines)
        if region != before
    ]
    found: dict[ListedArticle, list[tuple[int, Placed]]] = defaultdict(list)
    types: dict[ListedArticle, str | None] = {}
    left = []
    for story in _cut_again(stories, scans, cuts):
        unlisted = []
        for each in story.pieces:
            if region := region_of(
                scans[each.scan], each.piece, each.piece.lines[0].box if each.piece.lines else each.piece.box
            ):
                found[region[0]].append((region[1], each))
                types.setdefault(region[0], region[0].type or story.type)
            else:
                unlisted.append(each)
        left += [replace(story, pieces=unlisted)] if unlisted else []
    for article, own in found.items():
        pieces = [each for _, each in sorted(own, key=lambda pair: (pair[0], pair[1].position))]
        left.append(Story(pieces, types[article], "mets", given_headline=article.headline))
    return left


def with_edits(stories: Sequence[Story], scans: Sequence[ScanRows], edits: Sequence[Edit]) -> list[Story]:
    """Return the stories with the edits made, in their order. One that names a line which is gone does nothing."""
    after_headlines = [edit.at._replace(line=edit.at.line + 1) for edit in edits if edit.kind == "headline"]
    edited = _cut_again(stories, scans, [*(edit.at for edit in edits if edit.kind != "join"), *after_headlines])

    def found(at: LineAt | None) -> tuple[Story, Placed] | None:
        own = (
            (story, each) for story in edited for each in story.pieces if at and scans[each.scan].scan_id == at.scan_id
        )
        return next(((story, each) for story, each in own if at and each.piece.holds(at.crop, at.line)), None)

    for edit in edits:
        if not (holder := found(edit.at)):
            continue
        story, placed = holder
        if edit.kind == "headline":
            story.marked_headline.append(placed)
            story.given_headline = edit.text or (story.given_headline if len(story.marked_headline) > 1 else None)
        elif edit.kind == "split" and (place := story.pieces.index(placed)):
            story.pieces, rest = story.pieces[:place], story.pieces[place:]
            marked = [each for each in story.marked_headline if each in rest]
            edited.append(Story(rest, story.type, "correction", marked))
            story.joined_by, story.marked_headline = (
                "correction",
                [each for each in story.marked_headline if each not in rest],
            )
        elif edit.kind == "join" and (target := found(edit.target)) and target[0] is not story:
            # Whichever was named first, a story goes from page to page in their order.
            target[0].pieces = sorted(target[0].pieces + story.pieces, key=lambda each: each.scan)
            target[0].joined_by = "correction"
            edited.remove(story)
    return edited


def _cut_again(stories: Sequence[Story], scans: Sequence[ScanRows], lines: Iterable[LineAt]) -> list[Story]:
    """Return copies of the stories in which each of these lines opens a piece."""
    cuts: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for scan_id, crop, line in lines:
        cuts[scan_id].add((crop, line))
    by_crop: dict[tuple[int, int], list[Placed]] = defaultdict(list)
    old = {each.scan: each.page for story in stories for each in story.pieces}
    for place, page in old.items():
        if own := cuts.get(scans[place].scan_id):
            finer = scans[place].page(own | _openings(page.pieces))
            for number, piece in enumerate(finer.pieces):
                by_crop[place, piece.crop.crop].append(Placed(place, finer, number))

    def finer_pieces(each: Placed) -> list[Placed]:
        new = by_crop.get((each.scan, each.piece.crop.crop))
        held = (other for other in new or () if each.piece.holds(other.piece.crop.crop, other.piece.first_line))
        return sorted(held, key=lambda other: other.piece.first_line) if new else [each]

    return [
        replace(story, pieces=[new for each in story.pieces for new in finer_pieces(each)], marked_headline=[])
        for story in stories
    ]


def _openings(pieces: Collection[Piece]) -> set[tuple[int, int]]:
    return {(piece.crop.crop, piece.first_line) for piece in pieces}
