"""How much each two items share. It reads `passages` and `parts`."""


def _letters(start: str, stop: str) -> str:
    """Passages overlap, so each counts only from where those before it had reached."""
    return f"""
        select item, of_item, sum(greatest({stop} - greatest({start}, reached), 0)) as letters from (
            select *, max({stop}) over (
                partition by item, of_item order by {start}, {stop} rows between unbounded preceding and 1 preceding
            ) as reached
            from passages where item <> of_item
        ) group by all"""


RELATED = f"""
    with sizes as (select item, max(stop) as size from parts group by item having size > 0)
    select item, of_item, own.letters::integer as shared_letters, least(own.letters / sizes.size, 1)::float as overlap,
           least(other.letters / of_sizes.size, 1)::float as of_overlap
    from ({_letters("start", "stop")}) own join ({_letters("of_start", "of_stop")}) other using (item, of_item)
    join sizes using (item) join (select item as of_item, size from sizes) of_sizes using (of_item)"""
