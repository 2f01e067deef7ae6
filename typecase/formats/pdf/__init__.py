"""Reads a PDF's text layer in the order of the printed page. Boxes are in points from the displayed top left."""

from collections.abc import Iterator
from contextlib import closing, nullcontext
from typing import IO, TYPE_CHECKING, Any

import pypdfium2  # type: ignore[import-untyped]

from typecase.errors import BadInput
from typecase.formats.layout import Mark, assemble
from typecase.formats.records import Document, Metadata, Page

if TYPE_CHECKING:
    from typecase.formats.pdf.own_layer import OwnLayer


def count_pages(data: bytes | IO[bytes]) -> int:
    with closing(open_pdf(data)) as pdf:
        return len(pdf)


def read_pdf(data: bytes) -> Document:
    """Read every page's text layer. `Page.layer_doubt` marks those that have to be checked against their image."""
    from typecase.formats.pdf.own_layer import PRODUCER, own_layer

    warnings: list[str] = []
    with closing(open_pdf(data)) as pdf:
        stated = pdf.get_metadata_dict(skip_empty=True)
        with own_layer(data) if stated.get("Producer", "").startswith(PRODUCER) else nullcontext() as own:
            pages = assemble(_marks(pdf, own, warnings))
    return Document("pdf", pages, Metadata(title=stated.get("Title"), author=stated.get("Author")), warnings)


def open_pdf(data: bytes | IO[bytes]) -> Any:
    """Return a PDFium document, which the caller closes. Raise `BadInput` for a locked or damaged file."""
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise BadInput("the PDF needs a password. Save a copy without one") from error
        raise BadInput("the PDF is cut short or damaged. Fetch it again") from error


def _marks(pdf: Any, own: "OwnLayer | None", warnings: list[str]) -> Iterator[Mark]:
    from typecase.formats.pdf.page import page_marks

    for index in range(len(pdf)):
        if own and (marks := own.marks(index)):
            yield from marks
            continue
        try:
            with closing(pdf[index]) as page:
                yield from page_marks(page)
        except pypdfium2.PdfiumError:
            yield Page("", read_by="text_layer", fault="the page is damaged. Fetch the PDF again")
            warnings.append(f"page {index + 1} of the PDF is damaged, and is left blank")
