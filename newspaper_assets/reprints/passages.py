"""From pairs of fingerprints to passages: matches in step choose which articles to align, and the text decides."""

from collections.abc import Iterator
from typing import Any

from duckdb import DuckDBPyConnection as Database

from newspaper_assets.reprints.alignment import aligned
from typecase.duplicates.database import batches_of
from typecase.duplicates.runs import letters_of
from typecase.settings import Reprints
from typecase.text.tokens import code_points

_ARTICLES_AT_ONCE = 512

# Overlapping runs are one phrase, so a match counts only for the letters that it adds to the one before.
_CANDIDATES = """
    insert into candidates
    with steps as (
        select *, position - lag(position) over along as gap, of_position - lag(of_position) over along as of_gap
        from unsettled where shard = $shard window along as (partition by item, of_item order by position)
    )
    select item, of_item, list([position, of_position]) from steps
    where gap <= 1000 and abs(gap - of_gap) <= 6 + gap / 8
    group by all having sum(least(gap, $run)) >= $run"""

_WITH_TEXT = """
    select candidates.item, of_item, list_sort(seeds) as seeds, own.text, other.text as of_text
    from candidates join texts own using (item) join texts other on other.item = of_item"""


def passages_of(database: Database, settings: Reprints) -> Iterator[tuple[Any, ...]]:
    """Each passage's item and of_item, then its `Passage`. It reads the pairs in `unsettled`, and `texts`."""
    database.execute("create table candidates (item varchar, of_item varchar, seeds integer[][])")
    # DuckDB cannot spill lists while it gathers them.
    for (shard,) in database.sql("select distinct shard from unsettled").fetchall():
        database.execute(_CANDIDATES, {"shard": shard, "run": settings.run_letters})
    for batch in batches_of(database, _WITH_TEXT, _ARTICLES_AT_ONCE):
        letters = batch.with_columns(letters_of(batch[name].to_list()).alias(name) for name in ("text", "of_text"))
        for item, of_item, seeds, own, other in letters.iter_rows():
            for passage in aligned(code_points(own), code_points(other), seeds, settings.shortest_passage):
                yield item, of_item, *passage
