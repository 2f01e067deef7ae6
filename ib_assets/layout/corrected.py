"""Gives lines the roles that a person chose, over whatever the rules found."""

from collections.abc import Mapping, Sequence

from ib_assets.layout.lines import Line

CORRECTED = "corrected by hand"

Roles = Mapping[tuple[int, int], str]
"""By page and line."""


def correct_roles(lines: Sequence[Line], roles: Roles) -> None:
    """Notes are told apart before any correction, so their openings are mended here."""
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
