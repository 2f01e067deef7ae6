"""The `typecase export` commands."""

import sys
from pathlib import Path
from typing import Any

import click

from orchestration.app.cli.options import home_option, workers_option
from orchestration.app.exit_statuses import FINISHED_WITH_REJECTS


@click.group()
def export() -> None:
    """Write the cleaned text into a folder."""


@export.command("books")
@click.argument("out", type=click.Path(path_type=Path, file_okay=False))
@click.option(
    "--format",
    "style",
    type=click.Choice(["institutional", "text", "markdown", "jsonl", "tei", "alto", "pdf"]),
    default="institutional",
    help="A Parquet dataset, or a file or folder for each volume. [default: institutional]",
)
@click.option(
    "--preset", type=click.Choice(["training"]), help="Deduplicated, legible prose. Other options override its own."
)
@click.option("--fold", is_flag=True, help="Flatten ligatures, curly quotes and long s.")
@click.option("--ids", type=Path, multiple=True, metavar="FILE", help="Only the volumes that this file lists.")
@click.option("--rights", multiple=True, metavar="VALUE", help="Only volumes with these rights, such as pd.")
@click.option("--language", multiple=True, metavar="ISO", help="Only volumes in these languages, such as eng,fra.")
@click.option("--years", metavar="FIRST-LAST", help="Only volumes of these years, such as 1850-1899 or -1930.")
@click.option("--paragraph-language", multiple=True, metavar="ISO", help="Only paragraphs in these languages.")
@click.option("--bpb", metavar="LOW-HIGH", help="Only paragraphs in this range of bits per byte.")
@click.option("--bpb-percentiles", metavar="LOW-HIGH", help="Only this band of each volume's scores, such as 10-90.")
@click.option("--kind", multiple=True, metavar="KIND", help="Only paragraphs and notes made of these kinds of block.")
@click.option("--max-misread", metavar="SHARE", help="Only paragraphs with at most this share misread, such as 1%.")
@click.option("--min-prose", metavar="SHARE", help="Only paragraphs with at least this share of running text.")
@click.option("--withhold", type=Path, multiple=True, metavar="FILE", help="Drop the clusters that it lists.")
@click.option("--no-duplicate-volumes", is_flag=True, help="Drop volumes that are at least 80% duplicate.")
@click.option(
    "--no-duplicates/--keep-duplicates",
    default=None,
    help="Drop duplicate paragraphs and keep the best copy of each, or keep them all despite a preset.",
)
@click.option("--no-variants", is_flag=True, help="Do not give the kept copy the better readings of other scans.")
@click.option("--matter", multiple=True, metavar="PART", help="Only these of front, body and back.")
@home_option
def export_books(out: Path, style: str, fold: bool, home: str | None, **filters: Any) -> None:
    """Write the books into the folder OUT."""
    from ib_assets.export.filters import read_filters
    from orchestration.app.exporting.books import export_books
    from typecase.home import open_home

    lacks_volumes = export_books(open_home(home), out, style, fold=fold, filters=read_filters(**filters))
    sys.exit(FINISHED_WITH_REJECTS if lacks_volumes else 0)


@export.command("newspapers")
@click.argument("out", type=click.Path(path_type=Path, file_okay=False))
@click.option(
    "--format",
    "style",
    type=click.Choice(["institutional", "articles", "text", "jsonl", "alto", "mets", "pdf", "overlay"]),
    default="institutional",
    help="A Parquet dataset of scans or of articles, or a file for each scan or issue. [default: institutional]",
)
@click.option(
    "--published-before", type=click.IntRange(1, 9999), metavar="YEAR", help="Withhold later and undated issues."
)
@click.option("--corpus", default="local", show_default=True, metavar="NAME", help="What a dataset calls itself.")
@workers_option
@home_option
def export_newspapers(out: Path, style: str, home: str | None, **options: Any) -> None:
    """Write the newspapers into the folder OUT."""
    from orchestration.app.exporting.newspapers import export_newspapers
    from typecase.home import open_home

    sys.exit(FINISHED_WITH_REJECTS if export_newspapers(open_home(home), out, style, **options) else 0)
