"""Sources that lie inside a home, such as its downloads, follow it when it is moved."""

import json
import os
from pathlib import Path
from typing import Any

from typecase.home import Home
from typecase.home.files import write_text


def follow_home(home: Home) -> None:
    """Point the registries at the home's own copy of each source that is gone from a place where the home has been.

    A copy of a home goes on reading the original's sources for as long as they exist. The caller holds the lock.
    """
    file, here = home.path / "sources" / "places.json", str(home.path)
    places = json.loads(file.read_bytes()) if file.exists() else []
    still_used = [place for place in places if place != here and _follow(home, place)]
    if [*still_used, here] != places:
        write_text(file, json.dumps([*still_used, here]))


def _follow(home: Home, place: str) -> bool:
    """Repoint the sources that have left `place`, and tell whether the registries still name any there."""
    old, new, is_used = f"{place}{os.sep}", f"{home.path}{os.sep}", False
    spelling = json.dumps(old)[:-1]
    for file in sorted([*home.registry("books").glob("*.json"), *home.registry("newspapers").glob("*.json")]):
        if spelling in (text := file.read_text(encoding="utf-8")):
            stored = json.loads(text)
            if (followed := _followed(stored, old, new, has_moved=False)) != stored:
                write_text(file, text := json.dumps(followed))
            is_used |= spelling in text
    return is_used


def _followed(value: Any, old: str, new: str, *, has_moved: bool) -> Any:
    """Return the value with each record's paths moved from `old` to `new`, if its `source` has moved."""
    if isinstance(value, dict):
        if isinstance(source := value.get("source"), str):
            there = _rebased(source, old, new)
            has_moved = there != source and not Path(source).exists() and Path(there).exists()
        return {name: _followed(each, old, new, has_moved=has_moved) for name, each in value.items()}
    if isinstance(value, list):
        return [_followed(each, old, new, has_moved=has_moved) for each in value]
    return _rebased(value, old, new) if has_moved and isinstance(value, str) else value


def _rebased(path: str, old: str, new: str) -> str:
    return new + path.removeprefix(old) if path.startswith(old) else path
