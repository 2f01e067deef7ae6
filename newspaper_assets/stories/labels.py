"""Labelled pages, for training and measuring: which item of its page each piece belongs to.

`labels.json` is model-labelled. The other labels come with the sample corpus, which is not in the repository.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rapidfuzz import fuzz

from newspaper_assets.stories.cues import Page
from newspaper_assets.stories.pages import ScanRows, scan_rows
from newspaper_assets.stories.pieces import Piece
from newspaper_assets.stories.steps import SCAN_READS
from typecase.home import Home
from typecase.home.shards import shard_keys
from typecase.home.storage import Partition

OWN_LABELS = Path(__file__).with_name("labels.json")

_PER_PAGE = 1000
_MIN_SHARE_OF_VOTES = 0.7
_MIN_LIKENESS, _MIN_LETTERS = 88, 25
_MAX_LINES_MATCHED_WHOLE = 3


@dataclass(frozen=True, eq=False)
class Item:
    """A story, an advert, or something else that a page holds."""

    kind: str
    """`story`, `advert`, `adverts` (several in one), `furniture`, `picture` or `filler`."""
    headline: str | None
    boxes: Sequence[Sequence[float]]
    """In thousandths of the page, or in pixels if any edge is greater."""
    text: str = ""


@dataclass(frozen=True)
class LabelledIssue:
    title: str
    language: str | None
    scans: list[ScanRows]
    items: list[list[Item]]
    """The items on each scan. One that goes on to another page is in both lists."""
    training_items: list[list[Item]]
    """The same, but with our own boxes for a page of which the corpus gives only the text."""


def labelled_issues(homes: Sequence[Home], corpus: Path) -> list[LabelledIssue]:
    """Return the labelled issues that the homes hold. A page is known by its file's name and size, and its frame."""
    ours = dict(_own_labels(corpus))
    labels = ours | dict(_corpus_labels(corpus))
    issues: dict[tuple[Path, str], LabelledIssue] = {}
    for home in homes:
        for shard in shard_keys(home.registry("newspapers")):
            parts = [Partition(home, table, shard) for table in SCAN_READS]
            for scan_id in (name for name, record in parts[-1].items.items() if not record.error):
                rows = [part.rows(scan_id) for part in parts]
                issue, source, frame = rows[0].select("issue_id", "source", "frame").row(0)
                if found := labels.get(key := (_identity(Path(source)), frame)):
                    title, language, items = found
                    own = issues.setdefault((home.path, issue), LabelledIssue(title, language, [], [], []))
                    own.scans.append(scan_rows(rows, language))
                    own.items.append(items)
                    own.training_items.append(ours.get(key, found)[2])
    return list(issues.values())


def label_pieces(scan: ScanRows, page: Page, items: Sequence[Item]) -> list[Item | None]:
    """Return the item that holds each piece, or None where that is not clear."""
    if any(item.boxes for item in items):
        return [_by_place(scan, piece, items) for piece in page.pieces]
    runs = [(item, set(_runs(item.text))) for item in items]
    return [_by_text(piece, runs) for piece in page.pieces]


def _by_place(scan: ScanRows, piece: Piece, items: Sequence[Item]) -> Item | None:
    width, height = scan.scan.select("width", "height").row(0)
    in_pixels = any(edge > _PER_PAGE for item in items for box in item.boxes for edge in box)
    across, down = (1, 1) if in_pixels else (_PER_PAGE / width, _PER_PAGE / height)
    votes: Counter[Item | None] = Counter()
    for box in [line.box for line in piece.lines] or [piece.box]:
        left, top, right, bottom = scan.on_scan(piece.crop.crop, box)
        x, y = across * (left + right) / 2, down * (top + bottom) / 2
        holding = [
            ((x1 - x0) * (y1 - y0), item)
            for item in items
            for x0, y0, x1, y1 in item.boxes
            if x0 <= x <= x1 and y0 <= y <= y1
        ]
        votes[min(holding, key=lambda pair: pair[0])[1] if holding else None] += 1
    return _winner(votes)


def _by_text(piece: Piece, runs: Sequence[tuple[Item, set[tuple[str, ...]]]]) -> Item | None:
    if len(piece.lines) > _MAX_LINES_MATCHED_WHOLE:
        return _winner(Counter(item for run in _runs(piece.text) for item, held in runs if run in held))
    alike = [
        item
        for item, _ in runs
        if fuzz.partial_ratio(piece.text.lower(), item.text.lower(), score_cutoff=_MIN_LIKENESS)
    ]
    return alike[0] if len(alike) == 1 and len(piece.text) >= _MIN_LETTERS else None


def _winner(votes: Counter[Item | None]) -> Item | None:
    return next((item for item, count in votes.most_common(1) if count >= _MIN_SHARE_OF_VOTES * votes.total()), None)


def _runs(text: str) -> Iterator[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return zip(words, words[1:], words[2:], strict=False)


def _identity(path: Path) -> tuple[str, int]:
    return path.name, path.stat().st_size


def _own_labels(corpus: Path) -> Iterator[tuple[Any, tuple[str, str, list[Item]]]]:
    for page in json.loads(OWN_LABELS.read_bytes()):
        items = [
            Item(kind, headline, [list(map(float, box.split())) for box in boxes.split(",")])
            for kind, headline, boxes in page["items"]
        ]
        yield (_identity(corpus / "newspapers" / page["path"]), page["frame"]), (page["title"], page["language"], items)


def _corpus_labels(corpus: Path) -> Iterator[tuple[Any, tuple[str, str, list[Item]]]]:
    records = map(json.loads, (corpus / "newspapers/truth/articles.jsonl").read_text(encoding="utf-8").splitlines())
    pages: dict[tuple[str, str], list[Item]] = {}
    for record in records:
        item = Item(record["kind"], record["headline"], record["boxes"] or (), record["text"])
        for stem in record["pages"]:
            pages.setdefault((record["issue"], stem), []).append(item)
    for (issue, stem), items in pages.items():
        (path,) = (corpus / "newspapers/issues" / issue).glob(f"*/{stem}.*")
        yield (_identity(path), 0), (re.sub(r"-\d+$", "", issue), "eng", items)
