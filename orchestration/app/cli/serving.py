"""The commands that go on until they are stopped."""

import sys

import click

from orchestration.app.cli.options import home_option, set_option
from orchestration.app.viewer import VIEWER_PORT
from typecase.errors import BadSetting


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=VIEWER_PORT, show_default=True)
@home_option
def view(port: int, home: str | None) -> None:
    """Read, search, check and correct the collection in a browser."""
    from orchestration.app.viewer.app import serve
    from typecase.home import open_home

    serve(open_home(home), port)


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Anyone who can reach it can launch runs.")
@set_option
@home_option
def ui(port: int, host: str, assignments: tuple[str, ...], home: str | None) -> None:
    """Serve the Dagster UI and daemon on this home."""
    from orchestration.app.ui import prepared_home, serve

    serve(prepared_home(home, assignments), port, host)


@click.command()
@click.option("--queue", type=click.Choice(["cpu", "gpu"]), default="cpu", show_default=True, help="Steps to take.")
@click.option("--devices", metavar="IDS", help="GPUs, such as 0,1. [default: CUDA_VISIBLE_DEVICES, else all]")
@click.option(
    "--workers",
    type=click.IntRange(1),
    metavar="N",
    help="Processes for a step's items. [default: one for each core, or one for each GPU]",
)
@home_option
def worker(queue: str, devices: str | None, workers: int | None, home: str | None) -> None:
    """Carry out a cluster's steps on this machine."""
    from orchestration.cluster.devices import chosen_devices, serve_devices
    from orchestration.cluster.servers import check_servers
    from orchestration.execution.workers import core_count
    from typecase.home import open_home
    from typecase.home.settings_file import load_settings

    if queue == "cpu" and devices is not None:
        raise click.UsageError("--devices is for `--queue gpu`.")
    gpus = chosen_devices(devices) if queue == "gpu" else []
    shared = open_home(home)
    cluster = load_settings(shared.settings_file).cluster
    if not cluster.enabled:
        raise BadSetting(f"{shared.path} has no cluster. Set cluster.postgres and cluster.redis in its typecase.toml.")
    check_servers(cluster)
    if gpus:
        sys.exit(serve_devices(shared, gpus, workers or 1))
    from orchestration.cluster.worker import serve

    sys.exit(serve(shared, queue, workers or core_count()))
