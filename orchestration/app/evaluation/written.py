"""Remembers which items each page of differences shows, so that a withdrawal can delete it."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from orchestration.app.commands.report import file_digest
from orchestration.execution.progress import say
from typecase.export.log import is_another_home
from typecase.home import Home
from typecase.home.files import write_text
from typecase.wording import printable


class _Entry(TypedDict):
    items: list[str]
    digest: str
    home: str


def log_page(home: Home, page: Path, items: Collection[str]) -> None:
    """Record that the page at this absolute path shows these items."""
    place = str(page.relative_to(home.path) if page.is_relative_to(home.path) else page)
    entry = _Entry(items=sorted(items), digest=file_digest(page), home=str(home.path))
    with suppress(OSError):  # A home can be read without the right to write it.
        write_text(_log_file(home), json.dumps(_read_log(home) | {place: entry}))


def written_pages(home: Home) -> set[Path]:
    """Return the pages that are still as an evaluation wrote them."""
    pages = {(home.path / place).resolve(): entry["digest"] for place, entry in _read_log(home).items()}
    return {page for page, digest in pages.items() if file_digest(page) == digest}


def delete_pages_showing(home: Home, withdrawn: set[str]) -> None:
    """Delete each page that shows a withdrawn item. One that has been changed since is named, and left."""
    for place, entry in _read_log(home).items():
        page = home.path / place
        is_anothers = Path(place).is_absolute() and is_another_home(home, entry["home"])
        if withdrawn.isdisjoint(entry["items"]) or is_anothers or not page.is_file():
            continue
        if file_digest(page) == entry["digest"]:
            page.unlink()
            say(printable(f"Deleted {page}, which showed what was withdrawn. `typecase evaluate` writes it again."))
        else:
            say(printable(f"Not deleted, as it has been changed: {page}. It may show what was withdrawn."))


def _read_log(home: Home) -> dict[str, _Entry]:
    return dict(json.loads(_log_file(home).read_bytes())) if _log_file(home).exists() else {}


def _log_file(home: Home) -> Path:
    return home.path / "sources" / "evaluations.json"
