"""Decides which parts are duplicates, best place first, so that each is judged against text that is known to stay."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import polars as pl
from duckdb import DuckDBPyConnection as Database

from typecase.duplicates.database import number_parts, rows_of, store_rows

Mark = tuple[int, int, float | None]
"""A duplicate's number, its representative's, and the share of it that kept text covers."""

LEAST_COVER = 0.8
"""The share of a part that kept text must hold for the part to be a duplicate."""
LONGEST_LOSS = 150
"""The most letters in a row that a duplicate may hold and kept text lack."""

# Two as-of joins find the parts that a passage spans. A join on overlap would be quadratic in a long item.
_PIECES = """
    with spans as (
        select passage.*, unnest(range(opening.part, closing.part + 1)) as of_part from passages passage
        asof join lettered opening on of_item = opening.item and of_start >= opening.start
        asof join lettered closing on of_item = closing.item and of_stop > closing.start
    ), scaled as (
        select *, (stop - start) / (of_stop - of_start) as scale from spans
    )
    select own.number, own.start, own.stop, other.number as of_number,
           round(scaled.start + scale * (greatest(of_start, other.start) - of_start))::integer as begins,
           round(scaled.start + scale * (least(of_stop, other.stop) - of_start))::integer as ends
    from scaled join numbered own using (item, part)
    join numbered other on of_item = other.item and of_part = other.part
    where other.number < own.number and ends > begins and {may_repeat}
    order by own.number, begins, ends, of_number"""

_MEMBERS = """
    with members as (
        from marks union all select distinct of_number, of_number, 1 from marks
    ), named as (
        select members.*, item, part, shard, arrival, anchor
        from members join numbered using (number) join items using (item)
    )
    select shard, named.item, named.part, cluster_id, named.number = of_number as representative,
           kept.item as of_item, kept.part as of_part, overlap
    from named join numbered kept on kept.number = of_number
    join (select of_number, arg_min(anchor, arrival::bigint << 32 | part) as cluster_id from named group by of_number)
    using (of_number)
    order by shard, arrival, named.part"""


@dataclass(frozen=True)
class Groups:
    """Union-find over numbers from 1, kept on disk. A group is known by its lowest number."""

    parents: "memoryview[int]"
    """Each number's parent, or zero for a number that leads its group."""

    def root(self, number: int) -> int:
        """Return the lowest number of the group that holds `number`."""
        while above := self.parents[number]:
            self.parents[number] = self.parents[above] or above
            number = above
        return number

    def join(self, one: int, other: int) -> None:
        """Merge the groups that hold the two numbers."""
        lowest, highest = sorted((self.root(one), self.root(other)))
        if lowest != highest:
            self.parents[highest] = lowest


def may_repeat(distinct: str | None) -> str:
    """Return the SQL condition that neither of the parts `own` and `other` is said to differ from the other's item.

    `distinct` is a relation (item, part, of_item).
    """
    conditions = (
        f"""not exists (from {distinct} said
                        where said.item = {one}.item and said.part = {one}.part and said.of_item = {other}.item)"""
        for one, other in (("own", "other"), ("other", "own"))
    )
    return " and ".join(conditions) if distinct else "true"


def covered_parts(database: Database, *, withheld: str | None = None, distinct: str | None = None) -> Iterator[Mark]:
    """Yield a mark for each part that kept text covers. `withheld` names a relation (item, part) to take as absent."""
    gone = number_parts(database)
    database.execute("create or replace view lettered as from parts where stop > start")
    if withheld:
        for (number,) in rows_of(database, f"select number from numbered semi join {withheld} using (item, part)"):
            gone[number] = True
    every_piece = rows_of(database, _PIECES.format(may_repeat=may_repeat(distinct)))
    for (number, start, stop), pieces in groupby(every_piece, itemgetter(0, 1, 2)):
        if not gone[number] and (cover := _cover(start, stop, (piece[3:] for piece in pieces if not gone[piece[3]]))):
            gone[number] = True
            yield number, *cover


def _cover(start: int, stop: int, pieces: Iterable[tuple[int, ...]]) -> tuple[int, float] | None:
    """Return the kept part that holds most of this one and the share that all hold, or None if that is too little."""
    shares: Counter[int] = Counter()
    reached, gaps = start, []
    for of_number, begins, ends in pieces:
        gaps.append(max(begins - reached, 0))
        reached = max(reached, ends)
        shares[of_number] += ends - begins
    gaps.append(max(stop - reached, 0))
    share = 1 - sum(gaps) / (stop - start)
    # What is lost at an edge may go on in the next part.
    if share < LEAST_COVER or max(*gaps, 2 * gaps[0], 2 * gaps[-1]) > LONGEST_LOSS:
        return None
    return min(shares, key=lambda number: (-shares[number], number)), share


def members_query(database: Database, marks: Iterator[Mark]) -> str:
    """Store the marks, and return the query for every member of every cluster."""
    store_rows(database, "marks", pl.Schema({"number": pl.Int64, "of_number": pl.Int64, "overlap": pl.Float32}), marks)
    return _MEMBERS
