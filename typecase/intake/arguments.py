"""Checks what the user names when adding sources to either pipeline."""

import os
from collections.abc import Sequence
from pathlib import Path

from typecase.errors import BadSetting
from typecase.text.language import language_code


def checked_paths(paths: Sequence[Path]) -> list[Path]:
    """Return the paths as absolute ones, each once. Raise `BadSetting` for one that does not exist."""
    for path in paths:
        if not os.path.isfile(path) and not os.path.isdir(path):  # noqa: PTH112, PTH113  These never raise.
            raise BadSetting(f"{path} does not exist, or is no file or folder. Check the path.")
    # A linked file keeps its own name and neighbours, as it does when its folder is added.
    return list(dict.fromkeys(path.resolve() if path.is_dir() else path.parent.resolve() / path.name for path in paths))


def checked_language(language: str | None) -> str | None:
    """Return the ISO 639-3 code of the language that the user gave, if any. Raise `BadSetting` for a wrong one."""
    code = language_code(language) if language else None
    if language is not None and not code:
        raise BadSetting(f"{language!r} is not a language. Give an ISO 639 code, such as `eng` or `de`.")
    return code
