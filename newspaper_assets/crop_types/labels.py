"""The model-labelled crops of the sample pages. docs/crop-types.md gives the labelling rule.

`labels.json` holds places and types only. Pixels and text come from a home that has read the pages.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Literal, get_args

import polars as pl

from newspaper_assets.crop_types.stored import StoredScan, stored_scans
from newspaper_assets.crop_types.tables import TYPES
from newspaper_assets.intake.reading import load_image
from newspaper_assets.ocr.tables import TESSERACT_OCR
from typecase.errors import BadInput
from typecase.formats.records import Box
from typecase.home import Home
from typecase.home.settings import Limits
from typecase.images.straight import Frame, Grey

Cut = Literal["segmenter", "other"]

_TYPE_OF = dict(zip("CAHMPKE", TYPES, strict=True))


@dataclass(frozen=True)
class LabelledCrop:
    box: Box
    """Its edges on the straightened page."""
    type: str
    text: str


@dataclass(frozen=True)
class LabelledPage:
    title: str
    is_open: bool
    """Whether its licence lets it be trained on."""
    image: Grey
    skew: float
    cuts: dict[Cut, list[LabelledCrop]]
    """The `segmenter`'s crops, and `other` cuts: delivered blocks, paragraphs and margins. Each in reading order."""


def labelled_pages(home: Home) -> Iterator[LabelledPage]:
    """Yield each page of `labels.json`, with its pixels and text from the home."""
    read = list(stored_scans(home, TESSERACT_OCR))
    for page in json.loads(Path(__file__).with_name("labels.json").read_bytes()):
        same = (each for each in read if each.scan.source.endswith(page["path"]) and each.scan.frame == page["frame"])
        if not (stored := next(same, None)):
            raise BadInput(f"{home.path} has not read {page['path']}. Add the sample newspapers to it.")
        image, frame = load_image(stored.scan, Limits()), Frame(page["size"][0], page["size"][1], page["skew"])
        if image.shape != (frame.height, frame.width):
            raise BadInput(f"{page['path']} was labelled at {page['size']} pixels, but is now decoded at another size.")
        cuts = {name: list(_crops(page[name], stored, frame)) for name in get_args(Cut) if page[name]}
        yield LabelledPage(page["title"], page["open"], image, frame.skew, cuts)


def _crops(labels: str, stored: StoredScan, frame: Frame) -> Iterator[LabelledCrop]:
    best = {tuple(box): text for box, text in stored.crops.select("straight_box", "text").iter_rows()}
    assert stored.extra is not None
    words = stored.extra.select("crop", "words").explode("words").unnest("words")
    for letter, *edges in map(str.split, labels.split(",")):
        x0, y0, x1, y1 = map(int, edges)
        box = x0, y0, x1, y1
        yield LabelledCrop(box, _TYPE_OF[letter], best[box] if box in best else _within(words, frame.to_original(box)))


def _within(words: pl.DataFrame, box: Box) -> str:
    """Return the text of the words whose centres lie in a box."""
    x, y = (pl.col("x0") + pl.col("x1")) / 2, (pl.col("y0") + pl.col("y1")) / 2
    inside = words.filter(x.is_between(box[0], box[2]), y.is_between(box[1], box[3])).select("crop", "line", "text")
    return "\n".join(" ".join(row[2] for row in line) for _, line in groupby(inside.rows(), lambda row: row[:2]))
