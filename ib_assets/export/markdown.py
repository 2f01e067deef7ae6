"""The Markdown export: headings, footnotes and printed page numbers, with the book's own text kept as text."""

import json
from collections import defaultdict
from collections.abc import Iterator

from ib_assets.export.markdown_tables import as_table
from ib_assets.export.note_calls import call_pattern
from ib_assets.export.remaining import Block, remaining_blocks
from ib_assets.export.volume import GUESSES, CleanVolume
from ib_assets.layout.cues import DIVISION
from typecase.export.markdown import as_literal, escape_inline, escape_openings

_HEADER_FIELDS = ("title", "author", "year", "language", "rights", "volume_id", "source")

Insert = tuple[int, int, str]
"""Markup that takes the place of the text from one offset to another."""

_MAX_BROKEN_WORD_CHARACTERS = 30


def as_markdown(volume: CleanVolume) -> str:
    """Return a volume as one Markdown document."""
    blocks = remaining_blocks(volume)
    notes = [block for block in blocks if block["kind"] == "footnote"]
    text = [block for block in blocks if block["kind"] != "footnote"]
    if not text:
        # With nothing to hang them on, the notes are the text.
        text, notes = notes, []
    inserts: dict[int, list[Insert]] = defaultdict(list)
    _place_page_numbers(text, volume.printed, inserts)
    placed = _place_notes(text, notes, inserts)
    parts = [_header(volume)]
    for block in text:
        parts.append(_render(block, sorted(inserts[block["block"]]), volume))
        parts += (f"[^{number}]: {_render(note, [], volume)}" for number, note in placed[block["block"]])
    if volume.notes:
        parts += [
            "---",
            "## Notes on this text",
            "\n".join(f"- {as_literal(line)}" for line in volume.notes.splitlines()),
        ]
    return "\n\n".join(parts) + "\n"


def _header(volume: CleanVolume) -> str:
    """Return the volume's metadata as YAML front matter."""
    # A JSON string is a YAML string too. Readers that show the header as text must not meet a tag in it.
    guessed = (name for name in GUESSES if volume.record[name] and not volume.record[name.removesuffix("_guess")])
    values = {name: json.dumps(volume.record[name], ensure_ascii=False) for name in (*_HEADER_FIELDS, *guessed)}
    fields = (f"{name}: " + value.replace("<", "\\u003c") for name, value in values.items() if value != "null")
    return "\n".join(("---", *fields, "---"))


def _place_page_numbers(blocks: list[Block], printed: dict[int, str], inserts: dict[int, list[Insert]]) -> None:
    """Mark each change of page. A table that follows the paragraph it interrupts goes back to its own page."""
    marked = None
    for block in blocks:
        for page, at, _ in _page_spans(block):
            if page in printed and page != marked:
                marked, text = page, block["text"]
                # A word that the page turn broke is not broken again.
                if (
                    at
                    and text[at - 1] not in " \n"
                    and (space := text.find(" ", at, at + _MAX_BROKEN_WORD_CHARACTERS)) > 0
                ):
                    at = space + 1
                inserts[block["block"]].append((at, at, f"[p. {_escape(printed[page])}] "))


def _place_notes(
    blocks: list[Block], notes: list[Block], inserts: dict[int, list[Insert]]
) -> dict[int, list[tuple[int, Block]]]:
    """Tie each note to its mark in the text, or else to the last text on its page, and return each block's notes."""
    on_page: dict[int, list[tuple[Block, int, int]]] = defaultdict(list)
    for block in blocks:
        for page, start, stop in _page_spans(block):
            on_page[page].append((block, start, stop))
    placed: dict[int, list[tuple[int, Block]]] = defaultdict(list)
    for number, note in enumerate(notes, 1):
        # A note stands under text, so its page has some.
        spans = [span for span in on_page[note["first_page"]] if span[0]["kind"] != "table"]
        block, start, stop = _call_of(note, spans, inserts) or _end_of(spans or on_page[note["first_page"]], blocks)
        inserts[block["block"]].append((start, stop, f"[^{number}]"))
        placed[block["block"]].append((number, note))
    return placed


def _page_spans(block: Block) -> Iterator[tuple[int, int, int]]:
    """Yield each page that a block touches, with where its text starts and stops."""
    starts: dict[int, int] = {}
    for line in block["lines"]:
        starts.setdefault(line["page"], line["start"])
    stops = [*list(starts.values())[1:], len(block["text"])]
    return ((page, start, stop) for (page, start), stop in zip(starts.items(), stops, strict=True))


def _call_of(
    note: Block, spans: list[tuple[Block, int, int]], inserts: dict[int, list[Insert]]
) -> tuple[Block, int, int] | None:
    """Return the block and the offsets at which a note's mark stands in the text, unless it is lacking or taken."""
    if not (call := call_pattern(note["text"])):
        return None
    for block, start, stop in spans:
        for found in call.finditer(block["text"], start, stop):
            if not any(found.start() < end and begin < found.end() for begin, end, _ in inserts[block["block"]]):
                return block, *found.span()
    return None


def _end_of(spans: list[tuple[Block, int, int]], blocks: list[Block]) -> tuple[Block, int, int]:
    """Return the end of the last block on a page, or of the volume if the page has none."""
    block = spans[-1][0] if spans else blocks[-1]
    return block, len(block["text"]), len(block["text"])


def _render(block: Block, inserts: list[Insert], volume: CleanVolume) -> str:
    """Return a block as Markdown, with the inserts in place and its own text escaped."""
    text, kind = block["text"], block["kind"]
    if kind == "table":
        rows = as_table(block, volume)
        marks = "".join(markup for _, _, markup in inserts).strip()
        return f"{marks}\n\n{rows}" if marks else rows
    pieces: list[str] = []
    before, done = "", 0
    for start, stop, markup in inserts:
        if kind == "heading" and markup.startswith("[p."):
            before += markup.strip() + "\n\n"
        else:
            pieces += [_escape(volume.folded(text[done:start]), after_markup=bool(pieces)), markup]
            done = stop
    pieces.append(_escape(volume.folded(text[done:]), after_markup=bool(pieces)))
    marked = escape_openings("".join(pieces))
    if kind == "heading":
        return f"{before}{'##' if DIVISION.match(text) else '###'} {marked}"
    return f"> {marked}" if kind == "caption" else marked.replace("\n", "  \n")


def _escape(text: str, *, after_markup: bool = False) -> str:
    escaped = escape_inline(text)
    # A bracket or a colon straight after a note's call would make a link or a definition of it.
    return f"\\{escaped}" if after_markup and escaped.startswith(("(", ":")) else escaped
