"""The text layer of a PDF. Boxes are in points, from the top left of the unrotated page."""

from collections.abc import Iterator
from contextlib import closing
from typing import IO, Any

import pypdfium2  # type: ignore[import-untyped]

from typecase.errors import BadInput
from typecase.formats.layout import Line, Mark, NewBlock, assemble, enclosing
from typecase.formats.records import Box, Document, Metadata, Page


def count_pages(data: bytes | IO[bytes]) -> int:
    with closing(open_pdf(data)) as pdf:
        return len(pdf)


def read_pdf(data: bytes) -> Document:
    pages, warnings = [], []
    with closing(open_pdf(data)) as pdf:
        for index in range(len(pdf)):
            try:
                with closing(pdf[index]) as page:
                    pages += assemble(_marks(page))
            except pypdfium2.PdfiumError:
                pages.append(Page(""))
                warnings.append(f"page {index + 1} of the PDF is damaged, and is left blank")
        stated = pdf.get_metadata_dict(skip_empty=True)
    return Document("pdf", pages, Metadata(title=stated.get("Title"), author=stated.get("Author")), warnings)


def open_pdf(data: bytes | IO[bytes]) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise BadInput("the PDF needs a password. Save a copy without one") from error
        raise BadInput("the PDF is cut short or damaged. Fetch it again") from error


def _marks(page: Any) -> Iterator[Mark]:
    left, bottom, right, top = page.get_bbox()
    yield Page("", width=round(right - left), height=round(top - bottom))
    with closing(page.get_textpage()) as layer:
        # PDFium joins a hyphenated line to the next, and leaves U+FFFE or U+0002 for the hyphen.
        text = layer.get_text_range().replace("\x02", "\ufffe").replace("\ufffe", "-\0")
        start, above = 0, None
        for printed in text.replace("\0", "\n").split("\n"):
            line = printed.removesuffix("\r")
            length = len(line.encode("utf-16-le", "replace")) // 2
            edges = [layer.get_rect(i) for i in range(layer.count_rects(start, length))] if line.strip() else []
            box = enclosing((round(a - left), round(top - d), round(c - left), round(top - b)) for a, b, c, d in edges)
            if _is_set_apart(above, box):
                yield NewBlock()
            yield Line(line, box)
            start, above = start + length + (2 if line != printed else 0), box or above


def _is_set_apart(above: Box | None, box: Box | None) -> bool:
    if not above or not box:
        return False
    return box[1] - above[3] > 1.5 * max(above[3] - above[1], box[3] - box[1])
