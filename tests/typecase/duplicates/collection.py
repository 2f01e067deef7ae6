"""Made-up prose, and the engine's stages run on it in one database."""

import random
from contextlib import contextmanager

import polars as pl

from typecase.duplicates.clusters import covered_parts, members_query
from typecase.duplicates.database import capped_database
from typecase.duplicates.fingerprints import sample_of
from typecase.duplicates.pairs import join_pairs
from typecase.duplicates.passages import SCHEMA, passages
from typecase.home.settings import Duplicates

LETTERS = "abcdeghijklmnoprstuvwy"


def prose(seed, words):
    chance = random.Random(seed)
    return " ".join("".join(chance.choices(LETTERS, k=chance.randint(2, 8))) for _ in range(words))


def misread(text, rate, seed=0):
    """One character in 1/rate is changed, lost or doubled."""
    chance = random.Random(seed)
    return "".join(
        chance.choice([chance.choice(LETTERS), chance.choice(LETTERS), "", sign * 2])
        if chance.random() < rate
        else sign
        for sign in text
    )


def cut(text, seed, shortest=40, longest=250):
    chance, words, parts = random.Random(seed), text.split(), []
    while words:
        size = chance.randint(shortest, longest)
        parts.append(" ".join(words[:size]))
        del words[:size]
    return parts


def store(database, name, frames):
    database.from_arrow(pl.concat(frames).to_arrow()).create(name)


@contextmanager
def loaded(items):
    """`items` maps each id to its parts, best copy first."""
    samples = {item: sample_of(parts) for item, parts in items.items()}
    with capped_database(256) as database:
        places = pl.DataFrame({"item": list(items), "shard": "0"}).with_row_index("place").cast({"place": pl.Int32})
        store(database, "items", [places.with_columns(arrival="place")])
        store(database, "prints", [sample.prints.with_columns(item=pl.lit(item)) for item, sample in samples.items()])
        store(
            database,
            "parts",
            [
                sample.parts.with_row_index("part")
                .cast(pl.Int32)
                .with_columns(item=pl.lit(item), anchor=pl.format(f"{item}:{{}}", "part"))
                for item, sample in samples.items()
            ],
        )
        yield database


@contextmanager
def joined(items, least_match=0.2):
    with loaded(items) as database:
        join_pairs(database, Duplicates())
        store(database, "passages", [pl.DataFrame(schema=SCHEMA), *passages(database, 150, least_match)])
        yield database


def duplicates(items, least_match=0.2):
    """Each duplicate's (item, part), with its representative's."""
    with joined(items, least_match) as database:
        members = database.sql(members_query(database, covered_parts(database))).pl()
    marked = members.filter(~pl.col("representative")).select("item", "part", "of_item", "of_part")
    return {(item, part): (of_item, of_part) for item, part, of_item, of_part in marked.iter_rows()}
