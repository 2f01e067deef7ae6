"""Tells whether two scans are the same. A sample cannot tell: uncompressed scans all begin with a blank margin."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache

from newspaper_assets.intake.reading import checksum, stamp
from newspaper_assets.intake.records import Issue, Scan
from typecase.errors import BadInput
from typecase.formats.detect import extension
from typecase.home.settings import Limits
from typecase.home.storage import digest_of

Checksums = Callable[[], Mapping[str, str | None]]
"""A function that returns the `checksum` that `newspaper_scans` holds for each scan id."""


class Contents:
    """Hashes the files of scans, and compares them with those that are registered."""

    def __init__(self, known: Iterable[Issue], limits: Limits, checksums: Checksums) -> None:
        self._known = {(scan.file, scan.frame): scan for issue in known for scan in issue.scans}
        self._limits, self._checksums = limits, cache(checksums)

    def hashed(self, issue: Issue) -> Issue:
        """Return the issue with a hash of each scan. A file that has not changed since it was added is not read."""
        return replace(issue, scans=tuple(map(self._hashed, issue.scans)))

    def are_same(self, known: Scan, found: Scan) -> bool:
        """Tell whether two scans have the same content."""
        if known.sample != found.sample:
            return False
        if known.content:
            return known.content == found.content
        # A home of format 1 kept no hash in the registry, but its tables have one, and the file may still be there.
        if stored := self._checksums().get(known.scan_id):
            readings = ((replace(found, turn=turn), xml) for turn in (0, 90, 180, 270) for xml in (False, True))
            return any(self._checksum(scan, with_xml=xml) == stored for scan, xml in readings)
        if content := self._checksum(known):
            return content == found.content
        return known.name == found.name or not (known.file and extension(known.file.name) in ("tif", "tiff"))

    def _hashed(self, scan: Scan) -> Scan:
        known, now = self._known.get((scan.file, scan.frame)), digest_of(stamp(scan))
        is_unchanged = known and known.content and known.hashed_at == now
        return replace(scan, content=known.content if known and is_unchanged else self._checksum(scan), hashed_at=now)

    def _checksum(self, scan: Scan, *, with_xml: bool = False) -> str:
        try:
            return checksum(scan, self._limits, with_xml=with_xml) if scan.file else ""
        except BadInput:
            return ""
