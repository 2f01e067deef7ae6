"""Checks that the installation works, by using each part of it."""

import importlib
import os
import shutil
import sys
from collections.abc import Callable
from functools import partial
from importlib.metadata import requires, version
from importlib.util import find_spec

from typecase.errors import MachineFault, TypecaseError
from typecase.home import home_at, open_home

_LEAST_FREE_GB = 1


def examine(path: str | None) -> bool:
    """Run every check, print a line for each, and tell whether all have passed."""
    checks: dict[str, Callable[[], str]] = {
        "libraries": _libraries,
        "DuckDB": _duckdb,
        "cleaning": _cleaning,
        "counting": _counting,
        "Tesseract": partial(_tesseract, path),
        "graph": partial(_graph, path),
        "home": partial(_home, path),
        "models": partial(_models, path),
    }
    healthy = True
    for name, check in checks.items():
        try:
            print(f"ok    {name:10} {check()}")
        except TypecaseError as error:
            healthy = False
            print(f"FAIL  {name:10} {error}")
        except Exception as error:  # A broken library can raise anything, and the other checks should still run.
            healthy = False
            print(f"FAIL  {name:10} {type(error).__name__}: {error}. Install Typecase again.")
    return healthy


def _libraries() -> str:
    from packaging.requirements import Requirement

    needed = [need for need in map(Requirement, requires("typecase") or ()) if not need.marker]
    for need in needed:
        if not need.specifier.contains(version(need.name), prereleases=True):
            raise MachineFault(f"{need.name} is {version(need.name)}, and {need} is needed. Install Typecase again.")
    neural = "with" if all(map(find_spec, ("torch", "wtpsplit", "model2vec"))) else "without"
    return f"Python {sys.version.split()[0]}, {len(needed)} libraries, {neural} the neural extra"


def _duckdb() -> str:
    from typecase.home.database import scratch_database

    with scratch_database() as connection:
        connection.execute("load parquet; load json")
    return f"{version('duckdb')}, with Parquet and JSON"


def _cleaning() -> str:
    from ib_assets.endmatter.classifier import classify_pages
    from typecase.text.simhash import simhashes

    importlib.import_module("ib_assets.text.rows")
    pages = ["The compositor took each letter from its box in the case."]
    classify_pages(pages)
    simhashes(pages)
    return "the compiled code and the page classifier run"


def _counting() -> str:
    from typecase.text.counts import count_text
    from typecase.text.language import detect_language

    text = "The compositor took each letter from its box in the case."
    count_text(text)
    detect_language(text)
    return "the o200k_base tokenizer, ICU's word breaker and the language detector run"


def _tesseract(path: str | None) -> str:
    from typecase.home.settings_file import load_settings
    from typecase.ocr import tessdata

    importlib.import_module("typecase.ocr.pages")
    setting = load_settings(home_at(path).settings_file).ocr.tessdata
    if not (installed := tessdata.languages(setting)):
        tessdata.roman_data("eng", setting)  # Its error names the package.
    return f"tesserocr {version('tesserocr')}, with {', '.join(installed)} in {tessdata.data_folder(setting)}"


def _graph(path: str | None) -> str:
    import dagster as dg

    from orchestration.graph import build_definitions

    definitions = build_definitions(home_at(path))
    dg.Definitions.validate_loadable(definitions)
    return f"{len(definitions.resolve_all_asset_keys())} assets load in Dagster {version('dagster')}"


def _home(path: str | None) -> str:
    home = home_at(path)
    made = home.marker.exists() and open_home(path)
    existing = next(folder for folder in (home.path, *home.path.parents) if folder.exists())
    free = shutil.disk_usage(existing).free / 1e9
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise MachineFault(f"{existing} is not a folder that you can write to. Choose another --home.")
    if free < _LEAST_FREE_GB:
        raise MachineFault(f"{existing} has {free:.1f} GB free. Free some space, or choose another --home.")
    return f"{home.path}{'' if made else ' (not made yet)'}, {free:.0f} GB free"


def _models(path: str | None) -> str:
    from newspaper_assets.ocr.tables import TESSERACT_OCR
    from orchestration.pipelines import PIPELINES
    from typecase.home.settings_file import load_settings

    settings = load_settings(home_at(path).settings_file)
    # Tesseract has a check of its own.
    steps = [step for pipeline in PIPELINES for step in pipeline.steps if step.table is not TESSERACT_OCR]
    return "".join(f"\n{'':8}{step.name}: {step.model(settings)}" for step in steps if step.model)
