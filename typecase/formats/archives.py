"""Opens a zip or a tar as a tree of folders."""

import io
import tarfile
from functools import lru_cache
from pathlib import Path
from typing import IO

from typecase.errors import BadInput
from typecase.formats.files import MB, File, Folder, open_zip, over_limit, reading, version_of
from typecase.home.settings import Limits

_GZIP_MAGIC = b"\x1f\x8b"


def open_archive(file: File, limits: Limits, depth: int = 1) -> Folder:
    """Return the tree of a zip or a tar. `depth` counts this archive and those around it."""
    if file.name.lower().endswith(".zip"):
        return open_zip(file, limits, depth)
    if depth > limits.archive_depth:
        raise over_limit(f"archives are nested {depth} deep", "archive_depth", limits)
    if not file.size:
        raise BadInput("the file is empty. Fetch it again")
    with reading():
        if isinstance(file.place, Path):
            return _tar_on_disk(file.place, version_of(file.place), limits)
        return _tar_tree(io.BytesIO(file.read(limits)), limits)


@lru_cache(maxsize=1)
def _tar_on_disk(path: Path, version: tuple[int, ...], limits: Limits) -> Folder:
    # It is cached, because listing a gzipped tar means unpacking all of it.
    return _tar_tree(path.open("rb"), limits)


def _tar_tree(stream: IO[bytes], limits: Limits) -> Folder:
    """List a tar. One that is damaged gives the files before the damage, and the cause in `Folder.damage`."""
    is_packed = stream.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
    stream.seek(0)
    if is_packed:
        from indexed_gzip import IndexedGzipFile  # type: ignore[import-untyped]

        # With the standard gzip, each step backwards unpacks the archive again from its start.
        stream = IndexedGzipFile(fileobj=stream, spacing=4 * MB, buffer_size=64 * 1024)
    root, count, end = Folder(), 0, 0
    try:
        archive = tarfile.TarFile(fileobj=stream)
        for member in archive:
            count, end = count + 1, archive.offset
            if count > limits.archive_members:
                raise over_limit("the archive holds too many files", "archive_members", limits)
            if is_packed and end > limits.expanded_mb * MB:
                raise over_limit("it expands too far", "expanded_mb", limits)
            if member.isfile():
                root.add(member.name, member.size, (archive, member))
        # The standard library takes a header that is cut short for the end of the archive.
        stream.seek(end)
        if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise EOFError("its end is missing")
    except (tarfile.TarError, OSError, EOFError) as error:
        root.damage = f"the archive is cut short or damaged ({error}). Fetch it again"
    return root
