"""Starts Dagster's web server and daemon on a home."""

import fcntl
import os
import socket
import sys
from collections.abc import Sequence
from pathlib import Path

import dagster as dg

from orchestration.instance import UNFINISHED_RUNS, open_instance, runs_matching
from orchestration.schedules import update_schedule
from orchestration.sensors import INBOX_SETTINGS
from orchestration.tags import is_of_command
from typecase.errors import BadSetting
from typecase.home import Home, home_at, open_home
from typecase.home.settings_file import load_settings, save_settings, setting_value

LOOPBACK = "127.0.0.1"


def prepared_home(path: str | None, assignments: Sequence[str]) -> Home:
    """Check and save the settings, and return the home.

    The home is made if there is none, so that a service can begin with an empty inbox.
    """
    settings = load_settings(home_at(path).settings_file, assignments)
    update_schedule(home_at(path), settings.service)
    for setting in INBOX_SETTINGS.values():
        if (folder := setting_value(settings, setting)) and home_at(path).path.is_relative_to(folder):
            raise BadSetting(f"{setting} is {folder}, which holds the home. Name a folder that holds only deliveries.")
        if folder and not Path(folder).is_dir():
            print(f"{setting} is {folder}, which is no folder. Nothing arrives until it is one.", file=sys.stderr)
    home = open_home(path, create=True)
    save_settings(home.settings_file, assignments)
    return home


def serve(home: Home, port: int, host: str = LOOPBACK) -> None:
    """Replace this process with Dagster's web server and daemon, so that signals reach them. It does not return."""
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        raise BadSetting(
            f"Port {port} cannot be used on {host} ({error.strerror}). Choose another with --port."
        ) from error
    with open_instance(home) as instance:
        _lock_ui(home)
        _close_orphans(instance)
    os.environ.update(TYPECASE_HOME=str(home.path), DAGSTER_HOME=str(home.instance))
    # In a large home, comparing every source takes a tick longer than the minute that Dagster allows.
    for kind in ("SCHEDULE", "SENSOR"):
        os.environ.setdefault(f"DAGSTER_{kind}_GRPC_TIMEOUT_SECONDS", "3600")
    # Dagster reads `.env` and imports modules from its working folder.
    os.chdir(home.instance)
    print(f"The Dagster UI will be at http://{host}:{port}. Ctrl-C stops it.", file=sys.stderr, flush=True)
    arguments = ["dev", "--module-name", "orchestration.definitions", "--host", host, "--port", str(port)]
    # Dagster would advise `dg dev`, which is another package and needs a project folder.
    python = [sys.executable, "-W", "ignore:Function `dev_command`"]
    os.execv(sys.executable, [*python, "-m", "dagster", *arguments, "--log-level", "warning"])


def _lock_ui(home: Home) -> None:
    """Take the home's UI lock, as two daemons would each start every run.

    It outlives `execv`, until the process ends.
    """
    descriptor = os.open(home.instance / ".ui-lock", os.O_CREAT | os.O_RDWR)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise BadSetting(f"`typecase ui` is already running on {home.path}. Use that one, or stop it first.") from None
    os.set_inheritable(descriptor, True)


def _close_orphans(instance: dg.DagsterInstance) -> None:
    """Mark as failed the runs that died with the last UI, which would keep their places in the queue for ever."""
    for run in runs_matching(instance, dg.RunsFilter(statuses=UNFINISHED_RUNS)):
        if not is_of_command(run):
            instance.report_run_failed(run, "The UI was stopped before this run ended. Finished work is kept.")
