"""Reading and changing a home's `typecase.toml`."""

import difflib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError
from pydantic.fields import FieldInfo
from tomlkit.exceptions import TOMLKitError

from typecase.errors import BadSetting
from typecase.files import write_text
from typecase.formats.plain import decode
from typecase.settings import Settings

_FILE = "_file"


def declared_settings() -> Iterator[tuple[str, FieldInfo]]:
    for section, values in Settings():
        for name, field in type(values).model_fields.items():
            yield f"{section}.{name}", field


def setting_value(settings: Settings, name: str) -> Any:
    section, key = name.split(".")
    return getattr(getattr(settings, section), key)


def load_settings(path: Path, assignments: Sequence[str] = ()) -> Settings:
    """The file's settings, with each `section.name=value` applied. Nothing is saved."""
    values = _document(path).unwrap()
    for saved in (each for each in values.values() if isinstance(each, dict)):
        saved |= {key: _located(key, value, path.parent) for key, value in saved.items()}
    for name, value in map(_assignment, assignments):
        section, key = name.split(".")
        if isinstance(values.setdefault(section, {}), dict):
            values[section][key] = _located(key, value, Path.cwd())
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        given = {_assignment(text)[0] for text in assignments}
        faults = []
        for fault in error.errors():
            name = ".".join(map(str, fault["loc"]))
            cause = _unknown(name) if fault["type"] == "extra_forbidden" else f"{name} is {fault['input']!r}. "
            remedy = "" if fault["type"] == "extra_forbidden" else f"{fault['msg']}."
            faults.append(f"{'--set' if name in given else path}: {cause}{remedy}")
        raise BadSetting("\n".join(faults)) from error


def save_settings(path: Path, assignments: Sequence[str]) -> None:
    """Save the assignments, keeping the rest of the file and its comments."""
    settings, document = load_settings(path, assignments), _document(path)
    for name, _ in map(_assignment, assignments):
        section, key = name.split(".")
        value = setting_value(settings, name)
        # A file inside the home moves with it.
        if key.endswith(_FILE) and Path(value).is_relative_to(path.parent):
            value = Path(value).relative_to(path.parent).as_posix()
        document.setdefault(section, tomlkit.table())[key] = value
    if assignments:
        write_text(path, tomlkit.dumps(document))


def _located(key: str, value: object, folder: Path) -> object:
    is_path = key.endswith(_FILE) and isinstance(value, str) and value
    return str((folder / Path(str(value)).expanduser()).resolve()) if is_path else value


def _document(path: Path) -> tomlkit.TOMLDocument:
    if not path.exists():
        return tomlkit.document()
    text, _ = decode(path.read_bytes())
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise BadSetting(f"{path} is not valid TOML: {error}. Mend that line.") from error


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise BadSetting(f"--set {text}: write it as section.name=value, such as books.shard_size=100.")
    if name not in dict(declared_settings()):
        raise BadSetting(f"--set: {_unknown(name)}")
    return name, value


def _unknown(name: str) -> str:
    known = list(dict(declared_settings()))
    close = difflib.get_close_matches(name.lower(), known, n=1)
    remedy = f"Did you mean {close[0]}?" if close else f"The settings are {', '.join(known)}."
    return f"there is no setting {name}. {remedy}"
