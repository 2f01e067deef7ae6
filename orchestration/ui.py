"""Starts Dagster's web server and daemon on a home."""

import os
import socket
import sys

from orchestration.instance import open_instance
from typecase.errors import BadSetting
from typecase.home import Home
from typecase.settings_file import load_settings

LOOPBACK = "127.0.0.1"


def serve(home: Home, port: int, host: str = LOOPBACK) -> None:
    """Does not return: the process becomes Dagster's, so that signals reach it."""
    load_settings(home.settings_file)
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        raise BadSetting(
            f"Port {port} cannot be used on {host} ({error.strerror}). Choose another with --port."
        ) from error
    open_instance(home).dispose()
    os.environ.update(TYPECASE_HOME=str(home.path), DAGSTER_HOME=str(home.instance))
    # Dagster reads `.env` and imports modules from its working folder.
    os.chdir(home.instance)
    print(f"The Dagster UI will be at http://{host}:{port}. Ctrl-C stops it.", file=sys.stderr, flush=True)
    arguments = ["dev", "--module-name", "orchestration.definitions", "--host", host, "--port", str(port)]
    # Dagster would advise `dg dev`, which is another package and needs a project folder.
    python = [sys.executable, "-W", "ignore:Function `dev_command`"]
    os.execv(sys.executable, [*python, "-m", "dagster", *arguments, "--log-level", "warning"])
