"""Turns an issue's rows of `newspaper_corrections` into edits of its stories."""

from collections.abc import Iterable

import polars as pl

from newspaper_assets.review.tables import STORY_KINDS
from newspaper_assets.stories.overrides import Edit, LineAt


def story_edits(corrections: Iterable[pl.DataFrame]) -> list[Edit]:
    """Return the splits, joins and headlines that fit, oldest first, given each scan's rows."""
    rows = [row for own in corrections for row in own.to_dicts() if row["kind"] in STORY_KINDS and not row["fault"]]
    edits, before = [], None
    for row in sorted(rows, key=lambda row: row["saved"]):
        at, saving = LineAt(row["scan_id"], row["crops"][0], row["line"]), (row["scan_id"], row["kind"], row["saved"])
        if row["kind"] == "join":
            edits.append(Edit("join", at, LineAt(row["to_scan_id"], row["to_crop"], row["to_line"])))
        else:
            edits.append(Edit(row["kind"], at, text=row["value"] or None, is_further_line=saving == before))
        before = saving
    return edits
