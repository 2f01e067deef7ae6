"""The function that makes a volume's rows of `book_lines`."""

from ib_assets.intake.tables import is_export
from ib_assets.layout.given_roles import Roles, correct_roles, mark_exported
from ib_assets.layout.lines import Line, page_layout
from ib_assets.layout.roles import assign_roles
from ib_assets.layout.tables import KEPT_ROLES
from ib_assets.pages.page_numbers import Folio
from ib_assets.review.corrections import corrected_roles
from typecase.graph.tables import Columns, Rows
from typecase.home.settings import Settings


def lines(_: Settings, pages: Rows, duplicates: Rows, endmatter: Rows, numbers: Rows, corrections: Rows) -> Columns:
    """Return the role of each of a volume's lines, its reason, and whether it opens a block."""
    layouts = [page_layout(*row) for row in pages.select("page", "text", "line_boxes", "line_roles").iter_rows()]
    for layout, kind in zip(layouts, endmatter["kind"], strict=True):
        layout.kind = kind
    kept_copy = dict(duplicates.select("page", "duplicate_of").iter_rows())
    for page, kept in kept_copy.items():
        layouts[page].is_rescan = True
        for line in layouts[page].lines:
            line.mark("duplicate_page", f"another scan of page {kept}")
    folios = {page: Folio(*rest) for page, *rest in numbers.select("page", "printed", "basis", "line").iter_rows()}
    all_lines = [line for layout in layouts for line in layout.lines]
    if is_export(pages):
        _restore(all_lines, corrected_roles(corrections))
    else:
        assign_roles(layouts, folios, corrected_roles(corrections))
    return {
        "head_length": [len(line.head) for line in all_lines],
        "page": [line.page for line in all_lines],
        "line": [line.line for line in all_lines],
        "role": [line.role for line in all_lines],
        "reason": [line.reason for line in all_lines],
        "opens_block": [line.opens_block for line in all_lines],
    }


def _restore(all_lines: list[Line], corrected: Roles) -> None:
    """Give an exported volume's lines their stated roles, and then the corrected ones."""
    mark_exported(all_lines)
    if corrected:
        correct_roles(all_lines, corrected)
    begun: set[str] = set()
    above: Line | None = None
    for line in (each for each in all_lines if each.role in KEPT_ROLES):
        # A line goes on with the last block of its role, so it opens one if there is none or its role is new to it.
        is_changed = (line.page, line.line) in corrected and line.role != "footnote"
        line.opens_block |= line.role not in begun or bool(is_changed and above and above.role != line.role)
        begun.add(line.role)
        above = line
