"""Groups shared text, not whole articles, so that a column of odd paragraphs does not chain their clusters together.

A link is all that two articles share. Two links meet in an article only if they are mostly the same letters of it.
"""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import polars as pl
from duckdb import DuckDBPyConnection as Database

from typecase.duplicates.clusters import Groups
from typecase.duplicates.database import rows_of, store_rows, zeros_on_disk

_MIN_COMMON_LETTER_SHARE = 0.6
"""This is above a half, so that the two halves of an article do not meet through the whole."""

_LINKS = """
    create table links as
    select own.arrival as own, other.arrival as other, start, stop, of_start, of_stop,
           dense_rank() over (order by greatest(own.arrival, other.arrival), least(own.arrival, other.arrival)) as link
    from passages join items own using (item) join items other on other.item = of_item"""

_ENDS = """
    select own, link, start, stop from links union all select other, link, of_start, of_stop from links order by all"""

_PIECES = pl.Schema({"arrival": pl.Int32, "link": pl.Int64} | dict.fromkeys(("letters", "start", "stop"), pl.Int32))

# Links are numbered as they arrived, so a new cluster takes the next id of its first-added member and no old one's.
_MEMBERS = """
    with members as (
        select root, arrival, max({'letters': letters, 'start': start, 'stop': stop}) as piece
        from pieces join roots using (link) group by all
    ), clusters as (
        select root, min(arrival) as founder, count(*)::integer as cluster_size, arg_min(item, place) as first_item
        from members join items using (arrival) group by root
    ), named as (
        select clusters.*, left(md5(item || ' ' || row_number() over (partition by founder order by root)), 16) as id
        from clusters join items on arrival = founder
    )
    select shard, scan_id, article, item, id as cluster_id,
           (row_number() over (partition by root order by place) - 1)::integer as position,
           cluster_size, first_item, piece.letters as shared_letters, piece.start, piece.stop
    from members join named using (root) join items using (arrival)
    order by arrival, piece.start, cluster_id"""


def members_query(database: Database) -> str:
    """Cluster `passages`, and return the query for every member of every cluster."""
    database.execute(_LINKS)
    ((count,),) = database.sql("select coalesce(max(link), 0) from links").fetchall()
    groups = Groups(zeros_on_disk(database, count + 1))
    store_rows(database, "pieces", _PIECES, _pieces(database, groups))
    roots = ((link, groups.root(link)) for link in range(1, count + 1))
    store_rows(database, "roots", pl.Schema({"link": pl.Int64, "root": pl.Int64}), roots)
    return _MEMBERS


def _pieces(database: Database, groups: Groups) -> Iterator[tuple[int, ...]]:
    """Yield each article's distinct pieces of shared text, and join the links that meet in one."""
    for arrival, ends in groupby(rows_of(database, _ENDS), itemgetter(0)):
        # A set of letters is an integer, a bit for each. A piece is known by its first link, so it cannot creep.
        first: dict[int, int] = {}
        whole: dict[int, int] = {}
        for link, passages in groupby(ends, itemgetter(1)):
            letters = 0
            for *_, start, stop in passages:
                letters |= (1 << stop) - (1 << start)
            piece = next((piece for piece, held in first.items() if _are_alike(letters, held)), link)
            first.setdefault(piece, letters)
            whole[piece] = whole.get(piece, 0) | letters
            groups.join(piece, link)
        for piece, letters in whole.items():
            yield arrival, piece, letters.bit_count(), (letters & -letters).bit_length() - 1, letters.bit_length()


def _are_alike(one: int, other: int) -> bool:
    """Tell whether two sets of letters, each held as the bits of an integer, are mostly the same."""
    return (one & other).bit_count() >= _MIN_COMMON_LETTER_SHARE * max(one.bit_count(), other.bit_count())
