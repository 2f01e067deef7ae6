"""Opens a scan's files."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from newspaper_assets.intake.records import Scan
from typecase.errors import BadInput
from typecase.formats.files import File
from typecase.formats.locations import open_file
from typecase.settings import Limits

if TYPE_CHECKING:
    from typecase.images.straight import Grey


def load_image(scan: Scan, limits: Limits) -> "Grey":
    """The upright, full-size page."""
    from typecase.images.decode import decode_page

    with image_file(scan, limits) as file:
        return decode_page(file, scan.frame, limits)


def delivered_xml(scan: Scan, limits: Limits) -> bytes | None:
    """The page's ALTO or PAGE-XML, if it was delivered with one."""
    if not scan.xml:
        return None
    with _blaming(scan.xml.short):
        return open_file(scan.xml, limits).read(limits)


@contextmanager
def image_file(scan: Scan, limits: Limits) -> Iterator[File]:
    """Any fault that is found in the file is reported with its name."""
    if scan.fault or not scan.image:
        raise BadInput(scan.fault)
    with _blaming(scan.image.short + (f", page {scan.frame + 1}" if scan.frame else "")):
        yield open_file(scan.image, limits)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{name}: {error}") from error
