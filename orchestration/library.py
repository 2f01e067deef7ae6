"""A home's volumes and scans, and any one's rows, read straight from the files so that a run may go on meanwhile."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, fields
from typing import Literal

import polars as pl

from ib_assets.annotations.tables import READING_QUALITY, WORDS_TO_JUDGE
from ib_assets.review.tables import CORRECTIONS as BOOK_CORRECTIONS
from ib_assets.tables import PAGES, VOLUMES
from newspaper_assets.review.tables import CORRECTIONS as SCAN_CORRECTIONS
from newspaper_assets.scan_tables import ISSUES, SCANS
from newspaper_assets.tables import CROPS, TESSERACT_OCR
from typecase.home import Home
from typecase.lookup import snapshot, version_of
from typecase.storage import partition_path
from typecase.tables import Table, rows_of

Rows = pl.DataFrame
Kind = Literal["books", "newspapers"]
KINDS: tuple[Kind, ...] = ("books", "newspapers")


@dataclass(frozen=True)
class Holding:
    """A volume or a scan."""

    kind: Kind
    item: str
    shard: str
    title: str
    author: str | None
    date: str | None
    year: int | None
    language: str | None
    page_number: str | None
    """Of a scan."""


class Library:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._by_shard: dict[tuple[object, str], tuple[object, Rows]] = {}

    def holdings(self, kind: Kind) -> Rows:
        """With the fields of `Holding`, and more."""
        if kind == "books":
            return self.gathered(_volumes, VOLUMES, READING_QUALITY)
        return self.gathered(_scans, SCANS, ISSUES, TESSERACT_OCR)

    def holding(self, kind: Kind, item: str) -> Holding | None:
        return next(iter(as_holdings(self.holdings(kind).filter(item=item))), None)

    def rows(self, table: Table, holding: Holding, first: int = 0, count: int | None = None) -> Rows:
        """Empty where the table has not reached the item yet."""
        with snapshot(partition_path(self.home, table, holding.shard)) as stored:
            if stored and stored.holds(holding.item):
                return stored.rows(holding.item, first, count).collect()
        return Rows(schema=table.schema)

    def corrections(self, holding: Holding) -> Rows:
        """The rows that the next run will give the item in its table of corrections."""
        from ib_assets.review.corrections import corrections as book_corrections
        from newspaper_assets.review.corrections import corrections as scan_corrections
        from typecase.corrections import load_corrections

        saved = load_corrections(self.home, holding.kind, holding.item)
        if holding.kind == "books":
            pages = self.rows(PAGES, holding) if saved else None
            return rows_of(BOOK_CORRECTIONS, holding.item, book_corrections(saved, pages=pages))
        record, crops = self.rows(SCANS, holding), self.rows(CROPS, holding)
        return rows_of(SCAN_CORRECTIONS, holding.item, scan_corrections(saved, record=record, crops=crops))

    def shards(self, table: Table) -> list[str]:
        return sorted(file.stem for file in (self.home.tables / table.name).glob("*.parquet"))

    def gathered(self, summarise: Callable[..., pl.LazyFrame], *tables: Table) -> Rows:
        """Every shard's summary, with its `shard`. One is made again only when its files have changed."""
        parts = []
        for shard in self.shards(tables[0]) or [""]:
            version = [version_of(partition_path(self.home, table, shard)) for table in tables]
            if (held := self._by_shard.get((summarise, shard))) is None or held[0] != version:
                held = self._by_shard[summarise, shard] = version, self.summary(summarise, shard, tables)
            parts.append(held[1])
        return pl.concat(parts)

    def summary(self, summarise: Callable[..., pl.LazyFrame], shard: str, tables: Sequence[Table]) -> Rows:
        with ExitStack() as files:
            opened = [
                (files.enter_context(snapshot(partition_path(self.home, table, shard))), table) for table in tables
            ]
            frames = (stored.every_row() if stored else pl.LazyFrame(schema=table.schema) for stored, table in opened)
            return summarise(*frames).with_columns(shard=pl.lit(shard)).collect()


def as_holdings(rows: Rows) -> list[Holding]:
    return [Holding(*row) for row in rows.select(each.name for each in fields(Holding)).rows()]


def _titled(fallback: pl.Expr) -> pl.Expr:
    return pl.coalesce("title", fallback).alias("title")


def _guessed(name: str) -> pl.Expr:
    return pl.col(f"{name}_guess").cast(pl.String) + " [guessed]"


def _volumes(volumes: pl.LazyFrame, quality: pl.LazyFrame) -> pl.LazyFrame:
    nothing = pl.lit(None, pl.String)
    return (
        VOLUMES.filled(volumes)
        .join(quality, "volume_id", "left", maintain_order="left")
        .select(
            _titled(pl.coalesce(_guessed("title"), "volume_id")),
            pl.coalesce("author", _guessed("author")),
            *("year", "language"),
            kind=pl.lit("books"),
            item="volume_id",
            date=pl.coalesce(pl.col("year").cast(pl.String), _guessed("year")),
            page_number=nothing,
            pages="page_count",
            quality=pl.when(pl.col("words") >= WORDS_TO_JUDGE).then(1 - pl.col("misread") - pl.col("cut_off")),
        )
    )


def _scans(scans: pl.LazyFrame, issues: pl.LazyFrame, read: pl.LazyFrame) -> pl.LazyFrame:
    found = read.group_by("scan_id").agg(found=pl.col("language").first())
    described = scans.join(issues.select("issue_id", "title", "title_id", "language"), "issue_id", "left")
    return (
        described.join(found, "scan_id", "left")
        .sort("issue_id", "page")
        .select(
            _titled(pl.coalesce("title_id", "issue_id")),
            *("date", "year", "issue_id"),
            kind=pl.lit("newspapers"),
            item="scan_id",
            author=pl.lit(None, pl.String),
            language=pl.coalesce("language", "found"),
            page_number=pl.coalesce("page_number", (pl.col("page") + 1).cast(pl.String)),
        )
    )
