"""Finds the paragraphs that a list of clusters withholds: those named, and every other that holds their text.

What each entry of the list has ever named is remembered, since paragraphs are renumbered and clusters come and go.
A passage is kept as the hashes of its runs of letters, so that a withdrawn volume's text is not stored.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ib_assets.duplicates.tables import LETTERS, PASSAGES
from ib_assets.export.lists import CLUSTER_HEADINGS, Names, read_list
from ib_assets.export.volume import MARK_TABLES
from ib_assets.text import tables
from typecase.duplicates.clusters import LONGEST_LOSS
from typecase.duplicates.runs import letters_of, run_hashes
from typecase.home import Home
from typecase.home.files import write_text
from typecase.home.storage import digest_of
from typecase.home.views import connect

_PUBLISHED = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?")
_MEMBERS = " union all ".join(f"select volume_id, paragraph, cluster_id from {table.name}" for table in MARK_TABLES)

# A cluster's id is the anchor of one of its paragraphs, and so still leads to it once clusters have merged.
_NAMED = """
    create temp table named as
    select name, volume_id, paragraph from names join book_paragraph_letters on lower(name) = anchor
    union all select name, volume_id, paragraph from places join book_paragraph_letters using (volume_id)
    where paragraph between "first" and "last" """

# A copy that is cut into paragraphs differently belongs to another cluster, or to none.
_WITHHELD = f"""
    with members as ({_MEMBERS}), listed as (
        select volume_id, paragraph from named
        union select volume_id, paragraph from members
        semi join (from members semi join named using (volume_id, paragraph)) using (cluster_id)
    ), shared as (
        select passage.*, own.stop - own.start as size from book_shared_passages passage
        join book_paragraph_letters own using (volume_id, paragraph)
        where volume_id in (select volume_id from listed) or of_volume_id in (select volume_id from listed)
    ), pieces as (
        select shared.volume_id, shared.paragraph, of_volume_id, other.paragraph as of_paragraph
        from shared join book_paragraph_letters other
        on of_volume_id = other.volume_id and of_start < other.stop and of_stop > other.start
        where least(of_stop, other.stop) - greatest(of_start, other.start)
              >= least({LONGEST_LOSS}, size / 2, (other.stop - other.start) / 2)
    )
    select volume_id, list(paragraph) from (
        from listed
        union select of_volume_id, of_paragraph from pieces semi join listed using (volume_id, paragraph)
        union select volume_id, paragraph from pieces semi join listed
        on of_volume_id = listed.volume_id and of_paragraph = listed.paragraph
    ) group by volume_id"""
Passage = list[int]


@dataclass(frozen=True)
class Withheld:
    """What the lists given to `--withhold` come to in one home."""

    paragraphs: dict[str, set[int]]
    """The withheld paragraphs of each volume."""
    passages: list[Passage]
    """The passages that the lists name, or have named."""
    unreadable: list[str]
    """Entries whose volume is between two versions, so that it cannot be told which text they were meant for."""
    unmatched: list[str]
    """Entries that name nothing in the home, and never have."""


@dataclass(frozen=True)
class _Places:
    """The set of every `BARCODE:N` of the collection's volumes, since a barcode may hold a CSV's separator."""

    volumes: Names

    def __contains__(self, name: object) -> bool:
        return bool((found := _PUBLISHED.fullmatch(str(name))) and found[1] in self.volumes.exact)


def read_withheld(paths: Sequence[Path], home: Home, volumes: Names) -> Withheld:
    """Read the lists, and return the paragraphs and passages that they withhold."""
    names = list(dict.fromkeys(name for path in paths for name in read_list(path, CLUSTER_HEADINGS, _Places(volumes))))
    places = [
        (name, volumes.find(found[1]), int(found[2]), int(found[3] or found[2]))
        for name in names
        if (found := _PUBLISHED.fullmatch(name))
    ]
    schema = {"name": pl.String, "volume_id": pl.String, "first": pl.Int32, "last": pl.Int32}
    with connect(home, (tables.BLOCKS, tables.PARAGRAPHS, LETTERS, PASSAGES, *MARK_TABLES)) as database:
        database.register("names", pl.DataFrame({"name": names}, {"name": pl.String}))
        database.register("places", pl.DataFrame(places, schema, orient="row"))
        database.execute(_NAMED)
        matched = {name for (name,) in database.sql("select distinct name from named").fetchall()}
        paragraphs = {volume_id: set(numbers) for volume_id, numbers in database.sql(_WITHHELD).fetchall()}
        query = (
            "select name, list(text) from named left join book_paragraphs using (volume_id, paragraph) group by name"
        )
        texts = {name: list(filter(None, own)) for name, own in database.sql(query).fetchall()}
    named = ever_named(home, names, texts)
    lacking = [name for name in names if name not in named]
    passages = [passage for own in named.values() for passage in own]
    unreadable, unmatched = ([name for name in lacking if (name in matched) == own] for own in (True, False))
    return Withheld(paragraphs, passages, unreadable, unmatched)


def ever_named(home: Home, entries: Iterable[str], texts: Mapping[str, Sequence[str]]) -> dict[str, list[Passage]]:
    """Add the texts that the entries name now to those that they have named, and return them all."""
    named = {}
    for entry in entries:
        earlier = json.loads(file.read_bytes()) if (file := _file(home, entry)).exists() else []
        present = [run_hashes(letters).tolist() for letters in letters_of(texts.get(entry, []))]
        if new := [passage for passage in present if passage not in earlier]:
            with suppress(OSError):  # A home can be read without the right to write it.
                write_text(file, json.dumps(earlier + new))
        if earlier or new:
            named[entry] = earlier + new
    return named


def _file(home: Home, entry: str) -> Path:
    """Return the file that remembers what an entry has named."""
    return home.registry("books") / "withheld" / f"{digest_of(entry)}.json"
