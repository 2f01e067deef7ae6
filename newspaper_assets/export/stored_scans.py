"""Which of a home's scans an export holds, and their stored rows, one scan at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from newspaper_assets.export.page import ReadPage
from newspaper_assets.export.scan_row import file_name
from newspaper_assets.intake.records import Issue, Scan, load_issues, upright
from newspaper_assets.intake.tables import SCANS
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.settings import Limits
from typecase.home.shards import shard_keys
from typecase.home.storage import Partition, held_items

PUBLIC_DOMAIN_BEFORE = 1931
"""The cut-off of Institutional Newspapers, for the United States."""


@dataclass(frozen=True)
class StoredScans:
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
        return {file.path for scan in self.every_scan() for file in (scan.image, scan.xml) if file}

    def withholds(self, issue: Issue) -> bool:
        year = issue.facts.year
        return self.published_before is not None and (year is None or year >= self.published_before)

    def withheld_issues(self) -> Iterator[Issue]:
        return filter(self.withholds, self.every_issue())

    def withheld(self) -> set[str]:
        return {scan.scan_id for issue in self.withheld_issues() for scan in issue.scans}

    def issues(self, shard: str) -> list[Issue]:
        """In the order in which they were added, each with those of its scans that are exported, by file name."""
        held = set.intersection(
            *({item.key for item in held_items(self.home, table, [shard])} for table in self.reads if _by_scan(table))
        )
        issues, stored = [], Partition(self.home, SCANS, shard)
        for issue in load_issues(self.home.registry("newspapers"), shard):
            scans = sorted((upright(scan, stored) for scan in issue.scans if scan.scan_id in held), key=file_name)
            if scans and not self.withholds(issue):
                issues.append(replace(issue, scans=tuple(scans)))
        return issues

    def exported(self) -> Iterator[Issue]:
        return (issue for shard in self.shards for issue in self.issues(shard))

    def pages(self) -> Iterator[ReadPage]:
        """Those of `exported`, in its order."""
        for shard in self.shards:
            parts = [Partition(self.home, table, shard) for table in self.reads]
            for issue in self.issues(shard):
                yield from self._pages_of(issue, parts)

    def _pages_of(self, issue: Issue, parts: Sequence[Partition]) -> Iterator[ReadPage]:
        shared = {part.table.name: part.rows(issue.issue_id) for part in parts if not _by_scan(part.table)}
        for scan in issue.scans:
            own = {part.table.name: part.rows(scan.scan_id) for part in parts if _by_scan(part.table)}
            yield ReadPage(scan, issue.facts, self.limits, shared | own, len(issue.scans))


def _by_scan(table: Table) -> bool:
    return table.key[0] == "scan_id"
