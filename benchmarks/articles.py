"""Measures article joining against the libraries' article ids, as pairwise F1 over each page's true regions.

Run `python -m benchmarks.articles`.

The regions come with their boxes and the library's OCR, and are ordered by Typecase. They have no rules and no type
sizes. The first table also gives them the library's labels for headings, adverts and pictures. The second does not.
Crop types are the shipped text classifier's, then the library's labels, then none.
"""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate
from math import comb
from typing import Any

import polars as pl

from benchmarks.corpus import corpus_folder
from newspaper_assets.crop_types.rows import text_types
from newspaper_assets.crop_types.tables import ADVERT, CONTENT, EMPTY, MASTHEAD, PICTURE, SECTION_HEADING, TEXT_TYPES
from newspaper_assets.crops import tables
from newspaper_assets.crops.records import Crop, Shape, crop_columns
from newspaper_assets.intake.records import Scan
from newspaper_assets.ocr.best_text import best_text
from newspaper_assets.ocr.tables import BEST_TEXT, LINES, NEURAL_OCR, TESSERACT_OCR
from newspaper_assets.reading_order.rows import ordered
from newspaper_assets.reading_order.tables import READING_ORDER
from newspaper_assets.stories.assembling import assemble
from newspaper_assets.stories.model import shipped_models
from newspaper_assets.stories.pages import ScanRows
from typecase.graph.tables import rows_of
from typecase.home.settings import Settings
from typecase.images.straight import Frame

DEVELOPED_ON = ("Ouest Eclair", "Le Petit Journal")
SHAPES: dict[str, Shape] = {
    "heading": "heading",
    "section-heading": "heading",
    "advertisement": "boxed",
    "illustration": "picture",
}
TYPE_OF_SHAPE = {"heading": SECTION_HEADING, "boxed": ADVERT, "picture": PICTURE}
METHODS = ("Typecase", "library's types", "no types", "at each heading", "each crop alone")


def lines_of(crop: int, region: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The truth has no boxes for lines, so they share their region's height and fill its width."""
    (left, top, right, bottom), texts = region["box"], list(filter(None, region.get("text", "").split("\n")))
    step = (bottom - top) / max(len(texts), 1)
    for line, text in enumerate(texts):
        box = [left, round(top + line * step), right, round(top + (line + 0.7) * step)]
        measures = {"size": 0.7 * step, "confidence": 0.85, "rule_width": 0, "rules": 0, "is_ornament": False}
        yield {"crop": crop, "line": line, "text": text, "box": list(map(int, box))} | measures


def groupings(page: dict[str, Any], regions: list[dict[str, Any]], *, labelled: bool) -> list[list[int]]:
    """Each region's article, by each method."""
    settings, scan = Settings(), Scan("scan", "issue", "", language=page["language"][:3])
    found = [Crop(tuple(r["box"]), SHAPES.get(r["type"], "text") if labelled else "text") for r in regions]
    crops = rows_of(tables.CROPS, "scan", crop_columns(found, Frame(page["width"], page["height"]), "truth"))
    reading = {"words": [], "language": scan.language, "fraktur": False, "engine": "delivered"}
    read = [reading | {"crop": i, "text": region.get("text", "")} for i, region in enumerate(regions)]
    first, second = pl.DataFrame(read, TESSERACT_OCR.schema), pl.DataFrame(schema=NEURAL_OCR.schema)
    text = rows_of(BEST_TEXT, "scan", best_text(settings, scan, crops, first, second))
    order = rows_of(READING_ORDER, "scan", ordered(settings, scan, crops, text))
    # The regions have no pixels, so only their text can type them.
    types = rows_of(TEXT_TYPES, "scan", text_types(settings, scan, text, order)).filter(pl.col("type") != EMPTY)
    given = [
        MASTHEAD if r["type"] == "masthead" else TYPE_OF_SHAPE.get(SHAPES.get(r["type"]), CONTENT) for r in regions
    ]
    typings = (types, crops.select("crop", type=pl.Series(given)), types.clear())
    record = pl.DataFrame({"scan_id": ["scan"], "page_number": ["1"], "width": page["width"], "height": page["height"]})
    lines = pl.DataFrame([line for i, region in enumerate(regions) for line in lines_of(i, region)], LINES.schema)
    ours = []
    for each in typings:
        typed = each.with_columns(confidence=pl.coalesce("^confidence$", 0.9), decided_by=pl.lit("text"))
        stories = assemble([ScanRows(record, crops, lines, text, order, typed, scan.language)], shipped_models())
        ours.append(
            {placed.piece.crop.crop: n for n, story in reversed(list(enumerate(stories))) for placed in story.pieces}
        )

    sequence = order["crop"].to_list()
    heads = [found[i].shape == "heading" if labelled else text["text"][i].startswith("# ") for i in sequence]
    # A run of headings opens one article, not several.
    opens = (head and not before for head, before in zip(heads, [False, *heads], strict=False))
    by_heading = dict(zip(sequence, accumulate(map(int, opens)), strict=True))
    numbers = range(len(regions))
    return [*([found[i] for i in numbers] for found in (*ours, by_heading)), list(numbers)]


def pairs(labels: Sequence[Hashable]) -> int:
    return sum(comb(size, 2) for size in Counter(labels).values())


def report(pages: list[dict[str, Any]], *, labelled: bool) -> None:
    counts: dict[str, Counter[Any]] = defaultdict(Counter)
    for page in pages:
        regions = random.Random(1).sample(page["regions"], len(page["regions"]))
        truth = [region["article"] for region in regions]
        count: Counter[Any] = Counter({"pages": 1, "true": pairs(truth)})
        for method, labels in zip(METHODS, groupings(page, regions, labelled=labelled), strict=True):
            count[method, "made"] = pairs(labels)
            count[method, "right"] = pairs(list(zip(labels, truth, strict=True)))
        group = "~ developed on" if page["title"].startswith(DEVELOPED_ON) else "~ held out"
        for name in (page["title"][:28], group, "~~ all"):
            counts[name] += count
    print(f"\n{'With' if labelled else 'Without'} labels".ljust(30), "pages", *METHODS, "precision, recall", sep="  ")
    for name, count in sorted(counts.items()):
        scores = (2 * count[method, "right"] / (count[method, "made"] + count["true"]) for method in METHODS)
        right, made = count[METHODS[0], "right"], count[METHODS[0], "made"]
        cells = (f"{score:{len(method)}.3f}" for score, method in zip(scores, METHODS, strict=True))
        parts = f"{right / max(made, 1):9.3f}, {right / count['true']:.3f}"
        print(f"{name.lstrip('~ '):29}", f"{count['pages']:5}", *cells, parts, sep="  ")


def main() -> None:
    truth = corpus_folder() / "newspapers/truth"
    files = (truth / "reading-order.jsonl", truth / "layouts-weak-order.jsonl")
    pages = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    pages = [page for page in pages if page["regions"] and all("article" in region for region in page["regions"])]
    for labelled in (True, False):
        report(pages, labelled=labelled)


if __name__ == "__main__":
    main()
