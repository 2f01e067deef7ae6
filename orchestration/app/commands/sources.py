"""Adds sources to a home, and adds again those whose rejects are to be retried."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from ib_assets.intake.identity import Spread
from ib_assets.intake.registry import add_volumes
from ib_assets.intake.tables import VOLUMES
from newspaper_assets.intake.registry import add_issues
from newspaper_assets.intake.tables import ISSUES, SCANS
from orchestration.execution.freshness import Freshness
from orchestration.execution.progress import say
from orchestration.pipelines import BOOKS, NEWSPAPERS, PIPELINES
from typecase.errors import BadSetting
from typecase.export.destinations import export_folders
from typecase.graph.tables import Table
from typecase.home import Home
from typecase.home.settings import Settings
from typecase.home.storage import held_items
from typecase.wording import counted


@dataclass(frozen=True)
class BookSources:
    """The files or folders of books that the user has named, with the options that describe them."""

    paths: Sequence[Path]
    catalogue: Path | None = None
    language: str | None = None
    folder: Literal["auto", "pages", "books"] = "auto"


@dataclass(frozen=True)
class NewspaperSources:
    """The files or folders of newspapers that the user has named, with the options that describe them."""

    paths: Sequence[Path]
    catalogue: Path | None = None
    language: str | None = None


class AddedItems(NamedTuple):
    """The ids of the items that some sources hold, whether or not they were new to the home."""

    ids: set[str]
    new: int
    """How many of the volumes or scans the home did not hold."""


def add_books(home: Home, settings: Settings, sources: BookSources, spread: Spread = map) -> AddedItems:
    """Register the sources' volumes in the home, and say how many were found."""
    added = add_volumes(
        home.registry(BOOKS.name),
        sources.paths,
        shard_size=settings.books.shard_size,
        limits=settings.limits,
        language=sources.language,
        catalogue=sources.catalogue,
        folder=sources.folder,
        exports=export_folders(home),
        spread=spread,
    )
    say(*added.notes, f"Found {counted(len(added.volume_ids), 'volume')}, {added.new} new.")
    return AddedItems(set(added.volume_ids), added.new)


def add_newspapers(home: Home, settings: Settings, sources: NewspaperSources) -> AddedItems:
    """Register the sources' issues and scans in the home, and say how many were found."""
    added = add_issues(
        home.registry(NEWSPAPERS.name),
        sources.paths,
        shard_size=settings.newspapers.shard_size,
        limits=settings.limits,
        language=sources.language,
        catalogue=sources.catalogue,
        exports=export_folders(home),
        checksums=lambda: {scan.key: scan.checksum for scan in held_items(home, SCANS, NEWSPAPERS.shards(home))},
    )
    pages, issues = counted(len(added.scan_ids), "page"), counted(added.issues, "issue")
    say(*added.notes, f"Found {pages} in {issues}, {added.new} new.")
    return AddedItems({*added.issue_ids, *added.scan_ids}, added.new_scans)


def prepare_retry(home: Home, settings: Settings, wanted: Sequence[str]) -> set[str]:
    """Return the ids to try again, after adding once more the sources that were rejected at intake.

    A fault that was found when a source was added is cleared only by adding it again.
    """
    rejects: dict[str, tuple[Table, str]] = {}
    for pipeline in PIPELINES:
        with Freshness(pipeline, home, settings) as freshness:
            rejects |= {item.key: (step.table, item.source) for step, item in freshness.rejects()}
    if unknown := set(wanted) - {"all", *rejects}:
        raise BadSetting(
            f"--retry {min(unknown)}: no rejected item has that id. "
            '`typecase sql "select item, reason from rejects"` lists them.'
        )
    named = set(rejects if "all" in wanted else wanted)

    def sources(*first: Table) -> list[Path]:
        return sorted(
            {Path(at) for table, at in map(rejects.__getitem__, named) if table in first and Path(at).exists()}
        )

    books, issues = sources(VOLUMES), sources(ISSUES)
    named |= add_books(home, settings, BookSources(books)).ids if books else set()
    named |= add_newspapers(home, settings, NewspaperSources(issues)).ids if issues else set()
    return named if "all" in wanted else named - (rejects.keys() - set(wanted))
