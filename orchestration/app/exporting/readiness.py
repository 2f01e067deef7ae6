"""Brings the tables that an export reads up to date, and keeps them from changing while it is written."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from ib_assets.intake.tables import VOLUMES
from newspaper_assets.intake.tables import ISSUES, SCANS
from orchestration.execution.freshness import Freshness
from orchestration.execution.lock import exclusive
from orchestration.execution.progress import say
from orchestration.execution.workers import core_count
from typecase.errors import BadSetting
from typecase.graph.pipelines import Pipeline
from typecase.graph.steps import Step
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.relocation import follow_home
from typecase.home.settings_file import load_settings
from typecase.home.storage import ItemRecord
from typecase.home.withdrawals import load_withdrawals
from typecase.wording import counted, printable

_MAX_REJECTS_LISTED = 10
_INTAKE = (VOLUMES.name, ISSUES.name, SCANS.name)


@dataclass(frozen=True)
class Rejected:
    """The items that an export lacks because a step rejected them."""

    items: list[ItemRecord]
    is_failure: bool
    """Whether the export counts as failed.

    It does not if all the items are sources that could never be read, which the run that added them has reported.
    """

    def report(self) -> bool:
        """Print the first items' errors, and return whether the export counts as failed."""
        if self.items:
            print(f"The export lacks {counted(len(self.items), 'rejected item')}; `typecase status` lists them too:")
        for item in self.items[:_MAX_REJECTS_LISTED]:
            print(f"  {printable(item.error or '')}")
        return self.is_failure


def steps_behind(pipeline: Pipeline, reads: Sequence[Table]) -> list[Step]:
    """Return the steps that make these tables and all their inputs, in order."""
    names = {step.name for table in reads for step in pipeline.needed_for(table.name)}
    return [step for step in pipeline.steps if step.name in names]


def is_made(home: Home, table: Table) -> bool:
    """Tell whether the home has any partition of the table."""
    return any((home.tables / table.name).glob("*.parquet"))


@contextmanager
def up_to_date(
    pipeline: Pipeline, home: Home, reads: Sequence[Table], may_begin: Sequence[Table] = ()
) -> Iterator[Rejected]:
    """Take the home's lock, and run whatever is stale in `reads`.

    An asset that the home never had is not begun, unless it is in `may_begin`.
    """
    is_writable = os.access(home.path, os.W_OK)
    with exclusive(home) if is_writable else nullcontext():
        _check_made(pipeline, home, [table for table in reads if table not in may_begin])
        if is_writable:
            follow_home(home)
        steps, settings, new = steps_behind(pipeline, reads), load_settings(home.settings_file), []
        with Freshness(pipeline, home, settings) as freshness:
            stale = [name for name, keys in freshness.staleness(steps).items() if keys]
        if stale and not is_writable:
            raise BadSetting(
                f"{stale[0]} is stale, and {home.path} cannot be written. Have its owner run `typecase run` first."
            )
        if stale:
            from orchestration.execution.runner import bring_assets_up_to_date

            say(f"Some {pipeline.item}s are stale or not done, so they are brought up to date first.")
            new = bring_assets_up_to_date(home, pipeline, [table.name for table in reads], core_count()).rejects
        rejects = [(step, item) for step, item in Freshness(pipeline, home, settings).rejects() if step in steps]
        is_failure = bool(new) or any(step.name not in _INTAKE for step, _ in rejects)
        yield Rejected([item for _, item in rejects], is_failure)


def _check_made(pipeline: Pipeline, home: Home, reads: Sequence[Table]) -> None:
    if any(each.left_in == "tables" for each in load_withdrawals(home.registry(pipeline.name))):
        raise BadSetting("A withdrawal is unfinished, and the tables still hold its text. Run `typecase run` first.")
    for table in reads:
        if not is_made(home, table):
            remedy = "typecase run" if pipeline.shards(home) else f"typecase {pipeline.name} PATH"
            raise BadSetting(f"{home.path} has no {table.name} to export yet. Run `{remedy}` first.")
