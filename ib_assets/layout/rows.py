"""The function that makes a volume's rows of `book_lines`."""

from ib_assets.layout.lines import page_layout
from ib_assets.layout.roles import assign_roles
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
    assign_roles(layouts, folios, corrected_roles(corrections))
    all_lines = [line for layout in layouts for line in layout.lines]
    return {
        "head_length": [len(line.head) for line in all_lines],
        "page": [line.page for line in all_lines],
        "line": [line.line for line in all_lines],
        "role": [line.role for line in all_lines],
        "reason": [line.reason for line in all_lines],
        "opens_block": [line.opens_block for line in all_lines],
    }
