"""Serves scans as JPEG. Only a registered scan's pixels are sent, never a file."""

import io
import threading
from functools import lru_cache
from http import HTTPStatus

from flask import Blueprint, Response, abort, request
from PIL import Image

from newspaper_assets.intake.reading import load_image, stamp
from newspaper_assets.intake.records import Scan
from newspaper_assets.review.pictures import upright_scan
from orchestration.app.viewer import parameters
from typecase.errors import BadInput
from typecase.home.settings import Limits
from typecase.home.settings_file import load_settings
from typecase.home.storage import digest_of

routes = Blueprint("images", __name__)

_PAGE_SIDE, _FULL_SIDE, _THUMBNAIL_SIDE = 2200, 12_000, 260
_SCANS_CACHED = 24
# PDFium cannot work in two threads, and a large page takes hundreds of megabytes.
_decoding = threading.Lock()


@routes.get("/scan/image")
def image() -> Response:
    holding, home = parameters.holding("newspapers"), parameters.library().home
    try:
        scan = upright_scan(home, holding)
    except BadInput as error:
        abort(HTTPStatus.NOT_FOUND, str(error))
    version = digest_of([stamp(scan), scan.turn])
    if version in request.if_none_match:
        return Response(status=HTTPStatus.NOT_MODIFIED)
    try:
        with _decoding:
            width, page, full = _jpegs(scan, load_settings(home.settings_file).limits, version)
    except BadInput as error:
        abort(HTTPStatus.NOT_FOUND, str(error))
    jpeg = _thumbnail(page, width) if "x0" in request.args else full if "full" in request.args else page
    response = Response(jpeg, mimetype="image/jpeg", headers={"Cache-Control": "private, no-cache"})
    response.set_etag(version)
    return response


@lru_cache(_SCANS_CACHED)
def _jpegs(scan: Scan, limits: Limits, version: str) -> tuple[int, bytes, bytes]:
    """Return the scan's width, a JPEG for viewing the whole page, and one for zooming in. `version` keys the cache."""
    picture = Image.fromarray(load_image(scan, limits))
    width, full = picture.width, _jpeg(picture, _FULL_SIDE)
    return width, _jpeg(picture, _PAGE_SIDE), full


def _thumbnail(page: bytes, width: int) -> bytes:
    """Return a small JPEG of the box that the request names, in the pixels of a scan that is `width` wide."""
    picture = Image.open(io.BytesIO(page))
    edges = (parameters.number(name) * picture.width // width for name in ("x0", "y0", "x1", "y1"))
    x0, y0, x1, y1 = (min(edge, size) for edge, size in zip(edges, picture.size * 2, strict=True))
    return _jpeg(picture.crop((x0, y0, max(x1, x0 + 1), max(y1, y0 + 1))), _THUMBNAIL_SIDE)


def _jpeg(picture: Image.Image, side: int) -> bytes:
    picture.thumbnail((side, side), Image.Resampling.HAMMING)
    picture.save(file := io.BytesIO(), "JPEG", quality=80)
    return file.getvalue()
