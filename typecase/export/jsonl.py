"""Makes a folder of JSON Lines load in `datasets`, which takes the types from the card, or else from the first file."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl
import yaml  # type: ignore[import-untyped]

from typecase.export.dataset import Layout
from typecase.export.documents import render
from typecase.home.files import write_text

SUFFIX = ".jsonl"

# The `json` loader of `datasets` reads this much of the first file to learn the types.
_SAMPLED_BYTES = 10 << 20
# Without a card, `datasets` takes a file so named for a split of its own, and leaves the others out.
_NAMES_A_SPLIT = re.compile(r"(?<![^-._ 0-9])(train(ing)?|valid(ation)?|dev|val|test(ing)?|eval(uation)?)[-._ 0-9]")
_DTYPES: dict[object, str] = {
    pl.String: "string",
    pl.Boolean: "bool",
    pl.Int32: "int32",
    pl.Float32: "float64",
    pl.Float64: "float64",
    pl.Date: "date32",
}

_Place = tuple[str | None, ...]
"""The keys that lead to a value in a row. None stands for any item of a list."""


def jsonl_layout(pipeline: str) -> Layout:
    """Return the layout whose signature marks the card of a pipeline's JSON Lines."""
    return Layout(f"{pipeline} --format jsonl", (f"*{SUFFIX}",))


def names_a_split(files: Iterable[Path]) -> bool:
    """Tell whether `datasets` would misread any of these files' names, unless a card lists them."""
    return any(_NAMES_A_SPLIT.search(file.name.lower()) for file in files)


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


def typed_first_file(files: Iterable[Path]) -> tuple[Path, str] | None:
    """Return the first file with the text that lets it stand for the types of all, or None if it does already.

    JSON has no typed null. So where a key is null or an empty list throughout the first file, and a later file has a
    value for it, one line of the first is given a blank of that type: "", 0 or a list of one blank.
    """
    ordered = sorted((file for file in files if file.stat().st_size), key=str)
    if not ordered:
        return None
    with ordered[0].open("rb") as stream:
        sampled, rest = stream.readlines(_SAMPLED_BYTES - 1), stream.read()
    rows = list(map(json.loads, sampled))
    found = [list(_places(row)) for row in rows]
    typed = {place[:depth] for own in found for place, value in own for depth in _depths(place, value)}
    untyped = {place: line for line, own in enumerate(found) for place, _ in own if place not in typed}
    changed = set()
    for place, example in _examples(ordered, set(untyped)):
        _fill(rows[untyped[place]], place, _blank(example))
        changed.add(untyped[place])
    for line in changed:
        sampled[line] = (json.dumps(rows[line], ensure_ascii=False) + "\n").encode()
    return (ordered[0], b"".join([*sampled, rest]).decode()) if changed else None


def _places(value: Any, place: _Place = ()) -> Iterator[tuple[_Place, Any]]:
    """Yield every plain value in a row, and every empty list, with its place."""
    if isinstance(value, dict):
        for key, own in value.items():
            yield from _places(own, (*place, key))
    elif value and isinstance(value, list):
        for own in value:
            yield from _places(own, (*place, None))
    else:
        yield place, value


def _depths(place: _Place, value: Any) -> range:
    """Return the lengths of the starts of `place` whose type this value shows."""
    return range(len(place) + (value not in (None, [])))


def _examples(files: Sequence[Path], wanted: set[_Place]) -> Iterator[tuple[_Place, Any]]:
    """Yield the first value that the files have at each of the wanted places."""
    for file in files:
        with file.open("rb") as stream:
            for row in map(json.loads, stream if wanted else ()):
                for place in list(wanted):
                    values = (parent[place[-1]] for parent in _parents(row, place))
                    if (example := next((each for each in values if each not in (None, [])), None)) is not None:
                        wanted.remove(place)
                        yield place, example


def _parents(row: Any, place: _Place) -> list[Any]:
    """Return the objects in a row that hold the last key of `place`."""
    found = [row]
    for key in place[:-1]:
        found = [own for each in found if each for own in (each if key is None else [each.get(key)])]
    return [each for each in found if isinstance(each, dict) and place[-1] in each]


def _fill(row: Any, place: _Place, value: Any) -> None:
    _parents(row, place)[-1][place[-1]] = value


def _blank(example: Any) -> Any:
    if isinstance(example, dict):
        return {key: _blank(value) for key, value in example.items()}
    if isinstance(example, list):
        return list(map(_blank, example[:1]))
    return None if example is None else type(example)()
