"""The options that commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]

home_option = click.option(
    "--home", metavar="DIR", help="The collection's folder. [default: TYPECASE_HOME, else ./typecase-home]"
)
page_option = click.option(
    "--out", type=click.Path(path_type=Path, dir_okay=False), metavar="FILE", help="The page. [default: in the home]"
)
workers_option = click.option("--workers", type=click.IntRange(1), metavar="N", help="[default: one for each core]")
set_option = click.option(
    "--set", "assignments", multiple=True, metavar="NAME=VALUE", help="Save a setting in the home."
)
no_run_option = click.option("--no-run", is_flag=True, help="Only add the sources, for the UI or a later run to read.")
language_option = click.option(
    "--language", metavar="ISO", help="The language of these sources. [default: from metadata, then text]"
)


def run_options(command: Command) -> Command:
    """Add the options that every command takes if it runs the pipelines."""
    for option in (
        set_option,
        click.option("--until", metavar="ASSET", help="Stop at this asset, and run only what it needs."),
        workers_option,
        home_option,
    ):
        command = option(command)
    return command
