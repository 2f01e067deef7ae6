"""Works out where each word of an invisible line is set. Lengths are in points, upwards from the bottom left."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from statistics import median
from typing import NamedTuple

from pikepdf import Matrix

from typecase.formats.layout import enclosing
from typecase.formats.records import Box
from typecase.formats.regions import TextLine
from typecase.formats.words import IDEOGRAPHIC, runs_right_to_left

_MARGIN_SHARE, _MIN_ROWS, _TYPE_SHARE_OF_ROW = 0.08, 30, 0.75
"""Lines that have no box are spread within this margin, in at least this many rows."""
_MIN_EXTENT = 0.2
_MAX_SLOPE, _MIN_SLOPED_WORDS = 0.2, 4
_MAX_HEIGHT_IN_LINES = 1.8
_MIN_UPRIGHT_RATIO = 1.5
_MIN_GAP, _MAX_TRIMMED_SHARE = 0.18, 0.75
"""Words stand this many heights of the type apart, where that takes no more than this share of either."""
_MIN_ROOM_PER_LETTER = 0.15
"""A word that has no box takes the gap where it stands, if that gives each letter this share of the line's height."""


class Rect(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


class PlacedLine(NamedTuple):
    """A line on the PDF's page."""

    texts: list[str]
    rects: list[Rect | None]
    """Where each word is, if that is known."""
    whole: Rect


class SetWord(NamedTuple):
    """A word's cell. It starts at its bottom left, or at its top left if it runs down the page."""

    text: str
    x: float
    y: float
    length: float
    size: float
    runs_down: bool = False


def in_rows(lines: Sequence[TextLine], frame: Matrix | None, width: float, height: float) -> Iterator[PlacedLine]:
    """Yield the lines at their boxes. One that has none lies where it would if all were spread down the page."""

    def rect(box: Box | None) -> Rect | None:
        if not box or frame is None:
            return None
        (left, top), (right, bottom) = frame.transform((box[0], box[1])), frame.transform((box[2], box[3]))
        # Readers drop text that lies off the page.
        left, bottom = min(max(left, 0), width - _MIN_EXTENT), min(max(bottom, 0), height - _MIN_EXTENT)
        return Rect(
            left, bottom, max(min(right, width), left + _MIN_EXTENT), max(min(top, height), bottom + _MIN_EXTENT)
        )

    inner = 1 - 2 * _MARGIN_SHARE
    pitch, longest = inner * height / max(len(lines), _MIN_ROWS), max((len(line.text) for line in lines), default=1)
    letter = min(inner * width / longest, pitch * _TYPE_SHARE_OF_ROW / 2)
    for row, line in enumerate(lines):
        left, top = _MARGIN_SHARE * width, (1 - _MARGIN_SHARE) * height - row * pitch
        spread = Rect(left, top - _TYPE_SHARE_OF_ROW * pitch, left + letter * len(line.text), top)
        whole = rect(enclosing((line.box, *(word.box for word in line.words))))
        yield PlacedLine([word.text for word in line.words], [rect(word.box) for word in line.words], whole or spread)


def set_line(line: PlacedLine) -> list[SetWord]:
    """Return a line's words in reading order, each as long as its box, and in one size so that they read as a line."""
    if _runs_down(line):
        # Turned to lie level, such a line is set as any other.
        level = [rect and Rect(-rect.top, rect.left, -rect.bottom, rect.right) for rect in (line.whole, *line.rects)]
        assert level[0]
        words = _set_level(line.texts, _filled(line.texts, level[1:], level[0]))
        return [word._replace(x=word.y, y=-word.x, runs_down=True) for word in words]
    if runs_right_to_left(" ".join(line.texts)):
        mirrored = _filled(line.texts, [rect and _mirrored(rect) for rect in line.rects], _mirrored(line.whole))
        return _set_level(line.texts, list(map(_mirrored, mirrored)))
    return _set_level(line.texts, _filled(line.texts, line.rects, line.whole))


def _runs_down(line: PlacedLine) -> bool:
    text, (left, bottom, right, top) = "".join(line.texts), line.whole
    is_tall = top - bottom > _MIN_UPRIGHT_RATIO * (right - left)
    return is_tall and len(text) > 1 and 2 * len(IDEOGRAPHIC.findall(text)) > len(text)


def _mirrored(rect: Rect) -> Rect:
    return Rect(-rect.right, rect.bottom, -rect.left, rect.top)


def _filled(texts: Sequence[str], rects: Sequence[Rect | None], whole: Rect) -> list[Rect]:
    """Give each word of a left-to-right line its own box: a part of one that is shared, or the gap where it stands."""
    runs = [(rect, [text for text, _ in run]) for rect, run in groupby(zip(texts, rects, strict=True), lambda p: p[1])]
    shares: list[tuple[Rect, list[str]]] = []
    for place, (rect, own) in enumerate(runs):
        before, after = shares[-1][0] if shares else None, runs[place + 1][0] if place + 1 < len(runs) else None
        if rect:
            shares.append((rect, own))
            continue
        near = before or after or whole
        space = _MIN_ROOM_PER_LETTER * (near.top - near.bottom)
        left, right = before.right + space if before else whole.left, after.left - space if after else whole.right
        if right - left >= space * len(" ".join(own)) or not (before or after):
            shares.append((Rect(left, near.bottom, right, near.top), own))
        elif before:
            shares[-1][1].extend(own)
        else:
            runs[place + 1][1][:0] = own
    return [part for rect, own in shares for part in _divided(rect, own)]


def _divided(rect: Rect, texts: Sequence[str]) -> Iterator[Rect]:
    letter = (rect.right - rect.left) / len(" ".join(texts))
    for text, start in zip(texts, accumulate((len(text) + 1 for text in texts), initial=0), strict=False):
        yield rect._replace(left=rect.left + letter * start, right=rect.left + letter * (start + len(text)))


def _set_level(texts: Sequence[str], rects: Sequence[Rect]) -> list[SetWord]:
    """Set words on a band that follows the line's slope. One that is not of that band keeps its own box."""
    centres = [(rect.left + rect.right) / 2 for rect in rects]
    slope = _slope(centres, [(rect.bottom + rect.top) / 2 for rect in rects])
    tops = sorted(rect.top - slope * x for rect, x in zip(rects, centres, strict=True))
    bottoms = sorted(rect.bottom - slope * x for rect, x in zip(rects, centres, strict=True))
    # The quartiles take in ascenders and descenders, and leave out a speck or a drop capital.
    top, bottom = tops[-1 - len(tops) // 4], bottoms[len(bottoms) // 4]
    words = []
    for text, rect, x in zip(texts, rects, centres, strict=True):
        y, size = bottom + slope * x, top - bottom
        if not y <= (rect.bottom + rect.top) / 2 <= y + size or rect.top - rect.bottom > _MAX_HEIGHT_IN_LINES * size:
            y, size = rect.bottom, rect.top - rect.bottom
        words.append(SetWord(text, rect.left, y, max(rect.right - rect.left, _MIN_EXTENT), size))
    return _parted(words)


def _parted(words: list[SetWord]) -> list[SetWord]:
    """Shorten neighbours whose boxes touch or overlap, since some programs see a space only where there is a gap."""
    for place in range(len(words) - 1):
        left, right = sorted((place, place + 1), key=lambda each: words[each].x)
        one, other = words[left], words[right]
        if (lacking := _MIN_GAP * max(one.size, other.size) - (other.x - one.x - one.length)) > 0:
            # Where a box runs on over the next word, it is that box which is too long.
            overlap = max(one.x + one.length - other.x, 0)
            end = min((lacking + overlap) / 2, _MAX_TRIMMED_SHARE * one.length)
            start = min(lacking - end, _MAX_TRIMMED_SHARE * other.length)
            words[left] = one._replace(length=one.length - end)
            words[right] = other._replace(x=other.x + start, length=other.length - start)
    return words


def _slope(xs: Sequence[float], ys: Sequence[float]) -> float:
    """Return the median slope between words that are half a line apart, so that a crooked scan is followed."""
    half = len(xs) // 2
    pairs = zip(xs, ys, xs[half:], ys[half:], strict=False) if len(xs) >= _MIN_SLOPED_WORDS else ()
    slopes = [(y1 - y0) / (x1 - x0) for x0, y0, x1, y1 in pairs if x1 != x0]
    return slope if slopes and abs(slope := median(slopes)) <= _MAX_SLOPE else 0
