"""Gives every line of a volume a role and a reason, and finds where printed blocks open."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ib_assets.layout.breaks import mark_breaks
from ib_assets.layout.chapters import mark_chapters
from ib_assets.layout.corrected import Roles, correct_roles
from ib_assets.layout.cues import breaks_off
from ib_assets.layout.debris import mark_debris
from ib_assets.layout.feet import mark_feet
from ib_assets.layout.figure_rows import figure_rows
from ib_assets.layout.folios import Folio
from ib_assets.layout.footnotes import mark_footnotes
from ib_assets.layout.heads import mark_heads
from ib_assets.layout.interruptions import bridge_interruptions, mark_margins
from ib_assets.layout.joined_heads import part_joined_heads
from ib_assets.layout.kinds import captions_among, mark_kinds, unmark_verse_at_foot
from ib_assets.layout.lines import Line, Sheet, Texts, discount_line_spacing, full_lines, measure_lines, measure_sheets
from ib_assets.layout.stamps import mark_stamps
from ib_assets.layout.stated import KINDS_OF_TEXT, OUTSIDE_TEXT, mark_stated


def assign_roles(sheets: Sequence[Sheet], folios: Mapping[int, Folio], corrected: Roles | None = None) -> None:
    """Lines that are already set aside as a second scan stay so, unless they are `corrected`."""
    _claim_lines([sheet for sheet in sheets if not sheet.is_rescan], folios)
    lines = [line for sheet in sheets for line in sheet.lines]
    if corrected:
        correct_roles(lines, corrected)
    lines = [line for line in lines if line.role != "duplicate_page"]
    mark_breaks(lines, bridge_interruptions(lines))


def _claim_lines(sheets: Sequence[Sheet], folios: Mapping[int, Folio]) -> None:
    """Each rule claims lines that are still `body`, from the edges of the page inwards."""
    discount_line_spacing(sheets)
    measure = measure_sheets(sheets)
    every = Texts([line for sheet in sheets for line in sheet.lines])
    stated = [line for line in every.lines if line.stated]
    # A refrain or a signature repeats as a running head does, but marked-up text with no page numbers has no heads.
    is_reflowed = not folios and 2 * len(stated) > len(every.lines) and not any(line.box for line in stated)
    mark_stamps(sheets, folios, notices=not is_reflowed)
    mark_stated(stated, OUTSIDE_TEXT)
    mark_chapters(sheets, every, folios)
    inner = Counter([line.text for sheet in sheets for line in sheet.lines[2:-1]])
    if not is_reflowed:
        mark_heads(sheets, folios, inner)
        part_joined_heads(sheets, folios)
        mark_feet(sheets, folios, inner)
    mark_stated(stated, KINDS_OF_TEXT)
    mark_debris(sheets, every)
    for sheet in sheets:
        mark_margins(sheet)
    mark_footnotes(sheets, every, measure)
    captions, rows = captions_among(every), figure_rows(every)
    unfinished = False
    ending: list[Line] = []
    for sheet in sheets:
        flow = [line for line in sheet.lines if line.role in ("body", "heading")]
        if "footnote" in [line.role for line in sheet.lines[-5:]]:
            measure_lines(flow, full_lines(flow), measure)
        mark_kinds(flow, sheet.kind, captions, rows, unfinished, ending[-1] if ending else None)
        unmark_verse_at_foot(ending, flow)
        ending = flow or ending
        if last := next((line for line in reversed(flow) if line.role == "body"), None):
            unfinished = breaks_off(last.text)
