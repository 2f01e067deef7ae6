"""A scan, gathered from its tables for export."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from newspaper_assets.intake.records import Facts, Scan
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.stories.tables import ARTICLES
from typecase.graph.tables import Table
from typecase.home.settings import Limits

Row = dict[str, Any]


@dataclass(frozen=True)
class ReadPage:
    scan: Scan
    facts: Facts
    limits: Limits
    rows: Mapping[str, pl.DataFrame]
    """By table, for the tables that the format reads."""
    issue_size: int = 1
    """How many of its issue's scans are exported."""

    @property
    def record(self) -> Row:
        return self.rows[SCANS.name].row(0, named=True)

    @property
    def articles(self) -> list[Row]:
        return self.rows[ARTICLES.name].sort("article").to_dicts()

    def by_crop(self, table: Table) -> dict[int, Row]:
        return {row["crop"]: row for row in self.rows[table.name].iter_rows(named=True)}
