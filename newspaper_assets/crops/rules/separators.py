"""Finds what parts the columns: printed rules, and gutters with an even edge of text beside them."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from newspaper_assets.crops.rules.components import Marks
from newspaper_assets.crops.rules.masks import LINE, Blobs, Boxes, Mask, closed, grown, opened, painted, without

_SHORTEST = 4 * LINE
_OVERSHOOT = LINE
"""How far a gutter may run into the spaces of a heading above or below it."""
_NARROWEST_COLUMN = 7 * LINE


@dataclass(frozen=True, eq=False)
class Wall:
    top: int
    x: NDArray[np.int64]
    """Where it stands in each row from `top` down, since paper warps."""

    @property
    def bottom(self) -> int:
        return self.top + len(self.x)

    @property
    def rows(self) -> NDArray[np.int64]:
        return np.arange(self.top, self.bottom)

    def part(self, top: int, bottom: int) -> "Wall":
        return Wall(top, self.x[top - self.top : bottom - self.top])


@dataclass(frozen=True)
class Columns:
    walls: list[Wall]
    width: float
    """Of the usual column."""
    between_texts: Mask
    """Where a gutter has running text on both sides."""


def find_columns(marks: Marks) -> Columns:
    shape = marks.text.shape
    printed = grown(marks.uprights, 5, 1)
    solid = without(painted(shape, _display_words(marks.display, marks.uprights)), printed) | painted(
        shape, marks.pictures
    )
    words = closed(without(marks.text, solid), 0.9 * LINE, 1)
    dense = (cv2.blur(words * np.uint8(255), (LINE | 1, 5 * LINE | 1)) > 55).view(np.uint8)
    left, right = _shifted(dense, round(1.1 * LINE)), _shifted(dense, -round(1.1 * LINE))
    clear = 1 - (marks.text | solid)
    channels = opened(clear, 9, 5 * LINE) | opened(clear, 5, 8 * LINE) | opened(clear, 3, 14 * LINE)
    between = channels & left & right
    edges = opened(channels & (left | right), 1, 8 * LINE)
    margins = edges & opened(clear, 2.5 * LINE, 20 * LINE)
    evidence = (between | edges) + between + 2 * (margins | marks.uprights)
    candidates = _traced((evidence > 0).view(np.uint8), evidence)
    stops = without(closed(marks.text, 0.6 * LINE, 1), printed) | marks.ruled | solid
    walls = _spaced(candidates, stops, _NARROWEST_COLUMN)
    width = _usual_width(walls, marks)
    # What is narrower than that is a table's column.
    walls = _spaced(candidates, stops, max(_NARROWEST_COLUMN, min(0.6 * width, 16 * LINE)))
    walls = [wall for wall in _mended(walls, marks) if not _is_river(wall, marks)]
    return Columns([_through_end_lines(wall, marks, solid) for wall in walls], width, between)


def wall_mask(walls: list[Wall], shape: tuple[int, ...]) -> Mask:
    mask = np.zeros(shape, np.uint8)
    # As unbroken lines: where a wall steps aside, the headlines on its two sides would meet through the gap.
    cv2.polylines(mask, [np.column_stack((wall.x, wall.rows)).astype(np.int32) for wall in walls], False, 1)
    return grown(mask, 3, 1)


def bounds(walls: list[Wall], x: NDArray[np.int64], y: NDArray[np.int64], width: int) -> NDArray[np.int64]:
    """For each point, the nearest wall to its left and to its right, or else the page's edge."""
    left, right = np.zeros(len(x), np.int64), np.full(len(x), width)
    for wall in walls:
        level = (y >= wall.top) & (y < wall.bottom)
        at = wall.x[(y - wall.top).clip(0, len(wall.x) - 1)]
        left = np.where(level & (at <= x), np.maximum(left, at), left)
        right = np.where(level & (at > x), np.minimum(right, at), right)
    return np.column_stack((left, right))


def _display_words(letters: Boxes, uprights: Mask) -> Boxes:
    """Large letters, widened to close the spaces between their words, which are as wide as a gutter."""
    words = letters.copy()
    downwards = letters[np.argsort(letters[:, 1])]
    tops, tallest = downwards[:, 1].copy(), (letters[:, 3] - letters[:, 1]).max(initial=0)
    for word, (_, top, right, bottom) in zip(words, letters.tolist(), strict=True):
        height = bottom - top
        near = downwards[slice(*np.searchsorted(tops, (top - tallest, bottom + height)))]
        level = np.minimum(near[:, 3], bottom) - np.maximum(near[:, 1], top) > height / 2
        following = near[level & (near[:, 0] >= right) & (near[:, 0] < right + 0.8 * height), 0]
        end = int(following.max(initial=right))
        # Headlines side by side go on below, with a rule between them that may not reach their first lines.
        alike = np.abs(near[:, 3] - near[:, 1] - height) < 0.2 * height
        goes_on = (
            alike & (np.abs(near[:, 1] - bottom - height / 3) < height / 2) & (np.abs(near[:, 2] - right) < 3 * height)
        )
        if not (goes_on.any() and uprights[bottom : bottom + 2 * height, right:end].any()):
            word[2] = end
    return words


def _shifted(mask: Mask, across: int) -> Mask:
    moved = np.roll(mask, across, axis=1)
    moved[:, slice(0, across) if across > 0 else slice(across, None)] = 0
    return moved


def _traced(mask: Mask, evidence: Mask) -> list[Wall]:
    """The middle line of each long blob, those with most evidence first."""
    blobs, found = Blobs(opened(mask, 1, 2 * LINE)), []
    for i in np.flatnonzero(blobs.heights >= _SHORTEST):
        x0, y0, x1, y1 = blobs.boxes[i].tolist()
        own = np.where(blobs.labels[y0:y1, x0:x1] == i + 1, evidence[y0:y1, x0:x1], 0).astype(np.float32)
        # Where the blob branches, its trunk is the part that goes on furthest.
        trunk = np.square(np.square(cv2.blur(own, (3, 12 * LINE + 1)))) * (own > 0) + 1e-9 * own
        near = np.abs(np.arange(x1 - x0) - trunk.argmax(axis=1)[:, None]) < LINE
        middle = (trunk * near) @ np.arange(x0, x1) / (trunk * near).sum(axis=1)
        found.append((float(own.max(axis=1).sum()), Wall(y0, middle.round().astype(np.int64))))
    return [wall for _, wall in sorted(found, key=lambda pair: -pair[0])]


def _spaced(candidates: list[Wall], stops: Mask, distance: float) -> list[Wall]:
    """The stretches of each candidate that keep their distance from stronger ones, run on as far as they can go."""
    walls: list[Wall] = []
    for candidate in candidates:
        free = np.ones(len(candidate.x), bool)
        for wall in walls:
            top, bottom = max(wall.top, candidate.top), min(wall.bottom, candidate.bottom)
            if top < bottom:
                apart = np.abs(wall.part(top, bottom).x - candidate.part(top, bottom).x)
                free[top - candidate.top : bottom - candidate.top] &= apart >= distance
        edges = candidate.top + np.flatnonzero(np.diff(free, prepend=False, append=False))
        for top, bottom in edges.reshape(-1, 2).tolist():
            if bottom - top >= _SHORTEST:
                walls.append(_extended(candidate.part(top + _OVERSHOOT, bottom - _OVERSHOOT), stops))
    return walls


def _extended(wall: Wall, stops: Mask) -> Wall:
    above, start = _reach(stops[: wall.top][::-1], int(np.median(wall.x[: 2 * LINE])))
    below, end = _reach(stops[wall.bottom :], int(np.median(wall.x[-2 * LINE :])))
    return Wall(wall.top - above, np.concatenate((np.full(above, start), wall.x, np.full(below, end))))


def _reach(stops: Mask, x: int) -> tuple[int, int]:
    """How many rows are clear from the first on, at `x` or just beside it, and where."""
    first = max(0, x - 4)
    blocked = np.pad(stops[:, first : x + 5], ((0, 1), (0, 0)), constant_values=1)
    clear = grown(blocked, 3, 1).argmax(axis=0)
    best = int((clear - 0.1 * np.abs(first + np.arange(len(clear)) - x)).argmax())
    return int(clear[best]), first + best


def _is_river(wall: Wall, marks: Marks) -> bool:
    """Word spaces that happen to lie under one another, with the same text crossing just above and below."""
    if len(wall.x) > 10 * LINE or marks.uprights[wall.rows, wall.x].mean() > 0.3:
        return False
    ends = ((slice(max(0, wall.top - 3), wall.top), wall.x[0]), (slice(wall.bottom, wall.bottom + 3), wall.x[-1]))
    return all(marks.text[rows, max(0, x - LINE // 2) : x + LINE // 2].any() for rows, x in ends)


def _through_end_lines(wall: Wall, marks: Marks, solid: Mask) -> Wall:
    """A rule often breaks up at its ends, and its pieces then seem to join the columns' first or last lines."""

    def overrun(end: int, step: int, x: int) -> int:
        rows = (end + step * np.arange(-LINE, 4 * LINE)).clip(0, len(solid) - 1)
        near, at = slice(max(0, x - 4 * LINE), x + 4 * LINE), slice(max(0, x - 3), x + 4)
        blank = (marks.text[rows, near].sum(axis=1) < 4).view(np.uint8)[:, None]
        spaced = opened(blank, 1, 0.6 * LINE).ravel().astype(bool) | marks.ruled[rows, at].any(axis=1)
        depth = int(spaced.argmax()) - LINE
        return depth if 0 < depth < 2.4 * LINE and not solid[rows[LINE : LINE + depth], near].any() else 0

    first, last = int(wall.x[0]), int(wall.x[-1])
    above = min(overrun(wall.top - 1, -1, first), wall.top)
    below = min(overrun(wall.bottom, 1, last), len(solid) - wall.bottom)
    return Wall(wall.top - above, np.concatenate((np.full(above, first), wall.x, np.full(below, last))))


def _usual_width(walls: list[Wall], marks: Marks) -> float:
    letters = marks.letters[:: 1 + len(marks.letters) // 3000]
    cells = bounds(walls, letters[:, ::2].sum(axis=1) // 2, letters[:, 1::2].sum(axis=1) // 2, marks.text.shape[1])
    return float(np.median(cells[:, 1] - cells[:, 0]))


def _mended(walls: list[Wall], marks: Marks) -> list[Wall]:
    """Joins walls that only a blot, a hyphen or a wide letter interrupts."""
    mended: list[Wall] = []
    for wall in sorted(walls, key=lambda wall: wall.top):
        for i, upper in enumerate(mended):
            gap, x = wall.top - upper.bottom, int(wall.x[0])
            beside = upper.x[min(wall.top - upper.top, len(upper.x) - 1)]
            if abs(beside - x) >= LINE or gap >= 1.1 * LINE or wall.bottom <= upper.bottom:
                continue
            if gap <= 0 or not marks.ruled[upper.bottom - 1 : wall.top + 1, max(0, x - 2) : x + 3].any():
                mended[i] = Wall(upper.top, np.concatenate((upper.x, np.full(max(gap, 0), x), wall.x[max(-gap, 0) :])))
                break
        else:
            mended.append(wall)
    return mended
