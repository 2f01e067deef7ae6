"""Writes the pages of the docs that come from declarations: `python -m orchestration.app.reference docs`."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from orchestration.pipelines import PIPELINES
from typecase.graph.steps import Step
from typecase.graph.tables import Column, Table, sql_type
from typecase.home.files import write_text
from typecase.home.settings_file import declared_settings
from typecase.home.views import REJECTS
from typecase.models import PROFILES, Job

_GENERATED = "<!-- `make docs` writes this page from the declarations in the code. Change those. -->"

_FILES = {"shard": "each shard", "bucket": "each range of hash buckets", "collection": "the collection"}

_TABLES_OPENING = """\
Each asset is a table of the same name. Query them with `typecase sql`, or open the home's `catalog.duckdb`.

Positions count from 0 within their parent. A column's origin is `source` (as the library's file has it),
`looked up` (from a catalogue record), `generated` (worked out by Typecase) or `experimental`. A column marked
"view" is not in the Parquet files: the table's view supplies it from offsets."""

_SETTINGS_OPENING = """\
Settings live in the home's `typecase.toml`, which the command line and the UI both read. Edit the file, or give
`--set` to `typecase books`, `typecase newspapers` or `typecase run`, which saves the value and keeps the file's
comments:

```
typecase run --set books.chunker=printed
```

```toml
[books]
chunker = "printed"
```

An unknown name or a wrong value stops the command with status 2, and nothing is saved. A model's name is saved
first and tried later, so one that cannot be had ends the run with status 1. A change recomputes the assets that read
the setting, and then whatever their new rows change.

A relative path to a model or to `ocr.tessdata` starts from the current directory in `--set`, and from the home in
`typecase.toml`. One inside the home is saved as `./models/crop-types`, and moves with it. Any other is saved as an
absolute path."""


def pages() -> dict[str, str]:
    """Return the text of each generated page, by file name."""
    parts = {"tables.md": _tables_page(), "settings.md": _settings_page()}
    return {name: "\n\n".join(page) + "\n" for name, page in parts.items()}


def _tables_page() -> Iterator[str]:
    yield from ("# Tables", _GENERATED, _TABLES_OPENING)
    tables = [*(step.table for step in _steps()), REJECTS]
    yield _markdown_table(
        ("Table", "Holds"), ((f"[`{table.name}`](#{table.name})", table.description) for table in tables)
    )
    for step in _steps():
        inputs = _names(table.name for table in step.inputs) or "the sources"
        yield from _table_section(step.table, f"One file for {_FILES[step.partitioned_by]}, made from {inputs}.")
    yield from _table_section(REJECTS, "A view of the other tables' footers.")


def _table_section(table: Table, provenance: str) -> Iterator[str]:
    yield f"## {table.name}"
    yield f"{table.description}\nKey: {_names(table.key)}. {provenance}"
    yield _markdown_table(("Column", "Type", "Origin", "Description"), map(_column_row, table.columns))


def _column_row(column: Column) -> tuple[str, ...]:
    choices = f" One of {_names(column.choices)}." if column.choices else ""
    return (
        f"`{column.name}`",
        f"`{sql_type(column.type)}`" + (" or null" if column.nullable else ""),
        column.origin + ("" if column.stored else ", view"),
        column.description + choices,
    )


def _settings_page() -> Iterator[str]:
    yield from ("# Settings", _GENERATED, _SETTINGS_OPENING)
    yield _markdown_table(
        ("Setting", "Default", "Values", "Description"),
        (
            (f"`{name}`", f"`{json.dumps(field.default)}`", _allowed(field), f"{field.description}{_readers(name)}")
            for name, field in declared_settings()
        ),
    )
    yield "## Profiles"
    yield "A model from the Hub is downloaded on first use. One that cannot be had is an error that names the setting."
    yield _markdown_table(
        ("Setting", *(f"`{profile}`" for profile in PROFILES)),
        ((f"`models.{job}`", *(f"`{models[job]}`" for models in PROFILES.values())) for job in get_args(Job)),
    )


def _allowed(field: FieldInfo) -> str:
    """Describe the values that a setting takes."""
    if get_origin(field.annotation) is Literal:
        return _names(get_args(field.annotation))
    least = next((rule.ge for rule in field.metadata if hasattr(rule, "ge")), None)
    kinds: dict[object, str] = {int: "integer", float: "number", bool: "`true`, `false`", str: "text"}
    return kinds[field.annotation] + ("" if least is None else f" from {least}")


def _readers(setting: str) -> str:
    readers = _names(step.name for step in _steps() if setting in step.settings)
    return f" Read by {readers}." if readers else ""


def _steps() -> list[Step]:
    return [step for pipeline in PIPELINES for step in pipeline.steps]


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _markdown_table(heads: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (heads, *rows)]
    return "\n".join((lines[0], "|---" * len(heads) + "|", *lines[1:]))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Usage: python -m orchestration.app.reference FOLDER")
    for file_name, text in pages().items():
        write_text(Path(sys.argv[1], file_name), text)
