"""Stacks pieces of lines into runs of rows that are read from the top down."""

from newspaper_assets.crops.rules.masks import LINE
from newspaper_assets.crops.rules.pieces import Piece, joined

Strip = list[Piece]


def find_strips(pieces: list[Piece], column: float) -> list[Strip]:
    strips = []
    for cell in _cells(pieces):
        left, right = cell[0].cell
        spread = max(piece.box[2] for piece in cell) - min(piece.box[0] for piece in cell)
        # Across columns stand mastheads and adverts, in which unrelated things lie side by side.
        if min(right - left, spread) > 1.4 * column and _side_by_side(lines := _lines(cell)):
            strips += _clusters(lines)
        else:
            strips.append(_rows(_trimmed(cell)))
    return strips


def _side_by_side(lines: list[Piece]) -> bool:
    sure = [line for line in lines if line.is_sure]
    shared_rows = sum(any(_on_one_line(line, other) for other in sure[i + 1 : i + 6]) for i, line in enumerate(sure))
    return shared_rows >= max(2, len(sure) / 5)


def _cells(pieces: list[Piece]) -> list[list[Piece]]:
    """Runs of pieces between the same two walls."""
    cells: list[list[Piece]] = []
    reached: list[list[Piece]] = []
    for piece in pieces:
        alike = [all(abs(a - b) < 2.5 * LINE for a, b in zip(c[-1].cell, piece.cell, strict=True)) for c in reached]
        own = reached[alike.index(True)] if any(alike) else []
        reached = [cell for cell in reached if cell is own or not _ends(cell[-1], piece)]
        if not own:
            cells.append(own)
            reached.append(own)
        own.append(piece)
    return cells


def _ends(last: Piece, later: Piece) -> bool:
    return later.is_sure and later.middle > last.box[3] and _across(last.cell, later.box[::2]) > 2 * LINE


def _across(one: tuple[int, ...], other: tuple[int, ...]) -> int:
    return min(one[1], other[1]) - max(one[0], other[0])


def _trimmed(cell: list[Piece]) -> list[Piece]:
    """Without the dirt beside a column's lines."""
    sure = [piece for piece in cell if piece.is_sure]
    if len(sure) < 8:
        return cell
    span = min(piece.box[0] for piece in sure), max(piece.box[2] for piece in sure)
    outside = [piece for piece in cell if _across(piece.box[::2], span) <= 0]
    # Many of them are a table's figures.
    return cell if len(outside) > len(sure) / 3 else [piece for piece in cell if piece not in outside]


def _on_one_line(one: Piece, other: Piece) -> bool:
    return one.box[1] < other.middle < one.box[3] or other.box[1] < one.middle < other.box[3]


def _rows(pieces: list[Piece]) -> Strip:
    lines: list[list[Piece]] = []
    for piece in pieces:
        if lines and _on_one_line(piece, max(lines[-1], key=lambda other: other.width)):
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return list(map(joined, lines))


def _alike(one: Piece, other: Piece) -> bool:
    # In text, the measure is now the small letters' height and now the tall ones'.
    small, large = sorted((one.size, other.size))
    return large < (1.9 if large < LINE else 1.6) * small


def _clusters(lines: list[Piece]) -> list[Strip]:
    """Lines of like size, each close under the last."""
    under = {
        upper: [
            lower
            for lower in lines[i + 1 : i + 30]
            if lower.box[1] - upper.box[3] < max(LINE, min(upper.size, lower.size))
            and _across(upper.box[::2], lower.box[::2]) > 0.3 * min(upper.width, lower.width)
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
    single = _lines([strip[0] for strip in strips if len(strip) == 1 and strip[0].size < 1.3 * LINE], 20)
    return [strip for strip in strips if len(strip) > 1 or strip[0].size >= 1.3 * LINE] + [[line] for line in single]


def _follows(upper: Piece, lower: Piece, alone: bool, under: dict[Piece, list[Piece]]) -> bool:
    if not _alike(upper, lower):
        return False
    if 0.5 < upper.width / lower.width < 2:
        return True
    centred = abs(sum(upper.box[::2]) - sum(lower.box[::2])) < 3 * LINE
    # A short line may end a paragraph, or be followed by the next.
    flush = abs(upper.box[0] - lower.box[0]) < 2 * LINE and max(upper.width, lower.width) < 45 * LINE
    return alone and len(under[upper]) == 1 and (centred or flush)


def _lines(pieces: list[Piece], reach: float = 2.5) -> list[Piece]:
    """Joins pieces of like size that lie on one line, up to `reach` times their size apart."""
    lines: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.box[0]):
        for line in reversed(lines):
            last = line[-1]
            gap, size = piece.box[0] - last.box[2], min(last.size, piece.size)
            if (
                gap < reach * max(size, 0.7 * LINE)
                and _on_one_line(last, piece)
                and (_alike(last, piece) or gap < size < 0.5 * LINE)
            ):
                line.insert(len(line) if piece.box[2] > last.box[2] else -1, piece)
                break
        else:
            lines.append([piece])
    return sorted(map(joined, lines), key=lambda line: line.middle)
