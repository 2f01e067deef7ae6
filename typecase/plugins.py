"""Loads what other installed packages add to Typecase through entry points."""

from importlib.metadata import entry_points
from typing import TypeVar

from typecase.errors import BadSetting

BOOK_FORMATS, BOOK_STAGES, NEWSPAPER_STAGES = GROUPS = (
    "typecase.book_formats",
    "typecase.book_stages",
    "typecase.newspaper_stages",
)

Added = TypeVar("Added")


def plugins(group: str, kind: type[Added]) -> dict[str, Added]:
    """Return the objects of an entry point group by name. One that fails to load stops the command, and is named."""
    loaded = {}
    for entry in sorted(entry_points(group=group), key=lambda each: each.name):
        try:
            loaded[entry.name] = entry.load()
        except Exception as error:
            raise plugin_fault(group, entry.name, f"{entry.value} cannot be loaded ({error!r})") from error
        if not isinstance(loaded[entry.name], kind):
            raise plugin_fault(group, entry.name, f"{entry.value} is not a {kind.__name__}")
    return loaded


def plugin_fault(group: str, name: str, cause: str) -> BadSetting:
    """Return the error for a plugin that cannot be used."""
    return BadSetting(f"The plugin {name} of {group}: {cause}. Mend or uninstall its package.")
