"""Decodes TIFF, JPEG 2000, JPEG, PNG, WebP, BMP and GIF, through Pillow."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import IO, Any

import numpy as np
from PIL import ExifTags, Image, TiffImagePlugin, UnidentifiedImageError

from typecase.errors import BadInput
from typecase.formats.files import over_limit
from typecase.home.settings import Limits
from typecase.images.straight import Grey

# `limits.megapixels` is the limit. Pillow's own would refuse an ordinary broadsheet.
Image.MAX_IMAGE_PIXELS = None

_FORMATS = ("TIFF", "JPEG2000", "JPEG", "PNG", "WEBP", "BMP", "GIF")
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError, IndexError, struct.error)
_STRIP_ROWS = 512
_THUMBNAIL_OR_MASK = 0b101
_MAX_TIFF_FRAMES = 65536

# These tell a TIFF's untagged previews from its pages.
_MAX_PREVIEW_SCALE = 0.55
_MAX_THUMBNAIL_SIDE_IN_PIXELS = 400
_MAX_ICON_SIDE_IN_PIXELS = 256
_MIN_PAGE_TO_ICON_SIDE_RATIO = 4
_PIXELS_PER_PIXEL_OF_ROUNDING = 50
_MIN_PREVIEW_CORRELATION = 0.88
_MAX_COMPARED_PIXELS = 300_000_000
_COMPARED_SIZE = (96, 96)
_BORDER = 10

# For each EXIF orientation: whether to swap the axes, then the steps down the rows and along them.
_TURNS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


def refuse_if_too_large(width: int, height: int, limits: Limits) -> None:
    if width * height > limits.megapixels * 1_000_000:
        raise over_limit(f"the image is {width:,} by {height:,} pixels", "megapixels", limits)


def count_pages(stream: IO[bytes]) -> int:
    with _opened(stream) as image:
        return len(_frames(image))


def checked_size(stream: IO[bytes], index: int, limits: Limits) -> tuple[int, int]:
    """Return the width and height that `decode_page` would give, or raise `BadInput` if the page is damaged."""
    # JPEG and JPEG 2000 can be read through at a fraction of their size.
    with suppress(BadInput), opened_page(stream, index, limits) as image:
        width, height = image.size
        if image.format in ("JPEG", "MPO", "JPEG2000"):
            image.draft("L", (1, 1))
            if image.format == "JPEG2000":
                image.reduce = 4  # type: ignore[method-assign, assignment]
            image.load()
            return (height, width) if orientation_of(image)[0] else (width, height)
    # A JPEG 2000 of few levels cannot be reduced, so only the whole image can be called damaged.
    with opened_page(stream, index, limits) as image:
        image.load()
        return (image.height, image.width) if orientation_of(image)[0] else image.size


def decode_page(stream: IO[bytes], index: int, limits: Limits) -> Grey:
    with opened_page(stream, index, limits) as image:
        image.draft("L", None)
        image.load()
        grey, (swap, down, along) = _grey(image), orientation_of(image)
    return np.ascontiguousarray((grey.T if swap else grey)[::down, ::along])


@contextmanager
def _opened(stream: IO[bytes]) -> Iterator[Image.Image]:
    try:
        # Pillow warns of odd tags, which do not bear on the pixels.
        with warnings.catch_warnings(action="ignore"), Image.open(stream, formats=_FORMATS) as image:
            yield image
    except UnidentifiedImageError as error:
        raise BadInput(
            "it is cut short, or is no TIFF, JPEG 2000, JPEG, PNG, WebP or PDF. Fetch it again, or save it as TIFF"
        ) from error
    except _DAMAGE as error:
        raise BadInput(f"the image is cut short or damaged ({error}). Fetch it again") from error


@contextmanager
def opened_page(stream: IO[bytes], index: int, limits: Limits) -> Iterator[Image.Image]:
    """Open a page without decoding it. Damage that is met inside the block raises `BadInput`."""
    with _opened(stream) as image:
        frames = _frames(image)
        if index >= len(frames):
            raise BadInput(f"it has no page {index + 1} any more. Add it again")
        image.seek(frames[index])
        refuse_if_too_large(*image.size, limits)
        yield image


def _frames(image: Image.Image) -> list[int]:
    """Return the frames that are pages. The first that cannot be reached counts too, so that it is reported."""
    if not isinstance(image, TiffImagePlugin.TiffImageFile):
        return [0]
    sizes: dict[int, tuple[int, int]] = {}
    unreached = []
    for frame in range(_MAX_TIFF_FRAMES):
        try:
            image.seek(frame)
        except EOFError:
            break
        except _DAMAGE:
            unreached.append(frame)
            break
        if not image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & _THUMBNAIL_OR_MASK:
            sizes[frame] = image.size
    neighbours = [order for pair in pairwise(sizes) for order in (pair, pair[::-1])]
    previews = {small for small, large in neighbours if _is_preview(image, small, large, sizes)}
    # Thumbnails may also stand together, or be padded to a square.
    largest = max(map(max, sizes.values()), default=0)
    previews |= {
        frame
        for frame, size in sizes.items()
        if max(size) <= min(_MAX_ICON_SIDE_IN_PIXELS, largest / _MIN_PAGE_TO_ICON_SIDE_RATIO)
    }
    return [frame for frame in sizes if frame not in previews] + unreached or [0]


def _is_preview(image: Image.Image, small: int, large: int, sizes: dict[int, tuple[int, int]]) -> bool:
    """Tell whether a frame is a reduced copy of its neighbour, though no tag says so."""
    (width, height), (full_width, full_height) = sizes[small], sizes[large]
    if (
        width > _MAX_PREVIEW_SCALE * full_width
        or abs(width * full_height / full_width - height) > 2 + height / _PIXELS_PER_PIXEL_OF_ROUNDING
    ):
        return False
    if max(width, height) <= _MAX_THUMBNAIL_SIDE_IN_PIXELS < max(full_width, full_height) / 2:
        return True
    # A plate may be scanned at half the resolution of the text, so a larger frame has to look like its neighbour.
    if full_width * full_height > _MAX_COMPARED_PIXELS:
        return False
    reduced = []
    for frame in (small, large):
        image.seek(frame)
        grey = np.asarray(Image.fromarray(_grey(image)).resize(_COMPARED_SIZE, Image.Resampling.BOX), float)
        # All the pages of a book have the same border, margins and lines, so only what is left tells them apart.
        inner = grey[_BORDER:-_BORDER, _BORDER:-_BORDER]
        reduced.append((inner - inner.mean(0) - inner.mean(1, keepdims=True)).ravel())
    return all(map(np.ptp, reduced)) and bool(np.corrcoef(np.stack(reduced))[0, 1] > _MIN_PREVIEW_CORRELATION)


def orientation_of(loaded: Image.Image) -> tuple[bool, int, int]:
    """Return the entry of `_TURNS` that sets a loaded image upright.

    Pillow turns a TIFF as it loads it, and then drops the tag.
    """
    try:
        return _TURNS.get(loaded.getexif().get(ExifTags.Base.Orientation, 1), (False, 1, 1))
    except _DAMAGE:
        return False, 1, 1


def _grey(image: Image.Image) -> Grey:
    """Convert an image to 8-bit grey a strip at a time, so that a large page is held only once in its own mode."""
    grey = np.empty((image.height, image.width), np.uint8)
    rows = range(0, image.height, _STRIP_ROWS)

    def strip(top: int) -> Image.Image:
        return image.crop((0, top, image.width, min(top + _STRIP_ROWS, image.height)))

    if image.mode[0] not in "IF":
        for top in rows:
            grey[top : top + _STRIP_ROWS] = np.asarray(_on_white(strip(top)))
        return grey
    white = white_level(max(float(np.asarray(strip(top)).max()) for top in rows), image.mode)
    for top in rows:
        grey[top : top + _STRIP_ROWS] = (np.asarray(strip(top), np.float32) * (255 / white)).round().clip(0, 255)
    tags: Any = getattr(image, "tag_v2", {})
    # Pillow heeds "white is zero" only up to 8 bits.
    return np.invert(grey, out=grey) if tags.get(ExifTags.Base.PhotometricInterpretation) == 0 else grey


def white_level(brightest: float, mode: str) -> float:
    """Return the value that stands for white. Scanners put 10, 12 or 14 bits into 16 without saying so."""
    if mode == "F" and brightest <= 1:
        return 1
    return float(2 ** max(8, int(brightest).bit_length()) - 1)


def _on_white(strip: Image.Image) -> Image.Image:
    if strip.mode == "LAB":
        return strip.getchannel("L")
    if strip.has_transparency_data:
        strip = Image.alpha_composite(Image.new("RGBA", strip.size, "white"), strip.convert("RGBA"))
    return strip.convert("L")
