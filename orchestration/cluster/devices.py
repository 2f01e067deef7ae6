"""Starts a worker for each GPU, in a process that sees no other GPU."""

import multiprocessing
import os
import signal
import subprocess
import sys
from multiprocessing.connection import wait

from orchestration.app.exit_statuses import FAILED
from orchestration.execution.progress import say
from orchestration.execution.workers import exit_with_parent
from typecase.errors import BadSetting
from typecase.home import Home


def chosen_devices(stated: str | None) -> list[str]:
    """Return the GPUs that `--devices` names, else those in `CUDA_VISIBLE_DEVICES`, else all that are installed."""
    listed = stated if stated is not None else os.environ.get("CUDA_VISIBLE_DEVICES")
    devices = (_installed_devices() if listed is None else listed).replace(",", " ").split()
    if not devices or any(device.startswith("-") for device in devices):
        raise BadSetting("No GPU was found. Name them, as in `--devices 0,1`, or start this worker with `--queue cpu`.")
    return list(dict.fromkeys(devices))


def serve_devices(home: Home, devices: list[str], processes: int) -> int:
    """Run a worker on each device until they are stopped, and return an exit status.

    If one device's worker dies, the others finish their steps and end, so that all are started again together.
    """
    context = multiprocessing.get_context("spawn")
    children = [context.Process(target=_serve, args=(home, processes, device), name=device) for device in devices]

    unsignalled = list(children)

    def stop(*_: object) -> None:
        # Once each, as a second signal would kill a worker that is closing down.
        while unsignalled:
            unsignalled.pop().terminate()

    for child in children:
        child.start()
    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    wait([child.sentinel for child in children])
    stop()
    for child in children:
        child.join()
        if child.exitcode:
            say(f"The worker of device {child.name} ended with status {child.exitcode}.")
    return FAILED if any(child.exitcode for child in children) else 0


def _serve(home: Home, processes: int, device: str) -> None:
    exit_with_parent()
    from orchestration.cluster.worker import serve

    sys.exit(serve(home, "gpu", processes, device))


def _installed_devices() -> str:
    """Return the GPUs' UUIDs, one a line. CUDA and nvidia-smi may number the same cards differently."""
    try:
        command = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout
    except (OSError, subprocess.SubprocessError):
        return ""
