"""The export's place in the newspapers graph."""

from dataclasses import replace
from functools import partial
from typing import Any

from newspaper_assets.export.tables import EXPORT, EXPORT_READS
from newspaper_assets.intake import Facts, Issue, load_issues
from newspaper_assets.work import from_rows
from typecase.steps import Scope, Work

_FROM_ROWS = from_rows(EXPORT, 1, "export.scan_row:export", *EXPORT_READS)


def _work(scope: Scope) -> list[Work]:
    """Only the registry knows where an issue's facts came from, so that is handed on before the rows."""
    issues = load_issues(scope.home.registry("newspapers"), scope.partition)
    sources = {scan.scan_id: _metadata_source(issue) for issue in issues for scan in issue.scans}

    def arguments(work: Work) -> tuple[Any, ...]:
        return sources[work.key], *work.arguments()

    return [
        replace(work, made_from=[work.made_from, sources[work.key]], arguments=partial(arguments, work))
        for work in _FROM_ROWS.work(scope)
    ]


def _metadata_source(issue: Issue) -> str | None:
    if issue.catalogue != Facts():
        return "catalogue"
    if issue.delivered != Facts():
        return "mets" if issue.listed else "path"
    return None


EXPORT_STEPS = (replace(_FROM_ROWS, work=_work, settings=("enrichment.reprints",)),)
