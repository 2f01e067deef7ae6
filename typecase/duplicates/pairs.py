"""Pairs each fingerprint with its best-placed earlier occurrences, so that n copies cost n and not n squared."""

_FRESH = """
    with places as (
        select bucket, hash, figure, place::bigint << 32 | position as spot from {prints} join items using (item)
    ), best as (
        select bucket, hash, spot as of_spot from places
        semi join (select bucket, hash from {prints} group by all having count(*) > 1) using (bucket, hash)
        qualify row_number() over (partition by bucket, hash order by spot) <= {copies}
    )
    select own.item, (spot & 4294967295)::integer as position,
           other.item as of_item, (of_spot & 4294967295)::integer as of_position, figure
    from places join best using (bucket, hash)
    join items own on own.place = spot >> 32 join items other on other.place = of_spot >> 32
    where of_spot < spot"""

# A fingerprint's pairs stand unless a changed item holds it now, or was paired with it before.
_UPDATED = """
    with touched as (
        select bucket, hash from prints anti join unchanged using (item)
        union
        select bucket, hash from prints semi join (
            select item, position from old_pairs anti join unchanged on unchanged.item = of_item
        ) using (item, position)
    ), redone as materialized (
        select * from prints semi join touched using (bucket, hash)
    )
    select item, position, of_item, of_position, figure
    from old_pairs semi join unchanged using (item) anti join redone using (item, position)
    union all ({fresh})"""


def pairs_query(copies: int) -> str:
    return _FRESH.format(prints="prints", copies=copies)


def updated_pairs_query(copies: int) -> str:
    """The same rows, joining only what has changed. It also reads `old_pairs` and `unchanged` (item)."""
    return _UPDATED.format(fresh=_FRESH.format(prints="redone", copies=copies))
