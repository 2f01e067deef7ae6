"""Presents the newspapers' tables under the names by which `typecase.duplicates` knows them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl
from duckdb import DuckDBPyConnection as Database

from newspaper_assets.intake.tables import ISSUES, SCANS
from newspaper_assets.stories.tables import ARTICLES
from typecase.duplicates.database import batches_of, capped_database, placed_rows, renamed_rows
from typecase.graph.steps import Scope
from typecase.graph.tables import Table

_NAMES = {"item": "article_id", "of_item": "of_article_id", "first_item": "first_article_id"}

# Two articles' order depends on nothing but themselves, or the pairs of unchanged shards could not be kept.
_ITEMS = """
    create table items as
    select article_id as item, shard, scan_id, article,
           (row_number() over (order by shard, file_row_number) - 1)::integer as arrival,
           (rank() over (order by issues.date nulls last, edition, issue_id) - 1)::integer as issue,
           (row_number() over (order by issues.date nulls last, edition, issue_id, page, scan_id, article) - 1)::integer
           as place
    from {articles} join {scans} using (scan_id) join {issues} issues using (issue_id)"""


@contextmanager
def collection(scope: Scope, unchanged: Sequence[str] = ()) -> Iterator[Database]:
    """Open a scratch database with every article in `items`, and those of the unchanged shards in `unchanged`."""
    with capped_database(scope.settings.duplicates.memory_mb, scope.home.path) as database:
        articles = placed_rows(scope.home, ARTICLES, _keys(scope, ARTICLES))
        database.execute(_ITEMS.format(articles=articles, scans=stored(scope, SCANS), issues=stored(scope, ISSUES)))
        database.execute(
            "create table unchanged as select item from items where shard in (select unnest(?::varchar[]))",
            [list(unchanged)],
        )
        yield database


def stored(scope: Scope, table: Table) -> str:
    """Return the SQL for an input's rows, or those that the step's own table holds from the last run."""
    keys = _keys(scope, table) if table.name in scope.inputs else [scope.partition]
    return renamed_rows(scope.home, table, keys, _NAMES)


def table_rows(database: Database, query: str) -> Iterator[pl.DataFrame]:
    """Yield a query's rows in batches, under the newspapers' own column names."""
    return (rows.rename(_NAMES, strict=False) for rows in batches_of(database, query))


def _keys(scope: Scope, table: Table) -> list[str]:
    return [partition.path.stem for partition in scope.inputs[table.name]]
