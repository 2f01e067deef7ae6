"""The `typecase` command. Each command imports what it needs, so that `--help` answers at once."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import click

from orchestration.cluster.command import worker
from orchestration.fetch.command import fetch
from orchestration.options import (
    FAILED,
    FINISHED_WITH_REJECTS,
    INTERRUPTED,
    WRONG_USAGE,
    home_option,
    no_run_option,
    report_option,
    run_options,
    set_option,
    workers_option,
)
from orchestration.search.command import search
from orchestration.viewer.command import view
from orchestration.withdrawal.command import withdraw
from typecase.errors import BadSetting, TypecaseError

_STOPPED = "Stopped. Finished work is kept, and the same command goes on from there."


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="typecase")
def cli() -> None:
    """Turn a library's OCR'd books and newspaper scans into clean, citable text."""


for command in (fetch, search, view, withdraw, worker):
    cli.add_command(command)


@cli.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--metadata", type=click.Path(path_type=Path), metavar="CSV", help="A catalogue of titles and authors.")
@click.option("--language", metavar="ISO", help="The language of these sources. [default: from metadata, then text]")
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
    home: str | None,
    workers: int | None,
    until: str | None,
    assignments: tuple[str, ...],
) -> None:
    """Add files or folders of books, and clean them."""
    from orchestration.commands import BookSources, update

    if not paths and not metadata:
        raise click.UsageError("Name the files or folders to add.")
    rejected = update(
        home, workers, until, assignments, sources=BookSources(paths, metadata, language, folder), run=not no_run
    )
    sys.exit(FINISHED_WITH_REJECTS if rejected else 0)


@cli.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--metadata", type=click.Path(path_type=Path), metavar="CSV", help="A catalogue of titles and dates.")
@click.option("--language", metavar="ISO", help="The language of these sources. [default: from metadata, then text]")
@no_run_option
@run_options
def newspapers(
    paths: tuple[Path, ...],
    metadata: Path | None,
    language: str | None,
    no_run: bool,
    home: str | None,
    workers: int | None,
    until: str | None,
    assignments: tuple[str, ...],
) -> None:
    """Add files or folders of newspaper scans, and read them."""
    from orchestration.commands import NewspaperSources, update

    if not paths and not metadata:
        raise click.UsageError("Name the files or folders to add.")
    rejected = update(
        home, workers, until, assignments, sources=NewspaperSources(paths, metadata, language), run=not no_run
    )
    sys.exit(FINISHED_WITH_REJECTS if rejected else 0)


@cli.command()
@click.option("--redo", multiple=True, metavar="ASSET", help="Compute this asset again, and whatever that changes.")
@click.option("--retry", multiple=True, metavar="ID", help="Try this rejected item again, or `all` of them.")
@run_options
def run(
    redo: tuple[str, ...],
    retry: tuple[str, ...],
    home: str | None,
    workers: int | None,
    until: str | None,
    assignments: tuple[str, ...],
) -> None:
    """Bring everything up to date."""
    from orchestration.commands import update

    sys.exit(FINISHED_WITH_REJECTS if update(home, workers, until, assignments, redo=redo, retry=retry) else 0)


@cli.command()
@click.option("--full", is_flag=True, help="Compare every source, however large the home.")
@click.option("--set", "assignments", multiple=True, metavar="NAME=VALUE", help="Try a setting, without saving it.")
@home_option
def status(full: bool, assignments: tuple[str, ...], home: str | None) -> None:
    """Say what is done, stale and rejected, and why."""
    from orchestration.status import report
    from typecase.home import open_home

    click.echo(report(open_home(home), assignments, full=full))


@cli.command()
@click.argument("query")
@click.option("--format", "style", type=click.Choice(["table", "jsonl", "csv"]), default="table")
@home_option
def sql(query: str, style: str, home: str | None) -> None:
    """Query the tables with DuckDB."""
    from orchestration.query import print_query
    from typecase.home import open_home

    print_query(open_home(home), query, style)


@cli.group()
def export() -> None:
    """Write the cleaned text into a folder."""


@export.command("books")
@click.argument("out", type=click.Path(path_type=Path, file_okay=False))
@click.option(
    "--format",
    "style",
    type=click.Choice(["institutional", "text", "markdown", "jsonl"]),
    default="institutional",
    help="A Parquet dataset, or one file a volume. [default: institutional]",
)
@click.option("--fold", is_flag=True, help="Flatten ligatures, curly quotes and long s.")
@click.option("--ids", type=Path, multiple=True, metavar="FILE", help="Only the volumes that this file lists.")
@click.option("--rights", multiple=True, metavar="VALUE", help="Only volumes with these rights, such as pd.")
@click.option("--language", multiple=True, metavar="ISO", help="Only volumes in these languages, such as eng,fra.")
@click.option("--years", metavar="FIRST-LAST", help="Only volumes of these years, such as 1850-1899 or -1930.")
@click.option("--paragraph-language", multiple=True, metavar="ISO", help="Only paragraphs in these languages.")
@click.option("--bpb", metavar="LOW-HIGH", help="Only paragraphs in this range of bits per byte.")
@click.option("--bpb-percentiles", metavar="LOW-HIGH", help="Only this band of each volume's scores, such as 10-90.")
@click.option("--withhold", type=Path, multiple=True, metavar="FILE", help="Drop the clusters that it lists.")
@click.option("--no-duplicate-volumes", is_flag=True, help="Drop volumes that are at least 80% duplicate.")
@click.option("--no-duplicates", is_flag=True, help="Drop duplicate paragraphs, and keep the best copy of each.")
@click.option("--matter", multiple=True, metavar="PART", help="Only these of front, body and back.")
@home_option
def export_books(out: Path, style: str, fold: bool, home: str | None, **filters: Any) -> None:
    """Write the books into the folder OUT."""
    from ib_assets.export.filters import read_filters
    from orchestration.exporting.books import export_books
    from typecase.home import open_home

    export_books(open_home(home), out, style, fold=fold, filters=read_filters(**filters))


@export.command("newspapers")
@click.argument("out", type=click.Path(path_type=Path, file_okay=False))
@click.option(
    "--format",
    "style",
    type=click.Choice(["institutional", "articles", "text", "jsonl", "alto", "overlay"]),
    default="institutional",
    help="A Parquet dataset of scans or of articles, or one file a scan. [default: institutional]",
)
@click.option(
    "--published-before", type=click.IntRange(1, 9999), metavar="YEAR", help="Withhold later and undated issues."
)
@click.option("--corpus", default="local", show_default=True, metavar="NAME", help="What a dataset calls itself.")
@workers_option
@home_option
def export_newspapers(out: Path, style: str, home: str | None, **options: Any) -> None:
    """Write the newspapers into the folder OUT."""
    from orchestration.exporting.newspapers import export_newspapers
    from typecase.home import open_home

    sys.exit(FINISHED_WITH_REJECTS if export_newspapers(open_home(home), out, style, **options) else 0)


@cli.group()
def report() -> None:
    """Write a page of plots about the collection."""


@report.command("books")
@report_option
@home_option
def report_books(out: Path | None, home: str | None) -> None:
    """Write one HTML page about the books' languages, quality and duplicates."""
    from orchestration.reporting import report_books
    from typecase.home import open_home

    report_books(open_home(home), out)


@report.command("newspapers")
@report_option
@home_option
def report_newspapers(out: Path | None, home: str | None) -> None:
    """Write one HTML page about the newspapers' types, languages, subjects and quality, and each step's time."""
    from orchestration.reporting import report_newspapers
    from typecase.home import open_home

    report_newspapers(open_home(home), out)


@cli.group()
def train() -> None:
    """Train a model on your own labels."""


@train.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, exists=True))
@click.option("--out", type=click.Path(path_type=Path), help="The weights' file or folder. [default: in the home]")
@click.option("--epochs", type=click.IntRange(1), default=100, show_default=True)
@click.option("--image-size", type=int, default=960, show_default=True, help="A page's longer side, in pixels.")
@click.option("--base", metavar="MODEL", help="Weights to start from, or an architecture. [default: yolo26n]")
@home_option
def segmenter(
    paths: tuple[Path, ...], out: Path | None, epochs: int, image_size: int, base: str | None, home: str | None
) -> None:
    """Train a YOLO segmenter on scans with PAGE-XML, ALTO or COCO boxes."""
    from orchestration.commands import train_segmenter

    train_segmenter(home, paths, out, epochs, image_size, base)


@train.command()
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="For the weights. [default: in the home]")
@home_option
def endmatter(out: Path | None, home: str | None) -> None:
    """Teach the classifier of front and back matter the pages that you corrected in the viewer."""
    from orchestration.endmatter_training import train_endmatter

    train_endmatter(home, out)


@train.command("crop-types")
@click.argument("labels", required=False, type=click.Path(path_type=Path, exists=True, dir_okay=False))
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="For the weights. [default: in the home]")
@click.option("--sheets", type=click.Path(path_type=Path), metavar="DIR", help="Write sheets and a CSV to correct.")
@click.option("--scans", type=click.IntRange(1), default=20, show_default=True, help="How many scans get sheets.")
@home_option
def crop_types(labels: Path | None, out: Path | None, sheets: Path | None, scans: int, home: str | None) -> None:
    """Teach the crop classifiers your corrections, and a CSV of scan_id, crop and type that --sheets begins."""
    from orchestration import crop_training

    if sheets and not labels and not out:
        crop_training.draw_sheets(home, sheets, scans)
    elif not sheets:
        crop_training.train_crop_types(home, labels, out)
    else:
        raise click.UsageError("Give either --sheets DIR, to get crops to label, or LABELS.csv, to train on them.")


@cli.command()
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Anyone who can reach it can launch runs.")
@set_option
@home_option
def ui(port: int, host: str, assignments: tuple[str, ...], home: str | None) -> None:
    """Serve the Dagster UI and daemon on this home."""
    from orchestration.ui import prepared_home, serve

    serve(prepared_home(home, assignments), port, host)


@cli.command()
@home_option
def doctor(home: str | None) -> None:
    """Check the installation and the home."""
    from orchestration.doctor import examine

    sys.exit(0 if examine(home) else FAILED)


@cli.command()
@workers_option
@click.option("--home", metavar="DIR", default="typecase-demo", show_default=True, help="Where the demo is made.")
@click.option("--no-downloads", is_flag=True, help="Switch off the steps whose models have to be downloaded.")
def demo(home: str, workers: int | None, no_downloads: bool) -> None:
    """Make a small sample of books and newspapers, and run both pipelines on it."""
    from orchestration.demo import run_demo

    run_demo(home, workers, downloads=not no_downloads)


def main(arguments: Sequence[str] | None = None) -> None:
    from orchestration.workers import limit_threads

    # Training is one process, which should have every core.
    if list(sys.argv[1:] if arguments is None else arguments)[:1] != ["train"]:
        limit_threads()
    try:
        cli(arguments, prog_name="typecase", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        _fail(_STOPPED, INTERRUPTED)
    except RuntimeError as error:
        # This is all that DuckDB leaves of a Ctrl-C that falls inside a query.
        if str(error) != "Query interrupted":
            raise
        _fail(_STOPPED, INTERRUPTED)
    except TypecaseError as error:
        _fail(f"Error: {error}", WRONG_USAGE if isinstance(error, BadSetting) else FAILED)
    except OSError as error:
        _fail(f"Error: {error}. Check the path, its permissions and the disk's free space.", FAILED)


def _fail(message: str, status: int) -> None:
    click.echo(message, err=True)
    sys.exit(status)
