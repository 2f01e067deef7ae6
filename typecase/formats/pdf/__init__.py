"""Reads a PDF's text layer in the order of the printed page. Boxes are in points from the displayed top left."""

from collections.abc import Iterator
from contextlib import closing
from typing import IO, Any

import pypdfium2  # type: ignore[import-untyped]

from typecase.errors import BadInput
from typecase.formats.layout import Mark, assemble
from typecase.formats.records import Document, Metadata, Page


def count_pages(data: bytes | IO[bytes]) -> int:
    with closing(open_pdf(data)) as pdf:
        return len(pdf)


def read_pdf(data: bytes) -> Document:
    """Read every page's text layer. `Page.layer_doubt` marks those that have to be checked against their image."""
    warnings: list[str] = []
    with closing(open_pdf(data)) as pdf:
        pages = assemble(_marks(pdf, warnings))
        stated = pdf.get_metadata_dict(skip_empty=True)
    return Document("pdf", pages, Metadata(title=stated.get("Title"), author=stated.get("Author")), warnings)


def open_pdf(data: bytes | IO[bytes]) -> Any:
    """Return a PDFium document, which the caller closes. Raise `BadInput` for a locked or damaged file."""
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise BadInput("the PDF needs a password. Save a copy without one") from error
        raise BadInput("the PDF is cut short or damaged. Fetch it again") from error


def _marks(pdf: Any, warnings: list[str]) -> Iterator[Mark]:
    from typecase.formats.pdf.page import page_marks

    for index in range(len(pdf)):
        try:
            with closing(pdf[index]) as page:
                yield from page_marks(page)
        except pypdfium2.PdfiumError:
            yield Page("", read_by="text_layer", fault="the page is damaged. Fetch the PDF again")
            warnings.append(f"page {index + 1} of the PDF is damaged, and is left blank")
