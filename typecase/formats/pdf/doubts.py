"""Signs that a PDF's text layer is not the text that its page shows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import pypdfium2.raw as pdfium  # type: ignore[import-untyped]

from typecase.formats.pdf.glyphs import Display, Edges, Glyph
from typecase.text.language import detect_language

NO_LAYER = "the PDF has no text for it"
PARTIAL_LAYER = "the PDF's text covers little of what the page shows"
SHORT_LAYER = "the PDF's text stops short of what the page shows"
STAMP_ONLY = "the PDF's text is only a stamp on the scan"
GLYPH_CODES = "the PDF's text is glyph codes"
NO_LANGUAGE = "the PDF's text is not what the page shows"

_MAX_CODE_SHARE = 0.05
"""A few glyphs without letters are bullets and mathematical signs."""
_MIN_PICTURE_SHARE, WHOLE_PAGE_SHARE = 0.05, 0.6
"""These are the shares of a page's area from which its pictures count at all, and count as a scan of it."""
_MIN_COVERED_SHARE = 0.6
"""The share of a picture's height that must lie near a line of the layer."""
_MAX_MARGIN_SHARE = 0.15
"""A taller part of a scan than this, with no line of the layer, may hold print."""
_BANDS = 40
"""A page is cut into this many level bands, to see which of them have text."""
_MAX_STRAY_GLYPHS = 8
_SAMPLED_CHARS = 4000
_MIN_GLYPHS_JUDGED = 100
_MIN_OUTLINE_PATHS = 100
_WORD = re.compile(r"[^\W\d_]{2,}")


def layer_doubt(page: Any, display: Display, glyphs: Sequence[Glyph]) -> str | None:
    """Return why the layer should be compared with the page's image, or None where it is plainly the page's text."""
    kinds = Counter(each.type for each in page.get_objects())
    if not glyphs:
        return NO_LAYER if kinds else None
    text = "".join(" " * glyph.after_gap + glyph.text for glyph in glyphs)
    # A font without a map may still use the codes of ASCII, and then its text reads as a language.
    codes = sum(glyph.is_code and not glyph.text.isascii() for glyph in glyphs)
    is_language = sum(map(len, _WORD.findall(text))) > len(glyphs) / 2 and detect_language(text[:_SAMPLED_CHARS])
    if codes > _MAX_CODE_SHARE * len(glyphs) or (not is_language and 2 * sum(g.is_code for g in glyphs) > len(glyphs)):
        return GLYPH_CODES
    pictures = _pictures(page, display) if kinds[pdfium.FPDF_PAGEOBJ_IMAGE] else []
    share = sum((right - left) * (bottom - top) for left, top, right, bottom in pictures) / (
        display.width * display.height
    )
    written = _written_bands(pictures, glyphs, display) if share > _MIN_PICTURE_SHARE else [True]
    if sum(written) < _MIN_COVERED_SHARE * len(written):
        is_stamp = share > WHOLE_PAGE_SHARE and all(glyph.style.is_visible for glyph in glyphs)
        return STAMP_ONLY if is_stamp else PARTIAL_LAYER
    if kinds[pdfium.FPDF_PAGEOBJ_PATH] > max(_MIN_OUTLINE_PATHS, len(glyphs)):
        return PARTIAL_LAYER  # The letters may have been turned into outlines.
    if len(glyphs) >= _MIN_GLYPHS_JUDGED and not is_language:
        return NO_LANGUAGE
    has_gap = any(
        not is_written and len(list(run)) > _MAX_MARGIN_SHARE * _BANDS for is_written, run in groupby(written)
    )
    return SHORT_LAYER if has_gap else None


def _pictures(page: Any, display: Display) -> list[Edges]:
    """Return the boxes of a page's images, cut to the page as it is displayed."""
    boxes = []
    for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]):
        bounds, holder = image.get_bounds(), image.container
        while holder is not None:
            bounds, holder = holder.get_matrix().on_rect(*bounds), holder.container
        left, top, right, bottom = display.box(*bounds)
        left, top, right, bottom = max(left, 0), max(top, 0), min(right, display.width), min(bottom, display.height)
        boxes += [(left, top, right, bottom)] if left < right and top < bottom else []
    return boxes


def _written_bands(pictures: Sequence[Edges], glyphs: Sequence[Glyph], display: Display) -> list[bool]:
    """Tell for each of the pictures' level bands whether it holds more than a few of the layer's upright glyphs."""
    step = display.height / _BANDS
    pictured = {band for _, top, _, bottom in pictures for band in range(int(top / step), int(bottom / step) + 1)}
    left, right = min(box[0] for box in pictures), max(box[2] for box in pictures)
    written = Counter(int(glyph.box[1] / step) for glyph in glyphs if left <= glyph.box[0] <= right)
    return [written[band] > _MAX_STRAY_GLYPHS for band in sorted(pictured)]
