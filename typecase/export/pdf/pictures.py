"""Brings a page's scan into a PDF, upright, from an image or from another PDF."""

from contextlib import ExitStack, closing
from dataclasses import dataclass

import pikepdf
from pikepdf import Dictionary, Matrix, Name

from typecase.errors import BadInput
from typecase.export.pdf.rasters import Picture, drawn_page, form_of, raster_picture
from typecase.export.pdf.source_pages import imported_page
from typecase.formats.files import File, reading
from typecase.formats.pdf import open_pdf
from typecase.formats.pdf.own_layer import NOTICE
from typecase.home.settings import Limits
from typecase.images.decode import checked_size, is_pdf

_NOTICE_SIZE_IN_WIDTHS, _NOTICE_MARGIN_SHARE = 1 / 50, 0.04


@dataclass(frozen=True, slots=True)
class ScanFile:
    """Where a page's scan is."""

    file: File
    frame: int = 0
    """The page of a TIFF or a PDF, from 0."""
    turn: int = 0
    """Degrees clockwise that turn it upright, after the turn that the file itself states."""


class Pictures:
    """Copies scans into one PDF. The last PDF that was read stays open, as the next page is likely to be in it."""

    def __init__(self, pdf: pikepdf.Pdf, limits: Limits, *, is_partial: bool) -> None:
        self._pdf, self._limits, self._is_partial = pdf, limits, is_partial
        self._open, self._stack = dict[File, pikepdf.Pdf](), ExitStack()

    def of(self, scan: ScanFile) -> Picture:
        """Return the upright scan. Raise `BadInput`, naming the file, if it cannot be read."""
        try:
            # What is copied without being decoded would carry any damage along in silence.
            checked_size(scan.file, scan.frame, self._limits)
            return self._as_delivered(scan).turned(scan.turn)
        except BadInput as error:
            raise BadInput(f"{scan.file.name}{f', page {scan.frame + 1}' * bool(scan.frame)}: {error}.") from error

    def close(self) -> None:
        self._open.clear()
        self._stack.close()

    def _as_delivered(self, scan: ScanFile) -> Picture:
        if scan.file not in self._open:
            with scan.file.seekable(self._limits) as stream:
                if not is_pdf(stream):
                    return raster_picture(self._pdf, stream, scan.frame, self._limits)
        if self._is_partial and self._hides_text(scan):
            return self._drawn(scan)
        try:
            with reading():
                picture = imported_page(self._pdf, self._source(scan.file).pages[scan.frame], self._is_partial)
        except (pikepdf.PikepdfError, IndexError, ValueError, TypeError):
            # PDFium has read this page, and forgives more than qpdf does.
            picture = None
        return picture or self._drawn(scan)

    def _hides_text(self, scan: ScanFile) -> bool:
        """Tell whether a PDF's page has text beyond its edges, as one side of a spread that is set in type has."""
        with (
            scan.file.seekable(self._limits) as stream,
            closing(open_pdf(stream)) as source,
            closing(source[scan.frame]) as page,
            closing(page.get_textpage()) as text,
        ):
            left, bottom, right, top = page.get_bbox()
            rects = map(text.get_rect, range(text.count_rects()))
            return any(x0 < left - 1 or y0 < bottom - 1 or x1 > right + 1 or y1 > top + 1 for x0, y0, x1, y1 in rects)

    def _drawn(self, scan: ScanFile) -> Picture:
        with scan.file.seekable(self._limits) as stream:
            return drawn_page(self._pdf, stream, scan.frame, self._limits)

    def _source(self, file: File) -> pikepdf.Pdf:
        if file not in self._open:
            self.close()
            stream = self._stack.enter_context(file.seekable(self._limits))
            self._open[file] = self._stack.enter_context(pikepdf.open(stream))  # type: ignore[arg-type]
        return self._open[file]


def notice(pdf: pikepdf.Pdf, sentence: str, size: tuple[float, float]) -> Picture:
    """Return a blank page that says at its head why it has no scan."""
    (width, height), font = size, Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
    place = _NOTICE_SIZE_IN_WIDTHS * width, _NOTICE_MARGIN_SHARE * width, (1 - _NOTICE_MARGIN_SHARE) * height
    content = b"BT %b %.2f Tf %.2f %.2f Td %b Tj ET" % (NOTICE.encode(), *place, pikepdf.String(sentence).unparse())
    form = form_of(pdf, content, (0, 0, width, height), Dictionary(Font=Dictionary({NOTICE: font})))
    return Picture(form, Matrix(1 / width, 0, 0, 1 / height, 0, 0), size)
