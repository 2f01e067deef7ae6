"""Stacks pieces of lines into runs of rows that are read from the top down."""

from newspaper_assets.crops.rules.masks import LINE
from newspaper_assets.crops.rules.pieces import Piece, joined

Strip = list[Piece]
"""Rows of print that stand one under another, from the top down."""

# A cell is the space between two separators.
_MAX_ONE_COLUMN_WIDTH_IN_COLUMNS = 1.4
_SAME_ROW_WINDOW_IN_PIECES = 6
_MAX_LINES_PER_SHARED_ROW = 5
_MAX_CELL_EDGE_SHIFT_IN_LINES = 2.5
_MIN_PIECES_TO_TRIM = 8
_MIN_PIECES_PER_SPECK = 3

# These decide whether a line continues the one above.
_MAX_TEXT_SIZE_RATIO = 1.9
_MAX_DISPLAY_SIZE_RATIO = 1.6
_NEXT_LINE_WINDOW_IN_PIECES = 30
_MIN_SHARED_WIDTH_SHARE = 0.3
_MIN_LIKE_WIDTH_RATIO = 0.5
_MAX_MARGIN_DIFFERENCE_IN_LINES = 3
_MAX_PARAGRAPH_WIDTH_IN_LINES = 45

# These decide which pieces are one line.
_MAX_DATE_LINE_TYPE_IN_LINES = 1.3
_DATE_LINE_REACH_IN_SIZES = 20
_MIN_REACH_SIZE_IN_LINES = 0.7
_MAX_SMALL_MARK_SIZE_IN_LINES = 0.5


def find_strips(pieces: list[Piece], column: float) -> list[Strip]:
    """Return the strips of a page whose usual column is `column` pixels wide."""
    strips = []
    for cell in _cells(pieces):
        left, right = cell[0].cell
        spread = max(piece.box[2] for piece in cell) - min(piece.box[0] for piece in cell)
        # Across columns stand mastheads and adverts, in which unrelated things lie side by side.
        if min(right - left, spread) > _MAX_ONE_COLUMN_WIDTH_IN_COLUMNS * column and _side_by_side(
            lines := _lines(cell)
        ):
            strips += _clusters(lines)
        else:
            strips.append(_rows(_trimmed(cell)))
    return strips


def _side_by_side(lines: list[Piece]) -> bool:
    """Tell whether many of the lines share their row with another."""
    sure = [line for line in lines if line.is_sure]
    shared_rows = sum(
        any(_on_one_line(line, other) for other in sure[i + 1 : i + _SAME_ROW_WINDOW_IN_PIECES])
        for i, line in enumerate(sure)
    )
    return shared_rows >= max(2, len(sure) / _MAX_LINES_PER_SHARED_ROW)


def _cells(pieces: list[Piece]) -> list[list[Piece]]:
    """Return the runs of pieces between the same two separators."""
    cells: list[list[Piece]] = []
    reached: list[list[Piece]] = []
    for piece in pieces:
        alike = [
            all(abs(a - b) < _MAX_CELL_EDGE_SHIFT_IN_LINES * LINE for a, b in zip(c[-1].cell, piece.cell, strict=True))
            for c in reached
        ]
        own = reached[alike.index(True)] if any(alike) else []
        reached = [cell for cell in reached if cell is own or not _ends(cell[-1], piece)]
        if not own:
            cells.append(own)
            reached.append(own)
        own.append(piece)
    return cells


def _ends(last: Piece, later: Piece) -> bool:
    """Tell whether a later piece ends a cell, by lying under its last piece and across its width."""
    return later.is_sure and later.middle > last.box[3] and _across(last.cell, later.box[::2]) > 2 * LINE


def _across(one: tuple[int, ...], other: tuple[int, ...]) -> int:
    """Return the width that two spans share, which is negative if they lie apart."""
    return min(one[1], other[1]) - max(one[0], other[0])


def _trimmed(cell: list[Piece]) -> list[Piece]:
    """Return a cell's pieces without the dirt beside a column's lines."""
    sure = [piece for piece in cell if piece.is_sure]
    if len(sure) < _MIN_PIECES_TO_TRIM:
        return cell
    span = min(piece.box[0] for piece in sure), max(piece.box[2] for piece in sure)
    outside = [piece for piece in cell if _across(piece.box[::2], span) <= 0]
    # Many of them are a table's figures.
    return (
        cell if len(outside) > len(sure) / _MIN_PIECES_PER_SPECK else [piece for piece in cell if piece not in outside]
    )


def _on_one_line(one: Piece, other: Piece) -> bool:
    return one.box[1] < other.middle < one.box[3] or other.box[1] < one.middle < other.box[3]


def _rows(pieces: list[Piece]) -> Strip:
    """Join the pieces of a cell into one for each printed line."""
    lines: list[list[Piece]] = []
    for piece in pieces:
        if lines and _on_one_line(piece, max(lines[-1], key=lambda other: other.width)):
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return list(map(joined, lines))


def _alike(one: Piece, other: Piece) -> bool:
    """Tell whether two pieces are set in type of about one size."""
    # In text, the measure is now the small letters' height and now the tall ones'.
    small, large = sorted((one.size, other.size))
    return large < (_MAX_TEXT_SIZE_RATIO if large < LINE else _MAX_DISPLAY_SIZE_RATIO) * small


def _clusters(lines: list[Piece]) -> list[Strip]:
    """Group lines into strips, in which each is of like size and close under the last."""
    under = {
        upper: [
            lower
            for lower in lines[i + 1 : i + _NEXT_LINE_WINDOW_IN_PIECES]
            if lower.box[1] - upper.box[3] < max(LINE, min(upper.size, lower.size))
            and _across(upper.box[::2], lower.box[::2]) > _MIN_SHARED_WIDTH_SHARE * min(upper.width, lower.width)
        ]
        for i, upper in enumerate(lines)
    }
    over: dict[Piece, list[Piece]] = {line: [] for line in lines}
    for upper, lowers in under.items():
        for lower in lowers:
            over[lower].append(upper)
    strips: list[Strip] = []
    strip_of: dict[Piece, Strip] = {}
    for line in lines:
        uppers = [upper for upper in over[line] if upper.is_sure or not line.is_sure]
        if uppers and strip_of[uppers[-1]][-1] is uppers[-1] and _follows(uppers[-1], line, len(uppers) == 1, under):
            strip_of[line] = strip_of[uppers[-1]]
        else:
            strips.append(strip_of.setdefault(line, []))
        strip_of[line].append(line)
    # The parts of a date line lie far apart.
    single = _lines(
        [strip[0] for strip in strips if len(strip) == 1 and strip[0].size < _MAX_DATE_LINE_TYPE_IN_LINES * LINE],
        _DATE_LINE_REACH_IN_SIZES,
    )
    return [strip for strip in strips if len(strip) > 1 or strip[0].size >= _MAX_DATE_LINE_TYPE_IN_LINES * LINE] + [
        [line] for line in single
    ]


def _follows(upper: Piece, lower: Piece, alone: bool, under: dict[Piece, list[Piece]]) -> bool:
    """Tell whether a line continues the strip of the one above. `alone` says that no other is above it."""
    if not _alike(upper, lower):
        return False
    if _MIN_LIKE_WIDTH_RATIO < upper.width / lower.width < 2:
        return True
    centred = abs(sum(upper.box[::2]) - sum(lower.box[::2])) < _MAX_MARGIN_DIFFERENCE_IN_LINES * LINE
    # A short line may end a paragraph, or be followed by the next.
    flush = (
        abs(upper.box[0] - lower.box[0]) < 2 * LINE
        and max(upper.width, lower.width) < _MAX_PARAGRAPH_WIDTH_IN_LINES * LINE
    )
    return alone and len(under[upper]) == 1 and (centred or flush)


def _lines(pieces: list[Piece], reach: float = 2.5) -> list[Piece]:
    """Join the pieces of like size that lie on one line, up to `reach` times their size apart."""
    lines: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.box[0]):
        for line in reversed(lines):
            last = line[-1]
            gap, size = piece.box[0] - last.box[2], min(last.size, piece.size)
            if (
                gap < reach * max(size, _MIN_REACH_SIZE_IN_LINES * LINE)
                and _on_one_line(last, piece)
                and (_alike(last, piece) or gap < size < _MAX_SMALL_MARK_SIZE_IN_LINES * LINE)
            ):
                line.insert(len(line) if piece.box[2] > last.box[2] else -1, piece)
                break
        else:
            lines.append([piece])
    return sorted(map(joined, lines), key=lambda line: line.middle)
