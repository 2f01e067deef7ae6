"""Pairs each fingerprint with a few of its earlier occurrences, so that n copies cost n and not n squared."""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil

from duckdb import DuckDBPyConnection as Database

from typecase.home.settings import Duplicates

_PRINTS_PER_MB = 4000

_EMPTY = """create or replace table pairs
            (item varchar, position integer, of_item varchar, of_position integer, figure boolean)"""

BEST_PLACED = """
    insert into pairs
    with places as (
        select bucket, hash, figure, place::bigint << 32 | position as spot from {prints} join items using (item)
        where {chosen}
    ), best as (
        select bucket, hash, unnest(min(spot, {copies})) as of_spot from places
        semi join (select bucket, hash from places group by all having count(*) > 1) using (bucket, hash)
        group by bucket, hash
    )
    select own.item, spot & 4294967295, other.item, of_spot & 4294967295, figure
    from places join best using (bucket, hash)
    join items own on own.place = spot >> 32 join items other on other.place = of_spot >> 32
    where of_spot < spot"""

# In a large collection the first few holders of a run are rarely a reprint's source. It reads `items.issue`, the place
# of the first item of those that must not be paired together, and needs each item to hold a fingerprint once.
FIRST_AND_NEAREST = """
    insert into pairs
    with places as (
        select bucket, hash, place, issue, position from {prints} join items using (item) where {chosen}
    ), holders as materialized (
        select *, row_number() over (partition by bucket, hash order by place) as turn,
               rank() over (partition by bucket, hash order by issue) - 1 as earlier
        from places semi join (select bucket, hash from places group by all having min(issue) < max(issue))
        using (bucket, hash)
    ), wanted as (
        select bucket, hash, place, position, unnest([1] || range(greatest(2, earlier - 2), earlier + 1)) as turn
        from holders where earlier > 0
    )
    select own.item, wanted.position, other.item, holders.position, null
    from wanted join holders using (bucket, hash, turn)
    join items own on own.place = wanted.place join items other on other.place = holders.place"""

# `unchanged` has one column, item. A fingerprint's pairs stand unless a changed item holds it now,
# or was paired with it before.
_KEEP_UNTOUCHED = """
    create table touched as select bucket, hash from prints anti join unchanged using (item);
    insert into touched select bucket, hash from prints semi join (
        select item, position from old_pairs anti join unchanged on unchanged.item = of_item
    ) using (item, position);
    create table redone as from prints semi join touched using (bucket, hash);
    drop table touched;
    insert into pairs select item, position, of_item, of_position, figure
    from old_pairs semi join unchanged using (item) anti join redone using (item, position)"""


def join_pairs(database: Database, settings: Duplicates, rule: str = BEST_PLACED) -> None:
    """Make the table `pairs` from the fingerprints in `prints`."""
    database.execute(_EMPTY)
    _join(database, "prints", settings, rule)


def update_pairs(database: Database, settings: Duplicates, rule: str = BEST_PLACED) -> None:
    """Make `pairs` as `join_pairs` does, joining only what has changed. It also reads `old_pairs` and `unchanged`."""
    database.execute(f"{_EMPTY}; {_KEEP_UNTOUCHED}")
    _join(database, "redone", settings, rule)


def _join(database: Database, prints: str, settings: Duplicates, rule: str) -> None:
    ((count, first, last),) = database.sql(f"select count(*), min(bucket), max(bucket) from {prints}").fetchall()
    if count:
        for chosen in _slices(range(first, last + 1), ceil(count / (settings.memory_mb * _PRINTS_PER_MB))):
            database.execute(rule.format(prints=prints, chosen=chosen, copies=settings.copies_compared))


def _slices(buckets: range, count: int) -> Iterator[str]:
    """Yield SQL conditions that split the fingerprints into at least `count` slices, small enough to join in memory."""
    ranges, parts = min(count, len(buckets)), ceil(count / len(buckets))
    for first, after in pairwise(buckets.start + len(buckets) * index // ranges for index in range(ranges + 1)):
        for part in range(parts):
            yield f"bucket >= {first} and bucket < {after} and abs(hash % {parts}) = {part}"
