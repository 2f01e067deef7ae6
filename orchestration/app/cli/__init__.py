"""The `typecase` command. Each command imports what it needs when it runs, so that `--help` answers at once."""

import atexit
import gc
import sys
from collections.abc import Sequence

import click

from orchestration.app.cli.evaluate import evaluate
from orchestration.app.cli.export import export
from orchestration.app.cli.fetch import fetch
from orchestration.app.cli.inspecting import doctor, report, search, sql, status
from orchestration.app.cli.serving import ui, view, worker
from orchestration.app.cli.train import train
from orchestration.app.cli.updating import books, demo, newspapers, run, withdraw
from orchestration.app.exit_statuses import FAILED, INTERRUPTED, WRONG_USAGE
from typecase.errors import BadSetting, TypecaseError, is_disk_full
from typecase.network import disable_telemetry

_STOPPED = "Stopped. Finished work is kept, and the same command goes on from there."
_DISK_FULL = (
    "Error: the disk is full. Free some space for the home, the export or the temporary folder, and repeat the "
    "command. Finished work is kept."
)


class _InOrderOfUse(click.Group):
    """A group whose help lists its commands in the order in which they were added."""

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
    evaluate,
    export,
    withdraw,
    train,
    ui,
    worker,
    doctor,
):
    cli.add_command(command)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and turn each expected error into one line and an exit status."""
    from orchestration.execution.workers import collect_garbage_rarely, limit_threads

    disable_telemetry()
    collect_garbage_rarely()
    # Python would spend most of a second on exit collecting what the system is about to take back.
    atexit.register(gc.freeze)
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
    except Exception as error:
        if not (explained := _explained(error)):
            raise
        _fail(*explained)


def _explained(error: Exception) -> tuple[str, int] | None:
    """Return the one line to print and the exit status, or None for an error that is a fault of Typecase's own."""
    # This is all that DuckDB leaves of a Ctrl-C that falls inside a query.
    if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
        return _STOPPED, INTERRUPTED
    if is_disk_full(error):
        return _DISK_FULL, FAILED
    if isinstance(error, TypecaseError):
        return f"Error: {error}", WRONG_USAGE if isinstance(error, BadSetting) else FAILED
    if isinstance(error, OSError):
        return f"Error: {error}. Check the path, its permissions and the disk's free space.", FAILED
    if "disk I/O error" in str(error):
        return (
            "Error: the home's history could not be written. Check the disk and its free space, and run again.",
            FAILED,
        )
    return None


def _fail(message: str, exit_status: int) -> None:
    click.echo(message, err=True)
    sys.exit(exit_status)
