"""Draws a PDF's page at the resolution of the scan that it holds."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from math import hypot
from typing import IO, Any, NamedTuple

import numpy as np
import pypdfium2  # type: ignore[import-untyped]
import pypdfium2.raw as pdfium  # type: ignore[import-untyped]

from typecase.errors import BadInput
from typecase.formats.pdf import open_pdf
from typecase.home.settings import Limits
from typecase.images import raster
from typecase.images.straight import Grey

_UNSCANNED_PIXELS_PER_POINT = 300 / 72
_MAX_PAGE_TO_SCAN_AREA_RATIO = 3
_MIN_SCAN_TO_STAMP_AREA_RATIO = 5
_PIXELS_PER_PIXEL_OF_ROUNDING = 500


class _PlacedImage(NamedTuple):
    """An image as it is placed on a page."""

    image: Any
    area: float
    """The area that it covers, in square points."""
    pixels_per_point: float


def checked_size(stream: IO[bytes], index: int, limits: Limits) -> tuple[int, int]:
    """Return the width and height that `decode_page` would give, or raise `BadInput` if the page is damaged."""
    with _page(stream, index) as page:
        size = _size(page, limits)
        # PDFium draws a damaged image as blank paper, and says nothing.
        for placed in _scans(page):
            if placed.image.get_filters(skip_simple=True) in (["DCTDecode"], ["JPXDecode"]):
                raster.checked_size(io.BytesIO(placed.image.get_data(decode_simple=True)), 0, limits)
            else:
                placed.image.get_bitmap()
        return size


def decode_page(stream: IO[bytes], index: int, limits: Limits, *, with_text: bool = True) -> Grey:
    """Draw a page as it is shown. Without its text objects it is the bare scan, less any stamp."""
    with _page(stream, index) as page:
        width, height = _size(page, limits)
        for text in () if with_text else page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT]):
            pdfium.FPDFPageObj_SetIsActive(text, False)
        # The library's own `render` rounds sizes up, and one pixel too many blurs the whole scan.
        with closing(pypdfium2.PdfBitmap.new_native(width, height, pdfium.FPDFBitmap_Gray)) as bitmap:
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
            pdfium.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, pdfium.FPDF_RENDER_LIMITEDIMAGECACHE)
            return np.array(bitmap.to_numpy(), np.uint8).reshape(height, width)


@contextmanager
def _page(stream: IO[bytes], index: int) -> Iterator[Any]:
    with closing(open_pdf(stream)) as pdf:
        if index >= len(pdf):
            raise BadInput(f"it has no page {index + 1} any more. Add it again")
        try:
            with closing(pdf[index]) as page:
                yield page
        except pypdfium2.PdfiumError as error:
            raise BadInput("this page of the PDF is damaged. Fetch it again") from error


def _size(page: Any, limits: Limits) -> tuple[int, int]:
    finest = max(_scans(page), key=lambda placed: placed.pixels_per_point, default=None)
    scale = finest.pixels_per_point if finest else _UNSCANNED_PIXELS_PER_POINT
    width, height = (max(1, round(side * scale)) for side in page.get_size())
    if finest:
        own = finest.image.get_px_size()
        raster.refuse_if_too_large(own[0], own[1], limits)
        # A page's size in points is rounded, and may be a pixel or two off its image's.
        for across, down in (own, own[::-1]):
            if (
                abs(across - width) <= 2 + width // _PIXELS_PER_PIXEL_OF_ROUNDING
                and abs(down - height) <= 2 + height // _PIXELS_PER_PIXEL_OF_ROUNDING
            ):
                return across, down
    raster.refuse_if_too_large(width, height, limits)
    return width, height


def _scans(page: Any) -> list[_PlacedImage]:
    """Return the images, layers or strips that make up the page, without stamps. A page that is no scan has none."""
    images = [placed for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]) if (placed := _placed(image))]
    if sum(placed.area for placed in images) < page.get_width() * page.get_height() / _MAX_PAGE_TO_SCAN_AREA_RATIO:
        return []
    largest = max(placed.area for placed in images)
    return [placed for placed in images if placed.area > largest / _MIN_SCAN_TO_STAMP_AREA_RATIO]


def _placed(image: Any) -> _PlacedImage | None:
    matrix, holder = image.get_matrix(), image.container
    while holder is not None:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    across, down = hypot(matrix.a, matrix.b), hypot(matrix.c, matrix.d)
    if not across or not down:
        return None
    width, height = image.get_px_size()
    return _PlacedImage(image, across * down, max(width / across, height / down))
