"""Tells which deliveries in a watched folder have finished arriving. A delivery is a file or folder at its top."""

import json
import os
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import xxhash

from ib_assets.intake.names import is_paperwork
from typecase.export.destinations import export_folders
from typecase.formats.files import is_litter
from typecase.home import Home
from typecase.home.files import write_text

# What browsers, FTP clients and rsync call a file until it is whole.
_IN_TRANSIT = re.compile(
    r".*\.(part|partial|filepart|crdownload|download|tmp|!ut)|\..+\.(?!origin$)[A-Za-z0-9]{6}", re.IGNORECASE
)
_LIST_SUFFIXES = (".csv", ".tsv", ".xlsx", ".md5", ".sha1", ".sha256", ".log")
_MAX_POLL_SECONDS = 3


@dataclass(frozen=True)
class Sighting:
    """The state of a delivery when it was last polled."""

    digest: str
    """A digest of its files' names, sizes and times. It is empty while there is no file, or one in transit."""
    since: float
    """When the delivery was first seen with this digest."""
    last_polled: float


@dataclass(frozen=True)
class Arrivals:
    """The deliveries that have not been added as they now are: those that are ready, and those still arriving."""

    ready: dict[str, str]
    """Each ready delivery's digest, by path."""
    waiting: list[str]


def poll(home: Home, pipeline: str, inbox: Path, settle_seconds: int, now: float) -> Arrivals:
    """Return the inbox's arrivals. A delivery is ready once it has not changed for `settle_seconds`.

    New and unsettled deliveries are walked first, and then as many old ones as there is time for, in turn.
    """
    file, added = _state_file(home, pipeline, "seen"), _added(home, pipeline)
    exports = export_folders(home)
    paths = sorted(
        entry.path for entry in os.scandir(inbox) if _is_delivery(entry) and Path(entry).resolve() not in exports
    )
    stored = _load(file)
    seen = {path: Sighting(*stored[path]) for path in paths if path in stored}

    def priority(path: str) -> tuple[bool, float]:
        return (seen[path].digest == added.get(path), seen[path].last_polled) if path in seen else (False, 0)

    deadline = time.monotonic() + _MAX_POLL_SECONDS
    for path in sorted(paths, key=priority):
        digest = digest_of_delivery(path)
        seen[path] = Sighting(digest, seen[path].since if path in seen and seen[path].digest == digest else now, now)
        if time.monotonic() > deadline:
            break
    write_text(file, json.dumps({path: astuple(sighting) for path, sighting in seen.items()}))
    due = {path: each for path, each in seen.items() if each.digest != added.get(path)}
    ready = {
        path: each.digest
        for path, each in due.items()
        if each.digest and each.last_polled > each.since and each.last_polled - each.since >= settle_seconds
    }
    return Arrivals(ready, [path for path in due if path not in ready])


def digest_of_delivery(path: str) -> str:
    """Return a digest of the files' names, sizes and times. It is empty if there is no file, or one in transit."""
    digest, empty = xxhash.xxh3_64(), True
    try:
        for file in _files(Path(path)):
            if _IN_TRANSIT.fullmatch(file.name):
                return ""
            # Some copiers give a file its full size and its old date first, so only `st_ctime` shows them at work.
            status, empty = file.lstat(), False
            digest.update(ascii((str(file), status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode())
    except FileNotFoundError:
        return ""
    return "" if empty else digest.hexdigest()


def to_add(home: Home, pipeline: str, ready: Mapping[str, str]) -> dict[str, str]:
    """Return those of the ready deliveries that have not changed while their run waited.

    A loose file brings the loose files that were added before, as they may be its sidecars or other pages of its issue.
    """
    added = _added(home, pipeline)
    folders = {Path(path).parent for path in ready if Path(path).is_file()}
    beside = {path: added[path] for path in added if Path(path).parent in folders and Path(path).is_file()}
    return {path: digest for path, digest in (beside | dict(ready)).items() if digest_of_delivery(path) == digest}


def mark_added(home: Home, pipeline: str, deliveries: Mapping[str, str]) -> None:
    """Record that these deliveries have been added with these digests."""
    write_text(_state_file(home, pipeline, "added"), json.dumps(_added(home, pipeline) | dict(deliveries)))


def _is_delivery(entry: os.DirEntry[str]) -> bool:
    """Tell whether the entry is a folder or file to add, and not litter, a note, a list or a broken link.

    The intake would take a loose note or list for a source, as it is given by name. A broken link would fail its batch.
    """
    is_note = is_paperwork(entry.name) or entry.name.lower().endswith(_LIST_SUFFIXES)
    return not is_litter(entry.name) and (entry.is_dir() or (entry.is_file() and not is_note))


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for folder, folders, names in os.walk(path):
        folders.sort()
        yield from (Path(folder, name) for name in sorted(names))


def _added(home: Home, pipeline: str) -> dict[str, str]:
    return _load(_state_file(home, pipeline, "added"))


def _load(file: Path) -> dict[str, Any]:
    return dict(json.loads(file.read_bytes())) if file.exists() else {}


def _state_file(home: Home, pipeline: str, what: str) -> Path:
    return home.path / "sources" / "inbox" / f"{pipeline}-{what}.json"
