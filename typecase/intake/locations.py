"""Where a file lies, on disk or inside archives, in a form that can be stored and opened again."""

import re
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path

from typecase.errors import BadInput
from typecase.formats.archives import open_archive
from typecase.formats.files import File, Folder, disk_file
from typecase.home.settings import Limits

ARCHIVE_ENDING = re.compile(r"\.(?:zip|tgz|tar(?:\.gz)?)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Location:
    """The place of a file or folder, which may lie inside archives."""

    path: str
    """The file or folder on disk."""
    inside: tuple[str, ...] = ()
    """Where `path` is an archive, the names that lead on through its folders and archives."""

    @property
    def name(self) -> str:
        return self.inside[-1] if self.inside else Path(self.path).name

    @property
    def address(self) -> str:
        """Return its whole path, leading on into any archive."""
        return "/".join((self.path, *self.inside))

    @property
    def short(self) -> str:
        """Return its address from the name of the file on disk onwards, for use in messages."""
        return "/".join((Path(self.path).name, *self.inside))


def is_under(source: str, roots: Set[Path]) -> bool:
    """Tell whether a path is one of `roots`, or lies inside one."""
    path = Path(source)
    return not roots.isdisjoint((path, *path.parents))


def open_file(location: Location, limits: Limits) -> File:
    """Return the file at a location, opening each archive on the way."""
    file, depth = disk_file(Path(location.path)), 0
    folder: Folder | None = None
    for name in location.inside:
        if folder is None:
            depth += 1
            folder = open_archive(file, limits, depth)
        if name in folder.folders:
            folder = folder.enter(name)
        elif name in folder.files:
            file, folder = folder.files[name], None
        else:
            raise BadInput("the archive no longer holds it. Add the archive again")
    return file
