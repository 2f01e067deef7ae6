"""The `typecase` command. Each command imports what it needs when it runs, so that `--help` answers at once."""

import sys
from collections.abc import Sequence

import click

from orchestration.cli.export import export
from orchestration.cli.fetch import fetch
from orchestration.cli.inspecting import doctor, report, search, sql, status
from orchestration.cli.serving import ui, view, worker
from orchestration.cli.train import train
from orchestration.cli.updating import books, demo, newspapers, run, withdraw
from orchestration.exit_statuses import FAILED, INTERRUPTED, WRONG_USAGE
from typecase.errors import BadSetting, TypecaseError

_STOPPED = "Stopped. Finished work is kept, and the same command goes on from there."


class _InOrderOfUse(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_InOrderOfUse, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="typecase")
def cli() -> None:
    """Turn a library's OCR'd books and newspaper scans into clean, citable text."""


for command in (
    demo,
    books,
    newspapers,
    fetch,
    run,
    status,
    view,
    search,
    sql,
    report,
    export,
    withdraw,
    train,
    ui,
    worker,
    doctor,
):
    cli.add_command(command)


def main(arguments: Sequence[str] | None = None) -> None:
    from orchestration.workers import collect_garbage_rarely, limit_threads

    collect_garbage_rarely()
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


def _fail(message: str, exit_status: int) -> None:
    click.echo(message, err=True)
    sys.exit(exit_status)
