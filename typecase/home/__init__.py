"""The folder that holds a collection's tables, settings, Dagster instance and exports."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from typecase.errors import BadSetting
from typecase.home.files import write_text

FORMAT_VERSION = 2
"""Format 2 adds fields to the footers and the registries. A home of format 1 is read as it stands."""
DEFAULT_HOME = "typecase-home"
HOME_MARKER = "typecase-home.json"


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def marker(self) -> Path:
        return self.path / HOME_MARKER

    @property
    def settings_file(self) -> Path:
        return self.path / "typecase.toml"

    @property
    def database(self) -> Path:
        return self.path / "catalog.duckdb"

    @property
    def tables(self) -> Path:
        return self.path / "tables"

    @property
    def instance(self) -> Path:
        return self.path / "dagster"

    @property
    def page_readings(self) -> Path:
        return self.path / "ocr"

    def registry(self, pipeline: str) -> Path:
        return self.path / "sources" / pipeline


def home_at(path: str | Path | None = None) -> Home:
    """The home at `path`, else at `TYPECASE_HOME`, else the default one. It need not exist yet."""
    return Home(Path(path or os.environ.get("TYPECASE_HOME") or DEFAULT_HOME).expanduser().resolve())


def open_home(path: str | Path | None = None, *, create: bool = False) -> Home:
    """A home whose format this release can read."""
    home = home_at(path)
    if not home.marker.exists():
        if home.path.is_file():
            raise BadSetting(f"{home.path} is a file. Give --home a folder.")
        if not create:
            raise BadSetting(
                f"{home.path} is not a Typecase home. Name one with --home, "
                "or make one with `typecase books PATH` or `typecase newspapers PATH`."
            )
        write_text(home.marker, json.dumps({"format": FORMAT_VERSION}) + "\n")
    try:
        version = int(json.loads(home.marker.read_bytes())["format"])
    except (ValueError, KeyError, TypeError) as error:
        raise BadSetting(f"{home.marker} is damaged ({error}). Restore it from a backup.") from error
    if version > FORMAT_VERSION:
        raise BadSetting(
            f"{home.path} has format {version}, and this Typecase reads up to {FORMAT_VERSION}. Upgrade Typecase."
        )
    return home


def mark_as_current(home: Home) -> None:
    """Call it before writing, so that an earlier release refuses the home and does not misread it."""
    if home.marker.exists() and json.loads(home.marker.read_bytes())["format"] != FORMAT_VERSION:
        write_text(home.marker, json.dumps({"format": FORMAT_VERSION}) + "\n")
