"""Chooses which of a home's scans an export holds, and reads their stored rows one scan at a time."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from newspaper_assets.export.scan_row import file_name
from newspaper_assets.intake.records import Facts, Issue, Scan, load_issues, upright
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.stories.tables import ARTICLES
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.settings import Limits
from typecase.home.shards import shard_keys
from typecase.home.storage import Partition, held_items

PUBLIC_DOMAIN_BEFORE = 1931
"""The cut-off of Institutional Newspapers, for the United States."""

Row = dict[str, Any]


@dataclass(frozen=True)
class ReadPage:
    """A scan with its stored rows, gathered for export."""

    scan: Scan
    facts: Facts
    limits: Limits
    rows: Mapping[str, pl.DataFrame]
    """The scan's rows in each table that the format reads, by the table's name."""
    issue_size: int = 1
    """How many of its issue's scans are exported."""

    @property
    def record(self) -> Row:
        """The scan's row of `newspaper_scans`."""
        return self.rows[SCANS.name].row(0, named=True)

    @property
    def number(self) -> str:
        """The page's stated number, or else its place in the issue, from 1."""
        return self.record["page_number"] or str(self.record["page"] + 1)

    @property
    def articles(self) -> list[Row]:
        return self.rows[ARTICLES.name].sort("article").to_dicts()

    def by_crop(self, table: Table) -> dict[int, Row]:
        return {row["crop"]: row for row in self.rows[table.name].iter_rows(named=True)}


@dataclass(frozen=True)
class StoredScans:
    """A home's scans, as an export that reads these tables and has this cut-off year sees them."""

    home: Home
    reads: Sequence[Table]
    limits: Limits
    published_before: int | None = None

    @property
    def shards(self) -> list[str]:
        return shard_keys(self.home.registry("newspapers"))

    def every_issue(self) -> Iterator[Issue]:
        for shard in self.shards:
            yield from load_issues(self.home.registry("newspapers"), shard)

    def every_scan(self) -> Iterator[Scan]:
        return (scan for issue in self.every_issue() for scan in issue.scans)

    def sources(self) -> set[str]:
        """Return the path of every file that a scan is read from."""
        return {file.path for scan in self.every_scan() for file in (scan.image, scan.xml) if file}

    def withholds(self, issue: Issue) -> bool:
        """Tell whether the cut-off keeps an issue out, as it does one with no year."""
        year = issue.facts.year
        return self.published_before is not None and (year is None or year >= self.published_before)

    def withheld_issues(self) -> Iterator[Issue]:
        return filter(self.withholds, self.every_issue())

    def withheld(self) -> set[str]:
        """Return the ids of the scans that the cut-off keeps out."""
        return {scan.scan_id for issue in self.withheld_issues() for scan in issue.scans}

    def issues(self, shard: str) -> list[Issue]:
        """Return a shard's exported issues in the order added, each with its exported scans sorted by file name."""
        held = set.intersection(
            *({item.key for item in held_items(self.home, table, [shard])} for table in self.reads if _by_scan(table))
        )
        whole = [
            {item.key for item in held_items(self.home, table, [shard])} for table in self.reads if not _by_scan(table)
        ]
        issues, stored = [], Partition(self.home, SCANS, shard)
        for issue in load_issues(self.home.registry("newspapers"), shard):
            scans = sorted((upright(scan, stored) for scan in issue.scans if scan.scan_id in held), key=file_name)
            if scans and not self.withholds(issue) and all(issue.issue_id in each for each in whole):
                issues.append(replace(issue, scans=tuple(scans)))
        return issues

    def exported(self) -> Iterator[Issue]:
        return (issue for shard in self.shards for issue in self.issues(shard))

    def pages(self, of_issues: Collection[str] | None = None) -> Iterator[ReadPage]:
        """Yield each scan of `exported`, or of some of its issues, with its rows, in the same order."""
        for shard in self.shards:
            parts = [Partition(self.home, table, shard) for table in self.reads]
            for issue in self.issues(shard):
                if of_issues is None or issue.issue_id in of_issues:
                    yield from self._pages_of(issue, parts)

    def _pages_of(self, issue: Issue, parts: Sequence[Partition]) -> Iterator[ReadPage]:
        shared = {part.table.name: part.rows(issue.issue_id) for part in parts if not _by_scan(part.table)}
        for scan in issue.scans:
            own = {part.table.name: part.rows(scan.scan_id) for part in parts if _by_scan(part.table)}
            yield ReadPage(scan, issue.facts, self.limits, shared | own, len(issue.scans))


def _by_scan(table: Table) -> bool:
    return table.key[0] == "scan_id"
