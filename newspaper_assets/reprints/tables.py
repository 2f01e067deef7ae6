"""The tables that lead from each article's text to its reprints."""

from newspaper_assets.intake.tables import SCAN
from typecase.graph.tables import INTEGER, REAL, TEXT, Column, Table

_TEXT = ("newspaper_articles.text",)
_PRINTS = ("newspaper_fingerprints.hash",)
_PAIRS = ("newspaper_reprint_pairs.position", "newspaper_reprint_pairs.of_position")
_PASSAGES = ("newspaper_shared_passages.start", "newspaper_shared_passages.stop")
_DATE = ("newspaper_issues.date",)

_SHARD = Column("shard", TEXT, "The shard that holds the article.")
_ARTICLE = Column("article", INTEGER, "The article.", made_from=("newspaper_articles.article",))
_ARTICLE_ID = Column("article_id", TEXT, "The article's id.", made_from=("newspaper_articles.article_id",))
_EARLIER = Column("of_article_id", TEXT, "An article in an earlier issue.", made_from=_PRINTS)
_MEMBER = (
    SCAN,
    _ARTICLE,
    _ARTICLE_ID,
    Column(
        "cluster_id", TEXT, "The cluster's id. It comes from its first-added member, so it stays as issues are added."
    ),
    Column(
        "position",
        INTEGER,
        "Its place in the cluster from 0, earliest first. Undated issues come last.",
        made_from=_DATE,
    ),
    Column("cluster_size", INTEGER, "Articles in the cluster.", made_from=_PASSAGES),
    Column("first_article_id", TEXT, "The cluster's earliest article.", made_from=_DATE),
    Column(
        "shared_letters", INTEGER, "How many of its letters and digits are the cluster's text.", made_from=_PASSAGES
    ),
)

FINGERPRINTS = Table(
    "newspaper_fingerprints",
    "Hashes of about one in four of an article's runs of `reprints.run_letters` letters. Mastheads have none.",
    ("scan_id", "article_id", "position"),
    (
        SCAN,
        _ARTICLE_ID,
        Column("bucket", INTEGER, "The first 8 bits of the fingerprint.", made_from=_TEXT),
        Column("hash", INTEGER, "Its other 32 bits.", made_from=_TEXT),
        Column("position", INTEGER, "Where it first stands, counting letters and digits alone.", made_from=_TEXT),
    ),
    stored_by="bucket",
)

PAIRS = Table(
    "newspaper_reprint_pairs",
    "Each fingerprint with its earliest holder, and its three latest before this issue. Many are only a common phrase.",
    ("shard", "article_id", "position", "of_article_id"),
    (
        _SHARD,
        _ARTICLE_ID,
        Column(
            "position",
            INTEGER,
            "The fingerprint's position, as in `newspaper_fingerprints`.",
            made_from=("newspaper_fingerprints.position",),
        ),
        _EARLIER,
        Column("of_position", INTEGER, "The fingerprint's position in the earlier article.", made_from=_PRINTS),
    ),
)

PASSAGES = Table(
    "newspaper_shared_passages",
    "Text that also stands in an earlier issue, aligned letter by letter. Positions count letters and digits alone.",
    ("shard", "article_id", "of_article_id", "start"),
    (
        _SHARD,
        _ARTICLE_ID,
        Column("start", INTEGER, "The passage's first letter.", made_from=_PAIRS),
        Column("stop", INTEGER, "The letter after its last.", made_from=_PAIRS),
        _EARLIER,
        Column("of_start", INTEGER, "Its first letter in the earlier article.", made_from=_PAIRS),
        Column("of_stop", INTEGER, "The letter after its last in the earlier article.", made_from=_PAIRS),
        Column("likeness", REAL, "1 for an exact copy, falling to 0 where 40% is edits.", made_from=_TEXT),
    ),
)

CLUSTERS = Table(
    "newspaper_reprint_clusters",
    "Every member of every cluster, in one file. Query `newspaper_reprints`, whose offsets are into the text.",
    ("shard", "article_id", "cluster_id"),
    (
        _SHARD,
        *_MEMBER,
        Column("start", INTEGER, "The first shared letter.", made_from=_PASSAGES),
        Column("stop", INTEGER, "The letter after the last.", made_from=_PASSAGES),
    ),
)

REPRINTS = Table(
    "newspaper_reprints",
    "Each article that shares text with one in another issue. One that holds several stories is in several clusters.",
    ("scan_id", "article", "cluster_id"),
    (
        *_MEMBER,
        Column(
            "overlap",
            REAL,
            "The share of the article that is reprinted: near 1 for a whole reprint.",
            made_from=_PASSAGES,
        ),
        Column("start", INTEGER, "The character of the article's `text` where that part begins.", made_from=_PASSAGES),
        Column("stop", INTEGER, "The character after that part's last.", made_from=_PASSAGES),
    ),
)
