"""Amends the two newspaper datasets when scans are withdrawn."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

import polars as pl

from newspaper_assets.export.card import Contents
from newspaper_assets.export.datasets import card_of, part_listing
from typecase.export.amending import Amendment
from typecase.export.parquet import Row
from typecase.home.files import write_text
from typecase.wording import counted


class _NewspapersAmendment(Amendment):
    """Counts a dataset's rows before and after a withdrawal, so that its card can be brought up to date."""

    style: str

    def __init__(self, withdrawn: Collection[str], options: dict[str, Any]) -> None:
        super().__init__(withdrawn)
        self._before, self._after = (Contents(options["corpus"], options["published_before"]) for _ in range(2))

    def cards(self) -> tuple[str, str]:
        return card_of(self.style, self._before), card_of(self.style, self._after)


class ScansAmendment(_NewspapersAmendment):
    """Amends the dataset of scans, and the JSON listing beside each of its files."""

    style, id_column = "institutional", "scan_id_gen"

    def count(self, before: Row, after: Row | None) -> None:
        self._before.count_scan(before)
        if after:
            self._after.count_scan(after)

    def before_replacing(self, file: Path, replacement: Path | None) -> None:
        if not (listing := file.with_suffix(".json")).exists():
            return
        if replacement:
            issues = pl.read_parquet(replacement, columns=["issue_id_src"], glob=False).to_series().to_list()
            write_text(
                listing, part_listing(self._after.corpus, json.loads(listing.read_bytes())["chunk_index"], issues)
            )
        else:
            listing.unlink()


class ArticlesAmendment(_NewspapersAmendment):
    """Amends the dataset of articles.

    A story that has any text on a withdrawn scan goes whole. A cluster of reprints that loses its first printing
    names the earliest that the dataset still holds.
    """

    style, id_column = "articles", "scan_id"
    other_ids_column = "scan_ids"

    def __init__(self, withdrawn: Collection[str], options: dict[str, Any]) -> None:
        super().__init__(withdrawn, options)
        self._earliest: dict[str, tuple[int, str]] = {}
        self._partly_withdrawn = 0

    def count(self, before: Row, after: Row | None) -> None:
        self._before.count_article(before)
        if after:
            self._after.count_article(after)
        else:
            self._partly_withdrawn += any(scan not in self.withdrawn for scan in before.get("scan_ids", ()))

    def note(self) -> str:
        if not self._partly_withdrawn:
            return ""
        rows = counted(self._partly_withdrawn, "row")
        return f"Removed {rows} of stories that are only partly withdrawn. Export again to restore their other pages."

    def repointed(self, row: Row) -> Row:
        reprints = [self._with_first(reprint, row["article_id"]) for reprint in row["reprints"] or ()]
        return row if reprints == (row["reprints"] or []) else row | {"reprints": reprints}

    def _with_first(self, reprint: Row, article_id: str) -> Row:
        cluster, first = reprint["cluster_id"], reprint["first_article_id"]
        member = (reprint["position"], reprint.get("article_id", article_id))
        self._earliest[cluster] = min(self._earliest.get(cluster, member), member)
        if first.rpartition("_a")[0] not in self.withdrawn:
            return reprint
        return reprint | {"first_article_id": self._earliest[cluster][1]}
