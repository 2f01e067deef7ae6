"""`typecase search`."""

import sys
from typing import Literal

import click

from orchestration.options import VIEWER_PORT, home_option


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option("--in", "kind", type=click.Choice(["books", "newspapers"]), help="[default: both]")
@click.option("--language", metavar="ISO", help="Only volumes and issues in this language.")
@click.option("--years", metavar="FIRST-LAST", help="Only those of these years, such as 1850-1899 or -1930.")
@click.option("--item", metavar="ID", help="Only this volume or scan.")
@click.option("--f-for-s", is_flag=True, help="Also find a long s that was read as f, as in Congrefs.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="[default: 20 as text, else all]")
@click.option("--format", "style", type=click.Choice(["text", "csv", "jsonl"]), default="text")
@home_option
def search(
    words: tuple[str, ...],
    kind: Literal["books", "newspapers"] | None,
    language: str | None,
    years: str | None,
    item: str | None,
    f_for_s: bool,
    limit: int | None,
    style: str,
    home: str | None,
) -> None:
    """Find the blocks and crops that hold every word of QUERY, oldest first.

    Put a phrase in double quotes, as in '"the old ferry" flood'. ferr* finds every word that begins so.
    """
    from orchestration.library import Library
    from orchestration.search.finding import find, read_filters
    from orchestration.search.hits import hits_of
    from orchestration.search.writing import as_csv, as_jsonl, as_text, summary
    from typecase.home import open_home
    from typecase.search.query import parse_query

    query, filters = parse_query(" ".join(words), f_for_s=f_for_s), read_filters(kind, language, years, item)
    library = Library(open_home(home))
    found = find(library, query, filters, limit=limit or (20 if style == "text" else None))
    hits = hits_of(library, query, found, cited=True)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    write = {"text": as_text, "csv": as_csv, "jsonl": as_jsonl}[style]
    sys.stdout.writelines(write(hits, f"http://127.0.0.1:{VIEWER_PORT}"))
    click.echo(summary(found), err=True)
