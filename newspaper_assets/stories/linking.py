"""Joins each story that lacks a beginning to the one that it carries on: first on its own page, then across pages.

Few pages that follow each other have been labelled, so these cues are weighted by hand.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import log, sqrt

from rapidfuzz import fuzz

from newspaper_assets.crop_types.tables import CONTENT
from newspaper_assets.reading_order.continuation import ends_open, opens_midway
from newspaper_assets.stories.conventions import Jump, dateline_of, jump_of
from newspaper_assets.stories.pages import Placed, Story

_WEIGHTS = {
    "shared_words": 10.0,
    "finishes_word": 2.0,
    "finishes_sentence": 1.5,
    "sentence_does_not_fit": -0.5,
    "next_column": 1.0,
    "runs_onto_next_page": 1.8,
    "start_announces_it": 1.3,
    "end_announces_it": 0.7,
    "page_numbers_agree": 1.2,
    "end_jumps_elsewhere": -2.0,
    "repeats_headline": 3.0,
    "has_own_headline": -2.5,
    "has_own_headline_within_page": -1.5,
}
_MIN_LINK_SCORE = 3.0
_MIN_BODY_LINES = 2
_MIN_LINES_FOR_SHARED_WORDS = 12
"""A shorter text may share its few words with another by chance, so they count for less."""
_MIN_HEADLINE_LIKENESS = 75
_MIN_HEADLINE_LETTERS = 5
_MAX_CAPTION_SIZE = 1.5
_MIN_NAMEPLATE_SIZE = 7
_MAX_NEXT_COLUMN_DISTANCE = 1.6
_MAX_PAGES_BACK = 64
"""No story jumps further, and a folder of thousands of undated pages may be one issue."""
_MIN_LINES_AT_PAGE_EDGE = 8
_WORD = re.compile(r"[^\W\d_]{4,}")


@dataclass(eq=False)
class _Part:
    """What one page holds of a story, with what its two ends show."""

    story: Story
    first: Placed
    """Its first piece of running text."""
    last: Placed
    headline: str
    comes_from: Jump | None
    goes_to: Jump | None
    words: dict[str, float]
    """Its words, weighted by their rarity in the issue, as a vector of length 1."""
    lines: int
    ends_in_display_type: bool
    """Whether large type follows its last text, as at the foot of an advert."""
    opens_page: bool = False
    closes_page: bool = False

    @property
    def scan(self) -> int:
        return self.first.scan


def linked(stories: Sequence[Story], page_numbers: Sequence[str]) -> list[Story]:
    """Return the stories of an issue, given those of its pages and the printed number of each page."""
    return _across_pages(_within_pages(stories, page_numbers), page_numbers)


def _within_pages(stories: Sequence[Story], page_numbers: Sequence[str]) -> list[Story]:
    """Join the text that a picture, a cut-off rule or a wrong reading order has parted from its story."""
    by_scan = _parts_by_scan(stories)
    # Text that fits an earlier page better is left for that.
    rival = {start: score for score, _, start in reversed(_links_across_pages(by_scan, page_numbers))}
    host: dict[Story, Story] = {}

    def root(story: Story) -> Story:
        while story in host:
            story = host[story]
        return story

    for parts in by_scan.values():
        starts = [part for part in parts if not part.headline and not dateline_of(part.first.piece.text)]
        scored = [(_score(_text_cues(end, start)), end, start) for start in starts for end in parts if end is not start]
        for score, end, start in sorted(scored, key=lambda link: -link[0]):
            if (
                score >= max(_MIN_LINK_SCORE, rival.get(start.story, 0))
                and start.story not in host
                and (joined := root(end.story)) is not start.story
            ):
                host[start.story] = joined
                # Of two runs of text without a headline, the one that is read first leads.
                leads = joined is end.story and not end.headline and start.first.number < end.first.number
                joined.pieces = start.story.pieces + joined.pieces if leads else joined.pieces + start.story.pieces
    return [story for story in stories if story not in host]


def _links_across_pages(
    by_scan: Mapping[int, list[_Part]], page_numbers: Sequence[str]
) -> list[tuple[float, Story, Story]]:
    """Return each possible link's score, earlier story and later story, best first."""
    scored = [
        (_score(_text_cues(end, start) | _jump_cues(end, start, by_scan, page_numbers)), end.story, start.story)
        for parts in by_scan.values()
        for start in parts
        for end in _earlier_ends(start, by_scan)
    ]
    return sorted(scored, key=lambda link: -link[0])


def _across_pages(stories: Sequence[Story], page_numbers: Sequence[str]) -> list[Story]:
    following: dict[Story, Story] = {}
    followers: set[Story] = set()
    for score, end, start in _links_across_pages(_parts_by_scan(stories), page_numbers):
        if score >= _MIN_LINK_SCORE and end not in following and start not in followers:
            following[end] = start
            followers.add(start)
    whole = [story for story in stories if story not in followers]
    for story in whole:
        last = story
        while last in following:
            story.pieces += (last := following[last]).pieces
    return whole


def _parts_by_scan(stories: Sequence[Story]) -> dict[int, list[_Part]]:
    news = [story for story in stories if story.type in (CONTENT, None)]
    counts = [
        Counter(word for each in story.pieces for word in _WORD.findall(each.piece.text.lower())) for story in news
    ]
    holders = Counter(word for own in counts for word in own)
    by_scan: dict[int, list[_Part]] = defaultdict(list)
    for story, own in zip(news, counts, strict=True):
        # A word that only one story has may be a misreading, and can link nothing.
        weights = {
            word: (1 + log(count)) * log(len(news) / holders[word]) * story.pieces[0].page.unusualness(word)
            for word, count in own.items()
            if holders[word] > 1
        }
        length = sqrt(sum(weight**2 for weight in weights.values())) or 1
        if part := _part(story, {word: weight / length for word, weight in weights.items()}):
            by_scan[part.scan].append(part)
    for parts in by_scan.values():
        if long := [part for part in parts if part.lines >= _MIN_LINES_AT_PAGE_EDGE]:
            # Nothing runs on to a front page, wherever it stands among the scans.
            is_front = any(cues["masthead"] and cues["size"] > _MIN_NAMEPLATE_SIZE for cues in long[0].first.page.cues)
            min(long, key=lambda part: part.first.number).opens_page = not is_front
            max(long, key=lambda part: part.last.number).closes_page = True
    return dict(by_scan)


def _part(story: Story, words: dict[str, float]) -> _Part | None:
    def is_body(each: Placed) -> bool:
        piece = each.piece
        is_long = len(piece.lines) >= _MIN_BODY_LINES or (not piece.lines and bool(piece.text))
        return is_long and not piece.is_heading and piece.crop.shape != "picture"

    def is_headline(each: Placed) -> bool:
        cues = each.page.cues[each.number]
        is_caption = (cues["picture"] or cues["above_picture"] > 0) and cues["size"] < _MAX_CAPTION_SIZE
        return bool(cues["heading"]) and not (is_caption or cues["running_head"] or cues["byline"] or cues["jump"])

    if not (body := list(filter(is_body, story.pieces))):
        return None
    headings = " ".join(each.piece.text for each in story.pieces[: story.pieces.index(body[0])] if is_headline(each))
    jumps = {jump.direction: jump for each in story.pieces if (jump := jump_of(each.piece.text))}
    lines = sum(len(each.piece.lines) or _MIN_LINES_AT_PAGE_EDGE for each in body)
    headline = " ".join(re.findall(r"[^\W\d_]+", headings.lower()))
    headline = headline if len(headline) >= _MIN_HEADLINE_LETTERS else ""
    closing = story.pieces[story.pieces.index(body[-1]) + 1 :]
    is_signed_off = any(is_headline(each) and each.piece.size > _MAX_CAPTION_SIZE for each in closing)
    return _Part(story, body[0], body[-1], headline, jumps.get("from"), jumps.get("to"), words, lines, is_signed_off)


def _earlier_ends(start: _Part, by_scan: Mapping[int, list[_Part]]) -> Iterator[_Part]:
    """Yield the parts that this one might carry on. Unless it runs on from the page before, one end must say so."""
    text = start.first.piece.text
    is_resumed = start.comes_from or (start.headline and opens_midway(text))
    is_headless = not start.headline and not dateline_of(text)
    for scan in range(max(0, start.scan - _MAX_PAGES_BACK), start.scan):
        for end in by_scan.get(scan, ()):
            if (
                is_resumed
                or end.goes_to
                or (is_headless and (end.closes_page or start.opens_page) and scan == start.scan - 1)
            ):
                yield end


def _score(cues: Mapping[str, float]) -> float:
    return sum(_WEIGHTS[name] * value for name, value in cues.items())


def _text_cues(end: _Part, start: _Part) -> dict[str, float]:
    before, after, page = end.last.piece, start.first.piece, start.first.page
    is_open, is_midway = ends_open(before.text) and not end.ends_in_display_type, opens_midway(after.text)
    fewer, more = sorted((end.words, start.words), key=len)
    trust = min(1, min(end.lines, start.lines) / _MIN_LINES_FOR_SHARED_WORDS)
    across = abs(after.box[0] - before.box[0]) / page.body.column
    return {
        "shared_words": trust * sum(weight * more.get(word, 0) for word, weight in fewer.items()),
        "finishes_word": is_open and page.completes_word(before.text, after.text),
        "finishes_sentence": is_open and is_midway,
        "sentence_does_not_fit": is_open != is_midway,
        "next_column": end.scan == start.scan and 1 / 2 < across < _MAX_NEXT_COLUMN_DISTANCE and is_open,
    }


def _jump_cues(
    end: _Part, start: _Part, by_scan: Mapping[int, list[_Part]], page_numbers: Sequence[str]
) -> dict[str, float]:
    goes_here = bool(end.goes_to) and str(end.goes_to and end.goes_to.page) == page_numbers[start.scan]
    comes_from_there = (
        bool(start.comes_from) and str(start.comes_from and start.comes_from.page) == page_numbers[end.scan]
    )
    # A part that ran on from the page before has no headline, and its jump is headed by that of its beginning.
    beginnings = [end] if end.headline else [part for part in by_scan.get(end.scan - 1, ()) if part.closes_page]
    is_repeated = any(is_same_headline(part.headline, start.headline) for part in beginnings)
    has_own_headline = bool(start.headline) and not is_repeated and not start.comes_from
    is_next = end.closes_page and start.opens_page and start.scan == end.scan + 1
    return {
        "runs_onto_next_page": is_next and not start.headline,
        "start_announces_it": bool(start.comes_from),
        "end_announces_it": bool(end.goes_to),
        "page_numbers_agree": goes_here + comes_from_there,
        "end_jumps_elsewhere": bool(end.goes_to) and not (start.comes_from or goes_here or is_repeated),
        "repeats_headline": is_repeated and (bool(end.goes_to) or not end.closes_page or not _runs_on(end, by_scan)),
        "has_own_headline": has_own_headline,
        "has_own_headline_within_page": has_own_headline and not start.opens_page,
    }


def _runs_on(end: _Part, by_scan: Mapping[int, list[_Part]]) -> bool:
    """Tell whether the next page opens with text that has no beginning."""
    return any(part.opens_page and not part.headline for part in by_scan.get(end.scan + 1, ()))


def is_same_headline(one: str, other: str) -> bool:
    return (
        min(len(one), len(other)) >= _MIN_HEADLINE_LETTERS and fuzz.partial_ratio(one, other) >= _MIN_HEADLINE_LIKENESS
    )
