"""Gives lines the roles that the source states or that a person chose, over whatever the rules found."""

from collections.abc import Collection, Mapping, Sequence

from ib_assets.layout.cues import breaks_off, opens_lower
from ib_assets.layout.footnotes import opens_note
from ib_assets.layout.lines import Line
from ib_assets.layout.tables import KEPT_ROLES, SET_ASIDE_ROLES
from ib_assets.pages.page_numbers import stands_alone
from typecase.formats.records import CONTINUED

STATED = "the source says so"
KINDS_OF_TEXT = frozenset(("heading", "verse", "table"))
"""These stated roles are applied after the rules for running heads, which converters often tag as headings."""
OUTSIDE_TEXT = frozenset({*KEPT_ROLES, *SET_ASIDE_ROLES} - {"body", *KINDS_OF_TEXT})
CORRECTED = "corrected by hand"

Roles = Mapping[tuple[int, int], str]
"""The role of each of some lines, by its page and line numbers."""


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


def mark_exported(lines: Sequence[Line]) -> None:
    """Give the lines of Typecase's own export the roles and the blocks that they had.

    The rules have seen these lines once. On what they left, they would take more for running heads and debris.
    """
    above: Line | None = None
    for line in lines:
        stated = line.stated or "body"
        if (role := stated.removesuffix(CONTINUED)) in (*KEPT_ROLES, *SET_ASIDE_ROLES):
            line.mark(role, STATED)
        is_first = bool(line.gap) or not above or above.page != line.page
        line.opens_block, above = is_first and role == stated and line.role in KEPT_ROLES, line


def correct_roles(lines: Sequence[Line], roles: Roles) -> None:
    """Apply a person's roles, and mend where notes open, since that was decided before any correction."""
    above: Line | None = None
    lost_opening = False
    for line in lines:
        if role := roles.get((line.page, line.line)):
            was_note = line.role == "footnote"
            lost_opening |= was_note and line.opens_block and role != "footnote"
            line.mark(role, CORRECTED)
            line.head, line.text = "", line.head + line.text
            if role != "footnote":
                line.opens_block = False
            elif not was_note:
                follows_note = above and above.page == line.page and above.role == "footnote"
                line.opens_block = not (follows_note and (line.text[0].isalpha() and not line.gap))
        if line.role == "footnote":
            line.opens_block, lost_opening = line.opens_block or lost_opening, False
        above = line
