"""The clusters that a list names, by Typecase's ids or by published ones."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from ib_assets import tables
from ib_assets.export.lists import CLUSTER_HEADINGS, Names, read_list
from ib_assets.export.volume import MARK_TABLES
from typecase.catalog import connect
from typecase.home import Home

_PUBLISHED = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?")
_MEMBERS = " union all ".join(f"select volume_id, paragraph, cluster_id from {table.name}" for table in MARK_TABLES)


@dataclass(frozen=True)
class Withheld:
    clusters: set[str] = field(default_factory=set)
    paragraphs: dict[str, set[int]] = field(default_factory=dict)
    """Those named as `BARCODE:N`, which go whether or not they have copies."""
    unmatched: list[str] = field(default_factory=list)


def read_withheld(path: Path, home: Home, volumes: Names) -> Withheld:
    names = read_list(path, CLUSTER_HEADINGS)
    places = [
        (name, volumes.find(found[1]), int(found[2]), int(found[3] or found[2]))
        for name in names
        if (found := _PUBLISHED.fullmatch(name))
    ]
    schema = {"name": pl.String, "volume_id": pl.String, "first": pl.Int32, "last": pl.Int32}
    with connect(home, (tables.BLOCKS, tables.PARAGRAPHS, *MARK_TABLES)) as database:
        database.register("names", pl.DataFrame({"name": names}, {"name": pl.String}))
        database.register("places", pl.DataFrame(places, schema, orient="row"))
        by_id = database.sql(
            f"select distinct name, cluster_id from names join ({_MEMBERS}) on lower(name) = cluster_id"
        )
        clusters = dict(by_id.fetchall())
        by_place = database.sql(
            f"""select name, volume_id, paragraph, cluster_id
                from places join stored.book_paragraphs using (volume_id)
                left join ({_MEMBERS}) using (volume_id, paragraph)
                where paragraph between "first" and "last" """
        ).fetchall()
    paragraphs: dict[str, set[int]] = defaultdict(set)
    for _, volume_id, paragraph, _ in by_place:
        paragraphs[volume_id].add(paragraph)
    matched = {*clusters, *(name for name, *_ in by_place)}
    return Withheld(
        {*clusters.values(), *(cluster for *_, cluster in by_place if cluster)},
        dict(paragraphs),
        [name for name in names if name not in matched],
    )
