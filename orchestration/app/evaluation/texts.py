"""Reads a volume's or a scan's source and clean text from the home, one item at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ib_assets.intake.tables import PAGES, VOLUMES
from ib_assets.layout.tables import LINES
from ib_assets.text.tables import BLOCKS
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.ocr.tables import BEST_TEXT, TESSERACT_OCR
from newspaper_assets.reading_order.tables import READING_ORDER
from typecase.evaluation.readings import Line, Page, paired_lines, set_aside_line
from typecase.evaluation.tokens import Token, line_tokens, text_tokens
from typecase.graph.tables import Table
from typecase.search.library import Holding, Kind, Library

_HEADING_MARK = "# "


@dataclass(frozen=True)
class Texts:
    """Where a pipeline keeps the texts that are measured."""

    kind: Kind
    noun: str
    items: Table
    paths: tuple[str, ...]
    """The columns of `items` that name an item's files."""
    clean: Table
    reads: tuple[Table, ...]
    lines: Callable[[Library, Holding], list[Line]]
    source_is: str


class _CleanLine(NamedTuple):
    tokens: list[Token]
    line_numbers: list[str]
    """An editor's line number, with its space, if cleaning took one off the line."""


def _volume_lines(library: Library, volume: Holding) -> list[Line]:
    """Return a volume's lines as printed, so the clean text's notes and broken paragraphs are back on their pages."""
    printed = {
        page: [line for line in text.split("\n") if line.strip()]
        for page, text in library.rows(PAGES, volume)["page", "text"].rows()
    }
    clean = _clean_lines(library, volume)
    lines = []
    for number, line, role, head in library.rows(LINES, volume)["page", "line", "role", "head_length"].rows():
        page, text = Page(volume.item, number), printed[number][line]
        if not (made := clean.get((number, line))):
            lines.append(set_aside_line(page, line_tokens(text), role))
            continue
        if head:
            lines.append(set_aside_line(page, line_tokens(text[:head]), "running_head"))
        text = text[head:]
        for figure in made.line_numbers:
            if (rest := text.removeprefix(figure) if figure.endswith(" ") else text.removesuffix(figure)) != text:
                lines.append(set_aside_line(page, line_tokens(figure), "line_number"))
                text = rest
        lines += paired_lines(page, [line_tokens(text)], made.tokens)
    return lines


def _clean_lines(library: Library, volume: Holding) -> dict[tuple[int, int], _CleanLine]:
    """Return the part of the clean text that was made of each line, by page and line."""
    clean = {}
    for text, lines, edits in library.rows(BLOCKS, volume)["text", "lines", "edits"].rows():
        numbers = [edit for edit in edits if edit["kind"] == "line_number"]
        whole = f"{text}\n"
        parts = pairwise([*(line["start"] for line in lines), len(whole)])
        for line, (start, stop) in zip(lines, parts, strict=True):
            # A hyphen that is followed by a space was left there by cleaning, and is not joined for it.
            is_spaced = whole[start:stop].endswith(" ")
            tokens = line_tokens(whole[start:stop], runs_on=not whole[start:stop].endswith("\n"))
            if is_spaced and tokens:
                tokens[-1] = tokens[-1]._replace(text=f"{tokens[-1].text} ")
            clean[line["page"], line["line"]] = _CleanLine(
                tokens, [each["removed"] for each in numbers if start <= each["start"] <= stop]
            )
    return clean


def _scan_lines(library: Library, scan: Holding) -> list[Line]:
    """Return a scan's lines, crop by crop in reading order."""
    source, clean = (dict(library.rows(table, scan)["crop", "text"].rows()) for table in (TESSERACT_OCR, BEST_TEXT))
    lines = []
    for crop in library.rows(READING_ORDER, scan).sort("position")["crop"]:
        made = [token for line in text_tokens(clean[crop].removeprefix(_HEADING_MARK)) for token in line]
        lines += paired_lines(Page(scan.item, None), text_tokens(source.get(crop, "")), made)
    return lines


TEXTS = {
    "books": Texts(
        "books", "volume", VOLUMES, ("source",), BLOCKS, (PAGES, LINES, BLOCKS), _volume_lines, "the OCR as it came"
    ),
    "newspapers": Texts(
        "newspapers",
        "scan",
        SCANS,
        ("image", "xml"),
        BEST_TEXT,
        (TESSERACT_OCR, BEST_TEXT, READING_ORDER),
        _scan_lines,
        "the first reading, Tesseract's or the delivered one",
    ),
}
