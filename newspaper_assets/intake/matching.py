"""Matches the issues that discovery finds to those already known, and gives ids that last."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from newspaper_assets.intake.identity import Checksums, Contents
from newspaper_assets.intake.members import format_rank
from newspaper_assets.intake.names import dated_folder, path_facts
from newspaper_assets.intake.records import Facts, Issue, Scan
from typecase.home.settings import Limits
from typecase.home.storage import digest_of
from typecase.intake.locations import is_under
from typecase.intake.names import natural_key, safe_name, unused_id

Key = tuple[object, ...]

_DIGEST_CHARS_IN_ID = 8


class Registry:
    """The known issues, indexed by place, file, content and library id, to know each when it is found again."""

    def __init__(self, known: Iterable[Issue], limits: Limits, checksums: Checksums = dict) -> None:
        self.issues: dict[str, Issue] = {}
        self.copies: list[str] = []
        """The sources of issues that are read from another place."""
        self.contents = Contents(known := list(known), limits, checksums)
        self._by_key: dict[Key, dict[str, None]] = defaultdict(dict)
        self._parts: dict[tuple[str, str], str] = {}
        self._scan_ids: set[str] = set()
        self._entered: set[str] = set()
        for issue in known:
            self._keep(issue)

    def add(self, found: Sequence[Issue], language: str | None) -> list[str]:
        """Register the issues found, each as the known issue that it is or as a new one, and return their ids."""
        pieces = [piece for issue in map(self.contents.hashed, found) for piece in self._as_cut_before(issue)]
        # Issues that are where they were go first, so that no copy of one is taken for it.
        pieces.sort(key=lambda issue: ("found at", *issue.found_at) not in self._by_key)
        return list(dict.fromkeys(self._enter(issue, language) for issue in pieces))

    def drop_lapsed(self, roots: Sequence[Path]) -> None:
        """Forget the faults under `roots` that were not found again."""
        rescanned = set(roots)
        for issue in list(self.issues.values()):
            if issue.fault and issue.issue_id not in self._entered and is_under(issue.source, rescanned):
                del self.issues[issue.issue_id]

    def replace(self, pieces: Sequence[Issue]) -> None:
        """Put `pieces`, which share out an issue's scans, in its place. The first keeps its id."""
        for index, piece in enumerate(pieces):
            piece = replace(piece, issue_id=self._new_id(piece)) if index else piece
            self._keep(replace(piece, scans=_numbered(piece.scans)))

    def _enter(self, found: Issue, language: str | None) -> str:
        if before := self._same_files(found):
            issue = _updated(before, found, self.contents)
        elif before := self._moved(found):
            issue = found
        elif before := self._original(found):
            issue, copy = (found, before) if _quality(found) > _quality(before) else (before, found)
            self.copies.append(copy.source)
        else:
            issue = before = replace(found, issue_id=self._new_id(found))
        scans = self._with_scan_ids(before, _numbered(issue.scans))
        given = {"catalogue": before.catalogue, "language": language or before.language}
        self._keep(replace(issue, issue_id=before.issue_id, scans=scans, **given))  # type: ignore[arg-type]
        self._entered.add(before.issue_id)
        self._take_from_others(before.issue_id, scans)
        return before.issue_id

    def _keep(self, issue: Issue) -> None:
        """Store an issue, and index it under each of its keys."""
        self.issues[issue.issue_id] = issue
        self._scan_ids.update(scan.scan_id for scan in issue.scans)
        self._parts |= {(scan.name, scan.sample): issue.part for scan in issue.scans if issue.part}
        for key in (("found at", *issue.found_at), _content_key(issue), _library_key(issue), *_file_keys(issue)):
            if key:
                self._by_key[key][issue.issue_id] = None

    def _with_key(self, key: Key | None) -> list[Issue]:
        return [self.issues[name] for name in self._by_key.get(key or (), ()) if name in self.issues]

    def _as_cut_before(self, issue: Issue) -> Iterator[Issue]:
        """Yield an issue in the pieces that an earlier catalogue cut its undated pages into."""
        parts: dict[str, list[Scan]] = defaultdict(list)
        for scan in issue.scans:
            part = "" if issue.listed or issue.delivered.date else self._parts.get((scan.name, scan.sample), "")
            parts[part].append(scan)
        yield from [replace(issue, part=part, scans=tuple(scans)) for part, scans in parts.items()] or [issue]

    def _same_files(self, found: Issue) -> Issue | None:
        """Return the known issue that lies in the same place as `found`, or shares a file with it."""
        in_place = (i for i in self._with_key(("found at", *found.found_at)) if i.found_at == found.found_at)
        sharing = (issue for key in _file_keys(found) for issue in self._with_key(key) if key in _file_keys(issue))
        return next(in_place, None) or next(sharing, None)

    def _moved(self, found: Issue) -> Issue | None:
        """Return the known issue whose files are gone and are now those of `found`, if there is one."""
        same_day = (i for i in self._with_key(_content_key(found)) if i.delivered.date in (None, found.delivered.date))
        alike = (
            *self._with_key(_library_key(found)),
            *(issue for issue in same_day if self._is_identical(issue, found)),
        )
        gone = [issue for issue in alike if issue.issue_id not in self._entered and not _is_present(issue)]
        return min(gone, key=lambda issue: issue.name != found.name, default=None)

    def _original(self, found: Issue) -> Issue | None:
        """Return the issue of which `found` is a copy or another delivery, if there is one."""
        for issue in self._with_key(_library_key(found)):
            if not _are_sections(issue, found):
                return issue
        for issue in self._with_key(_content_key(found)):
            ours, theirs = found.delivered, issue.delivered
            same_day = (ours.date, ours.edition or 1) == (theirs.date, theirs.edition or 1)
            same_title = ours.title_id == theirs.title_id or not ours.title_id or not theirs.title_id
            same_names = [scan.name for scan in issue.scans] == [scan.name for scan in found.scans]
            if same_day and same_title and (ours.date or same_names) and self._is_identical(issue, found):
                return issue
        return None

    def _is_identical(self, known: Issue, found: Issue) -> bool:
        old, new = ([scan for scan in issue.scans if scan.sample] for issue in (known, found))
        return len(old) == len(new) and all(map(self.contents.are_same, old, new))

    def _take_from_others(self, owner: str, scans: Sequence[Scan]) -> None:
        """Remove an issue's pages from any other issues that they were added as."""
        taken = {_file_key(scan) for scan in scans if scan.file}
        for other in {i.issue_id: i for key in taken for i in self._with_key(key) if i.issue_id != owner}.values():
            if left := tuple(scan for scan in other.scans if _file_key(scan) not in taken):
                self.issues[other.issue_id] = replace(other, scans=_numbered(left))
            else:
                del self.issues[other.issue_id]

    def _with_scan_ids(self, before: Issue, scans: Sequence[Scan]) -> tuple[Scan, ...]:
        """Return the scans with their ids.

        A page keeps its id, and the number that the user gave it, whether it is renamed, mended or rescanned.
        """
        free = [scan for scan in before.scans if scan.scan_id]
        matched: dict[int, Scan] = {}
        for fields in (("name", "frame", "sample"), ("sample",), ("name", "frame"), ("page",)):
            olds = defaultdict(list)
            for old in free:
                olds[tuple(getattr(old, name) for name in fields)].append(old)
            for index, scan in enumerate(scans):
                alike = [] if index in matched else olds[tuple(getattr(scan, name) for name in fields)]
                if same := next((o for o in alike if "sample" not in fields or self.contents.are_same(o, scan)), None):
                    matched[index] = same
                    alike.remove(same)
            used = {old.scan_id for old in matched.values()}
            free = [old for old in free if old.scan_id not in used]
        identified = []
        for index, scan in enumerate(scans):
            if known := matched.get(index):
                identified.append(replace(scan, scan_id=known.scan_id, given_number=known.given_number))
            else:
                scan_id = unused_id(f"{before.issue_id}_{index + 1:04}", self._scan_ids)
                self._scan_ids.add(scan_id)
                identified.append(replace(scan, scan_id=scan_id))
        return tuple(identified)

    def _new_id(self, issue: Issue) -> str:
        facts = issue.facts
        if facts.title_id and _is_day(facts):
            name = f"{safe_name(facts.title_id, 'issue')}_{(facts.date or '').replace('-', '')}{facts.edition or 1:02}"
        else:
            digest = digest_of([scan.sample for scan in issue.scans] or issue.found_at)
            name = f"{safe_name(issue.name, 'issue')}-{digest[:_DIGEST_CHARS_IN_ID]}"
        return unused_id(name, self.issues)


def _updated(before: Issue, found: Issue, contents: Contents) -> Issue:
    """Return an issue as found again, with the known pages that it should keep.

    Loose pages may be added a few at a time, and one whose file is gone keeps its text.
    """
    if found.listed or not found.scans or not before.scans:
        return found
    if before.listed and os.path.exists(before.source):  # noqa: PTH110  This never raises.
        return before
    now = {(scan.name, scan.frame): scan for scan in found.scans}
    reread = {scan.source for scan in found.scans}
    kept = {}
    for old in before.scans:
        is_there = os.path.exists(old.source)  # noqa: PTH110
        if old.source in reread or (not is_there and any(contents.are_same(old, scan) for scan in found.scans)):
            continue
        new = now.get((old.name, old.frame))
        if not new or (is_there and _rank(old) < _rank(new)):
            kept[old.name, old.frame] = old
    if not kept:
        return found
    scans = sorted((now | kept).values(), key=lambda scan: (natural_key(scan.name), scan.frame))
    return replace(found, scans=tuple(scans))


def _numbered(scans: Sequence[Scan]) -> tuple[Scan, ...]:
    return tuple(replace(scan, page=page) for page, scan in enumerate(scans))


def _rank(scan: Scan) -> int:
    return format_rank(scan.image.name if scan.image else "")


def _quality(issue: Issue) -> tuple[int, int, bool]:
    """Return a key by which the better of two deliveries is read: more pages, then better images, then METS."""
    images = [scan for scan in issue.scans if scan.image]
    return len(images), -sum(map(_rank, images)), issue.listed


def _is_present(issue: Issue) -> bool:
    return any(os.path.exists(scan.source) for scan in issue.scans)  # noqa: PTH110


def _are_sections(one: Issue, other: Issue) -> bool:
    """Tell whether two finds are parts of one issue, such as `main` and `supplement`, and not two deliveries of it."""
    ours, theirs = ({scan.page_number for scan in issue.scans} for issue in (one, other))
    are_apart = None not in ours | theirs and ours.isdisjoint(theirs)
    if one.listed and other.listed:
        # An issue that runs over two reels has a METS file on each.
        return are_apart
    # One delivery may number its files by page and another by frame, so being apart is not enough.
    if are_apart and _is_one_run(ours | theirs):
        return True
    is_inside = path_facts(one.folder).date == one.delivered.date
    return is_inside and dated_folder(one.folder) == dated_folder(other.folder)


def _is_one_run(page_numbers: set[str | None]) -> bool:
    numbers = [int(number) for number in page_numbers if number and number.isdecimal()]
    return bool(numbers) and max(numbers) - min(numbers) + 1 == len(page_numbers)


def _is_day(facts: Facts) -> bool:
    return len(facts.date or "") == len("YYYY-MM-DD")


def _library_key(issue: Issue) -> Key | None:
    """Return the key of an issue's title, date and edition, where all are known.

    Without an edition, two deliveries of one day may be its morning and evening papers.
    """
    facts = issue.delivered
    return ("id", facts.title_id, facts.date, facts.edition) if facts.title_id and facts.edition else None


def _content_key(issue: Issue) -> Key | None:
    samples = [scan.sample for scan in issue.scans if scan.sample]
    return ("content", digest_of(samples)) if samples else None


def _file_key(scan: Scan) -> Key:
    return "file", scan.file, scan.frame


def _file_keys(issue: Issue) -> list[Key]:
    return [_file_key(scan) for scan in issue.scans if scan.file]
