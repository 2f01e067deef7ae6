"""Carries out `typecase books`, `newspapers` and `run`, and prints their summary."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

from ib_assets.intake.entry import Entry
from ib_assets.intake.tables import VOLUMES
from newspaper_assets.enrichment.steps import check_settings
from newspaper_assets.intake.tables import SCANS
from orchestration.app.commands.sources import BookSources, NewspaperSources, add_books, add_newspapers, prepare_retry
from orchestration.app.commands.unread import unread_pages
from orchestration.app.withdrawal.registries import deregister_withdrawn
from orchestration.app.withdrawal.sources import has_unfinished
from orchestration.execution.freshness import Freshness
from orchestration.execution.lock import exclusive
from orchestration.execution.progress import say
from orchestration.execution.workers import core_count, shared_workers
from orchestration.pipelines import BOOKS, NEWSPAPERS, PIPELINES, step_named
from typecase.errors import BadSetting
from typecase.graph.pipelines import Pipeline
from typecase.home import Home, home_at, open_home
from typecase.home.relocation import follow_home
from typecase.home.settings import Settings
from typecase.home.settings_file import load_settings, save_settings
from typecase.home.shards import ids_in, load_records
from typecase.models.pins import unpin_all
from typecase.wording import counted, printable

if TYPE_CHECKING:
    from orchestration.execution.runner import Outcome

_MAX_ENTRIES_LISTED = 10
# Fewer volumes are hashed sooner than a worker starts.
_MIN_VOLUMES_FOR_WORKERS = 8
# Every worker needs these sooner or later, though no step's module imports them.
_COMMON_MODULES = ("wordfreq", "orchestration.execution.making", "pyarrow.compute")


def update(
    path: str | None,
    workers: int | None = None,
    until: str | None = None,
    assignments: Sequence[str] = (),
    *,
    sources: BookSources | NewspaperSources | None = None,
    redo: Sequence[str] = (),
    retry: Sequence[str] = (),
    update_models: bool = False,
    run: bool = True,
) -> int:
    """Save the settings, add the sources and run what is stale. Return how many items this run rejected."""
    started = time.monotonic()
    pipelines = (BOOKS if isinstance(sources, BookSources) else NEWSPAPERS,) if sources else PIPELINES
    check_assets(until, redo, pipelines)
    for source in sources.paths if sources else ():
        if not source.exists():
            raise BadSetting(f"{source} does not exist. Check its spelling.")
    if not home_at(path).marker.exists():
        # A mistyped setting must not leave an empty home behind.
        load_settings(home_at(path).settings_file, assignments)
    home = open_home(path, create=bool(sources and sources.paths))
    with exclusive(home), ExitStack() as pools:
        follow_home(home)
        settings = load_settings(home.settings_file, assignments)
        if NEWSPAPERS in pipelines:
            say(*check_settings(settings))
        deregister_withdrawn(home)
        named: set[str] = set()
        new = 0
        if isinstance(sources, BookSources):
            named, new = add_books(home, settings, sources, partial(_spread, pools, home, workers or core_count()))
        elif sources:
            named, new = add_newspapers(home, settings, sources)
        save_settings(home.settings_file, assignments)
        if update_models:
            unpin_all(home.path)
        if not run:
            from orchestration.instance import open_instance

            # Opening the instance tells the UI of new shards.
            open_instance(home).dispose()
            print(f"Added to {home.path}. `typecase run`, or a backfill in the UI, reads them.")
            return 0
        if retry:
            named |= prepare_retry(home, settings, retry)
        with shared_workers(count := _useful_workers(home, pipelines, workers or core_count())) as pool:
            if not settings.cluster.enabled:
                # The workers load their libraries while this process loads Dagster.
                steps = pipelines[0].needed_for(until) if until else pipelines[0].steps
                pool.preload([*_COMMON_MODULES, *(step.compute for step in steps if not step.joined)], new)
            from orchestration.execution.planning import Request
            from orchestration.execution.runner import bring_up_to_date

            alone = bool(retry) and not (redo or assignments)
            outcome = bring_up_to_date(home, Request(until, redo, named, alone), count, pipelines)
        if has_unfinished(home):
            from orchestration.app.withdrawal.finishing import finish_withdrawals

            finish_withdrawals(home, count)
    _print_summary(
        home, outcome, time.monotonic() - started, f"{home.path} holds {_holdings(home, settings, pipelines)}"
    )
    return len(outcome.rejects)


def _spread(
    pools: ExitStack, home: Home, workers: int, run: Callable[[Entry], Entry], entries: Sequence[Entry]
) -> Iterable[Entry]:
    """Share work on many volumes among workers, which then stay until `pools` is closed."""
    if len(entries) < _MIN_VOLUMES_FOR_WORKERS:
        return map(run, entries)
    useful = _useful_workers(home, [BOOKS], workers, len(entries))
    return pools.enter_context(shared_workers(useful)).in_batches(run, entries)


def _useful_workers(home: Home, pipelines: Sequence[Pipeline], most: int, coming: int = 0) -> int:
    """Return no more workers than the items that the home has, and that are `coming`.

    Another would only load every library to write a small table.
    """
    shards = [(home.registry(each.name), key) for each in pipelines for key in each.shards(home)]
    return min(most, coming + sum(len(ids_in(load_records(*shard))) for shard in shards[:most]) or most)


def prepare(home: Home) -> None:
    """Do what a command does before it runs anything: follow a move of the home, and finish a stopped withdrawal."""
    with exclusive(home):
        follow_home(home)
        deregister_withdrawn(home)
        if has_unfinished(home):
            from orchestration.app.withdrawal.finishing import finish_withdrawals

            finish_withdrawals(home, core_count())


def _print_summary(home: Home, outcome: "Outcome", seconds: float, held: str) -> None:
    made = sum(map(len, outcome.made.values()))
    done = f"Made {counted(made, 'partition')}" if made else "Nothing was stale"
    print(f"{done} in {seconds:.0f} s. {held}.")
    if outcome.rejects:
        print(f"{counted(len(outcome.rejects), 'item')} rejected; `typecase status` lists them too:")
        for item in outcome.rejects[:_MAX_ENTRIES_LISTED]:
            print(f"  {printable(item.error or '')}")
    if unread := unread_pages(home, outcome.made):
        print("These pages gave no credible text; `typecase status` lists them too:")
        for line in unread[:_MAX_ENTRIES_LISTED]:
            print(f"  {printable(line)}")
        if len(unread) > _MAX_ENTRIES_LISTED:
            print(f"  and {len(unread) - _MAX_ENTRIES_LISTED:,} more")


def _holdings(home: Home, settings: Settings, pipelines: Sequence[Pipeline]) -> str:
    """Return how many items the home holds, in words."""
    counts = []
    for pipeline in [pipeline for pipeline in pipelines if pipeline.shards(home)] or pipelines:
        step = step_named(VOLUMES.name if pipeline is BOOKS else SCANS.name)[1]
        freshness = Freshness(pipeline, home, settings)
        held = (
            summary.items - summary.rejects for key in freshness.shards if (summary := freshness.summary(step, key))
        )
        counts.append(counted(sum(held), pipeline.item))
    return " and ".join(counts)


def check_assets(until: str | None, redo: Sequence[str], pipelines: Sequence[Pipeline]) -> None:
    """Raise an error unless `until` and `redo` name assets that this command would reach."""
    for name in redo:
        step_named(name)
    if until and (owner := step_named(until)[0]) not in pipelines:
        raise BadSetting(f"{until} is an asset of {owner.name}. Give --until one of {pipelines[0].name}.")
    if until and (beyond := set(redo) - {step.name for step in step_named(until)[0].needed_for(until)}):
        raise BadSetting(f"--until {until} does not reach {', '.join(sorted(beyond))}. Leave out one of the options.")
