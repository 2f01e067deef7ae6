"""The registry's records: each issue, its pages, and where their files lie."""

import json
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from typecase.home.shards import Record, load_records
from typecase.home.storage import Partition
from typecase.intake.locations import Location


@dataclass(frozen=True, slots=True)
class Facts:
    """What is known of an issue."""

    title: str | None = None
    title_id: str | None = None
    """The LCCN, or the library's own id of the title."""
    date: str | None = None
    """`YYYY-MM-DD`, or as much of it as is known."""
    edition: int | None = None
    language: str | None = None
    place: str | None = None

    @property
    def year(self) -> int | None:
        return int(self.date[:4]) if self.date else None

    @property
    def caption(self) -> str | None:
        """Return the title and the date, as far as they are known."""
        return ", ".join(filter(None, (self.title, self.date))) or None

    def over(self, other: "Facts") -> "Facts":
        """Return these values, with the gaps filled from `other`."""
        return Facts(*(getattr(self, each.name) or getattr(other, each.name) for each in fields(self)))


@dataclass(frozen=True, slots=True)
class Scan:
    """One page of an issue."""

    scan_id: str
    issue_id: str
    source: str
    """The absolute path of the file that holds its image."""
    page: int = 0
    """Its place in the issue, from 0."""
    language: str | None = None
    """The language of its issue, as ISO 639-3."""
    image: Location | None = None
    frame: int = 0
    """Which page of the image's file it is, from 0."""
    xml: Location | None = None
    """Its delivered ALTO or PAGE-XML."""
    page_number: str | None = None
    """The page's number in METS or in the file's name."""
    given_number: str | None = None
    """The page's number in the user's catalogue."""
    name: str = ""
    """What its files are called, whatever their format."""
    sample: str = ""
    """A digest of the start of its file, to know it again after a move."""
    content: str = ""
    """A hash of all its file, which confirms what `sample` suggests. A home of format 1 has none."""
    hashed_at: str = ""
    """A digest of the file's `stamp` when that hash was taken."""
    fault: str | None = None
    """Why it cannot be read, where that was plain when it was added."""
    turn: int = 0
    """Degrees clockwise that turn its image upright. It comes from `newspaper_scans`, and not from the registry."""

    @property
    def file(self) -> Location | None:
        """Return the file that the page is read from: its image, or else its XML."""
        return self.image or self.xml


@dataclass(frozen=True, slots=True)
class Issue:
    """One issue as the registry holds it, or the fault of a delivery that gave no pages."""

    issue_id: str
    source: str
    """The absolute path of its file or folder."""
    folder: str
    """The address of the folder that it was found in. For a folder in an archive, it includes the path inside."""
    series: str
    """A key that sets it apart from the folder's other issues. It comes from names, so it outlasts a changed page."""
    name: str
    scans: tuple[Scan, ...]
    delivered: Facts = field(default_factory=Facts)
    """What its METS file and its path say."""
    catalogue: Facts = field(default_factory=Facts)
    """What the user's catalogue says."""
    language: str | None = None
    """The language that was given with `--language`."""
    listed: bool = False
    """Whether a METS file gives its pages."""
    part: str = ""
    """Where the user's catalogue has cut a run of undated pages into issues, which of them this is."""
    fault: str | None = None
    """Why a delivery gave no pages."""

    @property
    def facts(self) -> Facts:
        """Return all that is known of it. `--language` overrides the catalogue, which overrides the delivery."""
        facts = Facts(language=self.language).over(self.catalogue).over(self.delivered)
        # A catalogue's year does not take the place of a day in that year.
        delivered = self.delivered.date or ""
        return replace(facts, date=delivered) if facts.date and delivered.startswith(facts.date) else facts

    @property
    def found_at(self) -> tuple[str, str, str]:
        """Return a key for where the issue was found, whatever its content."""
        return self.folder, self.series, self.part


def to_record(issue: Issue) -> Record:
    """Return an issue as JSON values, without the fields of its scans that are filled in on loading."""
    record: Record = json.loads(json.dumps(asdict(issue)))
    for scan in record["scans"]:
        del scan["issue_id"], scan["language"], scan["turn"]
    return record


def load_issues(registry: Path, shard_key: str, only: str | None = None) -> list[Issue]:
    """Return a shard's issues, or `only` the one that has the scan with this id."""
    return [
        from_record(record)
        for record in load_records(registry, shard_key).values()
        if only is None or any(scan["scan_id"] == only for scan in record["scans"])
    ]


def load_scans(registry: Path, shard_key: str, only: str | None = None) -> list[Scan]:
    """Return a shard's scans, or `only` the one with this id."""
    issues = load_issues(registry, shard_key, only)
    return [scan for issue in issues for scan in issue.scans if only in (None, scan.scan_id)]


def upright(scan: Scan, scans: Partition) -> Scan:
    """Return the scan with the turn that its shard of `newspaper_scans` records."""
    is_held = scan.scan_id in scans.items and not scans.items[scan.scan_id].error
    return replace(scan, turn=scans.rows(scan.scan_id)["turn"][0] or 0) if is_held else scan


def from_record(record: Record) -> Issue:
    facts: Record = {name: Facts(**record[name]) for name in ("delivered", "catalogue")}
    issue = Issue(**record | facts)
    shared = {"issue_id": issue.issue_id, "language": issue.facts.language}
    scans = (scan | shared | {name: _location(scan[name]) for name in ("image", "xml")} for scan in record["scans"])
    return replace(issue, scans=tuple(Scan(**scan) for scan in scans))


def _location(stored: dict[str, Any] | None) -> Location | None:
    return Location(stored["path"], tuple(stored["inside"])) if stored else None
