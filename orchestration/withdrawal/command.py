import click

from orchestration.options import home_option, workers_option


@click.command()
@click.argument("names", nargs=-1, metavar="PATH_OR_ID...")
@click.option("--undo", is_flag=True, help="Put withdrawn items back.")
@click.option("--list", "show", is_flag=True, help="Say what has been withdrawn, and change nothing.")
@workers_option
@home_option
def withdraw(names: tuple[str, ...], undo: bool, show: bool, workers: int | None, home: str | None) -> None:
    """Take sources out of every table and export.

    Name files, folders, or the ids of volumes, issues or scans. The files themselves are not touched, and adding them
    again does not bring them back.
    """
    if show == bool(names) or (show and undo):
        raise click.UsageError("Either name the files, folders or ids, or give --list alone.")
    from orchestration.withdrawal import sources

    if show:
        click.echo(sources.listing(home))
    else:
        sources.withdraw(home, names, workers=workers, undo=undo)
