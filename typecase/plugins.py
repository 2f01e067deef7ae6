"""Loads what other installed packages add to Typecase through entry points."""

from importlib.metadata import entry_points
from traceback import walk_tb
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


def plugin_place(error: Exception, compute: str) -> str | None:
    """Return where a plugin's code caused an error in the step whose function is `compute`, or None if none did."""
    packages = {entry.module.partition(".")[0] for group in GROUPS for entry in entry_points(group=group)}
    # A function that returns the wrong rows has left the stack by the time that they are refused.
    places = [(compute.partition(":")[0], compute)]
    for frame, line in walk_tb(error.__traceback__):
        module = frame.f_globals.get("__name__", "")
        places.append((module, f"{module} line {line}"))
    return next((place for module, place in reversed(places) if module.partition(".")[0] in packages), None)


def plugin_fault(group: str, name: str, cause: str) -> BadSetting:
    """Return the error for a plugin that cannot be used."""
    return BadSetting(f"The plugin {name} of {group}: {cause}. Mend or uninstall its package.")
