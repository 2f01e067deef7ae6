"""Folders, zips, tars and gzips as one tree of files, read within the limits. Nothing is unpacked to disk."""

import gzip
import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import IO, cast

from typecase.errors import BadInput
from typecase.home import HOME_MARKER
from typecase.home.settings import Limits

MB = 1 << 20
_LITTER = {"__macosx", "thumbs.db", "desktop.ini", "$recycle.bin"}
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError, ValueError)

Place = Path | tuple[zipfile.ZipFile, zipfile.ZipInfo] | tuple[tarfile.TarFile, tarfile.TarInfo]
"""Where a file's bytes are: a path, or an open archive and one of its members."""
_ZIP_ENCRYPTED = 1


@dataclass(frozen=True, slots=True)
class File:
    """A file on disk or in an archive."""

    name: str
    size: int
    """The number of bytes as stored, so a gzip's is its packed size."""
    place: Place

    @property
    def is_gzip(self) -> bool:
        return self.name.lower().endswith(".gz")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the content, with any gzip undone."""
        with reading(), self.place.open("rb") if isinstance(self.place, Path) else self._member() as stream:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if self.is_gzip else stream

    @contextmanager
    def seekable(self, limits: Limits) -> Iterator[IO[bytes]]:
        """Open the content for a reader that jumps about.

        A file on disk is not loaded, so one page of a long PDF costs one page.
        """
        if isinstance(self.place, Path) and not self.is_gzip:
            with self.open() as stream:
                yield stream
        else:
            yield io.BytesIO(self.read(limits))

    def head(self, size: int = 8192) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def read(self, limits: Limits) -> bytes:
        """Return all the content, or raise `BadInput` if it is over a limit."""
        most = limits.file_mb * MB
        if self.size > most:
            raise over_limit(f"it is {self.size / MB:,.0f} MB", "file_mb", limits)
        if not self.is_gzip:
            with reading():
                if isinstance(self.place, Path):
                    return self.place.read_bytes()
                with self._member() as stream:
                    return stream.read(self.size + 1)  # A size that lies then expands no further.
        setting = "file_mb" if limits.file_mb <= limits.expanded_mb else "expanded_mb"
        with self.open() as stream, io.BytesIO() as content:
            while chunk := stream.read(MB):
                content.write(chunk)
                if content.tell() > getattr(limits, setting) * MB:
                    raise over_limit("it expands too far", setting, limits)
            return content.getvalue()

    def _member(self) -> IO[bytes]:
        assert not isinstance(self.place, Path)
        if isinstance(self.place[0], tarfile.TarFile):
            return cast(IO[bytes], self.place[0].extractfile(self.place[1]))
        archive, member = self.place
        if member.flag_bits & _ZIP_ENCRYPTED:
            raise BadInput("the zip needs a password. Unpack it, and add the folder")
        return archive.open(member)


@dataclass(slots=True)
class Folder:
    """The listing of a folder on disk or in an archive."""

    files: dict[str, File] = field(default_factory=dict)
    folders: dict[str, "Folder | Path"] = field(default_factory=dict)
    """Its subfolders by name. One on disk is a path, and is listed only when it is entered."""
    damage: str | None = None
    """Why an archive could not be listed to its end."""

    def add(self, path: str, size: int, place: Place) -> None:
        """Put an archive's member in its place in the tree. No name leads out of the tree."""
        *parents, name = path.replace("\\", "/").split("/")
        parents = [parent for parent in parents if parent not in ("", ".", "..")]
        if not name or is_litter(name) or any(map(is_litter, parents)):
            return
        folder = self
        for parent in parents:
            folder.folders.setdefault(parent, Folder())
            folder = folder.enter(parent)
        folder.files[name] = File(name, size, place)

    def enter(self, name: str) -> "Folder":
        """Return the listing of a subfolder."""
        child = self.folders[name]
        return list_folder(child) if isinstance(child, Path) else child


@contextmanager
def reading() -> Iterator[None]:
    """Turn what the system and the decompressors raise into a `BadInput` with a cause and a remedy."""
    try:
        yield
    except _DAMAGE as error:
        raise BadInput(f"the archive is cut short or damaged ({error}). Fetch it again") from error
    except NotImplementedError as error:
        raise BadInput(f"the zip is packed in a way that is not read ({error}). Unpack it first") from error
    except OSError as error:
        raise BadInput(f"it cannot be read ({error.strerror or error}). Check the path and permissions") from error


def over_limit(cause: str, setting: str, limits: Limits) -> BadInput:
    """Return the error for a file that is over the limit `setting`."""
    return BadInput(f"{cause}, and `limits.{setting}` is {getattr(limits, setting)}. Raise that setting, or split it")


def is_litter(name: str) -> bool:
    """Tell whether a name is that of a hidden file, or of one that an operating system leaves about."""
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def disk_file(path: Path) -> File:
    with reading():
        return File(path.name, path.stat().st_size, path)


def list_folder(path: Path) -> Folder:
    """List a folder on disk, without hidden files, devices or Typecase homes."""
    folder = Folder()
    with reading(), os.scandir(path) as entries:
        for entry in sorted(entries, key=lambda entry: entry.name):
            child = path / entry.name
            if is_litter(entry.name):
                continue
            if os.path.isdir(child):  # noqa: PTH112  These never raise, where pathlib's may.
                if not os.path.exists(child / HOME_MARKER):  # noqa: PTH110
                    folder.folders[entry.name] = child
            elif os.path.isfile(child):  # noqa: PTH113
                folder.files[entry.name] = File(entry.name, entry.stat().st_size, child)
            elif entry.is_symlink():
                folder.files[entry.name] = File(entry.name, 0, child)  # Reading it will say that it leads nowhere.
    return folder


def open_zip(file: File, limits: Limits, depth: int = 1) -> Folder:
    """Return a zip's tree. `depth` counts this archive and those around it."""
    if depth > limits.archive_depth:
        raise over_limit(f"archives are nested {depth} deep", "archive_depth", limits)
    if not file.size:
        raise BadInput("the file is empty. Fetch it again")
    with reading():
        if isinstance(file.place, Path) and not file.is_gzip:
            return _zip_on_disk(file.place, version_of(file.place), limits)
        return _tree(zipfile.ZipFile(io.BytesIO(file.read(limits))), limits)


def version_of(path: Path) -> tuple[int, ...]:
    """Return the key under which an open file may be cached.

    It holds the process's id, as a fork would share the file's position.
    """
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino, os.getpid()


@lru_cache(maxsize=1)
def _zip_on_disk(path: Path, version: tuple[int, ...], limits: Limits) -> Folder:
    # It is cached, so that a zip of many items is not listed again for each.
    return _tree(zipfile.ZipFile(path), limits)


def _tree(archive: zipfile.ZipFile, limits: Limits) -> Folder:
    members = archive.infolist()
    if len(members) > limits.archive_members:
        raise over_limit(f"the zip holds {len(members):,} files", "archive_members", limits)
    root = Folder()
    for member in sorted(members, key=lambda member: member.filename):
        root.add(member.filename, member.file_size, (archive, member))
    return root
