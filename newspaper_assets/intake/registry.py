"""Adds what discovery finds to the registry."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from newspaper_assets.intake.records import Scan, from_record, to_record
from newspaper_assets.intake.withdrawing import lookalikes, restored, without, without_copies
from typecase.home.settings import Limits
from typecase.home.shards import all_records, save_records
from typecase.home.withdrawals import kept_out_note, load_withdrawals
from typecase.intake.arguments import checked_language, checked_paths
from typecase.wording import listed

if TYPE_CHECKING:
    from newspaper_assets.intake.identity import Checksums


@dataclass(frozen=True, slots=True)
class Added:
    """What one call of `add_issues` did."""

    issue_ids: list[str]
    """Every issue that the paths name, new or known."""
    scan_ids: list[str]
    issues: int
    """How many of those issues have pages."""
    new: int
    """How many of the issues with pages were not registered before."""
    new_scans: int
    """The number of pages in the new issues."""
    notes: list[str]


def add_issues(
    folder: Path,
    paths: Sequence[Path],
    *,
    shard_size: int,
    limits: Limits,
    language: str | None = None,
    catalogue: Path | None = None,
    exports: Collection[Path] = (),
    checksums: "Checksums" = dict,
) -> Added:
    """Register the issues under `paths` in the registry at `folder`, leaving out whatever has been withdrawn."""
    from newspaper_assets.intake.catalogue import apply_catalogue, read_catalogue
    from newspaper_assets.intake.discovery import Discovery
    from newspaper_assets.intake.matching import Registry

    roots = [root for root in checked_paths(paths) if not catalogue or root.resolve() != catalogue.resolve()]
    code = checked_language(language)
    rows, notes = read_catalogue(catalogue) if catalogue else ([], [])

    # Withdrawn pages are matched like any other, so that they are known wherever they turn up and keep their ids.
    withdrawals = load_withdrawals(folder)
    registry = Registry(map(from_record, restored(all_records(folder), withdrawals).values()), limits, checksums)
    known = set(registry.issues)
    known_scans = {scan.scan_id for issue in registry.issues.values() for scan in issue.scans}
    discovery = Discovery(limits, exports)
    issue_ids = registry.add(list(discovery.find(roots)), code)
    registry.drop_lapsed(roots)
    scan_ids = [scan.scan_id for name in issue_ids if name in registry.issues for scan in registry.issues[name].scans]
    notes += discovery.notes + listed("Skipped", discovery.skipped)
    notes += listed("Passed over for a better image of the same page", discovery.doubles)
    notes += listed("Delivered twice, and read from the other place", registry.copies)
    if catalogue:
        described, unmatched = apply_catalogue(catalogue, rows, list(registry.issues.values()))
        for pieces in described:
            registry.replace(pieces)
        notes += listed(f"Rows of {catalogue.name} that match nothing", unmatched)

    barred = lookalikes((issue for name, issue in registry.issues.items() if name not in known), withdrawals)
    withdrawn_by_sample = defaultdict(list)
    for scan in (scan for each in withdrawals for scan in from_record(each.record).scans):
        withdrawn_by_sample[scan.sample].append(scan)

    def is_withdrawn(scan: Scan) -> bool:
        return bool(scan.sample) and any(
            registry.contents.are_same(old, scan) for old in withdrawn_by_sample.get(scan.sample, ())
        )

    left = {name: without_copies(issue, known_scans, is_withdrawn) for name, issue in registry.issues.items()}
    barred |= {name for name, issue in left.items() if registry.issues[name].scans and not issue.scans}
    whole = {name: to_record(issue) for name, issue in left.items() if name not in barred}
    records = without(whole, withdrawals)
    save_records(folder, records, shard_size, lambda record: len(record["scans"]))
    issue_of_scan = {scan["scan_id"]: name for name, record in records.items() for scan in record["scans"]}
    kept_out = [name for name in issue_ids if name in registry.issues and name not in records]
    pages = (scan.scan_id for name in issue_ids if name in records for scan in registry.issues[name].scans)
    notes += kept_out_note([*kept_out, *(name for name in pages if name not in issue_of_scan)])
    issue_ids, scan_ids = (
        [name for name in issue_ids if name not in kept_out],
        [name for name in scan_ids if name in issue_of_scan],
    )
    paged = {issue_of_scan[name] for name in scan_ids}
    new_scans = sum(issue_of_scan[name] not in known for name in scan_ids)
    return Added(issue_ids, scan_ids, len(paged), len(paged - known), new_scans, notes)
