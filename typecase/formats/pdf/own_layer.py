"""Reads the text layer that Typecase's own export writes, and holds what the writer and this reader agree on.

That layer marks its blocks and lines and is in reading order, so nothing has to be inferred from its geometry. A page
that another program has since changed is left to the general reader.
"""

import io
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import groupby
from typing import Any

import pikepdf

from typecase.formats.layout import Line, Mark, NewBlock, enclosing
from typecase.formats.records import Page
from typecase.formats.words import Word

PRODUCER = "Typecase"
FONT, SCAN, BLOCK, LINE = "/TypecaseText", "/TypecaseScan", "/P", "/Line"
NOTICE = "/TypecaseNotice"
"""The font of the sentence that stands in place of a scan."""
ADVANCE, ASCENT = 0.5, 0.8
"""Every glyph's width, and its height over the baseline, in heights of the type."""

_OPENING = ["BDC", "q", "cm", "Do", "Q", "EMC", "BT", "Tr", "Tf"]
_CODE = re.compile(rb"^<([0-9A-F]{4})> <([0-9A-F]{4,8})>$", re.MULTILINE)
_LEFT_TO_RIGHT_CLASSES = ("L", "EN", "AN")
_FIRST_RIGHT_TO_LEFT = "\u0590"


def visual_order(word: str) -> str:
    """Return a word's characters as they lie from left to right. Given those, it returns the word."""
    if max(word, default="") < _FIRST_RIGHT_TO_LEFT or not any(
        unicodedata.bidirectional(character) in ("R", "AL") for character in word
    ):
        return word
    runs = groupby(reversed(word), lambda character: unicodedata.bidirectional(character) in _LEFT_TO_RIGHT_CLASSES)
    return "".join("".join(run)[:: -1 if keeps_order else 1] for keeps_order, run in runs)


class OwnLayer:
    """The text of a file that Typecase wrote."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf, self._characters = pdf, dict[tuple[int, int], dict[int, str]]()

    def marks(self, index: int) -> list[Mark] | None:
        """Return a page with its blocks and lines, or None if it is not as Typecase wrote it."""
        with suppress(pikepdf.PikepdfError, AttributeError, LookupError, ValueError, TypeError, OverflowError):
            page = self._pdf.pages[index]
            (left, bottom, width, height), font = map(float, page.cropbox), page.Resources.Font[FONT]
            instructions = pikepdf.parse_content_stream(page)
            is_unmoved = not (left or bottom or page.obj.get("/Rotate")) and page.cropbox == page.mediabox
            if is_unmoved and [str(each.operator) for each in instructions[: len(_OPENING)]] == _OPENING:
                lines = list(_lines(instructions[len(_OPENING) :], self._characters_of(font), height))
                scan: Any = page.Resources.XObject[SCAN]
                is_notice = NOTICE in scan.get("/Resources", {}).get("/Font", {})
                # A scan with no text may have failed to be read, so it is tried again as in any other PDF.
                if lines or is_notice:
                    return [Page("", (), round(width), round(height), read_by="text_layer"), *lines]
        return None

    def _characters_of(self, font: Any) -> dict[int, str]:
        if font.objgen not in self._characters:
            entries = _CODE.findall(font.ToUnicode.read_bytes().partition(b"endcodespacerange")[2])
            mapped = {int(code, 16): bytes.fromhex(text.decode()).decode("utf-16-be") for code, text in entries}
            self._characters[font.objgen] = mapped
        return self._characters[font.objgen]


@contextmanager
def own_layer(data: bytes) -> Iterator[OwnLayer | None]:
    """Open a file that names Typecase as its producer. Give None if qpdf cannot open it."""
    try:
        pdf = pikepdf.open(io.BytesIO(data))
    except pikepdf.PikepdfError:
        yield None
        return
    with pdf:
        yield OwnLayer(pdf)


def _lines(instructions: list[Any], characters: Mapping[int, str], height: float) -> Iterator[Mark]:
    """Yield the blocks and lines. Raise `ValueError` at anything that the export does not write."""
    words: list[Word] = []
    matrix = pikepdf.Matrix()
    for operands, operator in instructions:
        match str(operator):
            case "BMC" if operands[0] == BLOCK:
                yield NewBlock()
            case "Tm":
                matrix = pikepdf.Matrix(*map(float, operands))
            case "Tj":
                codes = bytes(operands[0])
                text = "".join(characters[int.from_bytes(codes[at : at + 2])] for at in range(0, len(codes), 2))
                text = text.removesuffix(" ")
                cell = matrix.transform(pikepdf.Rectangle(0, ASCENT - 1, ADVANCE * len(text), ASCENT))
                box = round(cell.llx), round(height - cell.ury), round(cell.urx), round(height - cell.lly)
                words.append(Word(visual_order(text), box))
            case "EMC" if words:
                yield Line(" ".join(word.text for word in words), enclosing(word.box for word in words), None, words)
                words = []
            case "BMC" | "EMC" | "ET":
                pass
            case other:
                raise ValueError(other)
