"""`typecase worker`."""

import sys

import click

from orchestration.options import home_option
from typecase.errors import BadSetting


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
    from orchestration.workers import core_count
    from typecase.home import open_home
    from typecase.settings_file import load_settings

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
