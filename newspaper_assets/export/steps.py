"""The step that makes each scan's row of the dataset."""

from dataclasses import replace
from functools import partial
from typing import Any

from newspaper_assets.export.tables import EXPORT, EXPORT_READS
from newspaper_assets.intake.records import Facts, Issue, load_issues
from newspaper_assets.intake.scan_steps import from_rows
from newspaper_assets.intake.tables import SCANS
from typecase.graph.checks import few_rejects
from typecase.graph.pipelines import Stage
from typecase.graph.steps import Item, Scope

_FROM_ROWS = from_rows(EXPORT, 2, "newspaper_assets.export.scan_row:export", *EXPORT_READS)


def _items(scope: Scope) -> list[Item]:
    """Return the step's items, with the source of the issue's facts as their first argument.

    Only the registry knows that source, so it cannot come with the rows.
    """
    issues = load_issues(scope.home.registry("newspapers"), scope.partition, scope.only)
    sources = {scan.scan_id: _metadata_source(issue) for issue in issues for scan in issue.scans}

    def arguments(item: Item) -> tuple[Any, ...]:
        return sources[item.key], *item.arguments()

    return [
        replace(item, made_from=[item.made_from, sources[item.key]], arguments=partial(arguments, item))
        for item in _FROM_ROWS.items(scope)
    ]


def _metadata_source(issue: Issue) -> str | None:
    if issue.catalogue != Facts():
        return "catalogue"
    if issue.delivered != Facts():
        return "mets" if issue.listed else "path"
    return None


STAGE = Stage(
    "export", (replace(_FROM_ROWS, items=_items, settings=("enrichment.reprints",), checks=(few_rejects(SCANS),)),)
)
