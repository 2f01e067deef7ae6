"""What the commands that change or export a home do, and what they say when they end."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ib_assets import intake, tables
from ib_assets.assets import BOOKS
from newspaper_assets import intake as deliveries
from newspaper_assets.assets import NEWSPAPERS
from newspaper_assets.intake.tables import SCANS
from orchestration.freshness import out_of_step, staleness
from orchestration.pipelines import PIPELINES, step_named
from orchestration.workers import core_count
from typecase.errors import BadSetting
from typecase.exports import export_folders
from typecase.home import Home, home_at, open_home
from typecase.settings import Settings
from typecase.settings_file import load_settings, save_settings
from typecase.steps import Pipeline
from typecase.storage import Partition
from typecase.wording import counted, printable

_REJECTS_SHOWN = 10


@dataclass(frozen=True)
class BookSources:
    paths: Sequence[Path]
    catalogue: Path | None = None
    language: str | None = None
    folder: Literal["auto", "pages", "books"] = "auto"


@dataclass(frozen=True)
class NewspaperSources:
    paths: Sequence[Path]
    catalogue: Path | None = None
    language: str | None = None


def update(
    path: str | None,
    workers: int | None = None,
    until: str | None = None,
    assignments: Sequence[str] = (),
    *,
    sources: BookSources | NewspaperSources | None = None,
    redo: Sequence[str] = (),
) -> int:
    """Save the settings, add the sources and run what is stale. Returns how many items this run rejected."""
    from orchestration.runner import Request, bring_up_to_date, exclusive

    started = time.monotonic()
    pipelines = (BOOKS if isinstance(sources, BookSources) else NEWSPAPERS,) if sources else PIPELINES
    _check_assets(until, redo, pipelines)
    for source in sources.paths if sources else ():
        if not source.exists():
            raise BadSetting(f"{source} does not exist. Check its spelling.")
    if not home_at(path).marker.exists():
        # A mistyped setting must not leave an empty home behind.
        load_settings(home_at(path).settings_file, assignments)
    home = open_home(path, create=bool(sources and sources.paths))
    with exclusive(home):
        settings = load_settings(home.settings_file, assignments)
        named: set[str] = set()
        if isinstance(sources, BookSources):
            named = _add_books(home, settings, sources)
        elif sources:
            named = _add_newspapers(home, settings, sources)
        save_settings(home.settings_file, assignments)
        outcome = bring_up_to_date(home, Request(workers or core_count(), until, redo, named), pipelines)
    done = f"Made {counted(outcome.partitions_made, 'partition')}" if outcome.partitions_made else "Nothing was stale"
    print(f"{done} in {time.monotonic() - started:.0f} s. {home.path} holds {_holdings(home, pipelines)}.")
    if outcome.rejects:
        print(f"{counted(len(outcome.rejects), 'item')} rejected; `typecase status` lists them too:")
        for item in outcome.rejects[:_REJECTS_SHOWN]:
            print(f"  {printable(item.error or '')}")
    return len(outcome.rejects)


def _add_books(home: Home, settings: Settings, sources: BookSources) -> set[str]:
    added = intake.add_sources(
        home.registry(BOOKS.name),
        sources.paths,
        shard_size=settings.books.shard_size,
        limits=settings.limits,
        language=sources.language,
        catalogue=sources.catalogue,
        folder=sources.folder,
        exports=export_folders(home),
    )
    _say(*added.notes, f"Found {counted(len(added.volume_ids), 'volume')}, {added.new} new.")
    return set(added.volume_ids)


def _add_newspapers(home: Home, settings: Settings, sources: NewspaperSources) -> set[str]:
    added = deliveries.add_sources(
        home.registry(NEWSPAPERS.name),
        sources.paths,
        shard_size=settings.newspapers.shard_size,
        limits=settings.limits,
        language=sources.language,
        catalogue=sources.catalogue,
        exports=export_folders(home),
    )
    pages, issues = counted(len(added.scan_ids), "page"), counted(added.issues, "issue")
    _say(*added.notes, f"Found {pages} in {issues}, {added.new} new.")
    return {*added.issue_ids, *added.scan_ids}


def _holdings(home: Home, pipelines: Sequence[Pipeline]) -> str:
    counts = []
    for pipeline in [pipeline for pipeline in pipelines if pipeline.shards(home)] or pipelines:
        table = tables.VOLUMES if pipeline is BOOKS else SCANS
        items = (item for key in pipeline.shards(home) for item in Partition(home, table, key).items.values())
        counts.append(counted(sum(not item.error for item in items), pipeline.item))
    return " and ".join(counts)


def export_books(home: Home, out: Path, style: str, fold: bool) -> None:
    from ib_assets.export import FORMATS, write_volumes
    from orchestration.progress import with_progress

    last = FORMATS[style].last_table
    if not any(Partition(home, last, key).manifest for key in BOOKS.shards(home)):
        raise BadSetting(f"{home.path} has no {last.name} to export yet. Run `typecase run` first.")
    settings = load_settings(home.settings_file)
    if any(staleness(BOOKS, home, settings, BOOKS.needed_for(last.name)).values()):
        _say("Some volumes are stale or not cleaned yet. `typecase run` brings them up to date.")
    # Offsets into text that has since changed would give wrong words.
    if half_done := out_of_step(*step_named(last.name), home, settings):
        _say(f"Left out {counted(len(half_done), 'volume')} whose cleaning is half done.")
    items = (item for key in BOOKS.shards(home) for item in Partition(home, last, key).items.values())
    total = sum(not item.error and item.key not in half_done for item in items)
    files = write_volumes(home, out, style, fold=fold, leave_out=half_done)
    written = sum(1 for _ in with_progress(files, "export", total))
    print(f"Wrote {counted(written, 'volume')} to {out.resolve()}.")


def _check_assets(until: str | None, redo: Sequence[str], pipelines: Sequence[Pipeline]) -> None:
    for name in redo:
        step_named(name)
    if until and (owner := step_named(until)[0]) not in pipelines:
        raise BadSetting(f"{until} is an asset of {owner.name}. Give --until one of {pipelines[0].name}.")
    if until and (beyond := set(redo) - {step.name for step in step_named(until)[0].needed_for(until)}):
        raise BadSetting(f"--until {until} does not reach {', '.join(sorted(beyond))}. Leave out one of the options.")


def _say(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)
