"""The dataset's folder: Parquet files, a card and the reader."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from ib_assets.export.card import SIGNATURE, Contents, Provenance, dataset_card
from ib_assets.export.markup import dataset_row
from ib_assets.export.tables import DATASET_COLUMNS
from ib_assets.export.volume import CleanVolume
from typecase import reader
from typecase.errors import BadSetting
from typecase.files import UNFINISHED, publish, unfinished_name, write_text

CARD, READER, DATA_FILES = "README.md", "reader.py", "data/train-*.parquet"

# The writer holds a row group several times over, and so does whoever streams it.
_ROW_GROUP_CHARACTERS = 16 << 20
_ARROW_TYPES = {pl.String: pa.string(), pl.Int32: pa.int32(), pl.Int64: pa.int64(), pl.Float64: pa.float64()}


def check_folder(out: Path) -> None:
    """A dataset's files have common names, so only those of an earlier export may be replaced."""
    if (out / CARD).is_file() and SIGNATURE.encode() in (out / CARD).read_bytes():
        return
    for path in (out / CARD, out / READER, *out.glob(DATA_FILES)):
        if path.exists():
            raise BadSetting(
                f"{path} is not from a Typecase export, and would be lost. Move it, or name another folder."
            )


def write_dataset(out: Path, volumes: Iterable[tuple[str, CleanVolume]], provenance: Provenance) -> None:
    """One file for each shard. An earlier export stays whole until every new file is ready."""
    for leftover in out.glob(f"data/.*{UNFINISHED}"):
        leftover.unlink()
    contents, ready = Contents(), []
    with ExitStack() as cleanup:
        for _, shard in groupby(volumes, itemgetter(0)):
            ready.append(unfinished_name(out / DATA_FILES))
            cleanup.callback(ready[-1].unlink, missing_ok=True)
            _write_file(ready[-1], (dataset_row(contents.count(volume)) for _, volume in shard))
        write_text(out / CARD, dataset_card(contents, provenance, DATA_FILES))
        write_text(out / READER, Path(reader.__file__).read_text(encoding="utf-8"))
        # The old files go first: stopped here, the folder lacks files by their names, and holds nothing withheld.
        for old in list(out.glob(DATA_FILES)):
            old.unlink()
        for number, file in enumerate(ready):
            publish(file, out / DATA_FILES.replace("*", f"{number:05d}-of-{len(ready):05d}"))


def _write_file(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    schema = pa.schema([(column.name, _arrow_type(column.type)) for column in DATASET_COLUMNS])
    with (
        path.open("wb") as file,
        pq.ParquetWriter(
            file, schema, compression="snappy", write_page_index=True, use_content_defined_chunking=True
        ) as writer,
    ):
        for group in _row_groups(rows):
            writer.write_table(pa.Table.from_pylist(group, schema))


def _row_groups(rows: Iterable[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    group: list[dict[str, Any]] = []
    size = 0
    for row in rows:
        group.append(row)
        size += sum(len(value) for value in row.values() if isinstance(value, str))
        if size >= _ROW_GROUP_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _arrow_type(kind: Any) -> Any:
    """Polars would give large strings and large lists, which the published files do not have."""
    if isinstance(kind, pl.List):
        return pa.list_(_arrow_type(kind.inner))
    if isinstance(kind, pl.Struct):
        return pa.struct([(field.name, _arrow_type(field.dtype)) for field in kind.fields])
    return _ARROW_TYPES[type(kind)]
