"""The method of the Institutional Books pipeline: parts whose simhashes are within five bits, joined transitively.

It reads `simhashes` (item, part, simhash in hex). In its pairs, a position is a part's number.
"""

from collections.abc import Iterator

import polars as pl
from duckdb import DuckDBPyConnection as Database

from typecase.duplicates.clusters import Groups, Mark, may_repeat
from typecase.duplicates.database import number_parts, rows_of, store_rows

_MAX_DIFFERING_BITS = 5
# Five differing bits cannot touch all six bands, so every near pair agrees in one.
_BANDS = (("low", 0, 22), ("low", 22, 21), ("low", 43, 21), ("high", 0, 21), ("high", 21, 21), ("high", 42, 22))
_VALUES = ", ".join(f"{half} >> {offset} & {(1 << bits) - 1}" for half, offset, bits in _BANDS)

# Equal hashes are paired with their best copy alone, so that n of them cost n.
_PAIRS = """
    with hashed as (
        select item, part, place::bigint << 32 | part as spot,
               ('0x' || left(simhash, 16))::ubigint as high, ('0x' || right(simhash, 16))::ubigint as low
        from simhashes join items using (item)
    ), best as (
        select *, [{values}] as bands from hashed semi join (select min(spot) as spot from hashed group by high, low)
        using (spot)
    ), banded as (
        select *, bands[band] as value from best, range(1, 7) as _(band) where value % 256 between {first} and {last}
    )
    select own.item, own.part as position, other.item as of_item, other.part as of_position, false as figure
    from hashed own join best other using (high, low)
    where other.spot < own.spot and other.bands[1] % 256 between {first} and {last}
    union all
    select own.item, own.part, other.item, other.part, false from banded own join banded other using (band, value)
    where other.spot < own.spot and bit_count(xor(own.high, other.high)) + bit_count(xor(own.low, other.low)) <= {bits}
    and band = list_position([own.bands[each] = other.bands[each] for each in range(1, 7)], true)"""

_NUMBERED_PAIRS = """
    select own.first + position, other.first + of_position
    from pairs join firsts own using (item) join firsts other on other.item = of_item"""

PASSAGES = """
    select own.item, own.part, own.start, own.stop, of_item, other.start as of_start, other.stop as of_stop from pairs
    join parts own on own.item = pairs.item and own.part = position
    join parts other on other.item = of_item and other.part = of_position"""


def join_pairs(database: Database, buckets: range) -> None:
    """Make the table `pairs`, of the near simhashes whose first equal band falls in `buckets`."""
    query = _PAIRS.format(values=_VALUES, first=buckets[0], last=buckets[-1], bits=_MAX_DIFFERING_BITS)
    database.execute(f"create or replace table pairs as {query}")


def joined_parts(database: Database, *, distinct: str | None = None) -> Iterator[Mark]:
    """Yield a mark for every part of a connected group but its best-placed one. It reads `pairs`."""
    groups = Groups(number_parts(database))
    for pair in rows_of(database, _NUMBERED_PAIRS):
        groups.join(*pair)
    joined = ((number, groups.root(number)) for number, parent in enumerate(groups.parents) if parent)
    store_rows(database, "joined", pl.Schema({"number": pl.Int64, "root": pl.Int64}), joined)
    # Two parts may be joined through a third, so what a reader has said is applied to the groups and not to the pairs.
    marks = f"""select own.number, root from joined join numbered own using (number)
                join numbered other on other.number = root where {may_repeat(distinct)} order by own.number"""
    return ((number, root, None) for number, root in rows_of(database, marks))
