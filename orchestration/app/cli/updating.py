"""The commands that change what a home holds."""

import sys
from pathlib import Path
from typing import Any, Literal

import click

from orchestration.app.cli.options import home_option, language_option, no_run_option, run_options, workers_option
from orchestration.app.exit_statuses import FINISHED_WITH_REJECTS


@click.command()
@workers_option
@click.option("--home", metavar="DIR", default="typecase-demo", show_default=True, help="Where the demo is made.")
@click.option("--no-downloads", is_flag=True, help="Switch off the steps whose models have to be downloaded.")
def demo(home: str, workers: int | None, no_downloads: bool) -> None:
    """Run both pipelines on a small sample collection."""
    from orchestration.app.demo import run_demo

    run_demo(home, workers, downloads=not no_downloads)


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--metadata", type=click.Path(path_type=Path), metavar="FILE", help="A catalogue: CSV, .xlsx, MARC or a Hathifile."
)
@language_option
@click.option(
    "--folder",
    type=click.Choice(["auto", "pages", "books"]),
    default="auto",
    help="Whether a folder's files are the pages of one book, or a book each.",
)
@no_run_option
@run_options
def books(
    paths: tuple[Path, ...],
    metadata: Path | None,
    language: str | None,
    folder: Literal["auto", "pages", "books"],
    no_run: bool,
    **options: Any,
) -> None:
    """Add files or folders of books, and clean them."""
    from orchestration.app.commands.sources import BookSources

    _require_sources(paths, metadata)
    _update(sources=BookSources(paths, metadata, language, folder), run=not no_run, **options)


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--metadata", type=click.Path(path_type=Path), metavar="FILE", help="A catalogue of titles and dates: CSV or .xlsx."
)
@language_option
@no_run_option
@run_options
def newspapers(
    paths: tuple[Path, ...], metadata: Path | None, language: str | None, no_run: bool, **options: Any
) -> None:
    """Add files or folders of newspaper scans, and read them."""
    from orchestration.app.commands.sources import NewspaperSources

    _require_sources(paths, metadata)
    _update(sources=NewspaperSources(paths, metadata, language), run=not no_run, **options)


@click.command()
@click.option("--redo", multiple=True, metavar="ASSET", help="Compute this asset again, and whatever that changes.")
@click.option("--retry", multiple=True, metavar="ID", help="Try this rejected item again, or `all` of them.")
@click.option("--update-models", is_flag=True, help="Move each Hub model to its latest revision first.")
@run_options
def run(**options: Any) -> None:
    """Bring everything up to date."""
    _update(**options)


@click.command()
@click.argument("names", nargs=-1, metavar="PATH_OR_ID...")
@click.option("--undo", is_flag=True, help="Put withdrawn items back.")
@click.option("--list", "show", is_flag=True, help="Say what has been withdrawn, and change nothing.")
@workers_option
@home_option
def withdraw(names: tuple[str, ...], undo: bool, show: bool, workers: int | None, home: str | None) -> None:
    """Take sources out of every table and export.

    Name files, folders, or the ids of volumes, issues or scans. The files themselves are not touched, and adding them
    again does not bring them back.
    """
    if show == bool(names) or (show and undo):
        raise click.UsageError("Either name the files, folders or ids, or give --list alone.")
    from orchestration.app.withdrawal import sources

    if show:
        click.echo(sources.listing(home))
    else:
        sources.withdraw(home, names, workers=workers, undo=undo)


def _require_sources(paths: tuple[Path, ...], metadata: Path | None) -> None:
    if not paths and not metadata:
        raise click.UsageError("Name the files or folders to add.")


def _update(home: str | None, **options: Any) -> None:
    from orchestration.app.commands.update import update

    sys.exit(FINISHED_WITH_REJECTS if update(home, **options) else 0)
