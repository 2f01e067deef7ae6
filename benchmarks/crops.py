"""Measures the `rules` segmenter against the true text regions of the sample pages that have them.

Run `python -m benchmarks.crops`.

A crop mixes columns when it holds two true regions side by side, each at least three lines deep and half inside it.
"""

import json
from collections import defaultdict
from itertools import combinations

import numpy as np

from benchmarks.corpus import corpus_folder
from newspaper_assets.crops.rules.masks import as_boxes, painted
from newspaper_assets.crops.rules.page import segment
from typecase.formats.files import disk_file
from typecase.formats.records import Box
from typecase.home.settings import Limits
from typecase.images.decode import decode_page
from typecase.images.prepare import page_pitch
from typecase.images.straight import Grey


def mixes_columns(crop: Box, regions: list[Box], pitch: float) -> bool:
    parts = []
    for x0, y0, x1, y1 in regions:
        left, top, right, bottom = max(x0, crop[0]), max(y0, crop[1]), min(x1, crop[2]), min(y1, crop[3])
        if right - left > (x1 - x0) / 2:
            parts.append((left, top, right, bottom))
    return any(
        min(a[3], b[3]) - max(a[1], b[1]) > 3 * pitch and min(a[2], b[2]) - max(a[0], b[0]) < 2 * pitch
        for a, b in combinations(parts, 2)
    )


def areas(scan: Grey, regions: list[Box]) -> list[int]:
    """The true text area, how much of it crops cover, and how much lies in crops that mix columns."""
    crops, pitch = [frame.to_original(crop.box) for frame, own in segment(scan) for crop in own], page_pitch(scan)
    mixed = [crop for crop in crops if mixes_columns(crop, regions, pitch)]
    text = painted(scan.shape, as_boxes(regions))
    return [int(text.sum()), *(int((text & painted(scan.shape, as_boxes(boxes))).sum()) for boxes in (crops, mixed))]


def main() -> None:
    folder, by_title = corpus_folder() / "newspapers", defaultdict(list)
    for name in ("reading-order", "layouts-weak-order"):
        for page in map(json.loads, (folder / "truth" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()):
            path, _, number = (page.get("image") or "").partition("#page=")
            if path:
                scan = decode_page(disk_file(folder / path), int(number or 1) - 1, Limits())
                scale = np.tile((scan.shape[1] / page["width"], scan.shape[0] / page["height"]), 2)
                texts = [region for region in page["regions"] + page["unordered"] if region["type"] != "figure"]
                measured = areas(scan, [tuple((scale * region["box"]).astype(int).tolist()) for region in texts])
                by_title[page["title"]].append(measured)
    by_title["All"] = [measured for own in by_title.values() for measured in own]
    print(f"{'Title':40} pages covered   mixed")
    for title, pages in by_title.items():
        text, covered, mixed = np.sum(pages, axis=0)
        print(f"{title[:40]:40} {len(pages):5} {covered / text:7.1%} {mixed / text:7.1%}")


if __name__ == "__main__":
    main()
