"""The `typecase fetch` commands."""

import datetime
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from orchestration.app.cli.options import Command, language_option, no_run_option, run_options

if TYPE_CHECKING:
    from orchestration.app.fetch.downloads import Downloads

_BASE_URL = re.compile(r"https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?(?:/[!-~]*)?", re.IGNORECASE | re.ASCII)


class _Services(click.Group):
    """A group that takes an address in place of a service's name to mean `files`."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        return super().resolve_command(ctx, ["files", *args] if "://" in args[0] else args)


@click.group(cls=_Services, subcommand_metavar="SERVICE|ADDRESS [ARGS]...")
def fetch() -> None:
    """Download sources from outside services, add them, and run.

    An address such as s3://bucket/folder needs no service's name. Addresses and IIIF manifests become books, unless you
    give `--as newspapers`. Files go to the home's `downloads` folder, and the same command goes on where it stopped.
    """


def _fetch_options(command: Command) -> Command:
    return language_option(no_run_option(run_options(command)))


def _base_url(variable: str, default: str) -> Callable[[Command], Command]:
    """Return a service's `--base-url` option, which this environment variable can also set."""

    def checked(_context: click.Context, _option: click.Parameter, url: str) -> str:
        if not _BASE_URL.fullmatch(url):
            raise click.BadParameter(f"write it as {default}, with no user name or password.")
        return url.rstrip("/")

    text = f"The service's address. [default: {variable}, else {default}]"
    return click.option("--base-url", envvar=variable, default=default, metavar="URL", callback=checked, help=text)


_as_option = click.option(
    "--as",
    "pipeline",
    type=click.Choice(["books", "newspapers"]),
    default="books",
    show_default=True,
    help="What the sources are added as.",
)


def _fetch_and_exit(download: Callable[["Downloads"], None], pipeline: str, options: dict[str, Any]) -> None:
    from orchestration.app.fetch.run import fetch_and_update

    sys.exit(fetch_and_update(download, pipeline, **options))


@fetch.command()
@click.argument("identifiers", nargs=-1, required=True, metavar="ID...")
@_base_url("TYPECASE_IA_URL", "https://archive.org")
@_fetch_options
def ia(identifiers: tuple[str, ...], base_url: str, **options: Any) -> None:
    """Books from the Internet Archive, each in the best OCR format that it has."""
    from orchestration.app.fetch.archive import fetch_items

    _fetch_and_exit(lambda downloads: fetch_items(downloads, identifiers, base_url), "books", options)


@fetch.command()
@click.argument("dataset")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N volumes. [default: all]")
@click.option("--barcode", "barcodes", multiple=True, metavar="ID", help="Only this volume. Repeat it for more.")
@click.option("--split", default="train", show_default=True, metavar="NAME")
@click.option("--revision", default="main", show_default=True, metavar="NAME", help="A branch, tag or commit.")
@_base_url("HF_ENDPOINT", "https://huggingface.co")
@_fetch_options
def hf(
    dataset: str, limit: int | None, barcodes: tuple[str, ...], split: str, revision: str, base_url: str, **options: Any
) -> None:
    """Books from Institutional Books, on the Hugging Face Hub.

    DATASET is institutional/institutional-books-hl, or another with its columns. It is gated: accept its terms on its
    page, and put a read token in HF_TOKEN. The whole of it is 983,004 volumes, so begin with --limit.
    """
    from orchestration.app.fetch.hub import Wanted, fetch_rows

    wanted = Wanted(dataset, revision, split, limit, barcodes)
    _fetch_and_exit(lambda downloads: fetch_rows(downloads, wanted, base_url), "books", options)


@fetch.command()
@click.argument("urls", nargs=-1, required=True, metavar="URL...")
@click.option(
    "--per-minute", type=click.IntRange(1), default=60, show_default=True, metavar="N", help="Requests a minute."
)
@_as_option
@_fetch_options
def iiif(urls: tuple[str, ...], per_minute: int, pipeline: str, **options: Any) -> None:
    """Page images from IIIF manifests or collections, of version 2 or 3.

    Each manifest becomes a book, or with `--as newspapers` an issue.
    """
    from orchestration.app.fetch.iiif import fetch_manifests

    as_issues = pipeline == "newspapers"
    _fetch_and_exit(
        lambda downloads: fetch_manifests(downloads, urls, as_issues=as_issues, per_minute=per_minute),
        pipeline,
        options,
    )


def _day(_context: click.Context, option: click.Parameter, text: str) -> str:
    """Return the option as an ISO date. A bare year stands for its first day in `--from`, and its last in `--to`."""
    if re.fullmatch(r"\d{4}", text):
        text += "-01-01" if option.name == "first" else "-12-31"
    try:
        return datetime.date.fromisoformat(text).isoformat()
    except ValueError as error:
        raise click.BadParameter("write a year or a day, such as 1860 or 1860-01-02.") from error


@fetch.command()
@click.argument("names", nargs=-1, required=True, metavar="LCCN[/DATE[/ed-N]]...")
@click.option("--from", "first", default="1600", callback=_day, metavar="DATE", help="The first year or day.")
@click.option("--to", "last", default="2100", callback=_day, metavar="DATE", help="The last year or day.")
@click.option(
    "--per-minute",
    type=click.IntRange(1, 20),
    default=10,
    show_default=True,
    metavar="N",
    help="Requests a minute. The Library advises 10, and blocks clients above 20.",
)
@_base_url("TYPECASE_LOC_URL", "https://www.loc.gov")
@_fetch_options
def loc(names: tuple[str, ...], first: str, last: str, per_minute: int, base_url: str, **options: Any) -> None:
    """Newspapers from Chronicling America, with their titles' metadata.

    Name a title (sn83045462), a day (sn83045462/1860-01-02), an edition (sn83045462/1860-01-02/ed-1), or the address of
    an NDNP batch's folder.
    """
    from orchestration.app.fetch.loc import Span, fetch_issues

    if first > last:
        raise click.UsageError("--from is later than --to.")
    span = Span(first, last)
    _fetch_and_exit(lambda downloads: fetch_issues(downloads, names, span, base_url, per_minute), "newspapers", options)


def _storage_options(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, object]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as NAME=VALUE, such as anon=true.")
    truths = {"true": True, "false": False}
    return {name: truths.get(value.lower(), value) for name, _, value in (pair.partition("=") for pair in pairs)}


@fetch.command()
@click.argument("addresses", nargs=-1, required=True, metavar="ADDRESS...")
@_as_option
@click.option(
    "--option",
    "storage",
    multiple=True,
    callback=_storage_options,
    metavar="NAME=VALUE",
    help="For the file system, such as anon=true or endpoint_url=URL. It is not saved.",
)
@_fetch_options
def files(addresses: tuple[str, ...], pipeline: str, storage: dict[str, object], **options: Any) -> None:
    """Files, folders or patterns at s3:// and other fsspec addresses.

    They become books, unless you give `--as newspapers`. The word `files` can be left out.
    """
    from orchestration.app.fetch.filesystems import fetch_addresses

    _fetch_and_exit(lambda downloads: fetch_addresses(downloads, addresses, storage), pipeline, options)
