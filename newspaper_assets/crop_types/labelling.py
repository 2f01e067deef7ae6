"""Writes contact sheets with a CSV for the user to correct, and reads those labels back."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from newspaper_assets.crop_types.answers import type_named
from newspaper_assets.crop_types.stored import StoredScan, stored_scans
from newspaper_assets.crop_types.tables import CROP_TYPES, TYPES
from newspaper_assets.intake.reading import load_image
from newspaper_assets.reading_order.tables import READING_ORDER
from newspaper_assets.review.citations import boxes_of
from typecase.errors import BadSetting
from typecase.home import Home
from typecase.home.files import write_text
from typecase.home.settings import Limits
from typecase.home.shards import shard_keys
from typecase.home.storage import held_items
from typecase.images.straight import Frame, Grey
from typecase.intake.catalogue import Layout, folded, read_rows

_COLUMNS = ("scan_id", "crop", "type", "box")
_SHEET_COLUMNS, _TILE_WIDTH, _SHEET_HEIGHT = 7, 272, 1500
_MAX_TILE_HEIGHT, _CAPTION_HEIGHT, _GAP = 190, 19, 8
_MIN_DEVIATION_FOR_AUTOCONTRAST = 15


@dataclass(frozen=True, slots=True)
class Label:
    """The type that a user gave a crop."""

    type: str
    box: str | None
    """Where the crop was when it was labelled."""
    where: str
    """The file and line that hold the label, for messages."""


def write_sheets(home: Home, limits: Limits, folder: Path, most_scans: int) -> tuple[Path, int]:
    """Write contact sheets of scans spread evenly over the home. Return the CSV, and how many crops it lists."""
    if (listing := folder / "labels.csv").exists():
        raise BadSetting(f"{listing} exists, and may hold your corrections. Name another folder.")
    ids = [item.key for item in held_items(home, READING_ORDER, shard_keys(home.registry("newspapers"))) if item.rows]
    if not ids:
        raise BadSetting(f"{home.path} has no crops yet. Run `typecase newspapers PATH --until {CROP_TYPES.name}`.")
    count = min(most_scans, len(ids))
    folder.mkdir(parents=True, exist_ok=True)
    rows: list[tuple[str, int, str, str]] = []
    for stored in stored_scans(home, CROP_TYPES, {ids[i * len(ids) // count] for i in range(count)}):
        types = {} if stored.extra is None else dict(stored.extra.select("crop", "type").drop_nulls().iter_rows())
        image = load_image(stored.scan, limits)
        frame = Frame(image.shape[1], image.shape[0], stored.crops["skew"][0])
        tiles = (
            tile(frame.cut(image, box), f"{crop}  {types.get(crop, '').partition(',')[0]}", whole=shape == "picture")
            for crop, box, shape in stored.crops.select("crop", "straight_box", "shape").iter_rows()
        )
        for number, sheet in enumerate(sheets(tiles), 1):
            sheet.save(folder / f"{stored.scan.scan_id}-{number}.png")
        rows += [(stored.scan.scan_id, crop, types.get(crop, ""), box) for crop, box in _boxes(stored).items()]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows([_COLUMNS, *rows])
    write_text(listing, text.getvalue())
    return listing, len(rows)


def read_labels(path: Path) -> tuple[dict[str, dict[int, Label]], list[str]]:
    """Return the labels by scan and crop, and notes on how they were read. A row with no type is passed over."""
    fields = {"crop": ("crop",), "type": ("type", "croptype", "label"), "box": ("box",)}
    rows, notes = read_rows(path, Layout(("scanid", "scan"), fields, "`scan_id`"))
    labels: dict[str, dict[int, Label]] = {}
    for row in (row for row in rows if "type" in row.values):
        where, crop = f"{path}, line {row.line}", folded(row.values.get("crop", ""))
        if not row.keys or not re.fullmatch(r"[0-9]{1,9}", crop):
            raise BadSetting(f"{where}: a label needs a `scan_id` and a whole number as `crop`. Fill them in.")
        if not (name := type_named(row.values["type"])):
            raise BadSetting(f"{where}: {row.values['type']!r} is not a crop type. Write one of: {'; '.join(TYPES)}.")
        first = labels.setdefault(row.keys[0], {}).setdefault(int(crop), Label(name, row.values.get("box"), where))
        if first.type != name:
            raise BadSetting(f"{where}: this crop is already {first.type!r} ({first.where}). Remove one row.")
    if not labels:
        raise BadSetting(f"{path} has no labels. Give it the columns scan_id, crop and type, and a row for each crop.")
    return labels, notes


def matched(labels: dict[int, Label], stored: StoredScan) -> list[str | None]:
    """Return the label of each of the scan's crops. Another segmenter numbers them otherwise, so boxes are compared."""
    boxes = _boxes(stored)
    for crop, label in labels.items():
        if crop not in boxes:
            raise BadSetting(f"{label.where}: {stored.scan.scan_id} has no crop {crop}. They end at {max(boxes)}.")
        if label.box not in (None, boxes[crop]):
            raise BadSetting(
                f"{label.where}: crop {crop} was labelled at {label.box}, but is now at {boxes[crop]}. "
                "If the scan has been cut again, label it from new sheets."
            )
    return [labels[crop].type if crop in labels else None for crop in boxes]


def _boxes(stored: StoredScan) -> dict[int, str]:
    return {crop: " ".join(map(str, box)) for crop, box in boxes_of(stored.crops).items()}


def tile(cut: Grey, caption: str, *, whole: bool = False) -> Image.Image:
    """Return a crop as a captioned tile of a contact sheet.

    Unless it is wanted `whole`, a long crop shows only its head and its foot, large enough to read.
    """
    picture = Image.fromarray(cut)
    scale = min(1.0, _TILE_WIDTH / picture.width, _MAX_TILE_HEIGHT / picture.height if whole else 1)
    size = (max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))
    picture = picture.resize(size, Image.Resampling.LANCZOS, reducing_gap=2)
    canvas = Image.new("RGB", (_TILE_WIDTH, _CAPTION_HEIGHT + min(picture.height, _MAX_TILE_HEIGHT)), "lavender")
    canvas.paste(
        ImageOps.autocontrast(picture) if cut.std() > _MIN_DEVIATION_FOR_AUTOCONTRAST else picture, (0, _CAPTION_HEIGHT)
    )
    draw = ImageDraw.Draw(canvas)
    if picture.height > _MAX_TILE_HEIGHT:
        fold = canvas.height - _MAX_TILE_HEIGHT // 4
        canvas.paste(
            picture.crop((0, picture.height - _MAX_TILE_HEIGHT // 4, picture.width, picture.height)), (0, fold)
        )
        draw.line((0, fold, _TILE_WIDTH, fold), "blue", 2)
    draw.text((2, 0), caption, "darkred", ImageFont.load_default(_CAPTION_HEIGHT - 3))
    return canvas


def sheets(tiles: Iterable[Image.Image]) -> Iterator[Image.Image]:
    """Yield contact sheets, filled with tiles down each column and then across."""
    sheet, column, top = None, 0, 0
    for each in tiles:
        if top + each.height > _SHEET_HEIGHT:
            column, top = column + 1, 0
        if sheet and column == _SHEET_COLUMNS:
            yield sheet
            sheet, column = None, 0
        sheet = sheet or Image.new("RGB", (_SHEET_COLUMNS * (_TILE_WIDTH + _GAP), _SHEET_HEIGHT), "white")
        sheet.paste(each, (column * (_TILE_WIDTH + _GAP), top))
        top += each.height + _GAP // 2
    if sheet:
        yield sheet
