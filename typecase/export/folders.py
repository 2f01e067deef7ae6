"""Writes, measures and removes what an export gives one item: a file, or a folder of METS and ALTO.

A folder may come to hold files of the user's, such as the scans. Those are never counted or touched.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from typecase.home.files import UNFINISHED, replacing

METS_FILE = "mets.xml"
_PAGES, _PAGE_DIGITS = "alto", 8
_OWN_FILES = (METS_FILE, f"{_PAGES}/{'[0-9]' * _PAGE_DIGITS}.xml", f"**/.*{UNFINISHED}")

Content = str | bytes | Iterable[tuple[str, bytes]]
"""A file's text or bytes, or each file of a folder after its path within that folder."""


def page_file(page: int) -> str:
    """Return the path of a page's ALTO within its folder. Pages count from 0, and their files from 1."""
    return f"{_PAGES}/{page + 1:0{_PAGE_DIGITS}d}.xml"


def write_item(path: Path, content: Content) -> None:
    """Write an item in place of whatever an earlier export wrote for it."""
    if isinstance(content, str | bytes):
        with replacing(path) as scratch:
            scratch.write_bytes(content.encode() if isinstance(content, str) else content)
        return
    # The earlier pages go first, since they may hold what is now withheld.
    if path.is_dir():
        remove_item(path)
    for name, own in content:
        write_item(path / name, own)


def size_of(path: Path) -> int:
    """Return the number of bytes that the export has written for an item."""
    return sum(file.stat().st_size for file in _own_files(path))


def remove_item(path: Path) -> None:
    """Remove what the export has written for an item, and its folder if that leaves it empty."""
    for file in _own_files(path):
        file.unlink(missing_ok=True)
    for folder in (path / _PAGES, path):
        with suppress(OSError):
            folder.rmdir()


def is_written(path: Path) -> bool:
    """Tell whether there is any of an item's export at the path."""
    return any(file.exists() for file in _own_files(path))


def _own_files(path: Path) -> list[Path]:
    return [file for pattern in _OWN_FILES for file in sorted(path.glob(pattern))] if path.is_dir() else [path]
