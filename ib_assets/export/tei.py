"""The TEI export: a volume in the order of its printed lines, with its divisions, notes, tables and forme work."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

from ib_assets.export.note_calls import call_pattern
from ib_assets.export.printed_lines import KeptBlock, Mended, kept_blocks, kept_pages, set_aside_lines
from ib_assets.export.tei_header import header
from ib_assets.export.tei_markup import BlockText, Call, add, new, write
from ib_assets.export.tei_tree import Tree
from ib_assets.export.volume import CleanVolume
from typecase.export.xml import language_tag
from typecase.formats.markup import Element

_FORME_WORK = {"running_head": "header", "page_number": "pageNum", "signature": "sig", "catchword": "catch"}
_LINED = ("verse", "table")
_NOTE_PLACES = {"footnote": "bottom", "marginal_note": "margin"}

_Event = tuple[tuple[int, int, int], Callable[[], None]]
"""The page, the line and the offset in its block at which something is printed, and the function that writes it."""
_Piece = tuple[tuple[int, int, int], Callable[[Element], None], bool]
"""A line or a row: its place, the function that writes it into its block's element, and whether a word runs on."""


def as_tei(volume: CleanVolume) -> bytes:
    """Return a volume as one TEI P5 document."""
    blocks, pages = list(kept_blocks(volume)), kept_pages(volume)
    tree, calls = Tree(pages), _calls(blocks)
    cells = volume.cells.rows_by_key("block", named=True)
    events: list[_Event] = [((page, -1, 0), partial(tree.turn, page, volume.printed.get(page))) for page in pages]
    for each in set_aside_lines(volume):
        if each.role in _FORME_WORK:
            element = new("fw", volume.folded(each.text), type=_FORME_WORK[each.role])
            events.append(((each.page, each.line, -1), partial(tree.put, element)))
    for is_kept, (first, *_) in groupby(volume.paragraphs, lambda paragraph: paragraph.kept):
        if not is_kept and "body" in volume.matters:
            place = (first.first_page, first.first_line, first.spans[0]["start"])
            events.append((place, partial(tree.put, new("gap", reason="editorial"))))
    for block in blocks:
        text = BlockText(block, calls[block.block, block.offset], volume.folded)
        events += _events(block, text, cells.get(block.block, []), tree)
    for _, happen in sorted(events, key=itemgetter(0)):
        happen()
    root = new("TEI", "\n", lang=language_tag(volume.record["language"]))
    for part in (header(volume, {each.kind for block in blocks for each in block.mended}), tree.finished()):
        root.append(part)
        write(root, "\n")
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True)) + b"\n"


def _events(block: KeptBlock, text: BlockText, cells: Sequence[dict[str, Any]], tree: Tree) -> Iterator[_Event]:
    """Yield the events that write a block. A note or a caption is written whole, where it begins."""
    if block.role in _NOTE_PLACES or block.role == "caption":
        if block.role == "caption":
            holder = add(element := new("figure"), "head")
        else:
            holder = element = new("note", id=_note_id(block), place=_NOTE_PLACES[block.role])
        text.write(holder, 0, len(block.text))
        yield (block.lines[0].page, block.lines[0].line, block.offset), partial(tree.put, element)
        return
    rows = _rows(block, text, cells) if block.role == "table" else []
    pieces = rows or list(_lines(block, text))
    for number, ((page, line, start), piece, is_inside_word) in enumerate(pieces, 1):
        write_piece = partial(tree.write, block, piece, is_inside_word=is_inside_word, is_last=number == len(pieces))
        yield (page, line, block.offset + start), write_piece


def _lines(block: KeptBlock, text: BlockText) -> Iterator[_Piece]:
    """Yield a block's printed lines. Two that share a mended word, or any word of verse or a table, go as one.

    A page does not turn inside such a word, but before it, so that both readings of a `choice` have the page break.
    """
    opening = {0: block.lines[0]}
    for above, line in pairwise(block.lines):
        mark = text.mark_around(line.start)
        if not mark and not (above.is_joined and block.role in _LINED):
            opening[line.start] = line
        elif above.page != line.page:
            end = mark.start if mark else above.stop
            start = block.text.rfind(" ", above.start, end) + 1 or above.start
            opening[around.start if (around := text.mark_around(start)) else start] = line
    for start, stop in pairwise([*sorted(opening), len(block.text)]):
        runs_on = stop < len(block.text) and not block.text[stop - 1].isspace()
        yield (opening[start].page, opening[start].line, start), partial(_write_line, block, text, start, stop), runs_on


def _write_line(block: KeptBlock, text: BlockText, start: int, stop: int, parent: Element) -> None:
    goes_on = bool(start) and not block.text[start - 1].isspace()
    if block.role in _LINED:
        write(parent, "\n")
        parent = add(parent, "l") if block.role == "verse" else add(add(parent, "row"), "cell")
    elif start:
        write(parent, "" if goes_on else "\n")
        add(parent, "lb", breaks="no" if goes_on else None)
    text.write(parent, start, start + len(block.text[start:stop].rstrip()))


def _rows(block: KeptBlock, text: BlockText, cells: Sequence[dict[str, Any]]) -> list[_Piece]:
    """Return a table's rows, or none unless its cells hold all the words that are left of it and no others."""
    words = (word for cell in cells for span in cell["spans"] for word in _words(block, span))
    if block.offset or Counter(words) != Counter(block.text.split()):
        return []
    columns = sorted({cell["table_column"] for cell in cells})
    rows: list[_Piece] = []
    for _, own in groupby(sorted(cells, key=itemgetter("table_row")), itemgetter("table_row")):
        spans = {cell["table_column"]: cell for cell in own}
        place = min((cell["page"], span["line"], 0) for cell in spans.values() for span in cell["spans"])
        # A source may give a table column by column, and its rows must stay in order all the same.
        place = max(place, rows[-1][0]) if rows else place
        row: list[list[dict[str, int]]] = [spans[column]["spans"] if column in spans else [] for column in columns]
        rows.append((place, partial(_write_row, text, row), False))
    return rows


def _words(block: KeptBlock, span: dict[str, int]) -> list[str]:
    return block.text[span["start"] : span["stop"]].split()


def _write_row(text: BlockText, cells: Sequence[Sequence[dict[str, int]]], table: Element) -> None:
    write(table, "\n")
    row = add(table, "row")
    for spans in cells:
        cell = add(row, "cell")
        for place, span in enumerate(spans):
            write(cell, " " * bool(place))
            text.write(cell, span["start"], span["stop"])
        write(row, " ")


def _note_id(note: KeptBlock) -> str:
    return f"note{note.block}"


def _calls(blocks: Sequence[KeptBlock]) -> defaultdict[tuple[int, int], list[Call]]:
    """Return the marks that call footnotes, by the number and the offset of their block."""
    on_page = defaultdict(list)
    for block in (each for each in blocks if each.role not in (*_NOTE_PLACES, "table")):
        for line in block.lines:
            on_page[line.page].append((block, line))
    calls: defaultdict[tuple[int, int], list[Call]] = defaultdict(list)
    for note in (each for each in blocks if each.role == "footnote"):
        if not (pattern := call_pattern(note.text)):
            continue
        lines = on_page[note.lines[0].page]
        found = ((block, mark) for block, line in lines for mark in pattern.finditer(block.text, line.start, line.stop))
        for block, mark in found:
            own, start = calls[block.block, block.offset], mark.end() - len(mark[0].lstrip())
            taken: list[Call | Mended] = [*own, *block.mended]
            if not any(start < each.stop and each.start < mark.end() for each in taken):
                own.append(Call(start, mark.end(), _note_id(note)))
                break
    return calls
