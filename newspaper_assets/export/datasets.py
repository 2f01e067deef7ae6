"""The two datasets: a row for each scan, as Institutional Newspapers has it, or a row for each article."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from newspaper_assets.export.article_rows import ARTICLE_READS, article_rows
from newspaper_assets.export.card import Contents, dataset_card
from newspaper_assets.export.page import ReadPage
from newspaper_assets.export.shelf import Shelf
from newspaper_assets.export.skills import ARTICLES_SKILL, SCANS_SKILL
from newspaper_assets.export.tables import ARTICLE_COLUMNS, EXPORT, SCAN_COLUMNS
from newspaper_assets.export.webp import Encoded, ImageJob
from newspaper_assets.intake import Issue
from newspaper_assets.intake.tables import SCANS
from typecase.dataset.documents import Skill, skill_file
from typecase.dataset.folder import CARD, SKILL, Layout, numbered, staging
from typecase.dataset.parquet import Row, groups_by_text, write_parquet
from typecase.storage import held_items

_PART = "*-part-" + "[0-9]" * 5
_ARTICLE_FILES = "data/articles-*.parquet"
LAYOUTS = {
    "institutional": Layout("newspapers, a row a scan", (f"{_PART}.parquet", f"{_PART}.json")),
    "articles": Layout("newspapers, a row an article", (_ARTICLE_FILES,)),
}
DATASET_READS = {"institutional": (EXPORT,), "articles": ARTICLE_READS}

_SCANS_IN_FILE, _SCANS_IN_ROW_GROUP = 250, 10
_ARTICLE_GROUP_CHARACTERS = 2 << 20
_FEATURES = {"huggingface": json.dumps({"info": {"features": {"scan_image": {"_type": "Image"}}}})}

Encode = Callable[[Iterable[ImageJob]], Iterator[Encoded]]
"""Gives its results in the order of the jobs."""


def write_scans(out: Path, corpus: str, shelf: Shelf, pages: Iterator[ReadPage], encode: Encode) -> Contents:
    contents, names = Contents(corpus, shelf.published_before), []

    def scan_row(page: ReadPage, image: Encoded) -> Row:
        contents.image_faults += [image.fault] if image.fault else []
        contents.images += image.webp is not None
        added = {"scan_image": image.webp and {"bytes": image.webp, "path": None}, "corpus": corpus}
        return contents.count(page.rows[EXPORT.name].row(0, named=True)) | added

    rows = map(scan_row, pages, encode(_image_jobs(shelf)))
    with staging(out, LAYOUTS["institutional"]) as staged:
        for number, issues in enumerate(_by_file(shelf.exported())):
            count = _scan_count(issues)
            groups = _in_groups(islice(rows, count), _SCANS_IN_ROW_GROUP)
            write_parquet(staged.new_file(), SCAN_COLUMNS, groups, _FEATURES, compression="zstd")
            ids = [issue.issue_id for issue in issues]
            described = {"corpus": corpus, "chunk_index": number, "issue_ids": ids, "row_count": count}
            staged.new_file().write_text(json.dumps(described, indent=2) + "\n", encoding="utf-8")
            names += [f"{corpus}-part-{number:05d}{suffix}" for suffix in (".parquet", ".json")]
        staged.publish(names, _documents(out, "institutional", SCANS_SKILL, contents, f"{corpus}-part-*.parquet"))
    return contents


def write_articles(out: Path, corpus: str, shelf: Shelf, pages: Iterator[ReadPage]) -> Contents:
    contents = Contents(corpus, shelf.published_before)

    def rows(count: int) -> Iterator[Row]:
        for page in islice(pages, count):
            exported = contents.count(page.rows[EXPORT.name].row(0, named=True))
            yield from (row | {"corpus": corpus} for row in article_rows(page, exported))

    with staging(out, LAYOUTS["articles"]) as staged:
        for issues in _by_file(shelf.exported()):
            groups = groups_by_text(rows(_scan_count(issues)), _ARTICLE_GROUP_CHARACTERS)
            write_parquet(staged.new_file(), ARTICLE_COLUMNS, groups, compression="zstd")
        documents = _documents(out, "articles", ARTICLES_SKILL, contents, _ARTICLE_FILES)
        staged.publish(numbered(_ARTICLE_FILES, len(staged.files)), documents)
    return contents


def dataset_holding(out: Path, styles: Iterable[str], scan_ids: Collection[str]) -> Path | None:
    """A file in `out`, of a dataset in one of `styles`, that holds any of these scans."""
    for style in styles:
        column = "scan_id_gen" if style == "institutional" else "scan_id"
        for path in sorted(out.glob(LAYOUTS[style].data[0])):
            try:
                with path.open("rb") as file:
                    held = pq.ParquetFile(file).read([column]).to_pydict().get(column, ())
            except pa.ArrowInvalid:
                return path  # Nothing shows that it holds none.
            if any(scan_id in scan_ids for scan_id in held):
                return path
    return None


def _documents(out: Path, style: str, skill: Skill, contents: Contents, data_files: str) -> dict[str, str]:
    layout = LAYOUTS[style]
    return {
        CARD: dataset_card(layout, contents, data_files, by_scan=style == "institutional"),
        SKILL: skill_file(skill, layout, out, data_files),
    }


def _image_jobs(shelf: Shelf) -> Iterator[ImageJob]:
    for shard in shelf.shards:
        checksums = {item.key: item.checksum for item in held_items(shelf.home, SCANS, [shard])}
        for scan in (scan for issue in shelf.issues(shard) for scan in issue.scans):
            yield ImageJob(scan, checksums.get(scan.scan_id), shelf.limits)


def _by_file(issues: Iterable[Issue]) -> Iterator[list[Issue]]:
    """No issue is split, so one that is too large has a file to itself."""
    held: list[Issue] = []
    for issue in issues:
        if held and _scan_count([*held, issue]) > _SCANS_IN_FILE:
            yield held
            held = []
        held.append(issue)
    if held:
        yield held


def _scan_count(issues: Sequence[Issue]) -> int:
    return sum(len(issue.scans) for issue in issues)


def _in_groups(rows: Iterator[Row], size: int) -> Iterator[list[Row]]:
    while group := list(islice(rows, size)):
        yield group
