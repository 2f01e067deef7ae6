"""The revision of each Hub model that a home uses. A new commit to a model's repository changes nothing until asked."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from typecase.errors import BadSetting
from typecase.home.files import write_text

PINS, _UNPINNED = "models.json", "unpinned"
_IDENTITY = re.compile(r"(\w[\w.-]*/\w[\w.-]*)@([0-9a-f]{40})")


def pinned_revision(home: Path, name: str, latest: Callable[[], str]) -> str:
    """Return the commit that the home uses for a model. The first use pins the `latest`."""
    if revision := _pins(home).get(name):
        return revision
    revision = latest()
    # A home can be read without the right to write it.
    with suppress(OSError), FileLock(home / f".{PINS}.lock"):
        pins = _pins(home)
        revision = pins.get(name) or revision
        write_text(home / PINS, json.dumps(pins | {name: revision}, indent=1) + "\n")
    return revision


def unpin_all(home: Path) -> None:
    """Let the next use of each model take its latest revision."""
    write_text(home / PINS, json.dumps({_UNPINNED: datetime.now(UTC).isoformat()}) + "\n")


def last_unpinned(home: Path) -> str:
    """Return when the pins were last moved. With a model's name, that stands for its revision."""
    return _pins(home).get(_UNPINNED, "") if (home / PINS).exists() else ""


def _pins(home: Path) -> dict[str, str]:
    try:
        return dict(json.loads((home / PINS).read_bytes()))
    except FileNotFoundError:
        return _revisions_in_tables(home)
    except (ValueError, TypeError) as error:
        raise BadSetting(
            f"{home / PINS} is damaged ({error}). Delete it, and the tables' revisions are used."
        ) from error


def _revisions_in_tables(home: Path) -> dict[str, str]:
    """Return the revisions that made the home's tables, which stand in for the pins that a home of format 1 lacks."""
    from typecase.home.storage import read_manifest

    revisions: dict[str, str] = {}
    for file in filter(None, (max(folder.glob("*.parquet"), default=None) for folder in home.glob("tables/*"))):
        with file.open("rb") as stream:
            if manifest := read_manifest(stream):
                revisions |= dict(_IDENTITY.findall(manifest.recipe.get("model", "")))
    return revisions
