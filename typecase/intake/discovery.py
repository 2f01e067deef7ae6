"""The walk through the user's paths, on which each pipeline builds its discovery of volumes or issues."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Generic, TypeVar

from typecase.errors import BadInput
from typecase.formats.files import Folder, list_folder
from typecase.home import HOME_MARKER
from typecase.home.settings import Limits
from typecase.intake.locations import Location

Found = TypeVar("Found")

_MAX_FOLDER_DEPTH = 100


@dataclass(frozen=True, slots=True)
class Node:
    """A file or folder that the walk has reached, on disk or inside archives."""

    path: Path
    """The last path on disk on the way to it."""
    inside: tuple[str, ...] = ()
    """The names that lead on from `path` through archives."""
    depth: int = 0
    """The number of archives entered."""

    def child(self, name: str) -> "Node":
        return replace(self, inside=(*self.inside, name)) if self.depth else Node(self.path / name)

    @property
    def name(self) -> str:
        return self.inside[-1] if self.inside else self.path.name

    @property
    def location(self) -> Location:
        return Location(str(self.path), self.inside)

    @property
    def address(self) -> str:
        return self.location.address

    def route(self, source: Path) -> tuple[str, ...]:
        """Return the names that lead here from the folder that holds `source`."""
        return (*self.path.relative_to(source.parent).parts, *self.inside)


@dataclass
class Walk(ABC, Generic[Found]):
    """Visits each folder once, however it is linked. A subclass says which items a folder or some files hold."""

    limits: Limits
    exports: Collection[Path] = ()
    """Folders that this home was exported to, which are entered only when the user names them."""
    notes: list[str] = field(default_factory=list, init=False)
    """Messages for the user."""
    skipped: list[str] = field(default_factory=list, init=False)
    """The addresses of the files and folders that were not used."""
    _entered: set[Path] = field(default_factory=set, init=False)

    def find(self, paths: Sequence[Path]) -> Iterator[Found]:
        """Yield the items in the folders that the user named, then those of the files."""
        files_by_folder: dict[Path, list[Path]] = defaultdict(list)
        given = set(paths)
        self.exports = set(self.exports) - given
        for path in paths:
            if not given.isdisjoint(path.parents):
                continue
            if not path.is_dir():
                files_by_folder[path.parent].append(path)
            elif (path / HOME_MARKER).exists():
                self.notes.append(f"{path} is a Typecase home, and was skipped.")
            elif not self._has_entered(path):
                yield from self._named_folder(path)
        for parent, files in files_by_folder.items():
            yield from self._named_files(parent, files)

    @abstractmethod
    def _named_folder(self, path: Path) -> Iterable[Found]:
        """Return the items in a folder that the user named."""

    @abstractmethod
    def _named_files(self, parent: Path, paths: list[Path]) -> Iterable[Found]:
        """Return the items that some files of one folder stand for."""

    def _has_entered(self, path: Path) -> bool:
        return path.resolve() in self._entered

    def _list_once(self, node: Node, folder: Folder | Path) -> Folder | None:
        """Return a folder's listing, or None for a folder on disk that has been entered before."""
        if len(node.inside) > _MAX_FOLDER_DEPTH:
            raise BadInput(f"folders are nested over {_MAX_FOLDER_DEPTH} deep. Unpack it")
        if not isinstance(folder, Path):
            return folder
        if self._has_entered(folder):
            return None
        self._entered.add(folder.resolve())
        return list_folder(folder)

    def _skips_export(self, path: Path) -> bool:
        """Tell whether a folder is skipped as an export, and if so leave a note for the user."""
        if is_export := path in self.exports:
            self.notes.append(f"{path} holds an export, and was skipped. To add it, name it.")
        return is_export
