"""Keeps exports apart from sources: none overwrites one, and none is later taken for one."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from typecase.errors import BadSetting
from typecase.home import Home
from typecase.home.files import write_text


def export_folders(home: Home) -> set[Path]:
    """Return the folders outside the home that it has exported to, in which no sources are looked for."""
    return set(map(Path, json.loads(_record(home).read_bytes()))) if _record(home).exists() else set()


def holds_exports(home: Home, out: Path) -> bool:
    """Tell whether `out` is in the home or has been exported to, so that files named for items are the home's own."""
    return out.resolve().is_relative_to(home.path) or out.resolve() in export_folders(home)


def claim_folder(home: Home, out: Path, sources: Iterable[str]) -> None:
    """Record `out` as a folder of exports, or raise `BadSetting` if an export there could overwrite a source."""
    out, holds_sources = out.resolve(), False
    for source in map(Path, sources):
        if out in (source, source.parent):
            raise BadSetting(f"{out} holds the source {source.name}, which an export could overwrite. Name another.")
        holds_sources |= out in source.parents
    if not holds_sources and not out.is_relative_to(home.path):
        with suppress(OSError):  # A home that is only read can still be exported, and gains no sources.
            write_text(_record(home), json.dumps(sorted(map(str, export_folders(home) | {out}))))


def _record(home: Home) -> Path:
    return home.path / "sources" / "exports.json"
