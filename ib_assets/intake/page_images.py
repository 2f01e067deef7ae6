"""Finds the image of each page of a volume, and places the page's boxes on it.

The stored boxes of lines and words lie on the page as it is displayed and then turned by `book_pages.turn`, in the
unit of `book_pages.width` and `height`. OCR maps its boxes back from the straightened page, and a spread is never
split, so a scale and a quarter turn are all that lie between a box and its image.
"""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import polars as pl

from ib_assets.intake.delivered_images import Frame, beside_one_file, beside_page_files
from ib_assets.intake.entry import Entry, entry_stamp, load_shard
from ib_assets.intake.page_files import in_mets_order
from ib_assets.intake.routes import content_files, file_at, follow, sidecar_files
from ib_assets.intake.scans import is_page_image
from ib_assets.intake.sidecars import read_sidecars
from ib_assets.intake.steps import is_as_read
from ib_assets.intake.tables import PAGES, VOLUMES
from typecase.errors import BadInput
from typecase.formats.detect import extension
from typecase.formats.files import File
from typecase.formats.mets import MetsPage
from typecase.home import Home
from typecase.home.settings import Limits, Settings
from typecase.home.storage import Partition

if TYPE_CHECKING:
    from typecase.images.straight import Grey

_MAX_SHAPE_MISFIT = 0.02
"""Boxes belong on an image whose ratio of width to height is within this share of their page's."""
_MIN_WORDS_COMPARED, _MIN_SHARED_WORDS = 10, 0.6
"""A PDF's page is that of another file's text if they share this much of their vocabulary."""
_MIN_TELLING_WORD_CHARS = 5
_Page = TypeVar("_Page")


class Placement(NamedTuple):
    """How a page's boxes lie on its upright image."""

    width: int
    """The upright image's width in pixels."""
    height: int
    scale: tuple[float, float] | None
    """Pixels to a unit of the boxes, across and down. It is None where the boxes are not known to fit the image."""

    def box(self, edges: Sequence[int]) -> tuple[float, float, float, float] | None:
        """Return the box of a line or a word in pixels of the upright image, or None if boxes do not fit it."""
        if not self.scale:
            return None
        (left, top, right, bottom), (across, down) = edges, self.scale
        return left * across, top * down, right * across, bottom * down


@dataclass(frozen=True, slots=True)
class PageImage:
    """Where one page's image is. Its methods raise `BadInput` if the file is damaged or over a limit."""

    file: File
    """An image or a PDF, on disk or in a zip."""
    frame: int
    """The page of a PDF or a TIFF, from 0, as `typecase.images.decode` counts, which skips a TIFF's thumbnails."""
    turn: int
    """Degrees clockwise by which to turn the image, after its own EXIF orientation or PDF `Rotate`."""
    page_size: tuple[int, int] | None
    """The width and height of the upright page, in the unit of its boxes."""

    @property
    def is_pdf(self) -> bool:
        return extension(self.file.name) == "pdf"

    def upright(self, limits: Limits) -> "Grey":
        """Return the image at its full size, turned as the page was read."""
        from typecase.images.decode import decode_page
        from typecase.images.straight import quarter_turned

        return quarter_turned(decode_page(self.file, self.frame, limits), self.turn)

    def placement(self, limits: Limits) -> Placement:
        """Return the size that `upright` would give, and how the page's boxes lie on it."""
        from typecase.images.decode import checked_size

        width, height = checked_size(self.file, self.frame, limits)
        return self.placement_on(*((height, width) if self.turn % 180 else (width, height)))

    def placement_on(self, width: int, height: int) -> Placement:
        """Return how the boxes lie on an upright image of this size. They do not fit one that is cropped otherwise."""
        if not self.page_size:
            return Placement(width, height, None)
        across, down = width / self.page_size[0], height / self.page_size[1]
        return Placement(width, height, (across, down) if abs(across / down - 1) <= _MAX_SHAPE_MISFIT else None)


def volume_images(home: Home, shard: str, volume_id: str, settings: Settings) -> list[PageImage | None]:
    """Return the image of each stored page of a volume, or None for a page that has none for certain.

    Raise `BadInput` if its source is gone or has changed, as its pages might then be others than those stored.
    """
    entry = next((each for each in load_shard(home.registry("books"), shard) if each.volume_id == volume_id), None)
    stored, volumes = Partition(home, PAGES, shard), Partition(home, VOLUMES, shard)
    if not stored.manifest or not all(
        volume_id in each.items and each.items[volume_id].rows for each in (stored, volumes)
    ):
        return []
    pages, volume = stored.rows(volume_id), volumes.rows(volume_id)
    if not entry or entry.kind == "row" or volume["pages_inferred"].item() or volume["format"].item() == "epub":
        return [None] * len(pages)
    if not entry_stamp(entry):
        raise BadInput(f"{entry.source} is no longer where it was added from. Put it back, or add it again.")
    if not is_as_read(entry, stored.manifest, settings):
        raise BadInput(f"{entry.source} has changed since it was read. `typecase run` reads it again.")
    try:
        return images_of(entry, volume["format"].item(), pages, settings.limits)
    except BadInput as error:
        raise BadInput(f"{entry.source}: {error}.") from error


def images_of(entry: Entry, form: str, pages: pl.DataFrame, limits: Limits) -> list[PageImage | None]:
    """Return the image of each row of `book_pages`, for a source that is as it was when it was read as `form`."""
    pages, listed = PAGES.filled(pages.lazy()).collect(), read_sidecars(sidecar_files(entry, limits), limits).pages
    if entry.kind == "scans":
        frames = _scans(entry, listed, len(pages), limits)
    elif entry.kind == "pages":
        frames = beside_page_files(entry, listed, len(pages), limits)
    else:
        count, has_sizes = len(pages), pages["width"].is_not_null().any()
        frames = [None] * count if form == "pdf" else beside_one_file(entry, form, count, limits, has_sizes=has_sizes)
        frames = frames if any(frames) else _pdf_pages(entry, form, pages["text"].to_list(), limits)
    if len(frames) != len(pages):
        return [None] * len(pages)
    images = [
        frame and PageImage(frame.file, frame.frame, turn or 0, (width, height) if width and height else None)
        for frame, (width, height, turn) in zip(frames, pages["width", "height", "turn"].rows(), strict=True)
    ]
    if any(frame and frame.is_by_position for frame in frames) and _has_other_shapes(images, limits):
        return [None] * len(pages)
    return images


def _scans(entry: Entry, listed: list[MetsPage], count: int, limits: Limits) -> list[Frame | None]:
    """Return the images that OCR read, in the order in which it read them."""
    place = follow(entry, entry.routes[0], limits)
    if isinstance(place, File) and is_page_image(place):
        return [Frame(place, frame) for frame in range(count)]
    ordered, _ = in_mets_order([[(image, "image")] for image in content_files(entry, limits)], listed)
    return [Frame(files[0][0]) if files else None for files, _ in ordered]


def _pdf_pages(entry: Entry, form: str, texts: Sequence[str], limits: Limits) -> list[Frame | None]:
    """Return the pages of the PDF that was read, or of one of the same name that has the same pages."""
    from pypdfium2 import PdfiumError  # type: ignore[import-untyped]

    routes = [route for route in entry.routes if extension(route[-1]) == "pdf"]
    for route in routes:
        with suppress(BadInput, PdfiumError):
            file = file_at(entry, route, limits)
            if (form == "pdf" and len(routes) == 1) or _has_pages(file, texts, limits):
                return [Frame(file, frame) for frame in range(len(texts))]
    return [None] * len(texts)


def _has_pages(file: File, texts: Sequence[str], limits: Limits) -> bool:
    """Tell whether a PDF has as many pages as there are texts, and its text layer, if it has one, agrees with them."""
    from typecase.formats.pdf import open_pdf

    with file.seekable(limits) as stream, closing(open_pdf(stream)) as pdf:
        if len(pdf) != len(texts):
            return False
        for page in _samples([page for page, text in enumerate(texts) if len(_words(text)) >= _MIN_WORDS_COMPARED]):
            own, layer = _words(texts[page]), _words(pdf[page].get_textpage().get_text_bounded())
            if len(layer) >= _MIN_WORDS_COMPARED and len(own & layer) < _MIN_SHARED_WORDS * min(len(own), len(layer)):
                return False
    return True


def _has_other_shapes(images: Sequence[PageImage | None], limits: Limits) -> bool:
    """Tell whether some sampled images are not of the shape that the text gives for their pages."""
    for image in _samples([image for image in images if image and image.page_size]):
        with suppress(BadInput):
            if not image.placement(limits).scale:
                return True
    return False


def _samples(pages: Sequence[_Page]) -> list[_Page]:
    """Return the first, the middle and the last."""
    return [pages[place] for place in sorted({0, len(pages) // 2, len(pages) - 1})] if pages else []


def _words(text: str) -> set[str]:
    return {word for word in text.lower().split() if len(word) >= _MIN_TELLING_WORD_CHARS and word.isalpha()}
