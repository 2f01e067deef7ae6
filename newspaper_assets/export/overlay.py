"""Draws a scan's crops on it, numbered by their position in the reading order."""

import io

import polars as pl
from PIL import Image, ImageDraw, ImageFont

from newspaper_assets.crops import tables
from newspaper_assets.export.stored_scans import ReadPage
from newspaper_assets.intake.reading import load_image
from newspaper_assets.intake.records import Scan
from newspaper_assets.reading_order.tables import READING_ORDER
from typecase.errors import BadInput
from typecase.home.settings import Settings
from typecase.images.measure import resized
from typecase.images.straight import Frame, Grey

_FULL_SIDE, _SMALL_SIDE = 3000, 900
# These stay distinct for readers who cannot tell red from green.
_COLOURS = {"text": (0, 114, 178), "heading": (213, 94, 0), "boxed": (0, 158, 115), "picture": (170, 68, 153)}


def as_overlay(page: ReadPage) -> bytes:
    """Return the large JPEG that the `overlay` export writes."""
    image = load_image(page.scan, page.limits)
    if image.shape != (page.record["height"], page.record["width"]):
        raise BadInput(f"{page.scan.source} has changed size since it was read. Run `typecase run` first.")
    return _drawn(image, page.rows[tables.CROPS.name], page.rows[READING_ORDER.name], _FULL_SIDE, quality=85)


def small_overlay(image: Grey, crops: pl.DataFrame, order: pl.DataFrame) -> bytes:
    """Return a JPEG that is light enough to keep with a materialisation."""
    return _drawn(image, crops, order, _SMALL_SIDE, quality=60)


def _drawn(image: Grey, crops: pl.DataFrame, order: pl.DataFrame, side: int, quality: int) -> bytes:
    height, width = image.shape
    scale = min(1, side / max(width, height))
    canvas = Image.fromarray(resized(image, scale)).convert("RGB")
    draw, font = ImageDraw.Draw(canvas, "RGBA"), ImageFont.load_default(max(12, max(canvas.size) // 110))
    labels = []
    for crop in order.join(crops, on="crop").sort("position").iter_rows(named=True):
        corners = Frame(width, height, crop["skew"]).corners(crop["straight_box"]) * scale
        outline, colour = [(x, y) for x, y in corners.clip(0, canvas.size).tolist()], _COLOURS[crop["shape"]]
        draw.polygon(outline, (*colour, 28))
        draw.line([*outline, outline[0]], colour, max(2, max(canvas.size) // 700))
        labels.append((outline[0], str(crop["position"]), colour))
    # Last, so that no crop covers another's number.
    for (x, y), number, colour in labels:
        left, top, right, bottom = draw.textbbox((x + 3, y + 3), number, font, anchor="lt")
        draw.rectangle((left - 3, top - 3, right + 3, bottom + 3), (*colour, 215))
        draw.text((x + 3, y + 3), number, "white", font, anchor="lt")
    canvas.save(jpeg := io.BytesIO(), "JPEG", quality=quality)
    return jpeg.getvalue()


def overlay(order: pl.DataFrame, settings: Settings, scan: Scan, crops: pl.DataFrame, *_: pl.DataFrame) -> bytes:
    """Return the reading-order step's picture for the UI, from its rows and its arguments."""
    return small_overlay(load_image(scan, settings.limits), crops, order)
