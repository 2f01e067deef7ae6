"""Finds the page images of a scanned volume, and reads them with Tesseract."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import xxhash

from typecase.errors import BadInput
from typecase.formats.detect import IMAGE_EXTENSIONS, extension
from typecase.formats.files import File
from typecase.formats.records import Metadata, Page
from typecase.home.files import write_text
from typecase.home.settings import Limits
from typecase.home.storage import digest_of
from typecase.intake.names import PageName, in_page_order, page_name

if TYPE_CHECKING:
    from typecase.images.straight import Grey

BY_TESSERACT = Metadata(ocr_engine="Tesseract")
# Raise it whenever the same image would be read differently.
_VERSION = 7


@dataclass(frozen=True, slots=True)
class PageReader:
    """Reads page images by OCR, and keeps each reading on disk."""

    tessdata: str = ""
    kept_in: Path | None = None
    """The folder of readings. Two tables are made from a source, and a killed run should not start again."""
    language: str | None = None

    def read(self, image: "Grey") -> Page:
        from typecase.ocr.pages import read_page
        from typecase.ocr.tessdata import identity, languages

        if not self.kept_in:
            return read_page(image, self.language, self.tessdata)
        made_from = [
            _VERSION,
            xxhash.xxh3_128_hexdigest(image.data),
            image.shape,
            self.language,
            identity(self.tessdata),
            languages(self.tessdata),
        ]
        kept = self.kept_in / f"{digest_of(made_from)}.json"
        with suppress(FileNotFoundError, ValueError):
            stored = json.loads(kept.read_bytes())
            boxes = tuple(box and tuple(box) for box in stored["boxes"])
            edges = tuple(map(tuple, stored["word_boxes"]))
            return Page(**stored | {"boxes": boxes, "roles": tuple(stored["roles"]), "word_boxes": edges})
        page = read_page(image, self.language, self.tessdata)
        write_text(kept, json.dumps(asdict(page)))
        return page


def is_page_image(file: File) -> bool:
    return extension(file.name) in IMAGE_EXTENSIONS and extension(file.name) != "pdf"


def frames_of(file: File, limits: Limits) -> int:
    """Return the number of pages in an image file."""
    from typecase.images.decode import count_pages

    with suppress(BadInput):
        return count_pages(file, limits) if extension(file.name) in ("tif", "tiff") else 1
    return 1  # Reading that page will give the cause.


def page_images(files: Iterable[File], limits: Limits) -> list[File]:
    """Return a folder's single-page images in order, each in its best format."""
    best: dict[PageName, File] = {}
    for file in sorted(filter(is_page_image, files), key=lambda file: IMAGE_EXTENSIONS.index(extension(file.name))):
        if frames_of(file, limits) == 1:
            best.setdefault(page_name(file.name) or PageName(file.name.lower().rpartition(".")[0], -1, ""), file)
    return [best[name] for name in in_page_order(best)]


def read_or_blank(reader: PageReader, file: File, frame: int, limits: Limits, warnings: list[str]) -> Page:
    """Read a page by OCR. One that cannot be read is returned blank, so that those after it keep their numbers."""
    from typecase.images.decode import decode_page

    try:
        return reader.read(decode_page(file, frame, limits))
    except BadInput as error:
        warnings.append(f"{file.name}{f', page {frame + 1}' if frame else ''} is lost: {error}")
        return Page("", read_by="ocr", fault=f"{file.name}: {error}")
