"""Writes the two datasets: a row for each scan, as Institutional Newspapers has it, or a row for each story."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby, islice, tee
from operator import itemgetter
from pathlib import Path

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from newspaper_assets.export.article_rows import ARTICLE_READS, story_rows
from newspaper_assets.export.card import Contents, dataset_card
from newspaper_assets.export.skills import ARTICLES_SKILL, SCANS_SKILL
from newspaper_assets.export.stored_scans import ReadPage
from newspaper_assets.export.tables import ARTICLE_COLUMNS, EXPORT, SCAN_COLUMNS
from newspaper_assets.export.webp import Encoded, ImageJob
from newspaper_assets.intake.tables import SCANS
from typecase.export.dataset import CARD, SKILL, Layout, numbered, staging
from typecase.export.documents import Skill, skill_file
from typecase.export.parquet import Row, groups_by_text, write_parquet

_PART = "*-part-" + "[0-9]" * 5
_ARTICLE_FILES = "data/articles-*.parquet"
LAYOUTS = {
    "institutional": Layout("newspapers, a row a scan", (f"{_PART}.parquet", f"{_PART}.json")),
    "articles": Layout("newspapers, a row an article", (_ARTICLE_FILES,)),
}
DATASET_READS = {"institutional": (SCANS, EXPORT), "articles": ARTICLE_READS}

_SCANS_IN_FILE, _SCANS_IN_ROW_GROUP = 250, 10
_ARTICLE_GROUP_CHARACTERS = 2 << 20
_FEATURES = {"huggingface": json.dumps({"info": {"features": {"scan_image": {"_type": "Image"}}}})}

Encode = Callable[[Iterable[ImageJob]], Iterator[Encoded]]
"""An encoder gives its results in the order of the jobs."""


def write_scans(out: Path, contents: Contents, pages: Iterable[ReadPage], encode: Encode) -> None:
    """Write the dataset of scans, with its card and skill, and count its rows into `contents`."""
    corpus, names = contents.corpus, []
    pages, ahead = tee(pages)
    images = encode(ImageJob(page.scan, page.record["checksum"], page.limits) for page in ahead)

    def rows(own: Iterable[ReadPage], issue_ids: list[str]) -> Iterator[Row]:
        for page in own:
            issue_ids.append(page.scan.issue_id)
            image = next(images)
            contents.image_faults += filter(None, [image.fault])
            added = {"scan_image": image.webp and {"bytes": image.webp, "path": None}, "corpus": corpus}
            yield contents.count_scan(page.rows[EXPORT.name].row(0, named=True) | added)

    with staging(out, LAYOUTS["institutional"]) as staged:
        for number, own in enumerate(_by_file(pages)):
            ids: list[str] = []
            groups = _in_groups(rows(own, ids), _SCANS_IN_ROW_GROUP)
            write_parquet(staged.new_file(), SCAN_COLUMNS, groups, _FEATURES, compression="zstd")
            staged.new_file().write_text(part_listing(corpus, number, ids), encoding="utf-8")
            names += [f"{corpus}-part-{number:05d}{suffix}" for suffix in (".parquet", ".json")]
        staged.publish(names, _documents(out, "institutional", SCANS_SKILL, contents))


def part_listing(corpus: str, number: int, issue_ids: Sequence[str]) -> str:
    """Return the JSON that lies beside a file of scans. `issue_ids` has an entry for each row."""
    issues = [*dict.fromkeys(issue_ids)]
    held = {"corpus": corpus, "chunk_index": number, "issue_ids": issues, "row_count": len(issue_ids)}
    return json.dumps(held, indent=2) + "\n"


def write_articles(out: Path, contents: Contents, pages: Iterable[ReadPage]) -> None:
    """Write the dataset of articles, with its card and skill, and count its rows into `contents`."""

    def counted(page: ReadPage) -> ReadPage:
        contents.count_models(page.rows[EXPORT.name].select("models_gen").row(0, named=True))
        return page

    def rows(own: Iterable[ReadPage]) -> Iterator[Row]:
        for _, issue in groupby(map(counted, own), lambda page: page.scan.issue_id):
            yield from (contents.count_article(row | {"corpus": contents.corpus}) for row in story_rows(issue))

    with staging(out, LAYOUTS["articles"]) as staged:
        for own in _by_file(pages):
            groups = groups_by_text(rows(own), _ARTICLE_GROUP_CHARACTERS)
            write_parquet(staged.new_file(), ARTICLE_COLUMNS, groups, compression="zstd")
        documents = _documents(out, "articles", ARTICLES_SKILL, contents)
        staged.publish(numbered(_ARTICLE_FILES, len(staged.files)), documents)


def dataset_holding(out: Path, styles: Iterable[str], scan_ids: Collection[str]) -> Path | None:
    """Return a file in `out`, of a dataset in one of `styles`, that holds any of these scans."""
    for style in styles:
        column = "scan_id_gen" if style == "institutional" else "scan_id"
        for path in sorted(out.glob(LAYOUTS[style].data[0])):
            try:
                with path.open("rb") as file:
                    held = pq.ParquetFile(file).read([column]).to_pydict().get(column, ())
            except pa.ArrowInvalid:
                return path  # A file that cannot be read may hold one.
            if any(scan_id in scan_ids for scan_id in held):
                return path
    return None


def card_of(style: str, contents: Contents) -> str:
    return dataset_card(LAYOUTS[style], contents, _data_files(style, contents), by_scan=style == "institutional")


def _data_files(style: str, contents: Contents) -> str:
    return f"{contents.corpus}-part-*.parquet" if style == "institutional" else _ARTICLE_FILES


def _documents(out: Path, style: str, skill: Skill, contents: Contents) -> dict[str, str]:
    return {CARD: card_of(style, contents), SKILL: skill_file(skill, LAYOUTS[style], out, _data_files(style, contents))}


def _by_file(pages: Iterable[ReadPage]) -> Iterator[Iterator[ReadPage]]:
    """Group the pages into files. No issue is split, so one that is too large has a file to itself."""

    def numbered_pages() -> Iterator[tuple[int, ReadPage]]:
        file = held = 0
        for (_, size), own in groupby(pages, lambda page: (page.scan.issue_id, page.issue_size)):
            if held and held + size > _SCANS_IN_FILE:
                file, held = file + 1, 0
            held += size
            yield from ((file, page) for page in own)

    return (map(itemgetter(1), own) for _, own in groupby(numbered_pages(), itemgetter(0)))


def _in_groups(rows: Iterator[Row], size: int) -> Iterator[list[Row]]:
    while group := list(islice(rows, size)):
        yield group
