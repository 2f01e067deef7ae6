"""The options and exit statuses that commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

FAILED, WRONG_USAGE, FINISHED_WITH_REJECTS, INTERRUPTED = 1, 2, 3, 130

VIEWER_PORT = 8350

Command = Callable[..., Any]

home_option = click.option(
    "--home", metavar="DIR", help="The collection's folder. [default: TYPECASE_HOME, else ./typecase-home]"
)
workers_option = click.option("--workers", type=click.IntRange(1), metavar="N", help="[default: one for each core]")
set_option = click.option(
    "--set", "assignments", multiple=True, metavar="NAME=VALUE", help="Save a setting in the home."
)
no_run_option = click.option("--no-run", is_flag=True, help="Only add the sources, for the UI or a later run to read.")
report_option = click.option(
    "--out", type=click.Path(path_type=Path, dir_okay=False), metavar="FILE", help="The page. [default: in the home]"
)


def run_options(command: Command) -> Command:
    for option in (
        set_option,
        click.option("--until", metavar="ASSET", help="Stop at this asset, and run only what it needs."),
        workers_option,
        home_option,
    ):
        command = option(command)
    return command
