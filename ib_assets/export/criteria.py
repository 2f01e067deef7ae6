"""The filters that judge a volume, or a paragraph, by itself."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from ib_assets.annotations.tables import BPB, PARAGRAPH_LANGUAGES, PARAGRAPH_QUALITY
from ib_assets.endmatter.tables import ENDMATTER
from ib_assets.export.copies import Passages
from ib_assets.export.filters import Filters
from ib_assets.export.markup import printed_score
from ib_assets.export.stored_volumes import StoredVolume
from ib_assets.intake.tables import VOLUMES
from ib_assets.text import tables
from typecase.text.ranges import Bounds

NOTHING_PASSES = "with no paragraph that passes"


@dataclass(frozen=True)
class Criteria:
    """An export's filters, with what their files of ids and clusters were found to name."""

    filters: Filters
    ids: set[str] | None = None
    withheld: Mapping[str, set[int]] = field(default_factory=dict)
    """The withheld paragraphs of each volume."""
    passages: Passages | None = None
    """The withheld text, to find it outside the paragraphs."""
    held: Collection[str] | None = None
    """The volumes that the export held before, where it is written again and must gain none."""

    def reason_left_out(self, volume: StoredVolume) -> str | None:
        """Return why the volume is left out, or None if it is not."""
        filters, record = self.filters, volume.rows(VOLUMES).row(0, named=True)
        if self.ids is not None and volume.volume_id not in self.ids:
            return "not in --ids"
        if filters.rights and not any(has_rights(record, value) for value in filters.rights):
            return "with other rights" if record["rights"] else "with no rights stated"
        if filters.languages and record["language"] not in filters.languages:
            return "in other languages"
        if filters.years and record["year"] not in filters.years:
            return "undated" if record["year"] is None else "of other years"
        if filters.matters:
            written = volume.rows(ENDMATTER).filter(pl.col("kind") != "blank")
            if not set(written["matter"]) & set(filters.matters):
                return f"with no {' or '.join(filters.matters)} matter"
        passing = self.passing(volume)
        if passing is not None and not passing:
            return NOTHING_PASSES
        return None if self.held is None or volume.volume_id in self.held else "not in the earlier export"

    def passing(self, volume: StoredVolume) -> set[int] | None:
        """Return the paragraphs that stay, or None if all do."""
        failing = self.failing(volume)
        return set(volume.rows(tables.PARAGRAPHS)["paragraph"]) - failing.keys() if failing else None

    def failing(self, volume: StoredVolume) -> dict[int, str]:
        """Return the paragraphs that go, each with the first reason why."""
        reasons = dict.fromkeys(self.withheld.get(volume.volume_id, ()), "withheld")
        for number, reason in self._poor(volume):
            reasons.setdefault(number, reason)
        return dict.fromkeys(self._filtered_out(volume), "filtered out") | reasons

    def _poor(self, volume: StoredVolume) -> Iterator[tuple[int, str]]:
        """Yield the paragraphs that fail on their kinds of block, their prose or their misread words."""
        filters = self.filters
        if not filters.judges_quality:
            return
        for each in volume.rows(PARAGRAPH_QUALITY).iter_rows(named=True):
            if filters.kinds and (others := [kind for kind in each["kinds"] if kind not in filters.kinds]):
                yield each["paragraph"], "text" if others[0] == "paragraph" else others[0]
            elif filters.min_prose is not None and each["prose"] < filters.min_prose:
                yield each["paragraph"], "non-prose"
            elif filters.max_misread is not None and each["misread"] > filters.max_misread:
                yield each["paragraph"], "misread"

    def _filtered_out(self, volume: StoredVolume) -> Iterator[int]:
        """Yield the paragraphs that fail on their language or their bits per byte."""
        filters = self.filters
        if filters.paragraph_languages:
            languages = volume.rows(PARAGRAPH_LANGUAGES).select("paragraph", "language").rows()
            yield from (number for number, code in languages if code not in filters.paragraph_languages)
        if filters.bpb:
            # The score is compared as it is printed, so that the same range in the reader gives the same paragraphs.
            printed = ((number, printed_score(bpb)) for number, bpb in volume.rows(BPB)["paragraph", "bpb"].rows())
            yield from (number for number, score in printed if not score or float(score) not in filters.bpb)
        if filters.bpb_percentiles:
            band = _band(volume.rows(BPB)["bpb"], filters.bpb_percentiles)
            yield from (number for number, bpb in volume.rows(BPB)["paragraph", "bpb"].rows() if bpb not in band)


def has_rights(record: dict[str, Any], wanted: str) -> bool:
    """Tell whether a volume has the rights. A statement may hold commas, so `wanted` is tried whole and as a list."""
    stated = (record["rights"] or "").strip().casefold()
    return bool(stated) and stated in (value.strip().casefold() for value in (wanted, *wanted.split(",")))


def _band(scores: pl.Series, percentiles: Bounds) -> Bounds:
    """Return the scores at two percentiles of one volume, as published.

    Languages and periods score too differently to share one band.
    """
    known = scores.drop_nulls().to_numpy()
    ends = (percentiles.least, percentiles.most)
    return Bounds(*(float(np.percentile(known, end)) if end is not None and len(known) else None for end in ends))
