"""Writes a searchable PDF: each page's scan as it was delivered, under invisible text in reading order."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import pikepdf
from pikepdf import Dictionary, Matrix, Name

from typecase.errors import BadInput
from typecase.export.pdf.layer import Layer
from typecase.export.pdf.pictures import Pictures, ScanFile, notice
from typecase.export.pdf.rasters import Picture
from typecase.export.xml import language_tag
from typecase.formats.pdf.own_layer import FONT, PRODUCER, SCAN
from typecase.formats.records import Box
from typecase.formats.regions import TextLine
from typecase.home.files import replacing
from typecase.home.settings import Limits
from typecase.wording import counted, storable

NO_SCAN = "There is no scan of this page."
_MIN_SIDE_IN_POINTS, _MAX_SIDE_IN_POINTS = 72, 14_400
_A4_IN_POINTS = 595, 842
_INSET_IN_POINTS = 0.002
"""An image that rounding takes past the page's edge is drawn a pixel too large, and so blurred."""
_MAX_SHAPE_MISFIT = 0.03
_MAX_BOOKMARK_CHARS = 200


@dataclass(frozen=True, slots=True)
class PdfPage:
    """One page to be written."""

    scan: ScanFile | BadInput | str
    """Its scan, or the fault that keeps that out, or a sentence in ASCII that is printed in its place."""
    blocks: Sequence[Sequence[TextLine]]
    """Its paragraphs in reading order."""
    size: tuple[int, int] | None
    """The width and height of the upright page, in the unit of the boxes."""
    label: str | None = None
    """Its printed number."""


@dataclass(frozen=True, slots=True)
class Bookmark:
    title: str
    page: int
    """The place of its page in the file, from 0."""
    box: Box | None = None
    """Where on the page it leads, in the unit of the page's boxes."""
    children: Sequence["Bookmark"] = ()


@dataclass(frozen=True, slots=True)
class PdfDocument:
    """A volume or an issue to be written."""

    pages: Sequence[PdfPage]
    bookmarks: Sequence[Bookmark] = ()
    title: str | None = None
    author: str | None = None
    language: str | None = None
    """An ISO 639-3 code."""
    is_partial: bool = False
    """Whether some page is withheld or withdrawn, so that no scan may hold more than its own page shows."""


@dataclass
class Outcome:
    """What came of writing a file."""

    is_written: bool = False
    faults: list[str] = field(default_factory=list)
    """Why each page that should have had a scan has none."""

    def complaint(self, item_id: str) -> str:
        """Return what to tell the user of the faults."""
        if not self.is_written:
            return f"Left out {item_id}, as none of its scans can be read. {self.faults[0]}"
        return f"The PDF of {item_id} lacks the scans of {counted(len(self.faults), 'page')}. {self.faults[0]}"


def write_pdf(path: Path, document: PdfDocument, limits: Limits) -> Outcome:
    """Write the file. A page whose scan cannot be read keeps its text, but if none can be, nothing is written."""
    outcome, frames = Outcome(), []
    with pikepdf.new() as pdf, closing(Pictures(pdf, limits, is_partial=document.is_partial)) as pictures:
        layer = Layer(pdf)
        shown: list[Picture | str] = []
        for page in document.pages:
            try:
                if isinstance(page.scan, BadInput):
                    raise page.scan
                shown.append(page.scan if isinstance(page.scan, str) else pictures.of(page.scan))
            except BadInput as error:
                outcome.faults.append(str(error))
                shown.append(NO_SCAN)
        if not (paper := next((each.size for each in shown if isinstance(each, Picture)), None)) and outcome.faults:
            return outcome
        for page, own in zip(document.pages, shown, strict=True):
            picture = notice(pdf, own, _blank_size(page, paper or _A4_IN_POINTS)) if isinstance(own, str) else own
            frames.append(_add_page(pdf, layer, page, picture))
        layer.finish()
        _describe(pdf, document)
        with pdf.open_outline() as outline:
            outline.root.extend(_outline_items(document.bookmarks, frames))
        with replacing(path) as scratch, scratch.open("wb") as stream:
            # The scans' streams are copied as they are.
            pdf.save(
                stream, min_version="1.7", deterministic_id=True, stream_decode_level=pikepdf.StreamDecodeLevel.none
            )
    outcome.is_written = True
    return outcome


def _blank_size(page: PdfPage, paper: tuple[float, float]) -> tuple[float, float]:
    """Return the size of a page that has no scan: its own shape, at the height of the first that has one."""
    return (paper[1] * page.size[0] / page.size[1], paper[1]) if page.size and min(page.size) > 0 else paper


def _add_page(pdf: pikepdf.Pdf, layer: Layer, page: PdfPage, picture: Picture) -> Matrix | None:
    """Append a page, and return the transform from its boxes to its points, or None if they do not fit its scan."""
    longer = max(picture.size)
    scale = min(max(longer, _MIN_SIDE_IN_POINTS), _MAX_SIDE_IN_POINTS) / longer
    width, height = (round(side * scale, 3) for side in picture.size)
    size = page.size if page.size and min(page.size) > 0 else None
    shapes = (across / down for across, down in (picture.size, picture.pixels or picture.size))
    fits = size and any(abs(shape * size[1] / size[0] - 1) <= _MAX_SHAPE_MISFIT for shape in shapes)
    frame = Matrix(width / size[0], 0, 0, -height / size[1], 0, height) if size and fits else None
    inset = _INSET_IN_POINTS if picture.pixels else 0
    placed = (picture.to_unit_square @ Matrix(width - 2 * inset, 0, 0, height - 2 * inset, inset, inset)).encode()
    # An empty ActualText keeps any print that is text, such as a library's stamp, from being found twice.
    content = b"/Span <</ActualText ()>> BDC q %b cm %b Do Q EMC\n" % (placed, SCAN.encode())
    leaf = Dictionary(
        Type=Name.Page,
        MediaBox=[0, 0, width, height],
        Resources=Dictionary(XObject=Dictionary({SCAN: picture.form}), Font=Dictionary({FONT: layer.font})),
        Contents=pdf.make_stream(content + layer.content(page.blocks, frame, width, height)),
    )
    pdf.pages.append(pikepdf.Page(pdf.make_indirect(leaf)))
    return frame


def _describe(pdf: pikepdf.Pdf, document: PdfDocument) -> None:
    stated = {"/Producer": f"{PRODUCER} {version('typecase')}", "/Title": document.title, "/Author": document.author}
    for name, value in stated.items():
        if value:
            pdf.docinfo[name] = storable(value)
    if document.language:
        pdf.Root.Lang = language_tag(document.language)
    if document.bookmarks:
        pdf.Root.PageMode = Name.UseOutlines
    if any(page.label for page in document.pages):
        # A page with no printed number shows its place in brackets, as a cataloguer would write it.
        labels = (storable(page.label or f"[{place + 1}]") for place, page in enumerate(document.pages))
        numbered = [each for place, label in enumerate(labels) for each in (place, Dictionary(P=label))]
        pdf.Root.PageLabels = Dictionary(Nums=numbered)


def _outline_items(bookmarks: Iterable[Bookmark], frames: Sequence[Matrix | None]) -> list[pikepdf.OutlineItem]:
    items = []
    for mark in bookmarks:
        title = storable(" ".join(mark.title.split()))
        title = title if len(title) <= _MAX_BOOKMARK_CHARS else title[: _MAX_BOOKMARK_CHARS - 1] + "…"
        if mark.box and (frame := frames[mark.page]) is not None:
            left, top = frame.transform((mark.box[0], mark.box[1]))
            item = pikepdf.OutlineItem(title, mark.page, "XYZ", left=round(left, 1), top=round(top, 1))
        else:
            item = pikepdf.OutlineItem(title, mark.page)
        item.children.extend(_outline_items(mark.children, frames))
        items.append(item)
    return items
