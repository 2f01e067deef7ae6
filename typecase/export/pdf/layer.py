"""Writes a PDF's invisible text, in a font that has one glyph for every character of any script."""

import io
from collections.abc import Iterator, Sequence
from functools import cache

import pikepdf
from fontTools.fontBuilder import FontBuilder  # type: ignore[import-untyped]
from fontTools.pens.ttGlyphPen import TTGlyphPen  # type: ignore[import-untyped]
from pikepdf import Dictionary, Matrix, Name

from typecase.export.pdf.setting import SetWord, in_rows, set_line
from typecase.formats.pdf.own_layer import ADVANCE, ASCENT, BLOCK, FONT, LINE, visual_order
from typecase.formats.regions import TextLine
from typecase.wording import storable

_EM, _FONT_NAME = 1000, "TypecaseInvisible"
_WIDTH, _TOP, _BOTTOM = round(ADVANCE * _EM), round(ASCENT * _EM), round((ASCENT - 1) * _EM)
_MAX_CODES = 0xFFFF
_ENTRIES_PER_SECTION = 100
_SYMBOLIC_FIXED_PITCH = 5
_CMAP = """/CIDInit /ProcSet findresource begin
12 dict begin
begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def
/CMapType 2 def
1 begincodespacerange
<0000> <FFFF>
endcodespacerange
{}endcmap
CMapName currentdict /CMap defineresource pop
end
end
"""


class Layer:
    """The text of one file. Each character takes the next free code, so that those past U+FFFF need no pair."""

    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self._pdf, self._codes = pdf, {"\ufffd": 1}
        self.font = pdf.make_indirect(
            Dictionary(
                Type=Name.Font, Subtype=Name.Type0, BaseFont=Name(f"/{_FONT_NAME}"), Encoding=Name("/Identity-H")
            )
        )

    def content(self, blocks: Sequence[Sequence[TextLine]], frame: Matrix | None, width: float, height: float) -> bytes:
        """Return the operators that write a page's text. `frame` takes its boxes to points, if they fit the page."""
        blocks = [own for block in blocks if (own := [line for line in block if line.words])]
        placed = iter(in_rows([line for block in blocks for line in block], frame, width, height))
        operators = [f"BT 3 Tr {FONT} 1 Tf"]
        for block in blocks:
            operators.append(f"{BLOCK} BMC")
            for _ in block:
                operators += [f"{LINE} BMC", *self._line(set_line(next(placed))), "EMC"]
            operators.append("EMC")
        return "\n".join([*operators, "ET\n"]).encode()

    def _line(self, words: Sequence[SetWord]) -> Iterator[str]:
        for word in words:
            text = visual_order(storable(word.text))
            step, size = word.length / (ADVANCE * len(text)), word.size
            baseline = (1 - ASCENT) * size
            turned = (0, -step, size, 0, word.x + baseline, word.y)
            matrix = turned if word.runs_down else (step, 0, 0, size, word.x, word.y + baseline)
            codes = "".join(f"{self._code(character):04X}" for character in text + " " * (word is not words[-1]))
            yield f"{' '.join(f'{value:.3f}' if value else '0' for value in matrix)} Tm <{codes}> Tj"

    def _code(self, character: str) -> int:
        if character not in self._codes and len(self._codes) < _MAX_CODES:
            self._codes[character] = len(self._codes) + 1
        return self._codes.get(character, 1)

    def finish(self) -> None:
        """Complete the font, once every page is written."""
        pdf, program = self._pdf, _font_program()
        entries = [f"<{code:04X}> <{text.encode('utf-16-be').hex().upper()}>\n" for text, code in self._codes.items()]
        sections = (entries[at : at + _ENTRIES_PER_SECTION] for at in range(0, len(entries), _ENTRIES_PER_SECTION))
        mapping = "".join(f"{len(own)} beginbfchar\n{''.join(own)}endbfchar\n" for own in sections)
        descriptor = Dictionary(
            Type=Name.FontDescriptor,
            FontName=self.font.BaseFont,
            Flags=_SYMBOLIC_FIXED_PITCH,
            FontBBox=[0, _BOTTOM, _WIDTH, _TOP],
            ItalicAngle=0,
            Ascent=_TOP,
            Descent=_BOTTOM,
            CapHeight=_TOP,
            StemV=0,
            FontFile2=pdf.make_stream(program, Length1=len(program)),
        )
        glyphs = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=self.font.BaseFont,
            CIDSystemInfo=Dictionary(Registry="Adobe", Ordering="Identity", Supplement=0),
            FontDescriptor=pdf.make_indirect(descriptor),
            DW=_WIDTH,
            CIDToGIDMap=pdf.make_stream(b"\0\0" + b"\0\1" * len(self._codes)),
        )
        self.font.DescendantFonts = [pdf.make_indirect(glyphs)]
        self.font.ToUnicode = pdf.make_stream(_CMAP.format(mapping).encode())


@cache
def _font_program() -> bytes:
    """Return a TrueType font of one glyph, which fills its cell, since readers skip text that has no extent."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, _BOTTOM))
    for corner in ((0, _TOP), (_WIDTH, _TOP), (_WIDTH, _BOTTOM)):
        pen.lineTo(corner)
    pen.closePath()
    glyphs, builder = {".notdef": TTGlyphPen(None).glyph(), "cell": pen.glyph()}, FontBuilder(_EM)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (_WIDTH, 0)))
    builder.setupHorizontalHeader(ascent=_TOP, descent=_BOTTOM)
    builder.setupNameTable({"familyName": _FONT_NAME, "styleName": "Regular", "psName": _FONT_NAME})
    builder.setupPost()
    # Without the time of day, the same export gives the same bytes.
    builder.updateHead(created=0, modified=0)
    builder.font.recalcTimestamp = False
    builder.save(file := io.BytesIO())
    return file.getvalue()
