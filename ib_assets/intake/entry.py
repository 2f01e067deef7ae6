"""The record of one volume to read: where it lies, and what the user said of it."""

import json
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal

import xxhash

from ib_assets.intake.names import item_stem, sidecar_names
from typecase.errors import BadInput
from typecase.formats.files import list_folder
from typecase.home.shards import Record, load_records

RECORD = "library record"
"""Stands for all the values of `Entry.record`, where the fields of the catalogue are named one by one."""
FolderMode = Literal["auto", "pages", "books"]
Route = tuple[str, ...]
"""The names that lead from `Entry.base` through folders and zips."""


@dataclass(frozen=True, slots=True)
class Entry:
    """One volume as the registry holds it."""

    volume_id: str
    source: str
    """The absolute path of the volume's own file or folder."""
    language: str | None = None
    """The language that was given with `--language`."""
    catalogue: tuple[tuple[str, str], ...] = ()
    """Values from the user's catalogue, by field."""
    folder_mode: FolderMode = "auto"
    record: tuple[tuple[str, str], ...] = ()
    """Values from a file of library records that was delivered with it, by field."""

    kind: Literal["file", "pages", "row", "scans"] = "file"
    format: str = ""
    routes: tuple[Route, ...] = ()
    """Where its text lies.

    For `file` and `row`, these are the item in each of its formats, best first. For `pages`, they are the folders that
    hold the pages. For `scans`, it is the folder of images or the one file.
    """
    sidecars: tuple[Route, ...] = ()
    """Where its metadata files lie."""
    shapes: tuple[str, ...] = ()
    """The shapes of the page files' names. With none, every text file is a page."""
    prefix: str = ""
    """What the page files' names begin with, where one folder holds several volumes."""
    row: int = 0
    """The row's line or position in its file, from 1."""
    offset: int = 0
    """The byte at which the row begins in a JSON Lines file."""

    place: str = ""
    """A key that tells this item from all others on the same computer, whatever its content and formats."""
    name: str = ""
    library_id: str | None = None
    digest: str = ""
    """A hash of a sample of the content, to know the item again after a move. It is empty if there is no content."""
    content: str = ""
    """A hash of all the content, which confirms what `digest` suggests. A home of format 1 has none."""
    hashed_at: str = ""
    """The `entry_stamp` of the files when that hash was taken."""
    described: tuple[tuple[str, str], ...] = ()
    """For each field of `catalogue`, and for `RECORD`, the volume's `content` when the value was given."""
    fault: str | None = None
    """Why the item cannot be read, where that was plain when it was added."""

    @property
    def may_need_ocr(self) -> bool:
        return self.format in ("images", "pdf")

    @property
    def base(self) -> Path:
        """Return the folder that routes start from."""
        return Path(self.source).parent


_BLANK = Entry("", "")


def to_record(entry: Entry) -> Record:
    """Return an entry as JSON values, without the fields that have their defaults."""
    values = {
        f.name: getattr(entry, f.name) for f in fields(Entry) if getattr(entry, f.name) != getattr(_BLANK, f.name)
    }
    record: Record = json.loads(json.dumps(values))
    return record


def load_shard(registry: Path, key: str, only: str | None = None) -> list[Entry]:
    """Return a shard's entries, or `only` the one with this id."""
    return [from_record(record) for item, record in load_records(registry, key).items() if only in (None, item)]


def from_record(record: Record) -> Entry:
    return Entry(**{name: _frozen(value) for name, value in record.items()})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def with_values(entry: Entry, values: Mapping[str, str], cleared: Collection[str] = ()) -> Entry:
    """Return the entry with values that the user has given for it as it now is."""

    def merged(old: tuple[tuple[str, str], ...], new: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
        return tuple(sorted({**{field: value for field, value in old if field not in cleared}, **new}.items()))

    # A catalogue that is given again as it was says nothing of a file that has been replaced since.
    is_repeated = values.items() <= dict(entry.catalogue).items()
    described = merged(entry.described, {} if is_repeated else dict.fromkeys(values, entry.content))
    return replace(entry, catalogue=merged(entry.catalogue, values), described=described)


def with_record(entry: Entry, values: Mapping[str, str]) -> Entry:
    """Return the entry with the values of a library's record that lies beside it."""
    if (record := tuple(sorted(values.items()))) == entry.record:
        return entry
    return replace(
        entry, record=record, described=tuple(sorted((dict(entry.described) | {RECORD: entry.content}).items()))
    )


def description(entry: Entry) -> str:
    """Return what the user said of the volume, and how it is to be read, as one string.

    Together with `entry_stamp`, it decides what `read_volume` gives.
    """
    said = (entry.source, entry.language, entry.catalogue, entry.fault)
    return json.dumps([*said, entry.routes, entry.sidecars, entry.shapes, entry.prefix, entry.record, entry.described])


def sidecar_routes(entry: Entry) -> list[Route]:
    """Return the routes of the metadata files: those known when it was added, and new ones under the usual names."""
    usual = [] if entry.kind == "row" else sidecar_names(item_stem(Path(entry.source).name))
    base = entry.base
    # A run asks this several times of each volume, and a `Path` for each name would take longer than the call.
    found = ((name,) for name in usual if os.path.isfile(f"{base}/{name}"))  # noqa: PTH113
    return list(dict.fromkeys([*entry.sidecars, *found]))


def entry_stamp(entry: Entry) -> str | None:
    """Return a hash that changes when the volume's files do, or None when its source is gone. No file is opened."""
    source = Path(entry.source)
    try:
        source.stat()
        paths = {source, *(_on_disk(entry.base, route) for route in (*entry.routes, *sidecar_routes(entry)))}
    except OSError:
        return None
    return xxhash.xxh3_128_hexdigest(ascii([state for path in sorted(paths) for state in _states(path)]).encode())


def _on_disk(path: Path, route: Route) -> Path:
    """Return the last path on disk along a route."""
    for name in route:
        if path.is_dir():
            path /= name
    return path


def _states(path: Path) -> list[tuple[str, int, int]]:
    """Return the name, size and times of a file, or of each file in a folder."""
    try:
        paths = [path / name for name in list_folder(path).files] if path.is_dir() else [path]
    except (BadInput, OSError):
        return []
    return [_state(path) for path in paths]


def _state(path: Path) -> tuple[str, int, int]:
    try:
        status = path.stat()
    except OSError:
        return path.name, -1, -1
    # The time of change shows an edit that kept the size and the date, and permissions that have been mended.
    return f"{path.name} {status.st_mtime_ns}", status.st_size, status.st_ctime_ns
