"""Adds what discovery finds to the registry, and gives each volume an id that lasts."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import xxhash

from ib_assets.intake.entry import Entry, FolderMode, from_record, to_record
from ib_assets.intake.identity import Spread, has_same_content, with_contents
from ib_assets.intake.library_records import apply_records
from ib_assets.intake.withdrawing import lookalikes, restored
from typecase.errors import BadInput, BadSetting
from typecase.formats.detect import TEXT_FORMATS, record_format
from typecase.formats.files import File, disk_file
from typecase.home.settings import Limits
from typecase.home.shards import all_records, save_records
from typecase.home.withdrawals import ids_of, kept_out_note, load_withdrawals
from typecase.intake.arguments import checked_language, checked_paths
from typecase.intake.locations import is_under
from typecase.intake.names import safe_name, unused_id
from typecase.wording import listed

_DIGEST_CHARS_IN_ID = 8


@dataclass(frozen=True, slots=True)
class Added:
    """What one call of `add_volumes` did."""

    volume_ids: list[str]
    """Every volume that the paths name, new or known."""
    new: int
    """How many of them were not registered before."""
    notes: list[str]


def add_volumes(
    shards: Path,
    paths: Sequence[Path],
    *,
    shard_size: int,
    limits: Limits,
    language: str | None = None,
    catalogue: Path | None = None,
    folder: FolderMode = "auto",
    exports: Collection[Path] = (),
    spread: Spread = map,
) -> Added:
    """Register the volumes under `paths`. Those that a rescanned source no longer holds are removed."""
    from ib_assets.intake.catalogue import apply_catalogue, read_catalogue
    from ib_assets.intake.discovery import Discovery

    roots, code = checked_paths(paths), checked_language(language)
    records = _given_records(catalogue) if catalogue else None
    rows, notes = read_catalogue(catalogue) if catalogue and not records else ([], [])

    # Withdrawn volumes are matched like any other, so that they are known wherever they turn up and keep their ids.
    withdrawals = load_withdrawals(shards)
    known = list(map(from_record, restored(all_records(shards), withdrawals).values()))
    discovery = Discovery(limits, exports, folder, _chosen_modes(known))
    found = list({entry.place: entry for entry in _keeping_broken(discovery.find(roots), known)}.values())
    skipped = [path for path in discovery.skipped if not catalogue or path != str(catalogue.resolve())]
    notes += discovery.notes + listed("Skipped, as no volume or page", skipped)

    at_place = {entry.place: entry for entry in known}
    found = with_contents(found, at_place, limits, spread)
    registry = Registry(known, found, set(roots), limits)
    # Volumes that are where they were go first, so that no copy of one is taken for it.
    ids = {
        entry.place: registry.add(entry, code) for entry in sorted(found, key=lambda entry: entry.place not in at_place)
    }
    known_ids = {entry.volume_id for entry in known}
    new = [entry for entry in registry.entries() if entry.volume_id not in known_ids]
    barred = ids_of(withdrawals) | lookalikes(new, withdrawals, limits)
    named = list(dict.fromkeys(ids[entry.place] for entry in found))
    volume_ids = [name for name in named if name not in barred]
    notes += kept_out_note(name for name in named if name in barred)
    notes += listed("Already added from another place", registry.copies)
    lapsed = [entry.volume_id for entry in registry.lapsed() if entry.digest and entry.volume_id not in barred]
    notes += listed("Removed, as their source no longer holds them", lapsed)
    entries = registry.entries()
    for file, form in (each for each in discovery.records if not records or each[0].place != records[0].place):
        try:
            entries, more_notes = apply_records(file, form, entries, given=False)
        except BadInput as error:
            more_notes = [f"{file.name} was not used: {error}."]
        notes += more_notes
    if records:
        try:
            entries, more_notes = apply_records(*records, entries, given=True)
        except BadInput as error:
            raise BadSetting(f"{catalogue}: {error}.") from error
        notes += more_notes
    elif catalogue:
        entries, more_notes = apply_catalogue(catalogue, rows, entries)
        notes += more_notes
    save_records(shards, {e.volume_id: to_record(e) for e in entries if e.volume_id not in barred}, shard_size)
    return Added(volume_ids, len(set(volume_ids) - known_ids), notes)


def _given_records(catalogue: Path) -> tuple[File, str] | None:
    """Return the catalogue and its format, if it is a library's records and not the user's own table."""
    try:
        form = record_format(file := disk_file(catalogue.resolve()))
    except BadInput as error:
        raise BadSetting(f"{catalogue}: {error}.") from error
    return (file, form) if form else None


def _keeping_broken(found: Iterable[Entry], known: Iterable[Entry]) -> Iterator[Entry]:
    """Yield the entries found, with the known ones in place of a file that has since broken.

    Those volumes keep their ids and shards, and reading them will give the cause.
    """
    by_source = defaultdict(list)
    for entry in known:
        if entry.digest:
            by_source[entry.source].append(entry)
    for entry in found:
        is_broken_file = entry.fault and entry.place == entry.source and Path(entry.source).is_file()
        yield from (is_broken_file and by_source.get(entry.source)) or [entry]


def _chosen_modes(known: Iterable[Entry]) -> dict[Path, FolderMode]:
    """Return the `--folder` mode that each folder or zip was added with, where the user gave one."""
    return {
        Path(entry.source)
        if entry.kind in ("pages", "scans") or len(entry.routes[0]) > 1
        else entry.base: entry.folder_mode
        for entry in known
        if entry.folder_mode != "auto"
    }


class Registry:
    """Matches the items found to the volumes known."""

    def __init__(self, known: list[Entry], found: list[Entry], roots: set[Path], limits: Limits) -> None:
        self.volumes = {entry.volume_id: entry for entry in known}
        self.copies: list[str] = []
        self._roots, self._limits = roots, limits
        self._found = {entry.place: entry for entry in found}
        self._at_place = {entry.place: entry for entry in known}
        self._claimed: set[str] = set()
        self._ids_by_key: dict[str, list[str]] = defaultdict(list)
        self._known_by_digest: dict[str, list[Entry]] = defaultdict(list)
        for entry in known:
            self._index(entry)
            self._known_by_digest[entry.digest].append(entry)
        self._lapsed = {entry.volume_id: entry for entry in known if self._has_lapsed(entry)}

    def add(self, item: Entry, language: str | None) -> str:
        """Register an item as the known volume that it is, or as a new one, and return its id."""
        before = self._same_place(item) or self._moved(item)
        if not before and (original := self._original(item)):
            self.copies.append(item.source)
            before = original
            if not _is_better(item, original):
                item = original
        if before:
            language = language or before.language
            item = replace(item, volume_id=before.volume_id, language=language, record=before.record)
            item = replace(item, catalogue=before.catalogue, described=before.described)
        else:
            item = replace(item, volume_id=self._new_id(item), language=language)
        self.volumes[item.volume_id] = item
        self._claimed.add(item.volume_id)
        self._index(item)
        return item.volume_id

    def lapsed(self) -> list[Entry]:
        """Return the volumes that their rescanned source no longer holds, and that were not found elsewhere."""
        return [entry for volume_id, entry in self._lapsed.items() if volume_id not in self._claimed]

    def entries(self) -> list[Entry]:
        """Return the volumes that stay registered."""
        dropped = {entry.volume_id for entry in self.lapsed()}
        return [entry for entry in self.volumes.values() if entry.volume_id not in dropped]

    def _index(self, entry: Entry) -> None:
        for key in filter(None, (entry.digest, entry.library_id)):
            self._ids_by_key[key].append(entry.volume_id)

    def _has_lapsed(self, entry: Entry) -> bool:
        """Tell whether a volume's source was scanned again and no longer holds it.

        A volume whose source is gone stays, as it may have moved or be on a disk that is not mounted.
        """
        if not is_under(entry.source, self._roots):
            return False
        if (now := self._found.get(entry.place)) and self._is_same_item(entry, now):
            return False
        return not entry.digest or os.path.exists(entry.source)  # noqa: PTH110

    def _same_place(self, item: Entry) -> Entry | None:
        before = self._at_place.get(item.place)
        return before if before and before.volume_id not in self._claimed and self._is_same_item(before, item) else None

    def _is_same_item(self, before: Entry, now: Entry) -> bool:
        """Tell whether a volume's place holds that volume, edited or not, and no other that has moved there."""
        if before.library_id and now.library_id:
            return before.library_id == now.library_id
        return before.digest == now.digest or not any(
            has_same_content(other, now, self._limits) and self._has_left(other)
            for other in self._known_by_digest.get(now.digest, ())
        )

    def _has_left(self, entry: Entry) -> bool:
        now = self._found.get(entry.place)
        return now.digest != entry.digest if now else not os.path.exists(entry.source)  # noqa: PTH110

    def _moved(self, item: Entry) -> Entry | None:
        """Return the known volume that has left its place and is now `item`, if there is one."""
        keys = filter(None, (item.library_id, item.digest))
        gone = [
            entry
            for key in keys
            for entry in map(self.volumes.__getitem__, self._ids_by_key[key])
            if entry.volume_id not in self._claimed
            and (entry.kind != "row" or entry.library_id == item.library_id)
            and (entry.volume_id in self._lapsed or not os.path.exists(entry.source))  # noqa: PTH110
            and (
                (item.library_id and item.library_id == entry.library_id) or has_same_content(entry, item, self._limits)
            )
        ]
        return min(gone, key=lambda entry: (entry.digest != item.digest, entry.name != item.name), default=None)

    def _original(self, item: Entry) -> Entry | None:
        """Return the volume of which `item` is a copy or another format, if there is one."""
        for entry in map(self.volumes.__getitem__, self._ids_by_key[item.library_id] if item.library_id else ()):
            other_format = entry.kind == item.kind == "file" and entry.format != item.format
            is_copy = entry.digest == item.digest and (not item.digest or has_same_content(entry, item, self._limits))
            if not item.fault and (is_copy or (other_format and entry.name == item.name)):
                return entry
        return None

    def _new_id(self, item: Entry) -> str:
        """Return the library's id if it is free, and otherwise an id made from the name and the content."""
        if item.library_id and item.library_id not in self.volumes:
            return item.library_id
        digest = item.digest or xxhash.xxh3_64_hexdigest(ascii((item.name, item.row)).encode())
        name = item.library_id or safe_name(item.name, "volume")
        return unused_id(f"{name}-{digest[:_DIGEST_CHARS_IN_ID]}", self.volumes)


def _is_better(item: Entry, original: Entry) -> bool:
    """Tell whether a copy is in a better format than the volume that is registered."""
    return item.kind == original.kind == "file" and TEXT_FORMATS.index(item.format) < TEXT_FORMATS.index(
        original.format
    )
