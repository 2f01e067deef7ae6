"""Lays what is known over what the model found: the articles that a delivery lists, and people's corrections."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

import polars as pl

from newspaper_assets.crop_types.tables import CONTENT
from newspaper_assets.stories.pages import Placed, ScanRows, Stated, Story
from newspaper_assets.stories.pieces import Piece
from newspaper_assets.stories.story_types import corrected_type
from typecase.formats.records import Box

_MIN_LINES_TO_RETYPE = 12
"""A few lines that are split from news look like a small advert, whatever they say."""


class LineAt(NamedTuple):
    """A printed line. A crop in which nothing was read counts as having the line 0."""

    scan_id: str
    crop: int
    line: int


@dataclass(frozen=True)
class Edit:
    """A person's change to the stories.

    `split` opens a new story at the line. `join` puts the line's story after that of `target`. `headline` makes the
    line its story's headline, and `text` is the headline as the person typed it.
    """

    kind: Literal["split", "join", "headline"]
    at: LineAt
    target: LineAt | None = None
    text: str | None = None
    is_further_line: bool = False
    """Whether the line is added to the headline that was marked before, instead of replacing it."""


@dataclass(frozen=True, eq=False)
class ListedArticle:
    """An article that a delivery's METS file lists."""

    regions: Sequence[tuple[str, Box]]
    """Each of its blocks in reading order: a scan's id, and a box on the upright scan."""
    headline: str | None = None
    type: str | None = None
    headline_regions: Collection[int] = ()
    """The places in `regions` of the blocks that print its headline."""
    stated: Sequence[Stated] = ()
    """What is said of each region, if anything is."""


def as_listed(rows: pl.DataFrame | None) -> list[ListedArticle]:
    """Return the articles in an issue's rows of `newspaper_listed_articles`."""
    return [
        ListedArticle(
            [(region["scan_id"], tuple(region["box"])) for region in row["regions"]],
            row["headline"],
            row["type"],
            {place for place, region in enumerate(row["regions"]) if region["is_headline"]},
            [Stated(**part) for part in row.get("parts") or ()],
        )
        for row in (() if rows is None else rows.to_dicts())
        if row["regions"]
    ]


def with_listed(stories: Sequence[Story], scans: Sequence[ScanRows], listed: Sequence[ListedArticle]) -> list[Story]:
    """Return the stories with each listed article as one. What no article covers stays as the model grouped it."""
    blocks = _blocks_of_lines((each for story in stories for each in story.pieces), scans, listed)
    cuts = [line for (_, before), (line, block) in pairwise(sorted(blocks.items())) if block != before]
    found: dict[int, list[tuple[int, Placed]]] = defaultdict(list)
    types: dict[int, Counter[str | None]] = defaultdict(Counter)
    left = []
    for story in _cut_again(stories, scans, cuts):
        unlisted = []
        for each in story.pieces:
            if block := blocks.get(LineAt(scans[each.scan].scan_id, each.piece.crop.crop, each.piece.first_line)):
                found[block.article].append((block.region, each))
                types[block.article][story.type] += len(each.piece.text)
            else:
                unlisted.append(each)
        left += [replace(story, pieces=unlisted)] if unlisted else []
    for number, own in found.items():
        article = listed[number]
        own.sort(key=lambda pair: (pair[0], pair[1].position))
        pages = list(dict.fromkeys(each.scan for _, each in own))
        pieces = [each for page in pages for _, each in own if each.scan == page]
        marked = [each for place, each in own if place in article.headline_regions and each.piece.text]
        marked = [each for each in marked if each.scan == pieces[0].scan]
        kind = corrected_type(pieces) or article.type or types[number].most_common(1)[0][0]
        left.append(Story(pieces, kind, "mets", marked, article.headline, _stated(article, own)))
    return left


def _stated(article: ListedArticle, pieces: Sequence[tuple[int, Placed]]) -> dict[tuple[int, ...], Stated]:
    """Return what is said of each piece, given its region. A heading's text goes to the first piece of its region."""
    stated = {}
    for region, own in groupby(pieces if article.stated else (), lambda pair: pair[0]):
        said = article.stated[region]
        for place, (_, each) in enumerate(own):
            stated[each.extent] = said._replace(heading="") if place and said.heading else said
    return stated


class _Block(NamedTuple):
    """A listed article's place in the list, and that of one of its regions."""

    article: int
    region: int


def _blocks_of_lines(
    pieces: Iterable[Placed], scans: Sequence[ScanRows], listed: Sequence[ListedArticle]
) -> dict[LineAt, _Block | None]:
    """Return the listed block that each line lies in."""
    regions: dict[str, list[tuple[Box, _Block]]] = defaultdict(list)
    for number, article in enumerate(listed):
        for place, (scan_id, box) in enumerate(article.regions):
            regions[scan_id].append((box, _Block(number, place)))
    blocks, debris, named = {}, set(), _named_lines(scans, listed)
    for scan, piece in ((scans[each.scan], each.piece) for each in pieces):
        for line, box in [(line.line, line.box) for line in piece.lines] or [(piece.first_line, piece.box)]:
            at = LineAt(scan.scan_id, piece.crop.crop, line)
            blocks[at] = named.get(at) or _covering(scan.on_scan(at.crop, box), regions[scan.scan_id])
            debris |= {at} if piece.is_debris else set()
    # A line that the library's OCR missed goes with the article on both sides of it, and a speck with either side.
    for _, crop in groupby(sorted(blocks), lambda at: at[:2]):
        runs = [(block, list(own)) for block, own in groupby(crop, blocks.get)]
        sides = [None, *(block for block, _ in runs), None]
        for before, (block, own), after in zip(sides, runs, sides[2:], strict=False):
            if not block and ((before and after and before.article == after.article) or debris.issuperset(own)):
                is_headline = before and before.region in listed[before.article].headline_regions
                blocks |= dict.fromkeys(own, (after or before) if is_headline else (before or after))
    return blocks


def _named_lines(scans: Sequence[ScanRows], listed: Sequence[ListedArticle]) -> dict[LineAt, _Block]:
    """Return the block of each line that Typecase's own export names, since boxes overlap where crops do."""
    crops = {
        (scan.scan_id, *box): crop
        for scan in (scans if any(article.stated for article in listed) else ())
        for crop, *box in scan.crops.filter(segmenter="delivered")["crop", "x0", "y0", "x1", "y1"].rows()
    }
    named: dict[LineAt, _Block] = {}
    for number, article in enumerate(listed):
        for place, ((scan_id, _), said) in enumerate(zip(article.regions, article.stated, strict=False)):
            if (crop := crops.get((scan_id, *(said.crop_box or ())))) is not None:
                first, block = said.first_line or 0, _Block(number, place)
                named.setdefault(LineAt(scan_id, crop, first), block)
                named |= {LineAt(scan_id, crop, first + step): block for step in range(said.lines or 0)}
    return named


def _covering(box: Box, regions: Sequence[tuple[Box, _Block]]) -> _Block | None:
    """Return the block that holds a line's centre. Of several, it is the one that covers the most, or the smallest."""

    def fit(other: Box) -> tuple[int, int]:
        across, down = (min(box[axis + 2], other[axis + 2]) - max(box[axis], other[axis]) for axis in (0, 1))
        return across * down, (other[0] - other[2]) * (other[3] - other[1])

    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    holding = [(fit(own), block) for own, block in regions if own[0] <= x <= own[2] and own[1] <= y <= own[3]]
    return max(holding)[1] if holding else None


def with_edits(
    stories: Sequence[Story],
    scans: Sequence[ScanRows],
    edits: Sequence[Edit],
    type_of: Callable[[Sequence[Placed]], str | None] | None = None,
) -> list[Story]:
    """Return the stories with the edits made, in their order. One that names a line which is gone does nothing.

    `type_of` types each story that was split or joined, which otherwise keeps the type of its beginning.
    """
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
            if not edit.is_further_line:
                story.marked_headline, story.given_headline = [], None
            story.marked_headline.append(placed)
            story.given_headline = edit.text or story.given_headline
        elif edit.kind == "split" and (place := story.pieces.index(placed)):
            edited.remove(story)
            edited += _share(story, story.pieces[:place], opens=True), _share(story, story.pieces[place:], opens=False)
        elif edit.kind == "join" and (target := found(edit.target)) and target[0] is not story:
            # Whichever was named first, a story goes from page to page in their order.
            first, second = sorted((target[0], story), key=lambda each: each.pieces[0].scan)
            first.pieces = sorted(first.pieces + second.pieces, key=lambda each: each.scan)
            first.joined_by = "correction"
            edited.remove(second)
    for story in edited:
        if type_of and story.joined_by == "correction":
            legible = [each for each in story.pieces if not each.piece.is_debris]
            is_scrap_of_news = (
                story.type == CONTENT and sum(len(each.piece.lines) for each in legible) < _MIN_LINES_TO_RETYPE
            )
            story.type = type_of(legible) if legible and not is_scrap_of_news else story.type
    return edited


def _share(story: Story, pieces: list[Placed], *, opens: bool) -> Story:
    """Return one side of a split. A written headline stays with its marked lines, or else with the opening side."""
    marked = [each for each in story.marked_headline if each in pieces]
    has_headline = story.marked_headline[0] in pieces if story.marked_headline else opens
    return Story(pieces, story.type, "correction", marked, story.given_headline if has_headline else None)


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

    def finer_all(pieces: Sequence[Placed]) -> list[Placed]:
        return [new for each in pieces for new in finer_pieces(each)]

    return [
        replace(story, pieces=finer_all(story.pieces), marked_headline=finer_all(story.marked_headline))
        for story in stories
    ]


def _openings(pieces: Collection[Piece]) -> set[tuple[int, int]]:
    return {(piece.crop.crop, piece.first_line) for piece in pieces}
