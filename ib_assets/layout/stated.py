"""Gives lines the roles that the source's markup or layout states."""

from collections.abc import Collection, Sequence

from ib_assets.layout.cues import breaks_off, opens_lower
from ib_assets.layout.folios import stands_alone
from ib_assets.layout.footnotes import opens_note
from ib_assets.layout.lines import Line
from ib_assets.tables import KEPT_ROLES, SET_ASIDE_ROLES

STATED = "the source says so"
KINDS_OF_TEXT = frozenset(("heading", "verse", "table"))
"""These wait for the rules on running heads, which converters often tag as headings."""
OUTSIDE_TEXT = frozenset({*KEPT_ROLES, *SET_ASIDE_ROLES} - {"body", *KINDS_OF_TEXT})


def mark_stated(lines: Sequence[Line], roles: Collection[str]) -> None:
    """Give each unclaimed line its stated role, if that is among `roles`."""
    note: Line | None = None
    for line in lines:
        if line.role != "body" or not line.stated or line.stated not in roles:
            continue
        is_number = line.stated == "running_head" and stands_alone(line.text) and any(map(str.isdigit, line.text))
        line.mark("page_number" if is_number else line.stated, STATED)
        if line.role == "footnote":
            if note and note.page == line.page:
                line.opens_block = bool(line.gap) or (opens_note(line.text) and not breaks_off(note.text))
            else:
                line.opens_block = not (note and breaks_off(note.text) and opens_lower(line.text))
            note = line
