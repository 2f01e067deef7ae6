"""The tables that lead from each paragraph's text to its duplicates."""

import polars as pl

from ib_assets.intake.tables import VOLUME
from ib_assets.pages.tables import SIMHASH_DESCRIPTION
from ib_assets.text.tables import PARAGRAPH
from typecase.graph.tables import BOOLEAN, INTEGER, REAL, TEXT, Column, Table

MIN_SECOND_COPY_SHARE = 0.8
"""A volume is a second copy if kept text holds this share of its body."""

_TEXT = ("book_paragraphs.text",)
_SHARD = Column("shard", TEXT, "The shard that holds `volume_id`.")
_FIGURE = Column("figure", BOOLEAN, "Whether the run holds a number.", made_from=_TEXT)
_PRINTS = ("book_fingerprints.hash",)
_PAIRS = ("book_duplicate_pairs.position", "book_duplicate_pairs.of_position")
_PASSAGES = ("book_shared_passages.start", "book_shared_passages.stop")
_CLUSTER = Column(
    "cluster_id", TEXT, "The cluster's id. It comes from the first-added member, so it stays as volumes are added."
)
_OVERLAP = "Share of this paragraph that kept text covers, from 0.8 to 1. The simhash method does not measure it."

LETTERS = Table(
    "book_paragraph_letters",
    "Where each paragraph lies among the letters and digits of its volume's body. Positions of fingerprints and "
    "passages count those, and an ideograph counts as three.",
    ("volume_id", "paragraph"),
    (
        VOLUME,
        PARAGRAPH,
        Column("start", INTEGER, "Its first letter.", made_from=_TEXT),
        Column("stop", INTEGER, "The letter after its last.", made_from=_TEXT),
        Column("digits", INTEGER, "How many of its letters and digits are digits.", made_from=_TEXT),
        Column("fingerprints", INTEGER, "How many fingerprints it has.", made_from=_TEXT),
        Column("figures", INTEGER, "How many of its fingerprints hold a number.", made_from=_TEXT),
        Column("anchor", TEXT, "A hash of its volume, page, line and text, which may name a cluster.", made_from=_TEXT),
        Column(
            "distinct_from",
            pl.List(TEXT),
            "The volumes that a reader has said it is no duplicate of.",
            made_from=("book_corrections.value",),
            nullable=True,
            added=True,
        ),
    ),
)

FINGERPRINTS = Table(
    "book_fingerprints",
    "Hashes of about one in 12 of the body's runs of 16 letters.",
    ("volume_id", "position"),
    (
        VOLUME,
        Column("bucket", INTEGER, "The first 8 bits of the fingerprint.", made_from=_TEXT),
        Column("hash", INTEGER, "The fingerprint's other 32 bits.", made_from=_TEXT),
        Column("position", INTEGER, "The run's first letter.", made_from=_TEXT),
        _FIGURE,
    ),
    stored_by="bucket",
)

PAIRS = Table(
    "book_duplicate_pairs",
    "Two places with the same fingerprint, of which the `of_` one was read better. Many are only a common phrase. "
    "With `duplicates.method=simhash`, two paragraphs within 5 bits, and a position is a paragraph's number.",
    ("shard", "volume_id", "position", "of_volume_id", "of_position"),
    (
        _SHARD,
        VOLUME,
        Column(
            "position", INTEGER, "The fingerprint's position in `volume_id`.", made_from=("book_fingerprints.position",)
        ),
        Column("of_volume_id", TEXT, "The other volume, or the same one.", made_from=_PRINTS),
        Column("of_position", INTEGER, "The position in `of_volume_id`.", made_from=_PRINTS),
        _FIGURE,
    ),
)

PASSAGES = Table(
    "book_shared_passages",
    "Text that also stands in a better-read volume, or earlier in its own, cut at the edges of its paragraphs. "
    "Empty with `duplicates.method=simhash`.",
    ("shard", "volume_id", "paragraph", "of_volume_id", "start", "of_start"),
    (
        _SHARD,
        VOLUME,
        PARAGRAPH,
        Column("start", INTEGER, "Its first letter.", made_from=_PAIRS),
        Column("stop", INTEGER, "The letter after its last.", made_from=_PAIRS),
        Column("of_volume_id", TEXT, "The volume that holds it too.", made_from=_PAIRS),
        Column("of_start", INTEGER, "Its first letter in `of_volume_id`.", made_from=_PAIRS),
        Column("of_stop", INTEGER, "The letter after its last in `of_volume_id`.", made_from=_PAIRS),
    ),
)

CLUSTERS = Table(
    "book_duplicate_clusters",
    "Every member of every cluster: one kept paragraph, and the duplicates that name it.",
    ("shard", "volume_id", "paragraph"),
    (
        _SHARD,
        VOLUME,
        PARAGRAPH,
        _CLUSTER,
        Column("representative", BOOLEAN, "Whether this is the member that is kept.", made_from=_PASSAGES),
        Column("of_volume_id", TEXT, "The representative's volume.", made_from=_PASSAGES),
        Column("of_paragraph", INTEGER, "The representative's paragraph.", made_from=_PASSAGES),
        Column("overlap", REAL, _OVERLAP, made_from=_PASSAGES, nullable=True),
    ),
)

RELATED_VOLUMES = Table(
    "book_related_volumes",
    "Each pair of volumes that share a passage, unless a reader has said that neither is a duplicate of the other.",
    ("shard", "volume_id", "better_volume_id"),
    (
        _SHARD,
        Column("volume_id", TEXT, "The volume that was read worse.", made_from=("book_reading_quality.misread",)),
        Column("better_volume_id", TEXT, "The one with fewer misread and cut-off words.", made_from=_PASSAGES),
        Column("shared_letters", INTEGER, "Letters of `volume_id` that the better one holds.", made_from=_PASSAGES),
        Column("overlap", REAL, "Share of `volume_id`'s body that the better one holds.", made_from=_PASSAGES),
        Column("better_overlap", REAL, "Share of the better one's body that `volume_id` holds.", made_from=_PASSAGES),
        *(
            Column(
                f"{side}{name}", REAL, f"The `{name}` share of {whose}.", made_from=(f"book_reading_quality.{name}",)
            )
            for side, whose in (("", "`volume_id`"), ("better_", "the better one"))
            for name in ("misread", "cut_off")
        ),
    ),
)

DUPLICATES = Table(
    "book_duplicates",
    "One row for each paragraph that is not its cluster's representative. Dropping them all loses no passage.",
    ("volume_id", "paragraph"),
    (
        VOLUME,
        PARAGRAPH,
        _CLUSTER,
        *(
            Column(name, kind, description, made_from=(f"book_duplicate_clusters.{name}",), nullable=name == "overlap")
            for name, kind, description in (
                ("of_volume_id", TEXT, "The volume of the kept paragraph that covers most of it."),
                ("of_paragraph", INTEGER, "The number of that kept paragraph."),
                ("overlap", REAL, _OVERLAP),
            )
        ),
    ),
)


PARAGRAPH_SIMHASHES = Table(
    "book_paragraph_simhashes",
    "A similarity hash of every paragraph.",
    ("volume_id", "paragraph"),
    (
        VOLUME,
        PARAGRAPH,
        Column("simhash", TEXT, SIMHASH_DESCRIPTION, made_from=("book_paragraphs.text",)),
    ),
)


REPRESENTATIVES = Table(
    "book_representatives",
    "One row for each paragraph that is kept for a cluster. `book_duplicates` holds the other members.",
    ("volume_id", "paragraph"),
    (VOLUME, PARAGRAPH, Column("cluster_id", TEXT, "Its cluster.", made_from=("book_duplicate_clusters.cluster_id",))),
)
