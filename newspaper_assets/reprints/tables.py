"""The tables that lead from each article's text to its reprints."""

from newspaper_assets.tables import SCAN
from typecase.tables import INTEGER, TEXT, Column, Table

REPRINTS = Table(
    "newspaper_reprints",
    "Each article that shares its text with one in another issue. One that holds several stories is in several clusters.",
    ("scan_id", "article", "cluster_id"),
    (
        SCAN,
        Column("article", INTEGER, "The article.", made_from=("newspaper_articles.article",)),
        Column("cluster_id", TEXT, "The cluster."),
        Column("position", INTEGER, "Its place in the cluster from 0, earliest first. Undated issues come last."),
    ),
)
