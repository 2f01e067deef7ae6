"""A home's definitions, in the form in which Dagster hands a job to another process."""

from functools import lru_cache
from pathlib import Path

import dagster as dg
from dagster._core.code_pointer import CustomPointer, ModuleCodePointer
from dagster._core.definitions.reconstruct import ReconstructableRepository

from orchestration.graph import build_definitions
from typecase.home import Home
from typecase.settings_file import load_settings
from typecase.storage import digest_of


def current_repository(home: Home) -> ReconstructableRepository:
    """Built again when a setting changes. `orchestration.definitions` would stay as a worker first imported it."""
    settings = digest_of(load_settings(home.settings_file).model_dump(mode="json"))
    builder = ModuleCodePointer(__name__, definitions_at.__name__, working_directory=None)
    return ReconstructableRepository(CustomPointer(builder, [str(home.path), settings], []))


@lru_cache(maxsize=1)
def definitions_at(home: str, settings_digest: str) -> dg.Definitions:
    return build_definitions(Home(Path(home)))
