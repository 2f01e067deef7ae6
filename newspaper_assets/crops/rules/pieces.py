"""Gathers letters into pieces of lines, and leaves out the dirt around the print."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from newspaper_assets.crops.rules.components import Marks
from newspaper_assets.crops.rules.masks import (
    LINE,
    Blobs,
    Boxes,
    Mask,
    area,
    around,
    as_boxes,
    painted,
    shared,
    without,
)
from newspaper_assets.crops.rules.separators import Columns, bounds, wall_mask
from typecase.formats.records import Box

_POSTER_TYPE = 2.2 * LINE


@dataclass(frozen=True, eq=False)
class Piece:
    """A printed line, or as much of it as hangs together."""

    box: Box
    size: float
    """The height of its letters."""
    weight: float
    """The thickness of their strokes."""
    letters: int
    cell: tuple[int, int]
    """The walls to its left and right."""

    @property
    def middle(self) -> float:
        return (self.box[1] + self.box[3]) / 2

    @property
    def width(self) -> int:
        return self.box[2] - self.box[0]

    @property
    def is_sure(self) -> bool:
        """Too long and regular to be dirt."""
        regular = self.size > 0.25 * LINE and self.box[3] - self.box[1] < 3.5 * self.size
        return regular and self.letters >= 3 and self.width > max(3 * LINE, 2 * self.size)


def joined(pieces: Sequence[Piece]) -> Piece:
    box = around(as_boxes([piece.box for piece in pieces]))
    return replace(max(pieces, key=lambda piece: piece.width), box=box, letters=sum(p.letters for p in pieces))


def find_pieces(marks: Marks, columns: Columns) -> list[Piece]:
    """From the top of the page down."""
    letters, walls = marks.letters, wall_mask(columns.walls, marks.text.shape)
    poster = marks.is_display & (letters[:, 3] - letters[:, 1] > _POSTER_TYPE)
    # A nameplate's letters reach far, and would take hold of the small print beside them.
    large, small = (_pieces(letters[own], marks.is_display[own], walls, marks, columns) for own in (poster, ~poster))
    for piece in list(small):
        for i, host in enumerate(large):
            if piece.cell == host.cell and _is_part(piece, host):
                large[i] = replace(host, box=around(as_boxes([host.box, piece.box])))
                small.remove(piece)
                break
    return sorted(_within_print(large + small), key=lambda piece: piece.middle)


def _is_part(piece: Piece, host: Piece) -> bool:
    """The small letters, dots and broken strokes of a large line."""
    x0, y0, x1, y1 = host.box
    reach = round(host.size * (0.8 if piece.size > 0.4 * host.size else 0.2))
    is_line = piece.is_sure and piece.size < 0.4 * host.size
    return not is_line and shared(piece.box, (x0 - reach, y0, x1 + reach, y1)) > 0.3 * area(piece.box)


def _pieces(letters: Boxes, is_display: NDArray[np.bool_], walls: Mask, marks: Marks, columns: Columns) -> list[Piece]:
    heights, last = letters[:, 3] - letters[:, 1], walls.shape[1] - 1
    x, y = letters[:, ::2].sum(axis=1) // 2, letters[:, 1::2].sum(axis=1) // 2
    # Only a letter's waist reaches out, so that it meets its neighbours and not the line below.
    reach, waist = np.clip(heights * 3 // 4, LINE * 2 // 3, 5 * LINE), np.clip(heights // 6, 2, 2 * LINE)
    two_lines = (heights > 1.2 * LINE) & ~is_display
    reach[two_lines], waist[two_lines] = LINE * 2 // 3, 1
    bars = np.column_stack((letters[:, 0] - reach, y - waist, letters[:, 2] + reach, y + waist))
    labels = Blobs(without(painted(walls.shape, bars), walls)).labels
    chain = np.maximum(labels[y, x], labels[y, (x + 3).clip(max=last)])
    by_chain = np.argsort(chain, kind="stable")
    groups = np.split(by_chain, np.flatnonzero(np.diff(chain[by_chain])) + 1)
    groups = [group for group in groups if len(group) and chain[group[0]] and not _is_speck(letters[group])]
    at = np.array([group[np.argsort(x[group])[len(group) // 2]] for group in groups], np.intp)
    pieces = []
    for group, (left, right) in zip(groups, bounds(columns.walls, x[at], y[at], last + 1).tolist(), strict=True):
        box, size = around(letters[group]), np.sort(heights[group])[len(group) * 11 // 20]
        pieces.append(Piece(box, float(size), _weight(marks.text, box), len(group), (left, right)))
    return pieces


def _is_speck(letters: Boxes) -> bool:
    sizes = letters[:, 2:] - letters[:, :2]
    return len(letters) < 3 and sizes[:, 1].max() < 0.35 * LINE and sizes[:, 0].sum() < LINE


def _weight(text: Mask, box: Box) -> float:
    ink = text[box[1] : box[3], box[0] : box[2]]
    return int(np.count_nonzero(ink)) / max(1, int(np.count_nonzero(ink[:, 1:] > ink[:, :-1])))


def _within_print(pieces: list[Piece]) -> list[Piece]:
    """Stains, tears and pin holes lie in the margins. So may a page number, but not far out."""
    sure = [piece.box for piece in pieces if piece.is_sure]
    if len(sure) < 8:
        return pieces
    x0, y0, x1, y1 = around(as_boxes(sure))

    def is_print(piece: Piece) -> bool:
        reach = 3 * LINE if piece.size > 0.35 * LINE and piece.box[3] - piece.box[1] < 2 * piece.size else 0
        return piece.is_sure or shared(piece.box, (x0 - reach // 6, y0 - reach, x1 + reach // 6, y1 + reach)) > 0

    return list(filter(is_print, pieces))
