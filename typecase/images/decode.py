"""Decodes a page of any scanned file as upright, full-size, 8-bit grey. The content tells the format, not the name."""

from typing import IO

from typecase.errors import BadInput
from typecase.formats import pdf
from typecase.formats.files import File
from typecase.home.settings import Limits
from typecase.images import pdf_pages, raster
from typecase.images.contrast import positive
from typecase.images.straight import Grey

_HEAD_BYTES, _PDF_MARK = 1024, b"%PDF-"


def may_hold_pages(file: File) -> bool:
    """Tell whether a file is a PDF or a TIFF. Only its head is read, so one in an archive is not unpacked."""
    head = file.head(_HEAD_BYTES)
    return _PDF_MARK in head or head[:2] in (b"II", b"MM")


def count_pages(file: File, limits: Limits) -> int:
    with file.seekable(limits) as stream:
        return pdf.count_pages(stream) if is_pdf(stream) else raster.count_pages(stream)


def checked_size(file: File, index: int, limits: Limits) -> tuple[int, int]:
    """Return the width and height that `decode_page` would give. Damage is found as cheaply as the format allows."""
    with file.seekable(limits) as stream:
        return (pdf_pages.checked_size if is_pdf(stream) else raster.checked_size)(stream, index, limits)


def decode_page(file: File, index: int, limits: Limits) -> Grey:
    """Return the page at `index`, from 0, as dark print on light paper."""
    with file.seekable(limits) as stream:
        return positive((pdf_pages.decode_page if is_pdf(stream) else raster.decode_page)(stream, index, limits))


def is_pdf(stream: IO[bytes]) -> bool:
    """Tell whether a stream that is at its start holds a PDF, and leave it there."""
    head = stream.read(_HEAD_BYTES)
    if not head:
        raise BadInput("the file is empty. Fetch it again")
    stream.seek(0)
    return _PDF_MARK in head
