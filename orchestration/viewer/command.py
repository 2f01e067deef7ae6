"""`typecase view`."""

import click

from orchestration.options import VIEWER_PORT, home_option


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=VIEWER_PORT, show_default=True)
@home_option
def view(port: int, home: str | None) -> None:
    """Read, search, check and correct the collection in a browser."""
    from orchestration.viewer.app import serve
    from typecase.home import open_home

    serve(open_home(home), port)
