"""The steps that join an issue's lines into stories."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import polars as pl

from newspaper_assets.crop_types.tables import CROP_TYPES
from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.mets_file import mets_stamp
from newspaper_assets.intake.records import Issue, load_issues
from newspaper_assets.intake.scan_steps import from_rows
from newspaper_assets.intake.tables import ISSUES, SCANS
from newspaper_assets.ocr.tables import BEST_TEXT, LINES
from newspaper_assets.reading_order.tables import READING_ORDER
from newspaper_assets.review.tables import CORRECTIONS
from newspaper_assets.stories.tables import ARTICLES, LISTED_ARTICLES, STORIES, STORY_PARTS
from typecase.graph.pipelines import Stage
from typecase.graph.steps import Item, Scope, Step
from typecase.graph.tables import Table
from typecase.home.settings import LIMIT_NAMES
from typecase.home.withdrawals import load_withdrawals

SCAN_READS = (SCANS, CROPS, LINES, BEST_TEXT, READING_ORDER, CROP_TYPES)
"""The tables of a `ScanRows`, in the order of its fields."""


def per_issue(
    table: Table, version: int, compute: str, by_scan: Sequence[Table], by_issue: Sequence[Table] = ()
) -> Step:
    """Return a step whose items are issues.

    `compute` is given the settings, the issue's row, a list that holds each scan's rows in the tables `by_scan`, and
    then the issue's rows in each table of `by_issue`. A scan that any of those tables lacks is left out.
    """
    return Step(table, version, compute, partial(_issue_items, by_scan, by_issue), (ISSUES, *by_scan, *by_issue))


def _issue_items(by_scan: Sequence[Table], by_issue: Sequence[Table], scope: Scope) -> list[Item]:
    def digests(tables: Sequence[Table], key: str) -> list[str]:
        records = [scope.input(table).items.get(key) for table in tables]
        return (
            [record.digest for record in records if record and not record.error]
            if all(each and not each.error for each in records)
            else []
        )

    def rows(tables: Sequence[Table], key: str) -> list[pl.DataFrame]:
        return [scope.input(table).rows(key) for table in tables]

    def arguments(issue: str, scans: list[str]) -> tuple[Any, ...]:
        return scope.settings, *rows([ISSUES], issue), [rows(by_scan, scan) for scan in scans], *rows(by_issue, issue)

    items = []
    for issue in load_issues(scope.home.registry("newspapers"), scope.partition):
        held = {scan.scan_id: own for scan in issue.scans if (own := digests(by_scan, scan.scan_id))}
        if held and (own := digests((ISSUES, *by_issue), issue.issue_id)):
            items.append(
                Item(issue.issue_id, issue.source, [own, held], partial(arguments, issue.issue_id, list(held)))
            )
    return items


def _listing_items(scope: Scope) -> list[Item]:
    scans = scope.input(SCANS)
    reduced = {each.record.get("issue_id") for each in load_withdrawals(scope.home.registry("newspapers"))}

    def arguments(issue: Issue, held: list[str]) -> tuple[Any, ...]:
        return scope.settings, issue, [scans.rows(scan) for scan in held if issue.listed]

    items = []
    for issue in load_issues(scope.home.registry("newspapers"), scope.partition):
        records = (scans.items.get(scan.scan_id) for scan in issue.scans)
        if held := {record.key: record.digest for record in records if record and not record.error}:
            made_from = (state := mets_stamp(issue, held)) and [state, held] if issue.listed else []
            if made_from is None and issue.issue_id in reduced:
                # Stored rows stand in for a source that is gone, but these may hold a withdrawn scan's headlines.
                made_from = [None, held]
            items.append(Item(issue.issue_id, issue.source, made_from, partial(arguments, issue, list(held))))
    return items


STAGE = Stage(
    "stories",
    (
        Step(
            LISTED_ARTICLES,
            2,
            "newspaper_assets.stories.listed:listed_articles",
            _listing_items,
            (SCANS,),
            LIMIT_NAMES,
            reads_sources=True,
        ),
        per_issue(
            STORY_PARTS, 1, "newspaper_assets.stories.rows:story_parts", (*SCAN_READS, CORRECTIONS), (LISTED_ARTICLES,)
        ),
        from_rows(ARTICLES, 5, "newspaper_assets.stories.rows:articles", STORY_PARTS),
        per_issue(STORIES, 1, "newspaper_assets.stories.rows:stories", (SCANS,), (STORY_PARTS,)),
    ),
)
