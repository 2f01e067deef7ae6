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
from newspaper_assets.crops.rules.separators import Columns, bounds, separator_mask
from typecase.formats.records import Box

_MIN_POSTER_TYPE_IN_PIXELS = 2.2 * LINE

# These tell print from dirt.
_MIN_TYPE_SIZE_IN_LINES = 0.25
_MAX_HEIGHT_IN_TYPE_SIZES = 3.5
_MIN_LETTERS = 3
_MIN_WIDTH_IN_LINES = 3
_MAX_SPECK_HEIGHT_IN_LINES = 0.35
_MIN_PIECES_IN_PRINTED_AREA = 8
_PAGE_NUMBER_REACH_IN_LINES = 3

# These decide what belongs to a line of large type.
_LETTER_REACH_IN_TYPE_SIZES = 0.8
_MAX_SMALL_PRINT_SIZE_RATIO = 0.4
_DOT_REACH_IN_TYPE_SIZES = 0.2
_MIN_SHARE_WITHIN_REACH = 0.3
_MAX_LETTER_HEIGHT_IN_LINES = 1.2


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
    """Where the nearest separators stand, to its left and to its right."""

    @property
    def middle(self) -> float:
        return (self.box[1] + self.box[3]) / 2

    @property
    def width(self) -> int:
        return self.box[2] - self.box[0]

    @property
    def is_sure(self) -> bool:
        """Whether it is too long and regular to be dirt."""
        regular = (
            self.size > _MIN_TYPE_SIZE_IN_LINES * LINE
            and self.box[3] - self.box[1] < _MAX_HEIGHT_IN_TYPE_SIZES * self.size
        )
        return regular and self.letters >= _MIN_LETTERS and self.width > max(_MIN_WIDTH_IN_LINES * LINE, 2 * self.size)


def joined(pieces: Sequence[Piece]) -> Piece:
    """Return one piece that covers all of these, with the type of the widest."""
    box = around(as_boxes([piece.box for piece in pieces]))
    return replace(max(pieces, key=lambda piece: piece.width), box=box, letters=sum(p.letters for p in pieces))


def find_pieces(marks: Marks, columns: Columns) -> list[Piece]:
    """Return the pieces of a page's lines, from the top of the page down."""
    letters, separators = marks.letters, separator_mask(columns.separators, marks.text.shape)
    poster = marks.is_display & (letters[:, 3] - letters[:, 1] > _MIN_POSTER_TYPE_IN_PIXELS)
    # A nameplate's letters reach far, and would take hold of the small print beside them.
    large, small = (
        _pieces(letters[own], marks.is_display[own], separators, marks, columns) for own in (poster, ~poster)
    )
    for piece in list(small):
        for i, host in enumerate(large):
            if piece.cell == host.cell and _is_part(piece, host):
                large[i] = replace(host, box=around(as_boxes([host.box, piece.box])))
                small.remove(piece)
                break
    return sorted(_within_print(large + small), key=lambda piece: piece.middle)


def _is_part(piece: Piece, host: Piece) -> bool:
    """Tell whether a piece is the small letters, dots or broken strokes of a large line."""
    x0, y0, x1, y1 = host.box
    reach = round(
        host.size
        * (
            _LETTER_REACH_IN_TYPE_SIZES
            if piece.size > _MAX_SMALL_PRINT_SIZE_RATIO * host.size
            else _DOT_REACH_IN_TYPE_SIZES
        )
    )
    is_line = piece.is_sure and piece.size < _MAX_SMALL_PRINT_SIZE_RATIO * host.size
    return not is_line and shared(piece.box, (x0 - reach, y0, x1 + reach, y1)) > _MIN_SHARE_WITHIN_REACH * area(
        piece.box
    )


def _pieces(
    letters: Boxes, is_display: NDArray[np.bool_], separators: Mask, marks: Marks, columns: Columns
) -> list[Piece]:
    """Chain neighbouring letters into pieces, none of which crosses a separator."""
    heights, last = letters[:, 3] - letters[:, 1], separators.shape[1] - 1
    x, y = letters[:, ::2].sum(axis=1) // 2, letters[:, 1::2].sum(axis=1) // 2
    # Only a letter's waist reaches out, so that it meets its neighbours and not the line below.
    reach, waist = np.clip(heights * 3 // 4, LINE * 2 // 3, 5 * LINE), np.clip(heights // 6, 2, 2 * LINE)
    two_lines = (heights > _MAX_LETTER_HEIGHT_IN_LINES * LINE) & ~is_display
    reach[two_lines], waist[two_lines] = LINE * 2 // 3, 1
    bars = np.column_stack((letters[:, 0] - reach, y - waist, letters[:, 2] + reach, y + waist))
    labels = Blobs(without(painted(separators.shape, bars), separators)).labels
    chain = np.maximum(labels[y, x], labels[y, (x + 3).clip(max=last)])
    by_chain = np.argsort(chain, kind="stable")
    groups = np.split(by_chain, np.flatnonzero(np.diff(chain[by_chain])) + 1)
    groups = [group for group in groups if len(group) and chain[group[0]] and not _is_speck(letters[group])]
    at = np.array([group[np.argsort(x[group])[len(group) // 2]] for group in groups], np.intp)
    pieces = []
    for group, (left, right) in zip(groups, bounds(columns.separators, x[at], y[at], last + 1).tolist(), strict=True):
        box, size = around(letters[group]), np.sort(heights[group])[len(group) * 11 // 20]
        pieces.append(Piece(box, float(size), _weight(marks.text, box), len(group), (left, right)))
    return pieces


def _is_speck(letters: Boxes) -> bool:
    sizes = letters[:, 2:] - letters[:, :2]
    return (
        len(letters) < _MIN_LETTERS
        and sizes[:, 1].max() < _MAX_SPECK_HEIGHT_IN_LINES * LINE
        and sizes[:, 0].sum() < LINE
    )


def _weight(text: Mask, box: Box) -> float:
    """Return the mean width of the strokes in a box, in pixels."""
    ink = text[box[1] : box[3], box[0] : box[2]]
    return int(np.count_nonzero(ink)) / max(1, int(np.count_nonzero(ink[:, 1:] > ink[:, :-1])))


def _within_print(pieces: list[Piece]) -> list[Piece]:
    """Drop the doubtful pieces outside the printed area.

    Stains, tears and pin holes lie in the margins. So may a page number, but not far out.
    """
    sure = [piece.box for piece in pieces if piece.is_sure]
    if len(sure) < _MIN_PIECES_IN_PRINTED_AREA:
        return pieces
    x0, y0, x1, y1 = around(as_boxes(sure))

    def is_print(piece: Piece) -> bool:
        reach = (
            _PAGE_NUMBER_REACH_IN_LINES * LINE
            if piece.size > _MAX_SPECK_HEIGHT_IN_LINES * LINE and piece.box[3] - piece.box[1] < 2 * piece.size
            else 0
        )
        return piece.is_sure or shared(piece.box, (x0 - reach // 6, y0 - reach, x1 + reach // 6, y1 + reach)) > 0

    return list(filter(is_print, pieces))
