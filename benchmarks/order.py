"""Measures reading order on true regions, given shuffled and as boxes alone, beside the published HDBSCAN method.

Run `python -m benchmarks.order`.
"""

import json
import random
from collections import defaultdict
from itertools import combinations, pairwise
from statistics import mean
from typing import Any

from benchmarks.corpus import corpus_folder
from newspaper_assets.reading_order import Method, reading_order

METHODS: tuple[Method, ...] = ("columns", "hdbscan")


def scores(page: dict[str, Any], boxes: list[list[int]], method: Method) -> tuple[float, float]:
    """Kendall's tau, and the share of regions that are followed by their true successor."""
    shuffle = random.Random(1).sample(range(len(boxes)), len(boxes))
    order = reading_order([boxes[i] for i in shuffle], page["width"], page["height"], method=method)
    ranks = [shuffle[i] for i in order]
    return mean(1 if a < b else -1 for a, b in combinations(ranks, 2)), mean(b == a + 1 for a, b in pairwise(ranks))


def main() -> None:
    found = defaultdict(list)
    for line in (corpus_folder() / "newspapers/truth/reading-order.jsonl").read_bytes().splitlines():
        page = json.loads(line)
        # Libraries list adverts after the articles, wherever they stand.
        boxes = [region["box"] for region in page["regions"] if region["type"] != "advertisement"]
        if len(boxes) > 2:
            figures = [score for method in METHODS for score in scores(page, boxes, method)]
            for title in (page["title"][:28], "~ all"):
                found[page["order_source"], title].append(figures)
    print(f"{'':49} pages", *(f"{method:>8} tau  next" for method in METHODS))
    for (source, title), pages in sorted(found.items()):
        means = [mean(column) for column in zip(*pages, strict=True)]
        cells = (f"{tau:12.3f} {following:5.1%}" for tau, following in zip(means[::2], means[1::2], strict=True))
        print(f"{source:20} {title.lstrip('~ '):28} {len(pages):5}", *cells)


if __name__ == "__main__":
    main()
