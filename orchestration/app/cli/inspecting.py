"""The commands that answer questions about a home."""

import sys
from pathlib import Path
from typing import Literal

import click

from orchestration.app.cli.options import home_option, page_option
from orchestration.app.exit_statuses import FAILED
from orchestration.app.viewer import VIEWER_PORT

_DEFAULT_TEXT_HITS = 20


@click.command()
@click.option("--full", is_flag=True, help="Compare every source, however large the home.")
@click.option("--set", "assignments", multiple=True, metavar="NAME=VALUE", help="Try a setting, without saving it.")
@home_option
def status(full: bool, assignments: tuple[str, ...], home: str | None) -> None:
    """Say what is done, stale and rejected, and why."""
    from orchestration.app.commands.status import status_text
    from typecase.home import open_home

    click.echo(status_text(open_home(home), assignments, full=full))


@click.command()
@click.argument("query")
@click.option("--format", "style", type=click.Choice(["table", "jsonl", "csv"]), default="table")
@home_option
def sql(query: str, style: str, home: str | None) -> None:
    """Query the tables with DuckDB."""
    from orchestration.app.commands.sql import print_query
    from typecase.home import open_home

    print_query(open_home(home), query, style)


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option("--in", "kind", type=click.Choice(["books", "newspapers"]), help="[default: both]")
@click.option("--language", metavar="ISO", help="Only volumes and issues in this language.")
@click.option("--years", metavar="FIRST-LAST", help="Only those of these years, such as 1850-1899 or -1930.")
@click.option("--item", metavar="ID", help="Only this volume or scan.")
@click.option("--f-for-s", is_flag=True, help="Also find a long s that was read as f, as in Congrefs.")
@click.option("--sort", "order", type=click.Choice(["oldest", "newest", "relevance"]), default="oldest")
@click.option("--context", is_flag=True, help="List every occurrence in the hits as a keyword in context.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="[default: 20 as text without --context, else all]")
@click.option("--format", "style", type=click.Choice(["text", "csv", "jsonl"]), default="text")
@home_option
def search(
    words: tuple[str, ...],
    kind: Literal["books", "newspapers"] | None,
    language: str | None,
    years: str | None,
    item: str | None,
    f_for_s: bool,
    order: Literal["oldest", "newest", "relevance"],
    context: bool,
    limit: int | None,
    style: str,
    home: str | None,
) -> None:
    """Find words and phrases in books and newspapers.

    It lists the blocks and crops that hold every word of QUERY, oldest first. Put a phrase in double quotes, as in
    '"the old ferry" flood'. ferr* finds every word that begins so. 'ferry OR bridge' finds either, and 'ferry -toll'
    leaves out the hits that hold toll. Beecher~ also finds that word's misreadings.
    """
    from typecase.home import open_home
    from typecase.search.finding import find, read_filters
    from typecase.search.hits import concordance, hits_of
    from typecase.search.library import Library
    from typecase.search.output import as_csv, as_jsonl, as_text, in_context, summary
    from typecase.search.query import parse_query

    query, filters = parse_query(" ".join(words), f_for_s=f_for_s), read_filters(kind, language, years, item)
    library = Library(open_home(home))
    limit = limit or (_DEFAULT_TEXT_HITS if style == "text" and not context else None)
    found, viewer = find(library, query, filters, order=order, limit=limit), f"http://127.0.0.1:{VIEWER_PORT}"
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    if context:
        sys.stdout.writelines(in_context(concordance(library, query, found, cited=True), style, viewer))
    else:
        write = {"text": as_text, "csv": as_csv, "jsonl": as_jsonl}[style]
        sys.stdout.writelines(write(hits_of(library, query, found, cited=True), viewer))
    click.echo(summary(found), err=True)


@click.group()
def report() -> None:
    """Write a page of plots about the collection."""


@report.command("books")
@page_option
@home_option
def report_books(out: Path | None, home: str | None) -> None:
    """Write one HTML page about the books' languages, quality and duplicates."""
    from orchestration.app.commands.report import write_report
    from typecase.home import open_home

    write_report("books", open_home(home), out)


@report.command("newspapers")
@page_option
@home_option
def report_newspapers(out: Path | None, home: str | None) -> None:
    """Write one HTML page about the newspapers' types, languages, subjects and quality, and each step's time."""
    from orchestration.app.commands.report import write_report
    from typecase.home import open_home

    write_report("newspapers", open_home(home), out)


@click.command()
@home_option
def doctor(home: str | None) -> None:
    """Check the installation and the home."""
    from orchestration.app.commands.doctor import examine

    sys.exit(0 if examine(home) else FAILED)
