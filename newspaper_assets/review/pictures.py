"""Cuts a crop or an article out of its scan."""

import polars as pl
from PIL import Image

from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.reading import checksum, load_image, stamp
from newspaper_assets.intake.records import Scan, load_scans, upright
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.review.citations import boxes_of
from newspaper_assets.stories.tables import ARTICLES
from typecase.errors import BadInput, BadSetting
from typecase.formats.records import Box
from typecase.home import Home
from typecase.home.settings_file import load_settings
from typecase.home.storage import Partition
from typecase.search.library import Holding, Library, Rows


def upright_scan(home: Home, holding: Holding) -> Scan:
    """Return a scan as it is read, or raise `BadInput` if its file is gone."""
    scans = load_scans(home.registry("newspapers"), holding.shard)
    scan = next((each for each in scans if each.scan_id == holding.item), None)
    if not scan or not stamp(scan):
        raise BadInput(
            f"The file of {holding.item} is no longer where it was added from. Put it back, or add it again. "
            "If it lies inside the home and you have moved that, `typecase run` finds it."
        )
    return upright(scan, Partition(home, SCANS, holding.shard))


def picture(library: Library, holding: Holding, crop: int | None, article: int | None) -> Image.Image:
    """Return the whole scan, one crop, or an article's parts in their places on white paper."""
    home, scan = library.home, upright_scan(library.home, holding)
    if not scan.image:
        raise BadInput(f"{holding.item} was delivered as XML alone, and has no image.")
    limits, stored = load_settings(home.settings_file).limits, library.rows(SCANS, holding)["checksum"].item()
    if all(checksum(scan, limits, with_xml=with_xml) != stored for with_xml in (False, True)):
        raise BadInput(f"{scan.source} has changed since it was read. `typecase run` reads it again.")
    page = Image.fromarray(load_image(scan, limits))
    if crop is None and article is None:
        return page.copy()
    boxes = boxes_of(library.rows(CROPS, holding))
    if article is None:
        own = [box for number, box in boxes.items() if number == crop]
    else:
        own = _article_boxes(library.rows(ARTICLES, holding), article, boxes)
    if not own:
        name = f"crop {crop}" if article is None else f"article {article}"
        raise BadSetting(f"{holding.item} has no {name}. `newspaper_crops` and `newspaper_articles` list them.")
    paper = Image.new(page.mode, page.size, "white")
    for box in own:
        paper.paste(page.crop(box), box[:2])
    left, top, right, bottom = zip(*own, strict=True)
    return paper.crop((min(left), min(top), max(right), max(bottom)))


def _article_boxes(articles: Rows, article: int, boxes: dict[int, Box]) -> list[Box]:
    """Return the boxes of an article's crops. Of a crop that it shares, only its own parts are taken."""
    shared = set(articles.filter(pl.col("article") != article)["crops"].explode())
    found: list[Box] = []
    for row in articles.filter(article=article).to_dicts():
        found += [boxes[crop] for crop in row["crops"] if crop in boxes and crop not in shared]
        found += [tuple(part["box"]) for part in row.get("parts") or () if part["crop"] in shared]
    return found
