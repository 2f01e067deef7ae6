"""The steps that describe each issue, and check that each scan can be read."""

from functools import cache, partial

from newspaper_assets.intake.reading import stamp
from newspaper_assets.intake.records import load_issues, to_record
from newspaper_assets.intake.scan_steps import ONE_PAGE
from newspaper_assets.intake.tables import ISSUES, SCANS
from typecase.graph.checks import few_rejects
from typecase.graph.pipelines import Stage
from typecase.graph.steps import Item, Scope, Step
from typecase.home.settings import LIMIT_NAMES
from typecase.ocr.tessdata import can_read


def _issue_items(scope: Scope) -> list[Item]:
    return [
        Item(issue.issue_id, issue.source, [to_record(issue)], partial(tuple, (issue,)))
        for issue in load_issues(scope.home.registry("newspapers"), scope.partition)
    ]


def _source_items(scope: Scope) -> list[Item]:
    items = []
    can_be_read = cache(lambda language: can_read(language or "eng", scope.settings.ocr.tessdata))
    for issue in load_issues(scope.home.registry("newspapers"), scope.partition):
        for scan in issue.scans:
            # Which way up a page is can be told only with data for its script.
            is_readable = can_be_read(scan.language)
            made_from = [state, ascii(scan), issue.facts.date, is_readable] if (state := stamp(scan)) else None
            items.append(
                Item(scan.scan_id, scan.source, made_from, partial(tuple, (scope.settings, scan, issue.facts)))
            )
    return items


STAGE = Stage(
    "intake",
    (
        Step(ISSUES, 1, "newspaper_assets.intake.rows:issues", _issue_items),
        Step(
            SCANS,
            2,
            "newspaper_assets.intake.rows:scans",
            _source_items,
            (ISSUES,),
            ("newspapers.delivered_ocr", *LIMIT_NAMES),
            needs=lambda _: ONE_PAGE,
            reads_sources=True,
            costly=True,
            tools=("tesseract",),
            checks=(few_rejects(SCANS),),
        ),
    ),
)
