"""Writes rows as Parquet with the plain Arrow types of the published datasets."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from typecase.graph.tables import Column

Row = dict[str, Any]

_ARROW_TYPES = {
    pl.String: pa.string(),
    pl.Binary: pa.binary(),
    pl.Boolean: pa.bool_(),
    pl.Int32: pa.int32(),
    pl.Int64: pa.int64(),
    pl.Float32: pa.float32(),
    pl.Float64: pa.float64(),
}


def write_parquet(
    path: Path,
    columns: Sequence[Column],
    row_groups: Iterable[list[Row]],
    metadata: Mapping[str, str] | None = None,
    **options: object,
) -> None:
    """Write groups of rows to a Parquet file in which every column is nullable. `options` go to Arrow's writer."""
    schema = pa.schema([(column.name, arrow_type(column.type)) for column in columns], metadata)
    with path.open("wb") as file, pq.ParquetWriter(file, schema, write_page_index=True, **options) as writer:
        for group in row_groups:
            writer.write_table(pa.Table.from_pylist(group, schema))


def groups_by_text(rows: Iterable[Row], characters: int) -> Iterator[list[Row]]:
    """Yield the rows in groups, each closed once its text reaches that many characters."""
    group: list[Row] = []
    size = 0
    for row in rows:
        group.append(row)
        size += sum(len(value) for value in row.values() if isinstance(value, str))
        if size >= characters:
            yield group
            group, size = [], 0
    if group:
        yield group


def nested_series(values: Sequence[object], kind: pl.DataType) -> pl.Series:
    """Return a series of nested values, built through Arrow. Polars is many times slower at this by itself."""
    return pl.Series(pa.array(values, arrow_type(kind)))


def arrow_type(kind: Any) -> Any:
    """Return the Arrow type for a Polars type, without the large strings and lists that the published files lack."""
    if isinstance(kind, pl.List):
        return pa.list_(arrow_type(kind.inner))
    if isinstance(kind, pl.Struct):
        return pa.struct([(field.name, arrow_type(field.dtype)) for field in kind.fields])
    return _ARROW_TYPES[type(kind)]
