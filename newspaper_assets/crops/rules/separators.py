"""Finds what parts the columns: printed rules, and gutters with an even edge of text beside them."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from newspaper_assets.crops.rules.components import Marks
from newspaper_assets.crops.rules.masks import LINE, Blobs, Boxes, Mask, closed, grown, opened, painted, without

_MIN_LENGTH_IN_PIXELS = 4 * LINE
_OVERSHOOT_IN_PIXELS = LINE
"""How far a gutter may run into the spaces of a heading above or below it."""
_MIN_COLUMN_WIDTH_IN_PIXELS = 7 * LINE
_MIN_DENSE_TEXT_SHADE = 55
_MIN_SPACING_IN_COLUMNS = 0.6
_MAX_TABLE_COLUMN_WIDTH_IN_LINES = 16

# Display letters are compared with their neighbours, in their own height.
_MAX_WORD_SPACE_IN_HEIGHTS = 0.8
_MAX_SIZE_DIFFERENCE_IN_HEIGHTS = 0.2
_HEIGHT_TO_LEADING_RATIO = 3
_MAX_NEXT_LINE_OFFSET_IN_HEIGHTS = 3

# These decide which separators are dropped, run on or joined.
_MAX_RIVER_LENGTH_IN_LINES = 10
_MAX_RULED_SHARE_OF_RIVER = 0.3
_MAX_BLANK_ROW_INK_IN_PIXELS = 4
_MAX_END_LINES_DEPTH_IN_LINES = 2.4
_MAX_MENDED_GAP_IN_LINES = 1.1


@dataclass(frozen=True, eq=False)
class Separator:
    """The line that parts two columns, along a printed rule or a gutter."""

    top: int
    x: NDArray[np.int64]
    """Where it stands in each row from `top` down, since paper warps."""

    @property
    def bottom(self) -> int:
        return self.top + len(self.x)

    @property
    def rows(self) -> NDArray[np.int64]:
        return np.arange(self.top, self.bottom)

    def part(self, top: int, bottom: int) -> "Separator":
        return Separator(top, self.x[top - self.top : bottom - self.top])


@dataclass(frozen=True)
class Columns:
    """A page's columns, given by the separators between them."""

    separators: list[Separator]
    width: float
    """The width of the usual column, in pixels."""
    between_texts: Mask
    """The gutters that have running text on both sides."""


def find_columns(marks: Marks) -> Columns:
    shape = marks.text.shape
    printed = grown(marks.uprights, 5, 1)
    solid = without(painted(shape, _display_words(marks.display, marks.uprights)), printed) | painted(
        shape, marks.pictures
    )
    words = closed(without(marks.text, solid), 0.9 * LINE, 1)
    dense = (cv2.blur(words * np.uint8(255), (LINE | 1, 5 * LINE | 1)) > _MIN_DENSE_TEXT_SHADE).view(np.uint8)
    left, right = _shifted(dense, round(1.1 * LINE)), _shifted(dense, -round(1.1 * LINE))
    clear = 1 - (marks.text | solid)
    channels = opened(clear, 9, 5 * LINE) | opened(clear, 5, 8 * LINE) | opened(clear, 3, 14 * LINE)
    between = channels & left & right
    edges = opened(channels & (left | right), 1, 8 * LINE)
    margins = edges & opened(clear, 2.5 * LINE, 20 * LINE)
    evidence = (between | edges) + between + 2 * (margins | marks.uprights)
    candidates = _traced((evidence > 0).view(np.uint8), evidence)
    stops = without(closed(marks.text, 0.6 * LINE, 1), printed) | marks.ruled | solid
    separators = _spaced(candidates, stops, _MIN_COLUMN_WIDTH_IN_PIXELS)
    width = _usual_width(separators, marks)
    # What is narrower than that is a table's column.
    separators = _spaced(
        candidates,
        stops,
        max(_MIN_COLUMN_WIDTH_IN_PIXELS, min(_MIN_SPACING_IN_COLUMNS * width, _MAX_TABLE_COLUMN_WIDTH_IN_LINES * LINE)),
    )
    separators = [separator for separator in _mended(separators, marks) if not _is_river(separator, marks)]
    return Columns([_through_end_lines(separator, marks, solid) for separator in separators], width, between)


def separator_mask(separators: list[Separator], shape: tuple[int, ...]) -> Mask:
    mask = np.zeros(shape, np.uint8)
    # As unbroken lines: where a separator steps aside, the headlines on its two sides would meet through the gap.
    cv2.polylines(
        mask, [np.column_stack((separator.x, separator.rows)).astype(np.int32) for separator in separators], False, 1
    )
    return grown(mask, 3, 1)


def bounds(separators: list[Separator], x: NDArray[np.int64], y: NDArray[np.int64], width: int) -> NDArray[np.int64]:
    """Return, for each point, the nearest separator to its left and to its right, or else the page's edge."""
    left, right = np.zeros(len(x), np.int64), np.full(len(x), width)
    for separator in separators:
        level = (y >= separator.top) & (y < separator.bottom)
        at = separator.x[(y - separator.top).clip(0, len(separator.x) - 1)]
        left = np.where(level & (at <= x), np.maximum(left, at), left)
        right = np.where(level & (at > x), np.minimum(right, at), right)
    return np.column_stack((left, right))


def _display_words(letters: Boxes, uprights: Mask) -> Boxes:
    """Return the boxes of large letters, widened to close their word spaces, which are as wide as a gutter."""
    words = letters.copy()
    downwards = letters[np.argsort(letters[:, 1])]
    tops, tallest = downwards[:, 1].copy(), (letters[:, 3] - letters[:, 1]).max(initial=0)
    for word, (_, top, right, bottom) in zip(words, letters.tolist(), strict=True):
        height = bottom - top
        near = downwards[slice(*np.searchsorted(tops, (top - tallest, bottom + height)))]
        level = np.minimum(near[:, 3], bottom) - np.maximum(near[:, 1], top) > height / 2
        following = near[level & (near[:, 0] >= right) & (near[:, 0] < right + _MAX_WORD_SPACE_IN_HEIGHTS * height), 0]
        end = int(following.max(initial=right))
        # Headlines side by side go on below, with a rule between them that may not reach their first lines.
        alike = np.abs(near[:, 3] - near[:, 1] - height) < _MAX_SIZE_DIFFERENCE_IN_HEIGHTS * height
        goes_on = (
            alike
            & (np.abs(near[:, 1] - bottom - height / _HEIGHT_TO_LEADING_RATIO) < height / 2)
            & (np.abs(near[:, 2] - right) < _MAX_NEXT_LINE_OFFSET_IN_HEIGHTS * height)
        )
        if not (goes_on.any() and uprights[bottom : bottom + 2 * height, right:end].any()):
            word[2] = end
    return words


def _shifted(mask: Mask, across: int) -> Mask:
    moved = np.roll(mask, across, axis=1)
    moved[:, slice(0, across) if across > 0 else slice(across, None)] = 0
    return moved


def _traced(mask: Mask, evidence: Mask) -> list[Separator]:
    """Return the middle line of each long blob, those with most evidence first."""
    blobs, found = Blobs(opened(mask, 1, 2 * LINE)), []
    for i in np.flatnonzero(blobs.heights >= _MIN_LENGTH_IN_PIXELS):
        x0, y0, x1, y1 = blobs.boxes[i].tolist()
        own = np.where(blobs.labels[y0:y1, x0:x1] == i + 1, evidence[y0:y1, x0:x1], 0).astype(np.float32)
        # Where the blob branches, its trunk is the part that goes on furthest.
        trunk = np.square(np.square(cv2.blur(own, (3, 12 * LINE + 1)))) * (own > 0) + 1e-9 * own
        near = np.abs(np.arange(x1 - x0) - trunk.argmax(axis=1)[:, None]) < LINE
        middle = (trunk * near) @ np.arange(x0, x1) / (trunk * near).sum(axis=1)
        found.append((float(own.max(axis=1).sum()), Separator(y0, middle.round().astype(np.int64))))
    return [separator for _, separator in sorted(found, key=lambda pair: -pair[0])]


def _spaced(candidates: list[Separator], stops: Mask, distance: float) -> list[Separator]:
    """Return the stretches of each candidate that keep clear of stronger ones, run on as far as they can go."""
    separators: list[Separator] = []
    for candidate in candidates:
        free = np.ones(len(candidate.x), bool)
        for separator in separators:
            top, bottom = max(separator.top, candidate.top), min(separator.bottom, candidate.bottom)
            if top < bottom:
                apart = np.abs(separator.part(top, bottom).x - candidate.part(top, bottom).x)
                free[top - candidate.top : bottom - candidate.top] &= apart >= distance
        edges = candidate.top + np.flatnonzero(np.diff(free, prepend=False, append=False))
        for top, bottom in edges.reshape(-1, 2).tolist():
            if bottom - top >= _MIN_LENGTH_IN_PIXELS:
                separators.append(
                    _extended(candidate.part(top + _OVERSHOOT_IN_PIXELS, bottom - _OVERSHOOT_IN_PIXELS), stops)
                )
    return separators


def _extended(separator: Separator, stops: Mask) -> Separator:
    """Return the separator run on at both ends until it meets something in `stops`."""
    above, start = _reach(stops[: separator.top][::-1], int(np.median(separator.x[: 2 * LINE])))
    below, end = _reach(stops[separator.bottom :], int(np.median(separator.x[-2 * LINE :])))
    return Separator(separator.top - above, np.concatenate((np.full(above, start), separator.x, np.full(below, end))))


def _reach(stops: Mask, x: int) -> tuple[int, int]:
    """Return how many rows are clear from the first on, at `x` or just beside it, and where."""
    first = max(0, x - 4)
    blocked = np.pad(stops[:, first : x + 5], ((0, 1), (0, 0)), constant_values=1)
    clear = grown(blocked, 3, 1).argmax(axis=0)
    best = int((clear - 0.1 * np.abs(first + np.arange(len(clear)) - x)).argmax())
    return int(clear[best]), first + best


def _is_river(separator: Separator, marks: Marks) -> bool:
    """Tell whether a separator is only word spaces under one another, with text crossing just above and below."""
    if (
        len(separator.x) > _MAX_RIVER_LENGTH_IN_LINES * LINE
        or marks.uprights[separator.rows, separator.x].mean() > _MAX_RULED_SHARE_OF_RIVER
    ):
        return False
    ends = (
        (slice(max(0, separator.top - 3), separator.top), separator.x[0]),
        (slice(separator.bottom, separator.bottom + 3), separator.x[-1]),
    )
    return all(marks.text[rows, max(0, x - LINE // 2) : x + LINE // 2].any() for rows, x in ends)


def _through_end_lines(separator: Separator, marks: Marks, solid: Mask) -> Separator:
    """Return the separator run on through the columns' first and last lines.

    A rule often breaks up at its ends, and its pieces then seem to join the columns' first or last lines.
    """

    def overrun(end: int, step: int, x: int) -> int:
        rows = (end + step * np.arange(-LINE, 4 * LINE)).clip(0, len(solid) - 1)
        near, at = slice(max(0, x - 4 * LINE), x + 4 * LINE), slice(max(0, x - 3), x + 4)
        blank = (marks.text[rows, near].sum(axis=1) < _MAX_BLANK_ROW_INK_IN_PIXELS).view(np.uint8)[:, None]
        spaced = opened(blank, 1, 0.6 * LINE).ravel().astype(bool) | marks.ruled[rows, at].any(axis=1)
        depth = int(spaced.argmax()) - LINE
        return (
            depth
            if 0 < depth < _MAX_END_LINES_DEPTH_IN_LINES * LINE and not solid[rows[LINE : LINE + depth], near].any()
            else 0
        )

    first, last = int(separator.x[0]), int(separator.x[-1])
    above = min(overrun(separator.top - 1, -1, first), separator.top)
    below = min(overrun(separator.bottom, 1, last), len(solid) - separator.bottom)
    return Separator(separator.top - above, np.concatenate((np.full(above, first), separator.x, np.full(below, last))))


def _usual_width(separators: list[Separator], marks: Marks) -> float:
    letters = marks.letters[:: 1 + len(marks.letters) // 3000]
    cells = bounds(separators, letters[:, ::2].sum(axis=1) // 2, letters[:, 1::2].sum(axis=1) // 2, marks.text.shape[1])
    return float(np.median(cells[:, 1] - cells[:, 0]))


def _mended(separators: list[Separator], marks: Marks) -> list[Separator]:
    """Join the separators that only a blot, a hyphen or a wide letter interrupts."""
    mended: list[Separator] = []
    for separator in sorted(separators, key=lambda separator: separator.top):
        for i, upper in enumerate(mended):
            gap, x = separator.top - upper.bottom, int(separator.x[0])
            beside = upper.x[min(separator.top - upper.top, len(upper.x) - 1)]
            if abs(beside - x) >= LINE or gap >= _MAX_MENDED_GAP_IN_LINES * LINE or separator.bottom <= upper.bottom:
                continue
            if gap <= 0 or not marks.ruled[upper.bottom - 1 : separator.top + 1, max(0, x - 2) : x + 3].any():
                mended[i] = Separator(
                    upper.top, np.concatenate((upper.x, np.full(max(gap, 0), x), separator.x[max(-gap, 0) :]))
                )
                break
        else:
            mended.append(separator)
    return mended
