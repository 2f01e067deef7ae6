"""Chooses the other pages of an issue whose words help to mend a page."""

from collections.abc import Iterable

from newspaper_assets.intake.records import Scan

_PAGES_ON_EACH_SIDE = 4
"""This bounds the work for each page, and how many pages are mended again when one is read again."""


def nearby_pages(scans: Iterable[Scan]) -> dict[str, list[str]]:
    """Return the ids of the scans just before and after each scan in its issue."""
    issues: dict[str, list[str]] = {}
    for scan in scans:
        issues.setdefault(scan.issue_id, []).append(scan.scan_id)
    return {
        key: own[max(place - _PAGES_ON_EACH_SIDE, 0) : place] + own[place + 1 : place + 1 + _PAGES_ON_EACH_SIDE]
        for own in issues.values()
        for place, key in enumerate(own)
    }
