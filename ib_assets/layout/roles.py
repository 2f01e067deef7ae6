"""Gives every line of a volume a role and a reason, and finds where printed blocks open."""

from collections.abc import Mapping, Sequence

from ib_assets.layout.breaks import mark_breaks
from ib_assets.layout.chapters import mark_chapters
from ib_assets.layout.cues import breaks_off
from ib_assets.layout.debris import mark_debris
from ib_assets.layout.feet import mark_feet
from ib_assets.layout.footnotes import mark_footnotes
from ib_assets.layout.given_roles import KINDS_OF_TEXT, OUTSIDE_TEXT, Roles, correct_roles, mark_stated
from ib_assets.layout.heads import mark_heads, split_joined_heads
from ib_assets.layout.interruptions import bridge_interruptions, mark_margins
from ib_assets.layout.kinds import find_captions, mark_kinds, unmark_verse_at_foot
from ib_assets.layout.lines import (
    Line,
    PageLayout,
    Texts,
    discount_line_spacing,
    full_lines,
    measure_layouts,
    measure_lines,
)
from ib_assets.layout.repeats import count_inner_lines
from ib_assets.layout.stamps import mark_stamps
from ib_assets.layout.table_lines import table_cues
from ib_assets.pages.page_numbers import Folio

_LINES_TRIED_FOR_NOTES = 5


def assign_roles(layouts: Sequence[PageLayout], folios: Mapping[int, Folio], corrected: Roles | None = None) -> None:
    """Give every line a role and a reason, and set `opens_block`.

    Lines that are already set aside as a second scan stay so, unless they are `corrected`.
    """
    _claim_lines([layout for layout in layouts if not layout.is_rescan], folios)
    if corrected:
        correct_roles([line for layout in layouts for line in layout.lines], corrected)
    lines = [line for layout in layouts for line in layout.lines if line.role != "duplicate_page"]
    mark_breaks(lines, bridge_interruptions(lines))


def _claim_lines(layouts: Sequence[PageLayout], folios: Mapping[int, Folio]) -> None:
    """Run the rules in order, from the edges of the page inwards. Each claims lines that are still `body`."""
    discount_line_spacing(layouts)
    measure = measure_layouts(layouts)
    all_lines = Texts([line for layout in layouts for line in layout.lines])
    stated = [line for line in all_lines.lines if line.stated]
    # A refrain or a signature repeats as a running head does, but marked-up text with no page numbers has no heads.
    is_reflowed = not folios and 2 * len(stated) > len(all_lines.lines) and not any(line.box for line in stated)
    mark_stamps(layouts, all_lines, folios, notices=not is_reflowed)
    mark_stated(stated, OUTSIDE_TEXT)
    mark_chapters(layouts, all_lines, folios)
    inner_counts = count_inner_lines(layouts, all_lines)
    if not is_reflowed:
        mark_heads(layouts, folios, inner_counts)
        split_joined_heads(layouts, folios)
        mark_feet(layouts, folios, inner_counts)
    mark_stated(stated, KINDS_OF_TEXT)
    mark_debris(layouts, all_lines)
    for layout in layouts:
        mark_margins(layout)
    mark_footnotes(layouts, all_lines, measure)
    captions, tables = find_captions(all_lines), table_cues(all_lines)
    unfinished = False
    ending: list[Line] = []
    for layout in layouts:
        flow = [line for line in layout.lines if line.role in ("body", "heading")]
        if "footnote" in [line.role for line in layout.lines[-_LINES_TRIED_FOR_NOTES:]]:
            measure_lines(flow, full_lines(flow), measure)
        mark_kinds(flow, layout.kind, captions, tables, unfinished, ending[-1] if ending else None)
        unmark_verse_at_foot(ending, flow)
        ending = flow or ending
        if last := next((line for line in reversed(flow) if line.role == "body"), None):
            unfinished = breaks_off(last.text)
