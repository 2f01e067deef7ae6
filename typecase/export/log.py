"""What a home has exported, and how, so that a withdrawal can reach it."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from typecase.home import Home
from typecase.home.files import write_text
from typecase.home.storage import digest_of


@dataclass
class Export:
    """The log's entry for one export: its folder, its options and the files that it wrote."""

    pipeline: str
    folder: str
    """The export's folder. One inside the home is relative to the home, so that it moves with it."""
    style: str
    options: dict[str, Any] = field(default_factory=dict)
    written: list[str] = field(default_factory=list)
    """The `mark` of each file."""
    is_whole: bool = False
    """Whether the writing has finished. It is False from its start to its end."""
    is_outdated: bool = False
    """Whether a withdrawal has yet to reach it."""

    writer: str = ""
    """The path of the home that wrote it. Format 1 does not say, and marks no file's size outside a dataset."""

    lenders: list[str] = field(default_factory=list)
    """The `digest_of` the id of each item whose readings stand in the text of another."""

    def borrows_from(self, items: Iterable[str]) -> bool:
        """Tell whether it may hold a reading of any of these items in the text of another."""
        return not set(self.lenders).isdisjoint(map(digest_of, items))

    def is_of_original(self, home: Home) -> bool:
        """Tell whether it belongs to another home, of which this one is a copy."""
        return Path(self.folder).is_absolute() and is_another_home(home, self.writer)

    def out(self, home: Home) -> Path:
        """Return the export's folder as an absolute path."""
        return home.path / self.folder


def mark(file: Path, of: str | int) -> str:
    """Return a hash that identifies a file by its name and its item, or in a dataset its size. It gives no id away."""
    return digest_of([file.name, of])


def logged_exports(home: Home) -> Iterator[Export]:
    """Yield the home's exports, without those of the home that it was copied from."""
    logged = (Export(**json.loads(file.read_bytes())) for file in sorted(_log(home).glob("*.json")))
    return (export for export in logged if not export.is_of_original(home))


def is_another_home(home: Home, path: str) -> bool:
    """Tell whether a home other than this one exists at `path`."""
    return bool(path) and path != str(home.path) and Home(Path(path)).marker.exists()


def export_to(home: Home, pipeline: str, out: Path, style: str) -> Export:
    """Return the logged export of this pipeline and style to `out`, or a new entry if there is none."""
    out = out.resolve()
    export = Export(pipeline, str(out.relative_to(home.path) if out.is_relative_to(home.path) else out), style)
    return Export(**json.loads(file.read_bytes())) if (file := _file(home, export)).exists() else export


def log_export(home: Home, export: Export, written: Iterable[str] | None = None) -> None:
    """Save an export's entry. `written`, if given, replaces the marks of its files."""
    if written is not None:
        export.written = sorted(set(written))
    write_text(_file(home, export), json.dumps(asdict(export)))


def _log(home: Home) -> Path:
    return home.path / "sources" / "exported"


def _file(home: Home, export: Export) -> Path:
    return _log(home) / f"{digest_of([export.pipeline, export.folder, export.style])}.json"
