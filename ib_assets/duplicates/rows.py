"""The rows of the tables of duplicates that are made an item at a time."""

from collections import Counter

import polars as pl

from ib_assets.duplicates import tables
from ib_assets.duplicates.passages import shared_passages
from ib_assets.duplicates.relations import add_items, add_views, in_book_names, stored
from ib_assets.paragraph_text import paragraph_texts
from typecase.connections import quoted
from typecase.duplicates.database import capped_database
from typecase.duplicates.fingerprints import sample_of
from typecase.duplicates.passages import SCHEMA
from typecase.home import Home
from typecase.settings import Settings
from typecase.steps import Columns
from typecase.storage import digest_of

Rows = pl.DataFrame


def letters(_: Settings, volume: Rows, blocks: Rows, paragraphs: Rows) -> Columns:
    texts, anchors = paragraph_texts(blocks, paragraphs), []
    seen: Counter[str] = Counter()
    volume_id = volume["volume_id"][0]
    for place in zip(paragraphs["first_page"], paragraphs["first_line"], texts, strict=True):
        digest = digest_of([volume_id, *place])
        anchors.append(digest_of([digest, seen[digest]]))
        seen[digest] += 1
    return {"paragraph": paragraphs["paragraph"], **sample_of(texts).parts.to_dict(), "anchor": anchors}


def fingerprints(_: Settings, blocks: Rows, paragraphs: Rows) -> Columns:
    return sample_of(paragraph_texts(blocks, paragraphs)).prints.to_dict()


def passages(home: Home, settings: Settings, shard: str) -> Columns:
    found = [pl.DataFrame(schema=SCHEMA)]
    if settings.duplicates.method == "fingerprints":
        with capped_database(settings.duplicates.memory_mb, home.path) as database:
            add_items(database, home)
            add_views(database, home, settings, "pairs", where=f"shard = {quoted(shard)}")
            database.execute(f"create view parts as from {stored(home, tables.LETTERS, [shard])}")
            found += shared_passages(database, home, settings.duplicates)
    return in_book_names(pl.concat(found)).to_dict()


def duplicates(_: Settings, members: Rows) -> Columns:
    return members.filter(~pl.col("representative")).drop("shard", "volume_id", "representative").to_dict()
