"""Writes the card that lets a folder of JSON Lines load in `datasets`.

JSON has no typed null. Without a card, `datasets` guesses the types from the first file alone, and fails on a key that
is null throughout that file and has a value in a later one.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl
import yaml  # type: ignore[import-untyped]

from typecase.export.dataset import Layout, jsonl_layout
from typecase.export.documents import render
from typecase.home.files import write_text

_DTYPES: dict[object, str] = {
    pl.String: "string",
    pl.Boolean: "bool",
    pl.Int32: "int32",
    pl.Float32: "float64",
    pl.Float64: "float64",
    pl.Date: "date32",
}


def jsonl_card(pipeline: str, title: str, schema: Mapping[str, Any], account: str = "") -> str:
    """Return a card that declares the type of every key. `account` is Markdown that says how the export was made."""
    layout = jsonl_layout(pipeline)
    header = {
        "configs": [{"config_name": "default", "data_files": [{"split": "train", "path": layout.data[0]}]}],
        "dataset_info": {"features": _features(schema)},
    }
    header_text = yaml.safe_dump(header, sort_keys=False)
    return render(__package__, "jsonl_card.txt", layout, header=header_text, title=title, account=account)


def write_card(path: Path, layout: Layout, text: str) -> bool:
    """Write a card, unless a file that this kind of export did not write has its name. Tell whether it was written."""
    if is_free := not path.exists() or layout.signed(path):
        write_text(path, text)
    return is_free


def _features(schema: Mapping[str, Any]) -> list[dict[str, Any]]:
    features = []
    for name, kind in schema.items():
        item = kind.inner if isinstance(kind, pl.List) else kind
        described = _features(item.to_schema()) if isinstance(item, pl.Struct) else _DTYPES[type(item)]
        features.append({"name": name, "list" if isinstance(kind, pl.List) else "dtype": described})
    return features
