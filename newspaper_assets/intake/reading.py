"""Opens a scan's files."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import xxhash

from newspaper_assets.intake.records import Scan
from typecase.errors import BadInput
from typecase.formats.detect import format_of, read_document
from typecase.formats.files import MB, File, reading, version_of
from typecase.home.settings import Limits
from typecase.intake.locations import Location, open_file

if TYPE_CHECKING:
    from typecase.images.straight import Grey

# A page with no image is given 300 pixels an inch.
_PIXELS_PER_UNIT = {b"mm10": 300 / 254, b"inch1200": 300 / 1200}
# A worker takes a scan through several steps in a row. `lru_cache` would hold the old page while it decoded the new.
_last_decoded: dict[str, "Grey"] = {}


def load_image(scan: Scan, limits: Limits) -> "Grey":
    """Return the upright, full-size page, which must not be changed. One delivered as XML alone is blank paper."""
    from typecase.images.straight import quarter_turned

    key = repr((scan, limits, stamp(scan)))
    if (image := _last_decoded.get(key)) is None:
        _last_decoded.clear()
        image = _last_decoded[key] = quarter_turned(_decoded(scan, limits), scan.turn)
        image.setflags(write=False)
    return image


def _decoded(scan: Scan, limits: Limits) -> "Grey":
    import numpy as np

    from typecase.images.decode import decode_page

    if scan.xml and not scan.image:
        return np.full(page_size(scan, limits)[::-1], 255, np.uint8)
    with _image_file(scan, limits) as file:
        return decode_page(file, scan.frame, limits)


def page_size(scan: Scan, limits: Limits) -> tuple[int, int]:
    """Return the width and height of what `load_image` gives. A damaged image raises `BadInput` here."""
    from typecase.images.decode import checked_size
    from typecase.images.raster import refuse_if_too_large

    if scan.image or not scan.xml:
        with _image_file(scan, limits) as file:
            width, height = checked_size(file, scan.frame, limits)
        return (height, width) if scan.turn % 180 else (width, height)
    with _naming_faults(scan.xml.short):
        file = open_file(scan.xml, limits)
        pages = read_document(data := file.read(limits), format_of(file)).pages
        if not pages or (width := pages[0].width or 0) <= 0 or (height := pages[0].height or 0) <= 0:
            raise BadInput("it has no image, and states no page size. Put the page's image beside it, and add it again")
        unit = re.search(rb"MeasurementUnit>\s*(\w+)", data)
        scale = _PIXELS_PER_UNIT.get(unit[1].lower(), 1) if unit else 1
        size = max(1, round(width * scale)), max(1, round(height * scale))
        refuse_if_too_large(*size, limits)
        return size


def delivered_xml(scan: Scan, limits: Limits) -> bytes | None:
    """Return the page's ALTO or PAGE-XML, if it was delivered with one."""
    if not scan.xml:
        return None
    with _naming_faults(scan.xml.short):
        return open_file(scan.xml, limits).read(limits)


def checksum(scan: Scan, limits: Limits, *, with_xml: bool = False) -> str:
    """Return a hash of all that the page is read from, wherever that lies."""
    digest = xxhash.xxh3_128(f"{scan.frame} {scan.turn}".removesuffix(" 0").encode())
    for location in filter(None, (scan.image, scan.xml if with_xml or not scan.image else None)):
        with _naming_faults(location.short), reading():
            digest.update(_digest(location, version_of(Path(location.path)), limits))
    return digest.hexdigest()


def unchanged_image(scan: Scan, as_read: str | None, limits: Limits) -> File:
    """Return the file of a scan's image, or raise `BadInput` unless it still has the checksum that it was read with."""
    is_same = any(checksum(scan, limits, with_xml=each) == as_read for each in (False, True))
    with _image_file(scan, limits) as file:
        if not is_same:
            raise BadInput("it has changed since it was read. Run `typecase run` first")
        return file


def stamp(scan: Scan) -> list[tuple[int, ...]] | None:
    """Return the sizes and times of the scan's files, or None when its source is gone. No file is opened."""
    states = []
    for path in (scan.source, *([scan.xml.path] if scan.xml else ())):
        try:
            status = Path(path).stat()
        except OSError:
            if path == scan.source:
                return None
        else:
            # The time of change shows an edit that kept the size and the date, and permissions that have been mended.
            states.append((status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return list(states)


@lru_cache(maxsize=2)
def _digest(location: Location, version: tuple[int, ...], limits: Limits) -> bytes:
    # It is cached, so that a PDF of many pages is read through once.
    digest = xxhash.xxh3_128()
    with open_file(location, limits).seekable(limits) as stream:
        while chunk := stream.read(MB):
            digest.update(chunk)
    return digest.digest()


@contextmanager
def _image_file(scan: Scan, limits: Limits) -> Iterator[File]:
    if scan.fault or not scan.image:
        raise BadInput(f"{scan.fault}.")
    with _naming_faults(scan.image.short + (f", page {scan.frame + 1}" if scan.frame else "")):
        yield open_file(scan.image, limits)


@contextmanager
def _naming_faults(name: str) -> Iterator[None]:
    """Put a file's name before any fault that is found in it."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{name}: {error}.") from error
