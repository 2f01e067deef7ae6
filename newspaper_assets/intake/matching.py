"""Matches the issues that a search finds to those already known, and gives ids that last."""

import os
import re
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
from typecase.intake.ordering import natural_key

Key = tuple[object, ...]


class Registry:
    def __init__(self, known: Iterable[Issue], limits: Limits, checksums: Checksums = dict) -> None:
        self.issues: dict[str, Issue] = {}
        self.copies: list[str] = []
        """Sources of issues that are read from another place."""
        self.contents = Contents(known := list(known), limits, checksums)
        self._by_key: dict[Key, dict[str, None]] = defaultdict(dict)
        self._parts: dict[tuple[str, str], str] = {}
        self._scan_ids: set[str] = set()
        self._entered: set[str] = set()
        for issue in known:
            self._keep(issue)

    def add(self, found: Sequence[Issue], language: str | None) -> list[str]:
        """The ids of the issues found."""
        pieces = [piece for issue in map(self.contents.hashed, found) for piece in self._as_cut_before(issue)]
        # Issues that are where they were go first, so that no copy of one is taken for it.
        pieces.sort(key=lambda issue: ("spot", *issue.spot) not in self._by_key)
        return list(dict.fromkeys(self._enter(issue, language) for issue in pieces))

    def drop_lapsed(self, roots: Sequence[Path]) -> None:
        """Forget the faults under `roots` that were not found again."""
        searched = set(roots)
        for issue in list(self.issues.values()):
            source = Path(issue.source)
            if issue.fault and issue.issue_id not in self._entered and searched & {source, *source.parents}:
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
            issue, copy = (found, before) if _worth(found) > _worth(before) else (before, found)
            self.copies.append(copy.source)
        else:
            issue = before = replace(found, issue_id=self._new_id(found))
        scans = self._identified(before, _numbered(issue.scans))
        said = {"catalogue": before.catalogue, "language": language or before.language}
        self._keep(replace(issue, issue_id=before.issue_id, scans=scans, **said))  # type: ignore[arg-type]
        self._entered.add(before.issue_id)
        self._give_up(before.issue_id, scans)
        return before.issue_id

    def _keep(self, issue: Issue) -> None:
        self.issues[issue.issue_id] = issue
        self._scan_ids.update(scan.scan_id for scan in issue.scans)
        self._parts |= {(scan.name, scan.sample): issue.part for scan in issue.scans if issue.part}
        for key in (("spot", *issue.spot), _content_key(issue), _library_key(issue), *_file_keys(issue)):
            if key:
                self._by_key[key][issue.issue_id] = None

    def _under(self, key: Key | None) -> list[Issue]:
        return [self.issues[name] for name in self._by_key.get(key or (), ()) if name in self.issues]

    def _as_cut_before(self, issue: Issue) -> Iterator[Issue]:
        parts: dict[str, list[Scan]] = defaultdict(list)
        for scan in issue.scans:
            parts["" if issue.listed or issue.delivered.date else self._parts.get((scan.name, scan.sample), "")] += [
                scan
            ]
        yield from [replace(issue, part=part, scans=tuple(scans)) for part, scans in parts.items()] or [issue]

    def _same_files(self, found: Issue) -> Issue | None:
        at_spot = (i for i in self._under(("spot", *found.spot)) if i.spot == found.spot)
        sharing = (issue for key in _file_keys(found) for issue in self._under(key) if key in _file_keys(issue))
        return next(at_spot, None) or next(sharing, None)

    def _moved(self, found: Issue) -> Issue | None:
        same_day = (i for i in self._under(_content_key(found)) if i.delivered.date in (None, found.delivered.date))
        alike = (*self._under(_library_key(found)), *(issue for issue in same_day if self._is_identical(issue, found)))
        gone = [issue for issue in alike if issue.issue_id not in self._entered and not _is_present(issue)]
        return min(gone, key=lambda issue: issue.name != found.name, default=None)

    def _original(self, found: Issue) -> Issue | None:
        """The issue of which `found` is a copy, or another delivery."""
        for issue in self._under(_library_key(found)):
            if not _are_sections(issue, found):
                return issue
        for issue in self._under(_content_key(found)):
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

    def _give_up(self, owner: str, scans: Sequence[Scan]) -> None:
        """Pages that were added apart, and are now one issue's, leave the others."""
        taken = {_file_key(scan) for scan in scans if scan.file}
        for other in {i.issue_id: i for key in taken for i in self._under(key) if i.issue_id != owner}.values():
            if left := tuple(scan for scan in other.scans if _file_key(scan) not in taken):
                self.issues[other.issue_id] = replace(other, scans=_numbered(left))
            else:
                del self.issues[other.issue_id]

    def _identified(self, before: Issue, scans: Sequence[Scan]) -> tuple[Scan, ...]:
        """A page keeps its id, and the number that the user gave it, whether it is renamed, mended or rescanned."""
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
                scan_id = _unused(f"{before.issue_id}_{index + 1:04}", self._scan_ids)
                self._scan_ids.add(scan_id)
                identified.append(replace(scan, scan_id=scan_id))
        return tuple(identified)

    def _new_id(self, issue: Issue) -> str:
        facts = issue.facts
        if facts.title_id and _is_day(facts):
            name = f"{_safe(facts.title_id)}_{(facts.date or '').replace('-', '')}{facts.edition or 1:02}"
        else:
            name = f"{_safe(issue.name)}-{digest_of([scan.sample for scan in issue.scans] or issue.spot)[:8]}"
        return _unused(name, self.issues)


def _updated(before: Issue, found: Issue, contents: Contents) -> Issue:
    """Loose pages may be added a few at a time, and one whose file is gone keeps its text."""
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


def _worth(issue: Issue) -> tuple[int, int, bool]:
    """Of two deliveries, the one with more pages is read, then the one with better images, then the one with METS."""
    images = [scan for scan in issue.scans if scan.image]
    return len(images), -sum(map(_rank, images)), issue.listed


def _is_present(issue: Issue) -> bool:
    return any(os.path.exists(scan.source) for scan in issue.scans)  # noqa: PTH110


def _are_sections(one: Issue, other: Issue) -> bool:
    """Two folders inside an issue's own, such as `main` and `supplement`, are not two deliveries of it."""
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
    """Without an edition, two deliveries of one day may be its morning and evening papers."""
    facts = issue.delivered
    return ("id", facts.title_id, facts.date, facts.edition) if facts.title_id and facts.edition else None


def _content_key(issue: Issue) -> Key | None:
    samples = [scan.sample for scan in issue.scans if scan.sample]
    return ("content", digest_of(samples)) if samples else None


def _file_key(scan: Scan) -> Key:
    return "file", scan.file, scan.frame


def _file_keys(issue: Issue) -> list[Key]:
    return [_file_key(scan) for scan in issue.scans if scan.file]


def _safe(name: str) -> str:
    return re.sub(r"[^\w.,+=-]+", "_", name)[:80].strip("._") or "issue"


def _unused(name: str, taken: set[str] | dict[str, Issue]) -> str:
    count = 1
    while (candidate := f"{name}-{count}" if count > 1 else name) in taken:
        count += 1
    return candidate
