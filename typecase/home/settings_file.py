"""Reads and changes a home's `typecase.toml`."""

import difflib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, get_args

import tomlkit
from pydantic import ValidationError
from pydantic.fields import FieldInfo
from tomlkit.exceptions import TOMLKitError

from typecase.errors import BadSetting
from typecase.formats.decoding import decode_lines
from typecase.home import HOME_MARKER
from typecase.home.files import write_text
from typecase.home.settings import Settings
from typecase.models import BUILT_IN, Job

_PATH_SUFFIXES = ("_file", "_inbox")
_MAY_BE_PATHS = {"ocr.tessdata", *(f"models.{job}" for job in get_args(Job))}
_NEVER_PATHS = {"", "none", *BUILT_IN.values()}
# What stands before each model in `models.entities`, as in `deu=NAME, fra=NAME`.
_LANGUAGE_LABEL = re.compile(r"((?:^|\s*[,;]\s*)[\w-]+\s*=\s*)")


def declared_settings() -> Iterator[tuple[str, FieldInfo]]:
    """Yield the name of every setting, as `section.name`, with its Pydantic field."""
    for section, values in Settings():
        for name, field in type(values).model_fields.items():
            yield f"{section}.{name}", field


def setting_value(settings: Settings, name: str) -> Any:
    section, key = name.split(".")
    return getattr(getattr(settings, section), key)


def load_settings(path: Path, assignments: Sequence[str] = ()) -> Settings:
    """Return the file's settings, with each `section.name=value` applied. Nothing is saved."""
    values = _document(path).unwrap()
    for section, saved in values.items():
        if isinstance(saved, dict):
            saved |= {key: _located(f"{section}.{key}", value, path.parent) for key, value in saved.items()}
    for name, value in map(_assignment, assignments):
        section, key = name.split(".")
        if isinstance(values.setdefault(section, {}), dict):
            values[section][key] = _located(name, value, Path.cwd())
    try:
        settings = Settings.model_validate({"models": {}} | values)
    except ValidationError as error:
        given = {_assignment(text)[0] for text in assignments}
        faults = []
        for fault in error.errors():
            name = ".".join(map(str, fault["loc"]))
            cause = (
                _unknown_setting_message(name)
                if fault["type"] == "extra_forbidden"
                else f"{name} is {fault['input']!r}. "
            )
            remedy = "" if fault["type"] == "extra_forbidden" else f"{fault['msg']}."
            faults.append(f"{'--set' if name in given else path}: {cause}{remedy}")
        raise BadSetting("\n".join(faults)) from error
    if (path.parent / HOME_MARKER).exists():
        settings.models.belong_to(path.parent)
    return settings


def save_settings(path: Path, assignments: Sequence[str]) -> None:
    """Save the assignments, keeping the rest of the file and its comments."""
    settings, document = load_settings(path, assignments), _document(path)
    for name, _ in map(_assignment, assignments):
        section, key = name.split(".")
        document.setdefault(section, tomlkit.table())[key] = _portable(name, setting_value(settings, name), path.parent)
    if assignments:
        write_text(path, tomlkit.dumps(document))


def _located(name: str, value: object, folder: Path) -> object:
    """Return a setting's value with every relative path made absolute, starting from `folder`."""

    def absolute(text: str) -> str:
        if name.endswith(_PATH_SUFFIXES):
            return str((folder / Path(text).expanduser()).resolve())
        # A Hub name has the form of a relative path, so only what exists, or opens with a dot, is taken for one.
        is_path = text.startswith(".") or os.path.exists(folder / text)  # noqa: PTH110 Path.exists can raise.
        return str((folder / text).resolve()) if is_path and not Path(text).is_absolute() else text

    try:
        return _with_paths(name, value, absolute)
    except (ValueError, RuntimeError) as error:
        raise BadSetting(f"{name} is {value!r}, which is no path ({error}). Write the path in full.") from error


def _portable(name: str, value: object, home: Path) -> object:
    """Return a setting's value with paths inside the home made relative to it, so that they move with it."""

    def from_home(text: str) -> str:
        if not Path(text).is_relative_to(home.resolve()):
            return text
        return ("" if name.endswith(_PATH_SUFFIXES) else "./") + Path(text).relative_to(home.resolve()).as_posix()

    return _with_paths(name, value, from_home)


def _with_paths(name: str, value: object, changed: Callable[[str], str]) -> object:
    """Return the value with `changed` applied to each part of it that may be a path."""
    if not value or not isinstance(value, str):
        return value
    if name not in _MAY_BE_PATHS:
        return changed(value) if name.endswith(_PATH_SUFFIXES) else value
    parts = _LANGUAGE_LABEL.split(value) if name == "models.entities" else [value]
    parts[::2] = [part if part in _NEVER_PATHS else changed(part) for part in parts[::2]]
    return "".join(parts)


def _document(path: Path) -> tomlkit.TOMLDocument:
    if not path.exists():
        return tomlkit.document()
    try:
        return tomlkit.parse(decode_lines(path.read_bytes()))
    except TOMLKitError as error:
        raise BadSetting(f"{path} is not valid TOML: {error}. Mend that line.") from error


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise BadSetting(f"--set {text}: write it as section.name=value, such as books.shard_size=100.")
    if name not in dict(declared_settings()):
        raise BadSetting(f"--set: {_unknown_setting_message(name)}")
    return name, value


def _unknown_setting_message(name: str) -> str:
    known = list(dict(declared_settings()))
    close = difflib.get_close_matches(name.lower(), known, n=1)
    remedy = f"Did you mean {close[0]}?" if close else f"The settings are {', '.join(known)}."
    return f"there is no setting {name}. {remedy}"
