"""Writes labelled pages out as a dataset that ultralytics reads."""

import json
from collections.abc import Sequence
from pathlib import Path

from PIL import Image
from tqdm import tqdm  # type: ignore[import-untyped]

from newspaper_assets.crops.yolo.labels import LabelledPage
from newspaper_assets.crops.yolo.library import model_input
from typecase.errors import BadInput
from typecase.formats.files import disk_file
from typecase.home.settings import Limits
from typecase.images.decode import decode_page

HELD_OUT_EVERY = 10
_MAX_DISTORTION_RATIO = 1.1


def write_dataset(pages: Sequence[LabelledPage], folder: Path, image_size: int) -> Path:
    """Write the dataset, and return the file that describes it.

    With too few pages to hold any out, it validates on those that it trains on.
    """
    for number, page in enumerate(tqdm(pages, "Reading pages", unit="page", disable=None, leave=False), 1):
        try:
            pixels = decode_page(disk_file(page.image), 0, Limits())
        except BadInput as error:
            raise BadInput(f"{page.image}: {error}.") from error
        part = folder / ("train" if number % HELD_OUT_EVERY else "val")
        for kind in ("images", "labels"):
            (part / kind).mkdir(parents=True, exist_ok=True)
        (part / f"labels/{number}.txt").write_text("".join(_rows(page, pixels.shape[1], pixels.shape[0])))
        Image.fromarray(model_input(pixels, image_size)).save(part / f"images/{number}.png")
    validation = "val" if len(pages) >= HELD_OUT_EVERY else "train"
    description = folder / "pages.yaml"
    parts = {"path": str(folder), "train": "train/images", "val": f"{validation}/images", "names": ["crop"]}
    description.write_text(json.dumps(parts))
    return description


def _rows(page: LabelledPage, image_width: int, image_height: int) -> list[str]:
    """Return each box as its class, centre and size, in shares of the page."""
    width, height = page.size or (image_width, image_height)
    if not 1 / _MAX_DISTORTION_RATIO <= width * image_height / (height * image_width) <= _MAX_DISTORTION_RATIO:
        raise BadInput(
            f"{page.labels}: its page is {width:g} by {height:g}, which is not the shape of {page.image.name}, "
            f"{image_width} by {image_height}. Use the image that was labelled."
        )
    rows = []
    for box in page.boxes:
        if box[0] >= width or box[1] >= height:
            raise BadInput(
                f"{page.labels}: a box of {page.image.name} starts at {box[0]:g}, {box[1]:g}, outside a page of "
                f"{width:g} by {height:g}. Correct the box, or the page's size."
            )
        x0, y0, x1, y1 = (min(max(edge / side, 0), 1) for edge, side in zip(box, (width, height) * 2, strict=True))
        if x0 < x1 and y0 < y1:
            rows.append(f"0 {(x0 + x1) / 2:.6f} {(y0 + y1) / 2:.6f} {x1 - x0:.6f} {y1 - y0:.6f}\n")
    return rows
