"""Works out an issue's stories as the next run will make them, with the corrections that are saved now."""

from dataclasses import dataclass
from functools import lru_cache

import polars as pl

from newspaper_assets.intake.tables import ISSUES
from newspaper_assets.review.citations import issue_of
from newspaper_assets.review.tables import CORRECTIONS
from newspaper_assets.stories.steps import SCAN_READS
from newspaper_assets.stories.tables import LISTED_ARTICLES, STORIES, STORY_PARTS
from orchestration.app.viewer import parameters
from orchestration.app.viewer.pending import corrected_crops
from typecase.graph.tables import rows_of
from typecase.home.corrections import load_corrections
from typecase.home.settings_file import load_settings
from typecase.home.snapshots import version_of
from typecase.home.storage import partition_path
from typecase.search.library import Holding, Library, Rows, as_holdings

_ISSUES_KEPT = 4


@dataclass(frozen=True, eq=False)
class IssueStories:
    """An issue's scans by id, and its rows of `newspaper_story_parts` and `newspaper_stories`."""

    scans: dict[str, Holding]
    parts: Rows
    stories: Rows
    is_waiting: bool
    """Whether they were worked out here, as the stored rows are behind."""


def issue_stories(library: Library, scan: Holding) -> IssueStories:
    """Return the stories of a scan's issue. There are none until a run has first made them."""
    issue, home = issue_of(library, scan), library.home
    scans = tuple(as_holdings(library.holdings("newspapers").filter(issue_id=issue.item)))
    tables = (ISSUES, *SCAN_READS, CORRECTIONS, LISTED_ARTICLES, STORY_PARTS, STORIES)
    versions = tuple(version_of(partition_path(home, table, scan.shard)) for table in tables)
    saved = repr([load_corrections(home, "newspapers", each.item) for each in scans])
    return _cached(library, issue.item, scans, (versions, saved))


@lru_cache(_ISSUES_KEPT)
def _cached(library: Library, issue_id: str, scans: tuple[Holding, ...], version: object) -> IssueStories:
    """Return the stored stories if they are up to date, and else make them. `version` only keys the cache."""
    from newspaper_assets.stories import rows

    issue, by_id = issue_of(library, scans[0]), {scan.item: scan for scan in scans}
    parts, stories = library.rows(STORY_PARTS, issue), library.rows(STORIES, issue)
    if parts.is_empty() or stories.is_empty():
        return IssueStories(by_id, parts.clear(), stories.clear(), is_waiting=False)
    corrections = {scan: library.corrections(scan) for scan in scans}
    is_taken_up = all(own.rows() == library.rows(CORRECTIONS, scan).rows() for scan, own in corrections.items())
    if is_taken_up and not parameters.lagging(issue, STORY_PARTS, STORIES):
        return IssueStories(by_id, parts, stories, is_waiting=False)
    settings, record = load_settings(library.home.settings_file), library.rows(ISSUES, issue)
    tables = [own for scan in scans if (own := _corrected_rows(library, scan, corrections[scan]))]
    listed = library.rows(LISTED_ARTICLES, issue)
    parts = rows_of(STORY_PARTS, issue_id, rows.story_parts(settings, record, tables, listed))
    stories = rows_of(STORIES, issue_id, rows.stories(settings, record, [own[:1] for own in tables], parts))
    return IssueStories(by_id, parts, stories, is_waiting=True)


def _corrected_rows(library: Library, scan: Holding, corrections: Rows) -> list[Rows] | None:
    """Return a scan's rows in `SCAN_READS` and then its corrections, or None if a run has yet to read it."""
    record, crops, lines, _, order, _ = (library.rows(table, scan) for table in SCAN_READS)
    if order.is_empty() or set(order["crop"]) != set(crops["crop"]):
        return None
    now = corrected_crops(library, scan, corrections)
    order = order.sort("position").with_columns(crop=pl.Series(now.order, dtype=order["crop"].dtype))
    return [record, crops, lines, now.text_rows, order, now.type_rows, corrections]
