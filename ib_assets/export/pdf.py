"""The PDF export: a volume's scans under its cleaned words, with its chapters as bookmarks.

A scan shows all that is on its page, so one is left out wherever a filter has taken any of that page's text.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from pathlib import Path

from ib_assets.export.boxed_pages import BoxedLine, BoxedPage, boxed_pages
from ib_assets.export.outline import Section, outline
from ib_assets.export.remaining import Block, remaining_blocks
from ib_assets.export.stored_volumes import StoredVolumes
from ib_assets.export.volume import CleanVolume, Rows
from ib_assets.intake.page_images import PageImage, volume_images
from ib_assets.intake.tables import PAGES, VOLUMES
from ib_assets.layout.tables import LINES
from typecase.errors import BadInput
from typecase.export.pdf import NO_SCAN, Bookmark, PdfDocument, PdfPage, write_pdf
from typecase.export.pdf.pictures import ScanFile
from typecase.formats.regions import TextLine
from typecase.home.settings import Settings
from typecase.text.normalise import HYPHENS

_WITHHELD = "The scan of this page is left out, because some of its text is."


class VolumePdfs:
    """Writes the PDFs of one export, and keeps account of the scans that they lack."""

    def __init__(self, store: StoredVolumes, settings: Settings, say: Callable[[str], None]) -> None:
        self._home, self._settings, self._say = store.home, settings, say
        self._shards = {volume.volume_id: volume.shard for volume in store}
        self.has_faults = False
        self.withheld_scans = 0

    def unfit(self, rows: Rows) -> str | None:
        """Say why a volume can have no PDF, or return None if it can."""
        if (images := self._images(rows(VOLUMES)["volume_id"].item())) is None:
            return "whose source cannot be read"
        return None if any(images) else "with no page images"

    def write(self, volumes: Iterable[CleanVolume], files: Mapping[str, Path]) -> set[str]:
        """Write each volume's file, and return the ids of those that could be written."""
        named = ((volume.record["volume_id"], volume) for volume in volumes)
        return {name for name, volume in named if self._write(volume, files[name])}

    def _write(self, volume: CleanVolume, path: Path) -> bool:
        if not (images := self._images(volume_id := volume.record["volume_id"])):
            return False
        document = _document(volume, images)
        outcome = write_pdf(path, document, self._settings.limits)
        if outcome.faults:
            self._complain(outcome.complaint(volume_id))
        self.withheld_scans += outcome.is_written * sum(page.scan == _WITHHELD for page in document.pages)
        return outcome.is_written

    def _images(self, volume_id: str) -> list[PageImage | None] | None:
        try:
            return volume_images(self._home, self._shards[volume_id], volume_id, self._settings)
        except BadInput as error:
            self._complain(f"Left out {volume_id}. {error}")
            return None

    def _complain(self, fault: str) -> None:
        self.has_faults = True
        self._say(fault)


def _document(volume: CleanVolume, images: list[PageImage | None]) -> PdfDocument:
    pages, hidden = {page.record["page"]: page for page in boxed_pages(volume)}, _hidden_pages(volume)
    places = {number: place for place, number in enumerate(pages)}

    def bookmark(section: Section) -> Bookmark:
        return Bookmark(section.title, places[section.first_page], children=list(map(bookmark, section.sections)))

    return PdfDocument(
        [_page(page, images[number], number in hidden, volume.printed.get(number)) for number, page in pages.items()],
        list(map(bookmark, outline(volume))),
        **{name: volume.record[name] for name in ("title", "author", "language")},
        is_partial=bool(hidden) or len(pages) < len(images),
    )


def _page(page: BoxedPage, image: PageImage | None, is_hidden: bool, label: str | None) -> PdfPage:
    scan = NO_SCAN if not image else _WITHHELD if is_hidden else ScanFile(image.file, image.frame, image.turn)
    blocks = [list(map(_line, own)) for _, own in groupby(page.lines, lambda line: (line.role, line.block))]
    width, height = page.record["width"], page.record["height"]
    return PdfPage(scan, blocks, (width, height) if width and height else None, label)


def _line(line: BoxedLine) -> TextLine:
    """Return a line with the hyphen that cleaning took from its end, by which a viewer knows to join the word."""
    words = list(line.words)
    if line.begins and words[-1].text[-1] not in HYPHENS:
        words[-1] = words[-1]._replace(text=words[-1].text + "-")
    return TextLine(tuple(words), line.box)


def _hidden_pages(volume: CleanVolume) -> set[int]:
    """Return the pages whose scan may show text that the export leaves out."""
    cut = _characters_by_page(volume.blocks.select("text", "lines").to_dicts())
    hidden = set(cut - _characters_by_page(remaining_blocks(volume))) | volume.withheld_pages
    if volume.is_abridged:
        for each in volume.paragraphs:
            hidden.update(() if each.kept else range(each.first_page, each.last_page + 1))
        # No filter has seen the text of a page that could not be read, or of a second scan of a page.
        pages = PAGES.filled(volume.rows(PAGES))
        hidden.update(pages.drop_nulls("fault")["page"], volume.rows(LINES).filter(role="duplicate_page")["page"])
    return hidden


def _characters_by_page(blocks: Iterable[Block]) -> Counter[int]:
    counts = Counter[int]()
    for block in blocks:
        stops = [*(line["start"] for line in block["lines"][1:]), len(block["text"])]
        for line, stop in zip(block["lines"], stops, strict=True):
            counts[line["page"]] += len("".join(block["text"][line["start"] : stop].split()))
    return counts
