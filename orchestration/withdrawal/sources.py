"""What `typecase withdraw` does, and what it says."""

from collections.abc import Sequence


def withdraw(home_path: str | None, names: Sequence[str], *, workers: int | None = None, undo: bool = False) -> None:
    """Take the named sources out of every table and export, or with `undo` let them in again. Takes the home's lock."""
    raise NotImplementedError
