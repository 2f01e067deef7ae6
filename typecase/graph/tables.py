"""How a table is declared. Its validation, its Dagster schema, its view and its docs all come from this."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from operator import attrgetter, itemgetter
from typing import Any, Literal, TypeVar

import polars as pl

Origin = Literal["source", "looked up", "generated", "experimental"]
Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)

TEXT, INTEGER, REAL, BOOLEAN = pl.String(), pl.Int32(), pl.Float32(), pl.Boolean()
BIGINT, DOUBLE = pl.Int64(), pl.Float64()
_SQL_TYPES: dict[object, str] = {TEXT: "VARCHAR", INTEGER: "INTEGER", REAL: "FLOAT", BOOLEAN: "BOOLEAN"}
_SQL_TYPES |= {BIGINT: "BIGINT", DOUBLE: "DOUBLE", pl.Binary(): "BLOB", pl.Date(): "DATE", pl.UInt32(): "UINTEGER"}
Rows = pl.DataFrame
Columns = Mapping[str, Any]
"""One item's rows, as a sequence for each column."""


class InvalidRows(ValueError):
    """Rows do not fit their table's declaration."""


@dataclass(frozen=True)
class Column:
    """The declaration of one column of a table."""

    name: str
    type: pl.DataType
    description: str
    origin: Origin = "generated"
    made_from: tuple[str, ...] = ()
    """The upstream columns that it is derived from, as `table.column`."""
    nullable: bool = False
    choices: tuple[str, ...] = ()
    stored: bool = True
    """False where the table's view supplies the column."""
    added: bool = False
    """True where files of an earlier release lack the column, or fields of its records. Those read as null."""


@dataclass(frozen=True)
class Table:
    """The declaration of a table: its columns, its key, and the view through which users query it."""

    name: str
    description: str
    key: tuple[str, ...]
    """Columns that identify a row. The first names the item, such as a volume, that the row belongs to."""
    columns: tuple[Column, ...]
    view: str | None = None
    """SQL over the `stored` schema that supplies the columns that are not stored."""
    view_reads: tuple[str, ...] = ()
    """The other tables that `view` reads. It shows no item whose rows in those have changed since its own were made."""
    stored_by: str | None = None
    """A column that orders the file before the item does, so that a query on it skips the rest."""

    @cached_property
    def schema(self) -> pl.Schema:
        """Return the Polars schema of the columns that are stored."""
        return pl.Schema({column.name: column.type for column in self.columns if column.stored})

    @property
    def has_added_columns(self) -> bool:
        return any(column.added for column in self.columns)

    def filled(self, rows: Frame) -> Frame:
        """Return stored rows with nulls for any column or field that the release which wrote them lacked."""
        if not self.has_added_columns:
            return rows
        present = rows.collect_schema()
        return rows.select(
            _widened(name, present[name], kind) if name in present else pl.lit(None, kind).alias(name)
            for name, kind in self.schema.items()
        )


def _widened(name: str, stored: Any, declared: Any) -> pl.Expr:
    """Return a stored column, with nulls for any fields that its records lack."""
    if stored == declared or not (isinstance(stored, pl.List) and isinstance(stored.inner, pl.Struct)):
        return pl.col(name)
    present = stored.inner.to_schema()
    fields = (pl.lit(None, kind).alias(field) for field, kind in declared.inner if field not in present)
    return pl.col(name).list.eval(pl.element().struct.with_fields(*fields))


def records(**fields: pl.DataType) -> pl.DataType:
    """Return the type of a column that holds a list of records with these fields."""
    return pl.List(pl.Struct(fields))


def record_lists(kind: Any, lists: Sequence[Sequence[Sequence[Any]]]) -> pl.Series:
    """Return a `records` column from lists of tuples. Polars is many times slower at this when left to itself."""
    import pyarrow as pa  # type: ignore[import-untyped]

    fields = {field.name: field.dtype for field in kind.inner.fields}
    every = list(chain.from_iterable(lists))
    values = {name: list(map(itemgetter(place), every)) for place, name in enumerate(fields)}
    flat = pl.DataFrame(values, fields).to_struct()
    # `pa.array` would import pandas.
    offsets = pl.Series(accumulate(map(len, lists), initial=0), dtype=BIGINT).to_arrow()
    return pl.Series(pa.LargeListArray.from_arrays(offsets, flat.to_arrow()))


def sql_type(kind: Any) -> str:
    """Return DuckDB's name for a Polars type."""
    if isinstance(kind, pl.List):
        return f"{sql_type(kind.inner)}[]"
    if isinstance(kind, pl.Struct):
        return f"STRUCT({', '.join(f'{field.name} {sql_type(field.dtype)}' for field in kind.fields)})"
    return _SQL_TYPES[kind]


def rows_of(table: Table, item: str, columns: Mapping[str, Any]) -> pl.DataFrame:
    """Return one item's validated rows, given a sequence for each stored column but the item's id."""
    schema = table.schema
    if unexpected := {table.key[0], *columns} ^ set(schema):
        raise InvalidRows(f"{table.name}: columns {sorted(unexpected)} are missing or undeclared")
    series = [_series(table, name, values) for name, values in columns.items()]
    if len(set(map(len, series))) > 1:
        raise InvalidRows(f"{table.name}: the columns differ in length, { {each.name: len(each) for each in series} }")
    by_name = {each.name: each for each in series}
    by_name[table.key[0]] = pl.Series(table.key[0], [item], TEXT).new_from_index(0, len(series[0]) if series else 0)
    rows = pl.DataFrame([by_name[name] for name in schema])
    _validate(table, rows)
    return rows


def rows_by_item(table: Table, rows: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """Yield the id and the validated rows of each item in a batch that holds several, one after another."""
    for own in rows.partition_by(table.key[0]):
        item = own[table.key[0]][0]
        yield item, rows_of(table, item, own.drop(table.key[0]).to_dict())


def _series(table: Table, name: str, values: Any) -> pl.Series:
    kind = table.schema[name]
    try:
        series = values.alias(name) if isinstance(values, pl.Series) else pl.Series(name, values, dtype=kind)
    except (TypeError, pl.exceptions.PolarsError) as error:
        raise InvalidRows(f"{table.name}.{name} is not {sql_type(kind)}: {error}") from error
    if series.dtype != kind:
        raise InvalidRows(f"{table.name}.{name} is {series.dtype}, not {kind}")
    return series


def _validate(table: Table, rows: pl.DataFrame) -> None:
    for column in table.columns:
        if not column.stored:
            continue
        values = rows[column.name]
        if not column.nullable and values.null_count():
            raise InvalidRows(f"{table.name}.{column.name} holds a null")
        if column.choices and (unexpected := set(values.drop_nulls().unique()) - set(column.choices)):
            raise InvalidRows(f"{table.name}.{column.name} holds {sorted(unexpected)}, which it does not declare")
    if _repeats_a_key(rows, table.key[1:]):
        raise InvalidRows(f"{table.name}: two rows have the same {', '.join(table.key)}")


def _repeats_a_key(rows: pl.DataFrame, key: Sequence[str]) -> bool:
    if not key:
        return rows.height > 1
    # Hashes that all differ settle it in a fraction of the time.
    hashes = pl.DataFrame([rows[name] for name in key]).hash_rows()
    return hashes.n_unique() < rows.height and rows.n_unique(key) < rows.height


def columns_of(records: Sequence[object], *names: str) -> Columns:
    """Return a column for each of the named attributes of the records."""
    return {name: list(map(attrgetter(name), records)) for name in names}
