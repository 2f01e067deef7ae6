"""Encodes a scan as the dataset holds it: contrast-adjusted WebP."""

import io
from dataclasses import dataclass
from typing import TYPE_CHECKING

from newspaper_assets.intake.reading import load_image, unchanged_image
from newspaper_assets.intake.records import Scan
from typecase.errors import BadInput
from typecase.home.settings import Limits

if TYPE_CHECKING:
    from typecase.images.straight import Grey

LONGEST_SIDE = 16_383
_QUALITY, _EFFORTS = 70, (2, 3, 4)


@dataclass(frozen=True)
class ImageJob:
    scan: Scan
    checksum: str | None
    """The checksum that the scan had when it was read."""
    limits: Limits


@dataclass(frozen=True)
class Encoded:
    """A scan's WebP, or why it could not be made. A page with no image has neither."""

    webp: bytes | None = None
    fault: str | None = None


def encoded(job: ImageJob) -> Encoded:
    """Encode a scan, in a worker. A page that was delivered as XML alone has no image, which is no fault."""
    if not job.scan.image:
        return Encoded()
    try:
        unchanged_image(job.scan, job.checksum, job.limits)
        return Encoded(as_webp(load_image(job.scan, job.limits)))
    except BadInput as error:
        return Encoded(fault=f"{job.scan.source}: {error}")


def crashed(job: ImageJob) -> Encoded:
    """Return the result for a job whose worker died twice."""
    return Encoded(fault=f"{job.scan.source}: the worker died twice on it. Free some memory, or use fewer --workers.")


def as_webp(page: "Grey") -> bytes:
    from PIL import Image

    from typecase.images.contrast import as_published

    image = Image.fromarray(as_published(page))
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    # The headers of a very large or grainy page overflow their part of the file, and more effort packs them tighter.
    for effort in _EFFORTS:
        try:
            image.save(file := io.BytesIO(), "WEBP", quality=_QUALITY, method=effort)
        except ValueError as error:
            cause = error
        else:
            return file.getvalue()
    raise BadInput(f"WebP cannot hold it ({cause}). Add a smaller copy of the scan in its place.")
