"""The `typecase evaluate` commands."""

import sys
from pathlib import Path

import click

from orchestration.app.cli.options import home_option, page_option
from orchestration.app.exit_statuses import FINISHED_WITH_REJECTS


@click.group()
def evaluate() -> None:
    """Measure the error rates against your own transcriptions."""


def _add_command(kind: str, noun: str) -> None:
    @evaluate.command(
        kind,
        help=f"""Print the character and word error rates of the {kind}' source and clean text.

        TRUTH is a transcription in plain text, PAGE or ALTO, or a folder of them. Each is matched with its {noun} by
        name or by content. The differences are written to one HTML page.
        """,
    )
    @click.argument("truth", type=click.Path(path_type=Path))
    @click.option("--item", "items", multiple=True, metavar="ID", help=f"Only this {noun}. It may be repeated.")
    @page_option
    @home_option
    def command(truth: Path, items: tuple[str, ...], out: Path | None, home: str | None) -> None:
        from orchestration.app.evaluation.command import evaluate as measure
        from typecase.home import open_home

        sys.exit(0 if measure(kind, open_home(home), truth, items, out) else FINISHED_WITH_REJECTS)


_add_command("books", "volume")
_add_command("newspapers", "scan")
