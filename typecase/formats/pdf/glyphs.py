"""The glyphs that a PDF's page shows, each with its place on the page as a viewer displays it."""

import ctypes
import sys
import unicodedata
from contextlib import closing
from dataclasses import dataclass
from math import atan2, degrees, hypot
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium  # type: ignore[import-untyped]

Edges = tuple[float, float, float, float]
"""Left, top, right and bottom."""

# PDFium gives U+0002 or U+FFFE for the hyphen at a line's end.
_LINE_END_HYPHENS = (0x2, 0xFFFE)
_SPACING_ACCENTS = {
    **{accent: unicodedata.normalize("NFKD", accent)[-1] for accent in "´¨˜¯˘˙˚˝¸˛"},
    **dict(zip("`ˋˊˆ^~ˉˇ", "\u0300\u0300\u0301\u0302\u0302\u0303\u0304\u030c", strict=True)),
}
_DOTLESS = str.maketrans("ıȷ", "ij")
_ACCENT_REACHES = (2, 150)
"""How many glyphs from its letter an accent is sought. PDFium may list one after the whole line."""
_SAME_PLACE, _SHADOW = 0.1, 0.2
"""Fake bold and a shadow draw a glyph again within these distances, in heights of the type."""
_MAX_SIZE_TO_BOX_RATIO = 4
_MIN_SIZE_IN_POINTS = 0.5
_FULL_INTENSITY = 255
_FIRST_COMBINING_MARK = "\u0300"


class Style(NamedTuple):
    """What the glyphs of one text object share."""

    run: int
    """The text object's number on the page."""
    size: float
    angle: float
    """The angle of the baseline as it is displayed, in degrees clockwise."""
    is_visible: bool
    is_white: bool = False


@dataclass(slots=True)
class Glyph:
    text: str
    box: Edges
    origin: tuple[float, float]
    style: Style
    is_code: bool
    """Whether the font gives no letter for it."""
    after_space: bool = False
    """Whether the file has a space before it."""
    after_gap: bool = False
    """Whether PDFium sees a space or a line end before it."""


class Display:
    """Takes points from PDF space to the page as it is displayed: cut to its CropBox, and turned by its Rotate."""

    def __init__(self, page: Any) -> None:
        self._left, self._bottom, self._right, self._top = page.get_bbox()
        self.rotation: int = page.get_rotation()
        width, height = self._right - self._left, self._top - self._bottom
        self.width, self.height = (height, width) if self.rotation % 180 else (width, height)

    def point(self, x: float, y: float) -> tuple[float, float]:
        match self.rotation:
            case 90:
                return y - self._bottom, x - self._left
            case 180:
                return self._right - x, y - self._bottom
            case 270:
                return self._top - y, self._right - x
        return x - self._left, self._top - y

    def box(self, left: float, bottom: float, right: float, top: float) -> Edges:
        (x0, y0), (x1, y1) = self.point(left, bottom), self.point(right, top)
        return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def page_glyphs(page: Any, display: Display, *, is_covered: bool = False) -> list[Glyph]:
    """Return the glyphs that lie on the page, in the file's order, each once and with its accents.

    Where a scan covers them, `is_covered` marks them all as invisible.
    """
    with closing(page.get_textpage()) as layer:
        return _with_accents(_drawn_once(_glyphs(layer.raw, display, is_covered)))


def _glyphs(layer: Any, display: Display, is_covered: bool) -> list[Glyph]:
    glyphs: list[Glyph] = []
    styles: dict[bytes, Style] = {}
    rect, x, y = pdfium.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    after_space = after_gap = False
    for index in range(pdfium.FPDFText_CountChars(layer)):
        code = pdfium.FPDFText_GetUnicode(layer, index)
        is_code = pdfium.FPDFText_HasUnicodeMapError(layer, index) == 1
        is_hyphen = code in _LINE_END_HYPHENS and pdfium.FPDFText_IsHyphen(layer, index) == 1
        text = "-" if is_hyphen else chr(code) if 0 < code <= sys.maxunicode else "\ufffd"
        if text.isspace() and (text == " " or not is_code):
            after_space, after_gap = after_space or not pdfium.FPDFText_IsGenerated(layer, index), True
            continue
        if "\udc00" <= text <= "\udfff" and glyphs and "\ud800" <= glyphs[-1].text <= "\udbff":
            glyphs[-1].text = (glyphs[-1].text + text).encode("utf-16", "surrogatepass").decode("utf-16")
            continue
        pdfium.FPDFText_GetLooseCharBox(layer, index, rect)
        box = display.box(rect.left, rect.bottom, rect.right, rect.top)
        if text >= _FIRST_COMBINING_MARK and unicodedata.combining(text):
            # A combining mark has no width, so only its ink shows which letter it belongs to.
            left, right, bottom, top = (ctypes.c_double() for _ in range(4))
            pdfium.FPDFText_GetCharBox(layer, index, left, right, bottom, top)
            box = display.box(left.value, bottom.value, right.value, top.value)
        if 0 <= box[0] + box[2] <= 2 * display.width and 0 <= box[1] + box[3] <= 2 * display.height:
            drawn_by = pdfium.FPDFText_GetTextObject(layer, index)
            if (key := bytes(drawn_by)) not in styles:
                style = _style(layer, index, drawn_by, len(styles), box, display)
                styles[key] = style._replace(is_visible=False) if is_covered else style
            pdfium.FPDFText_GetCharOrigin(layer, index, x, y)
            glyphs.append(
                Glyph(text, box, display.point(x.value, y.value), styles[key], is_code, after_space, after_gap)
            )
            after_space = after_gap = False
    for glyph in glyphs:
        if not glyph.text.isprintable() and (kind := unicodedata.category(glyph.text[0])) != "Cf":
            glyph.text, glyph.is_code = glyph.text if kind == "Co" else "\ufffd", True
    return glyphs


def _style(layer: Any, index: int, drawn_by: Any, run: int, box: Edges, display: Display) -> Style:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(layer, index, matrix)
    stated = pdfium.FPDFText_GetFontSize(layer, index)
    # OCR layers mirror the glyphs of right-to-left words, so the way that is up tells the angle of a mirrored one.
    is_mirrored = matrix.a * matrix.d < matrix.b * matrix.c
    across, up = (matrix.d, -matrix.c) if is_mirrored else (matrix.a, matrix.b)
    angle = (display.rotation - degrees(atan2(up, across)) + 180 * (stated < 0) + 45) % 360 - 45
    size, height = (
        abs(stated) * hypot(matrix.c, matrix.d),
        box[3 - round(angle / 90) % 2] - box[1 - round(angle / 90) % 2],
    )
    # A Type 3 font may state any size, and scale its glyphs itself.
    size = size if height / _MAX_SIZE_TO_BOX_RATIO < size < _MAX_SIZE_TO_BOX_RATIO * height or not height else height
    mode = pdfium.FPDFTextObj_GetTextRenderMode(drawn_by) if drawn_by else None
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    pdfium.FPDFText_GetFillColor(layer, index, red, green, blue, alpha)
    is_white = mode == pdfium.FPDF_TEXTRENDERMODE_FILL and red.value == green.value == blue.value == _FULL_INTENSITY
    return Style(run, max(size, _MIN_SIZE_IN_POINTS), angle, mode != pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, is_white)


def _drawn_once(glyphs: list[Glyph]) -> list[Glyph]:
    """Drop the second stroke of fake bold. The letters of one ligature share a place too, but exactly."""
    kept: list[Glyph] = []
    for glyph in glyphs:
        if kept and (last := kept[-1]).text == glyph.text:
            apart = hypot(glyph.origin[0] - last.origin[0], glyph.origin[1] - last.origin[1])
            is_shadow = last.style.run != glyph.style.run and apart < _SHADOW * glyph.style.size
            if is_shadow or 0 < apart < _SAME_PLACE * glyph.style.size:
                continue
        kept.append(glyph)
    return kept


def _with_accents(glyphs: list[Glyph]) -> list[Glyph]:
    """Put each accent on the letter that it is drawn over. One that stands alone stays as it is."""
    placed = set()
    for place, glyph in enumerate(glyphs):
        if glyph.text not in _SPACING_ACCENTS and (
            glyph.text < _FIRST_COMBINING_MARK or not unicodedata.combining(glyph.text[0])
        ):
            continue
        if base := _cluster_of(place, glyphs) or next(
            filter(None, (_base_of(place, glyphs, r) for r in _ACCENT_REACHES)), None
        ):
            base.text = unicodedata.normalize(
                "NFC", base.text.translate(_DOTLESS) + _SPACING_ACCENTS.get(glyph.text, glyph.text)
            )
            placed.add(place)
            if place + 1 < len(glyphs):
                following = glyphs[place + 1]
                following.after_space |= glyph.after_space
                following.after_gap = glyph.after_gap if following is base else following.after_space
    return [glyph for place, glyph in enumerate(glyphs) if place not in placed] if placed else glyphs


def _cluster_of(place: int, glyphs: list[Glyph]) -> Glyph | None:
    """Return the letter that shares a small text object with a mark. PDFium divides the object's box between them."""
    mark, reach = glyphs[place], _ACCENT_REACHES[-1]
    own = [each for each in glyphs[max(0, place - reach) : place + reach] if each.style.run == mark.style.run]
    letters = [each for each in own if each.text[0].isalpha()]
    if mark.text in _SPACING_ACCENTS or not 0 < len(letters) <= 2 or not _is_right_to_left(letters[0]):
        return None
    base = min(letters, key=lambda each: _distance(mark, each))
    base.box = min(base.box[0], mark.box[0]), base.box[1], max(base.box[2], mark.box[2]), base.box[3]
    return base


def _base_of(place: int, glyphs: list[Glyph], reach: int) -> Glyph | None:
    """Return the letter that an accent belongs to, if one lies within `reach` glyphs of it."""
    accent, near = glyphs[place], glyphs[max(0, place - reach) : place + reach + 1]
    letters = (each for each in near if each.text[0].isalpha() and each.text not in _SPACING_ACCENTS)
    base = min(letters, key=lambda each: _distance(accent, each), default=None)
    # The vowel points of Hebrew and Arabic have no width, and may lie at their letter's edge.
    is_point = base and accent.text not in _SPACING_ACCENTS and _is_right_to_left(base)
    return base if base and (is_point or _is_over(accent, base)) else None


def _is_right_to_left(glyph: Glyph) -> bool:
    return unicodedata.bidirectional(glyph.text[0]) in ("R", "AL")


def _distance(one: Glyph, other: Glyph) -> float:
    return hypot(*(one.box[side] + one.box[side + 2] - other.box[side] - other.box[side + 2] for side in (0, 1))) / 2


def _is_over(accent: Glyph, letter: Glyph) -> bool:
    """Tell whether the accent's middle lies within the letter's width, and on its line."""
    along = round(letter.style.angle / 90) % 2
    middle = (accent.box[along] + accent.box[along + 2]) / 2
    return letter.box[along] < middle < letter.box[along + 2] and _distance(accent, letter) < letter.style.size
