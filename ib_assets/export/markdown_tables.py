"""Writes a table block as a GitHub-flavoured Markdown table, or fenced where its columns are not known."""

import re
from collections import Counter, defaultdict

from ib_assets.export.remaining import Block
from ib_assets.export.volume import CleanVolume
from typecase.export.markdown import escape_inline

_MIN_COLUMNS = 2
_MIN_FIGURES_IN_RIGHT_ALIGNED_COLUMN = 0.5
_FIGURE = re.compile(r"\W*\d[\W\d]*")


def as_table(block: Block, volume: CleanVolume) -> str:
    """Return what is left of a table block as Markdown."""
    rows = _rows(block, volume) if volume.cells.height else []
    # Whatever changed the block after its cells were found, the export must hold its words and no others.
    is_whole = Counter(word for row in rows for cell in row for word in cell.split()) == Counter(block["text"].split())
    if not rows or not is_whole or len(rows[0]) < _MIN_COLUMNS:
        # Fenced lines are shown as they stand. Indented ones would join a footnote above them.
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block["text"]))])
        return f"{fence}\n{volume.folded(block['text'])}\n{fence}"
    # Markdown has no table without a header, so one that opens with data gets an empty header.
    header, *body = rows if _opens_with_heads(rows) else [[""] * len(rows[0]), *rows]
    rule = ["---:" if _holds_figures(column) else "---" for column in zip(*body, strict=True)]
    first, *rest = ([escape_inline(volume.folded(cell)) for cell in row] for row in (header, *body))
    return "\n".join(f"| {' | '.join(row)} |" for row in (first, rule, *rest))


def _rows(block: Block, volume: CleanVolume) -> list[list[str]]:
    """Return the cells that lie on a block's lines, as rows of equal length. A filter may have cut other lines off."""
    cells: dict[int, dict[int, str]] = defaultdict(dict)
    lines = {(line["page"], line["line"]) for line in block["lines"]}
    near = volume.cells.filter(volume.cells["page"].is_in(list({page for page, _ in lines})))
    for page, spans, row, column, text in near.select("page", "spans", "table_row", "table_column", "text").rows():
        if (page, spans[0]["line"]) in lines:
            cells[row][column] = text
    columns = sorted({column for row in cells.values() for column in row})
    return [[cells[row].get(column, "") for column in columns] for row in sorted(cells)]


def _opens_with_heads(rows: list[list[str]]) -> bool:
    """Tell whether the first row has no figure, and has a word over a column of figures."""
    return not any(map(_FIGURE.fullmatch, rows[0])) and any(
        head and _holds_figures(tuple(column)) for head, *column in zip(*rows, strict=True)
    )


def _holds_figures(column: tuple[str, ...]) -> bool:
    filled = list(filter(None, column))
    return sum(bool(_FIGURE.fullmatch(cell)) for cell in filled) > _MIN_FIGURES_IN_RIGHT_ALIGNED_COLUMN * len(filled)
