"""Carries recorded withdrawals through a home. Each stage can be repeated, so a killed one is taken up again."""

from dataclasses import replace
from typing import Literal

from orchestration.app.evaluation.written import delete_pages_showing
from orchestration.app.exporting.readiness import is_made
from orchestration.app.withdrawal.exports import mark_outdated, update_exports, update_report
from orchestration.app.withdrawal.traces import (
    compact_history,
    delete_runs,
    remove_orphaned_partitions,
    remove_working_files,
)
from orchestration.execution.progress import say
from orchestration.execution.runner import bring_assets_up_to_date
from orchestration.pipelines import PIPELINES
from typecase.errors import MachineFault
from typecase.graph.pipelines import Pipeline
from typecase.home import Home
from typecase.home.withdrawals import ids_of, load_withdrawals, save_withdrawals


def finish_withdrawals(home: Home, workers: int) -> None:
    """Take the recorded withdrawals out of the tables, the history, the reports and the exports.

    The caller holds the lock, and has called `deregister_withdrawn`.
    """
    for pipeline in PIPELINES:
        if due := [each for each in load_withdrawals(home.registry(pipeline.name)) if each.left_in == "tables"]:
            remove_working_files(home, pipeline, due)
            remove_orphaned_partitions(home, due)
            delete_runs(home, pipeline, due)
            update_made_tables(home, pipeline, workers)
            compact_history(home)
            update_report(home, pipeline.name)
            delete_pages_showing(home, ids_of(due))
            mark_outdated(home, pipeline.name)
            _advance(home, pipeline, "exports")
    unreached = update_exports(home)
    for pipeline in PIPELINES:
        _advance(home, pipeline, None)
    for name in unreached.missing:
        say(f"Not reached: {name} is no longer there. If it was moved, or its disk is away, it is as it was.")
    if unreached.failed:
        raise MachineFault(
            "The tables are done, but these exports may still hold what was withdrawn. "
            "Mend the cause, and repeat `typecase withdraw`.\n  " + "\n  ".join(unreached.failed)
        )


def update_made_tables(home: Home, pipeline: Pipeline, workers: int) -> None:
    """Bring up to date the assets that the home has made. An asset that it never had is not begun."""
    made = [step.name for step in pipeline.steps if is_made(home, step.table)]
    bring_assets_up_to_date(home, pipeline, made, workers)


def _advance(home: Home, pipeline: Pipeline, left_in: Literal["exports"] | None) -> None:
    """Record where the unfinished withdrawals still have text: in the exports, or with None nowhere."""
    registry = home.registry(pipeline.name)
    withdrawals = load_withdrawals(registry)
    if any(each.left_in for each in withdrawals):
        save_withdrawals(registry, [replace(each, left_in=each.left_in and left_in) for each in withdrawals])
