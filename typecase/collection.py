"""A home, opened for reading from a program or a notebook."""

import pkgutil
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
import polars as pl
from polars.io.plugins import register_io_source

from typecase.errors import BadSetting
from typecase.home import home_at, open_home
from typecase.home.database import copy_views, scratch_database
from typecase.home.shards import shard_keys
from typecase.wording import counted

if TYPE_CHECKING:
    from PIL.Image import Image

    from typecase.search.library import Kind, Library

_BATCH_ROWS = 50_000
_CONTEXT_WIDTH = 60


class Collection:
    """A read-only view of a home. It takes no lock and writes nothing there, and each call sees the latest tables."""

    def __init__(self, path: str | PathLike[str] | None = None) -> None:
        home = home_at(Path(path) if path else None)
        if not home.marker.exists():
            raise BadSetting(
                f"{home.path} is not a Typecase home. Give `typecase.open` the folder of one, "
                "or make one with `typecase books PATH` or `typecase newspapers PATH`."
            )
        self._home = open_home(home.path)
        self._opened_library: Library | None = None

    def __repr__(self) -> str:
        return f"typecase.open({str(self._home.path)!r})"

    def sql(self, query: str, parameters: Sequence[object] = ()) -> pl.DataFrame:
        """Return the result of a DuckDB query on the home's tables. `parameters` fill its `?` marks."""
        with self._database() as database:
            rows = database.sql(query, params=list(parameters) or None)
            return pl.DataFrame() if rows is None else _frame(rows)

    def table(self, name: str) -> pl.LazyFrame:
        """Return a table, which is read in batches when the frame is collected, and only in the columns used."""
        known = self.sql("show tables")["name"].to_list()
        if name not in known:
            raise BadSetting(f"There is no table {name!r}. The tables are {', '.join(known)}.")

        def batches(
            columns: list[str] | None, predicate: pl.Expr | None, row_limit: int | None, _: int | None
        ) -> Iterator[pl.DataFrame]:
            # A connection streams one result at a time, and Polars may scan one table twice at once.
            with self._database() as database:
                rows = database.table(name)
                rows = rows.select(*map(duckdb.ColumnExpression, columns)) if columns else rows
                for batch in (rows if row_limit is None else rows.limit(row_limit)).to_arrow_reader(_BATCH_ROWS):
                    yield pl.DataFrame(batch).filter(True if predicate is None else predicate)

        return register_io_source(batches, schema=self.sql(f'from "{name}" limit 0').schema)

    def search(
        self,
        query: str,
        *,
        collection: "Kind | None" = None,
        language: str | None = None,
        years: str | None = None,
        item: str | None = None,
        f_for_s: bool = False,
        width: int = _CONTEXT_WIDTH,
    ) -> pl.DataFrame:
        """Return keyword in context: a row for each occurrence, oldest first, with its item and citation.

        The query and the filters are those of `typecase search`. `left` and `right` have up to `width` characters.
        """
        from typecase.search.finding import find, read_filters
        from typecase.search.hits import concordance
        from typecase.search.library import KINDS, lookup_for
        from typecase.search.query import parse_query

        if collection not in (None, *KINDS):
            raise BadSetting(f"collection is {collection!r}. Give 'books' or 'newspapers', or leave it out for both.")
        library, parsed = self._library(), parse_query(query, f_for_s=f_for_s)
        found = find(library, parsed, read_filters(collection, language, None if years is None else str(years), item))
        if found.unindexed:
            warnings.warn(
                f"Not searched: {counted(found.unindexed, 'item')} that `typecase run` has yet to index.", stacklevel=2
            )
        for kind in [collection] if collection else KINDS:
            if {*shard_keys(self._home.registry(kind))} - {*library.shards(lookup_for(kind).described_by[0])}:
                warnings.warn(f"Not searched: {kind} that `typecase run` has yet to read.", stacklevel=2)
        return concordance(library, parsed, found, width)

    def image(self, scan_id: str, *, crop: int | None = None, article: int | None = None) -> "Image":
        """Return a newspaper's scan, or one crop or article of it, upright, in grey and at full size."""
        if crop is not None and article is not None:
            raise BadSetting("Give a crop or an article, not both.")
        if not (scan := self._library().holding("newspapers", scan_id)):
            raise BadSetting(f"No newspaper scan has the id {scan_id!r}. `newspaper_scans` lists them.")
        image: Image = pkgutil.resolve_name("newspaper_assets.review.pictures:picture")(
            self._library(), scan, crop, article
        )
        return image

    def _library(self) -> "Library":
        from typecase.search.library import Library

        self._opened_library = self._opened_library or Library(self._home)
        return self._opened_library

    @contextmanager
    def _database(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with scratch_database() as database:
            if not copy_views(self._home, database):
                from typecase.graph.installed import installed_tables
                from typecase.home.views import view_definitions

                database.execute(view_definitions(self._home, installed_tables()))
            try:
                yield database
            except duckdb.Error as error:
                raise BadSetting(f'The query failed. `.sql("show tables")` lists the tables.\n{error}') from error


def _frame(rows: duckdb.DuckDBPyRelation) -> pl.DataFrame:
    """Return a result with a suffix on each repeated name, its intervals as durations and its sums as integers."""
    names: list[str] = []
    for name in rows.columns:
        suffixed = (each for number in count(1) if (each := f"{name}_{number}") not in (*names, *rows.columns))
        names.append(next(suffixed) if name in names else name)
    kinds = [kind.id for kind in rows.types]
    if "interval" in kinds:
        # Polars cannot read Arrow's intervals.
        columns = (f"epoch_us(#{n})" if kind == "interval" else f"#{n}" for n, kind in enumerate(kinds, 1))
        rows = rows.project(", ".join(columns))
    frame = pl.DataFrame(rows.to_arrow_table().rename_columns(names))
    for name, kind in zip(names, kinds, strict=True):
        if kind == "interval":
            frame = frame.cast({name: pl.Duration("us")})
        elif kind == "hugeint":
            fits = frame[name].cast(pl.Int64, strict=False).null_count() == frame[name].null_count()
            frame = frame.cast({name: pl.Int64 if fits else pl.Int128})
    return frame
