"""Serves scans and books' pages as JPEG. Only the pixels of a registered item are sent, never a file."""

import io
from functools import lru_cache
from http import HTTPStatus

from flask import Blueprint, Response, abort, request
from PIL import Image

from ib_assets.intake.tables import PAGES
from ib_assets.review.citations import page_anchor
from newspaper_assets.intake.reading import load_image, stamp
from newspaper_assets.intake.records import Scan
from newspaper_assets.review.pictures import upright_scan
from orchestration.app.viewer import parameters
from orchestration.app.viewer.book_image import decoding, images_of_volume
from typecase.errors import BadInput
from typecase.home.settings import Limits
from typecase.home.settings_file import load_settings
from typecase.home.storage import digest_of

routes = Blueprint("images", __name__)

_PAGE_SIDE, _FULL_SIDE, _THUMBNAIL_SIDE = 2200, 12_000, 260
_SCANS_CACHED = 24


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
        with decoding:
            width, page, full = _jpegs(scan, load_settings(home.settings_file).limits, version)
    except BadInput as error:
        abort(HTTPStatus.NOT_FOUND, str(error))
    jpeg = _thumbnail(page, width) if "x0" in request.args else full if "full" in request.args else page
    response = Response(jpeg, mimetype="image/jpeg", headers={"Cache-Control": "private, no-cache"})
    response.set_etag(version)
    return response


@routes.get("/book/image")
def book_page() -> Response:
    """Send a page's image, unless a run has put another page in its place since the browser was given its text."""
    volume, library, page = parameters.holding("books"), parameters.library(), parameters.number("page")
    pages = library.rows(PAGES, volume)["text"].to_list()
    if page >= len(pages) or page_anchor(pages, page) != request.args.get("anchor"):
        abort(HTTPStatus.NOT_FOUND, "The page has changed since you opened it. Go back, and reload it.")
    try:
        with decoding:
            if not (found := next(iter(images_of_volume(volume)[page:]), None)):
                abort(HTTPStatus.NOT_FOUND, "That page has no image.")
            picture = Image.fromarray(found.upright(load_settings(library.home.settings_file).limits))
            jpeg = _jpeg(picture, _FULL_SIDE if "full" in request.args else _PAGE_SIDE)
    except BadInput as error:
        abort(HTTPStatus.NOT_FOUND, str(error))
    return Response(jpeg, mimetype="image/jpeg", headers={"Cache-Control": "private, no-cache"})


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
