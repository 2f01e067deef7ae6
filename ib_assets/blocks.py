"""Runs a volume's kept lines together into printed blocks, and records each change."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from ib_assets.layout.lines import Line
from typecase.text.hyphens import SOFT_HYPHEN, Usage, learn_usage, line_join
from typecase.text.vocabulary import Vocabulary

KIND_OF_ROLE = {
    "body": "paragraph",
    "heading": "heading",
    "verse": "verse",
    "table": "table",
    "caption": "caption",
    "footnote": "footnote",
    "marginal_note": "footnote",
}

_STRAY = "|¦■▪•·^~_\\`°¬"
_OPENING_STRAY = re.compile(rf"[{re.escape(_STRAY)}]{{1,2}} (?=\S)|[.,;:'!] (?=[a-zà-ÿ]{{2}})")
_CLOSING_STRAY = re.compile(rf" [{re.escape(_STRAY[:-1])}]{{1,2}}$|(?<=[^\W\d_]-) [^\w\s]$")
_LINE_NUMBER = re.compile(r" (\d{0,3}[05])$|^(\d{0,3}[05]) ")


Placed = tuple[int, int, int]
"""A line's page, its number, and where it begins in the block's text. A named tuple costs too much for every line."""


class Edit(NamedTuple):
    start: int
    kind: str
    removed: str


@dataclass(slots=True)
class Block:
    kind: str
    matter: str
    text: str = ""
    lines: list[Placed] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)


def make_blocks(lines: Sequence[Line], matter: Sequence[str], language: str, model: Vocabulary) -> list[Block]:
    """Blocks in the order in which they open, so a footnote follows the paragraph that it interrupts."""
    kept = [line for line in lines if line.role in KIND_OF_ROLE]
    groups: list[list[Line]] = []
    last: dict[str, list[Line]] = {}
    for line in kept:
        group = last.get(line.role)
        # A block lies in one matter.
        if line.opens_block or group is None or matter[group[-1].page] != matter[line.page]:
            group = last[line.role] = []
            groups.append(group)
        group.append(line)
    usage = learn_usage([line.text for group in groups for line in group], language, model)
    numbered = _line_numbers(kept)
    return [_block(group, matter[group[0].page], usage, numbered) for group in groups]


def _line_numbers(lines: Sequence[Line]) -> dict[Line, re.Match[str]]:
    """An editor's numbers in the margin: every fifth line, five more each time."""
    found = {
        place: number
        for place, line in enumerate(lines)
        if (line.text[-1] in "05" or line.text[0].isdigit())
        and line.role in ("body", "verse")
        and (number := _LINE_NUMBER.search(line.text))
    }
    values = {place: int(number[1] or number[2]) for place, number in found.items()}
    return {
        lines[place]: found[place]
        for place, value in values.items()
        if any(values.get(place + step) == value + step for step in (-10, -5, 5, 10))
    }


def _block(lines: Sequence[Line], matter: str, usage: Usage, numbered: Mapping[Line, re.Match[str]]) -> Block:
    block = Block(KIND_OF_ROLE[lines[0].role], matter)
    lined = block.kind in ("verse", "table")
    # Most lines open with a letter and end in a word, and so have nothing to lose.
    trimmed = [
        _trim(line, numbered.get(line))
        if line in numbered or not line.text[0].isalpha() or line.text[-2:-1] == " "
        else (line.text, ())
        for line in lines
    ]
    pieces: list[str] = []
    length = 0
    for line, (text, edits), (following, _) in zip(lines, trimmed, [*trimmed[1:], ("", ())], strict=True):
        block.lines.append((line.page, line.line, length))
        if line.head:
            block.edits.append(Edit(length, "running_head", line.head))
        glue, joined = "", None
        if line is not lines[-1] and lined and not following[0].islower():
            glue = "\n"
        elif line is not lines[-1]:
            cut, glue, kind = line_join(text, following, usage)
            if lined and kind != "hyphen_removed":
                glue = "\n"
            elif kind:
                text, joined = text[: len(text) - cut], (kind, "" if kind == "hyphen_kept" else text[len(text) - cut :])
        if SOFT_HYPHEN in text:
            parts = text.split(SOFT_HYPHEN)
            edits = [*edits, *(Edit(at, "soft_hyphen", SOFT_HYPHEN) for at in accumulate(map(len, parts[:-1])))]
            text = "".join(parts)
        if edits:
            block.edits += sorted(edit._replace(start=length + min(edit.start, len(text))) for edit in edits)
        if joined:
            block.edits.append(Edit(length + len(text), *joined))
        pieces += (text, glue)
        length += len(text) + len(glue)
    block.text = "".join(pieces)
    return block


def _trim(line: Line, number: re.Match[str] | None) -> tuple[str, Sequence[Edit]]:
    """The line without the marks at its edges."""
    text = line.text
    if not number and (line.role == "table" or len(text) < 12):
        return text, ()
    edits = []
    if number:
        edits.append(Edit(number.start(), "line_number", number[0]))
        text = text[: number.start()] + text[number.end() :]
    # A mark that opens a note or an item of a list is no stray.
    if (not line.opens_block or text[0] in "|¦") and (stray := _OPENING_STRAY.match(text)):
        edits.append(Edit(0, "stray_mark", stray[0]))
        text = text[stray.end() :]
    if (stray := _CLOSING_STRAY.search(text, max(0, len(text) - 4))) and stray.start():
        edits.append(Edit(stray.start(), "stray_mark", stray[0]))
        text = text[: stray.start()]
    return text, edits
