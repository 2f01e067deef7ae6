"""The folder that holds a collection's tables, settings, Dagster instance and exports."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from typecase.errors import BadSetting
from typecase.home.files import write_text

FORMAT_VERSION = 2
"""The version of a home's format. Format 2 adds fields to footers and registries, and format 1 is read as it stands."""
DEFAULT_HOME = "typecase-home"
HOME_MARKER = "typecase-home.json"


@dataclass(frozen=True)
class Home:
    """The paths of the files and folders in a home."""

    path: Path

    @property
    def marker(self) -> Path:
        """Return the file that marks the folder as a home, and gives its format."""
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
        """Return the folder of the Dagster instance."""
        return self.path / "dagster"

    @property
    def page_readings(self) -> Path:
        """Return the folder that caches the OCR of books' pages."""
        return self.path / "ocr"

    @property
    def spill(self) -> Path:
        """Return the folder in which the runs' own DuckDB puts what does not fit in memory."""
        return self.path / "spill"

    def registry(self, pipeline: str) -> Path:
        """Return the folder that records a pipeline's items, and the shard of each."""
        return self.path / "sources" / pipeline


def home_at(path: str | Path | None = None) -> Home:
    """Return the home at `path`, else at `TYPECASE_HOME`, else the default one. It need not exist yet."""
    return Home(Path(path or os.environ.get("TYPECASE_HOME") or DEFAULT_HOME).expanduser().resolve())


def open_home(path: str | Path | None = None, *, create: bool = False) -> Home:
    """Return the home at `path`, having checked that this release can read it. With `create`, make it if need be."""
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
    """Record the current format. Call it before writing, so that an earlier release refuses the home.

    That release would otherwise misread it.
    """
    if home.marker.exists() and json.loads(home.marker.read_bytes())["format"] != FORMAT_VERSION:
        write_text(home.marker, json.dumps({"format": FORMAT_VERSION}) + "\n")
