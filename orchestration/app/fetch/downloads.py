"""The home's `downloads` folder. A file appears there whole or not at all, with a record of where it came from."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from orchestration.app.fetch.retries import FILE_RETRIES, Transient, retried
from orchestration.app.fetch.untrusted import Record, address_key, record, safe_name, without_secrets
from orchestration.execution.progress import say
from typecase.errors import BadInput
from typecase.formats.detect import IMAGE_EXTENSIONS, extension
from typecase.formats.files import MB, over_limit
from typecase.home.files import publish, replacing, write_text
from typecase.home.settings import Limits

_MULTI_VOLUME_EXTENSIONS = ("zip", "tar", "tgz", "parquet", "jsonl", "ndjson")


@dataclass(frozen=True)
class Remote:
    """A file to download, as its service's listing describes it."""

    url: str
    size: int | None = None
    checksums: Mapping[str, str] = field(default_factory=dict)
    revision: str = ""
    """Anything else that changes whenever the content does."""

    @property
    def version(self) -> str:
        """Return a string that changes with the content: the checksums, else the revision, else the address's hash."""
        return " ".join(self.checksums.values()) or self.revision or address_key(self.url)


@dataclass(frozen=True)
class Stream:
    """The bytes of a remote file, from the offset `start` on."""

    chunks: Iterable[bytes]
    start: int = 0
    size: int | None = None
    """The size of the whole file, if it is known."""
    validator: str = ""
    """An ETag or a date, by which the service can tell whether the file has changed since it was begun."""


Opener = Callable[[int, str], AbstractContextManager[Stream]]
"""A function that opens a stream, given an offset and a validator. The stream starts at that offset, or at 0."""


@dataclass
class Downloads:
    """The `downloads` folder, with what one fetch has written there, kept from before and failed to get."""

    root: Path
    limits: Limits
    sources: list[Path] = field(default_factory=list)
    """The files and folders to add."""
    failures: list[str] = field(default_factory=list)
    written: set[Path] = field(default_factory=set)
    kept: set[Path] = field(default_factory=set)

    def path(self, *names: str) -> Path:
        """Return a path in the folder, with each of its names made safe."""
        return self.root.joinpath(*map(safe_name, names))

    @contextmanager
    def item(self, name: str) -> Iterator[None]:
        """Record bad input inside this block as this item's failure, so that the fetch goes on to the next."""
        try:
            yield
        except BadInput as error:
            self.failures.append(without_secrets(f"{name}: {error}."))
            say(f"Not fetched: {self.failures[-1]}")

    def holds(self, target: Path, remote: Remote) -> bool:
        """Tell whether the target is a whole copy of this version of the remote file, and if so count it as kept."""
        origin = origin_of(target)
        is_whole = target.is_file() and target.stat().st_size == origin.get("size") and not _part(target).exists()
        if is_whole := is_whole and origin.get("version") == remote.version:
            self.kept.add(target)
        return is_whole

    def fetch(self, target: Path, remote: Remote, opener: Opener) -> None:
        """Download the file unless it is already here, and resume an earlier attempt where that is safe."""
        if not self.holds(target, remote):
            self._check_size(target, remote, remote.size or 0)
            retried(lambda: self._transfer(target, remote, opener), FILE_RETRIES)
            self.written.add(target)

    def store(self, target: Path, remote: Remote, content: bytes) -> None:
        """Save content that was cut from a larger remote file, with that file as its origin."""
        write_if_changed(target, content)
        _note_origin(target, remote, size=len(content))
        self.written.add(target)

    def _transfer(self, target: Path, remote: Remote, opener: Opener) -> None:
        part, origin = _part(target), origin_of(target)
        validator = str(origin.get("validator", ""))
        # With nothing to tell that the file is still the same, two halves could be of different files.
        is_same = origin.get("version") == remote.version and (validator or remote.checksums or remote.revision)
        try:
            with opener(part.stat().st_size if is_same and part.exists() else 0, validator) as stream:
                self._check_size(target, remote, stream.size or 0)
                if not stream.start:
                    part.unlink(missing_ok=True)
                    _note_origin(target, remote, validator=stream.validator)
                with part.open("ab") as file:
                    for chunk in stream.chunks:
                        self._check_size(target, remote, file.tell() + len(chunk))
                        file.write(chunk)
            if (size := part.stat().st_size) < (stream.size or 0):
                raise Transient(f"{remote.url} broke off after {size:,} bytes. Fetch it again, to go on from there")
            _verify(part, target, remote)
        except _Unusable as error:
            part.unlink(missing_ok=True)
            raise error.fault from None
        _note_origin(target, remote, size=size)
        publish(part, target)

    def _check_size(self, target: Path, remote: Remote, size: int) -> None:
        # An archive or a dataset holds many volumes, so it may be as large as its listing says.
        listed = (remote.size or 0) if extension(target.name) in _MULTI_VOLUME_EXTENSIONS else 0
        if size > max(self.limits.file_mb * MB, listed):
            raise _Unusable(over_limit(f"{remote.url} is too large", "file_mb", self.limits))


class _Unusable(BadInput):
    """A fault after which the part that has arrived is not worth resuming."""

    def __init__(self, fault: BadInput) -> None:
        super().__init__(*fault.args)
        self.fault = fault


def _verify(part: Path, target: Path, remote: Remote) -> None:
    """Raise an error if the download has the wrong checksum or size, or is a web page in place of the file."""
    with part.open("rb") as file:
        for algorithm, stated in remote.checksums.items():
            file.seek(0)
            if hashlib.file_digest(file, algorithm).hexdigest() != stated.lower():
                raise _Unusable(Transient(f"{remote.url} does not match its {algorithm} checksum. Fetch it later"))
        file.seek(0)
        head = file.read(512).lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if remote.checksums:
        return
    if remote.size not in (None, size := part.stat().st_size):
        raise _Unusable(Transient(f"{remote.url} has {size:,} bytes, not the {remote.size:,} listed. Fetch it later"))
    # Login pages and robot checks come with the status of a success.
    ending = extension(target.name)
    is_page = head.startswith((b"<!doctype html", b"<html")) and ending == "xml"
    if remote.size is None and (not head or is_page or (head[:1] in b"<{" and ending in IMAGE_EXTENSIONS)):
        raise _Unusable(BadInput(f"{remote.url} gave {'a web page' if head else 'nothing'}. Open it in a browser"))


def _part(target: Path) -> Path:
    return target.with_name(f".{target.name}.part")


def _origin_file(target: Path) -> Path:
    return target.with_name(f".{target.name}.origin")


def origin_of(target: Path) -> Record:
    """Return the record of where a downloaded file came from."""
    return read_record(_origin_file(target))


def _note_origin(target: Path, remote: Remote, **facts: object) -> None:
    origin = {"url": without_secrets(remote.url), "version": remote.version, **remote.checksums, **facts}
    write_text(_origin_file(target), json.dumps(origin) + "\n")


def discard(target: Path) -> None:
    """Delete a downloaded file, any unfinished part of it, and the record of its origin."""
    for path in (target, _part(target), _origin_file(target)):
        path.unlink(missing_ok=True)


def read_record(path: Path) -> Record:
    """Return the JSON object in a file.

    It is empty if the file is absent or damaged, so its subject is fetched again.
    """
    try:
        return record(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def write_if_changed(target: Path, content: bytes) -> None:
    """Write the file unless it already has this content, as a new time on it would make its volume stale."""
    if not target.is_file() or target.read_bytes() != content:
        with replacing(target) as scratch:
            scratch.write_bytes(content)


def write_record(target: Path, value: Record) -> None:
    write_if_changed(target, json.dumps(value, ensure_ascii=False, indent=1).encode())
