"""Runs `typecase ui`, and asks it for what its pages would."""

import os
import signal
import socket
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen

import dagster as dg
import httpx

from orchestration.instance import open_instance
from tests.orchestration.running import start, wait_until
from typecase.home import Home
from typecase.settings_file import save_settings

_MODULE = "orchestration.definitions"
_LOCATION = {"repositoryLocationName": _MODULE, "repositoryName": "__repository__"}
_LAUNCH = """mutation ($run: ExecutionParams!) { launchRun(executionParams: $run) {
    __typename ... on LaunchRunSuccess { run { id } } ... on Error { message }
    ... on RunConfigValidationInvalid { errors { message } } } }"""


@dataclass(frozen=True)
class Server:
    home: Path
    url: str
    process: Popen
    log: Path
    instance: dg.DagsterInstance

    def ask(self, query, **variables):
        reply = httpx.post(f"{self.url}/graphql", json={"query": query, "variables": variables}, timeout=120).json()
        assert "errors" not in reply, reply
        return next(iter(reply["data"].values()))

    def wait_until(self, condition):
        wait_until(condition, self.process, pause=1)

    def launch(self, job, config=None, *, assets=None, tags=None):
        """Waits for the run, and returns it."""
        selector = (
            _LOCATION | {"jobName": job} | ({"assetSelection": [{"path": [a]} for a in assets]} if assets else {})
        )
        metadata = {"tags": [{"key": key, "value": value} for key, value in (tags or {}).items()]}
        run = {"selector": selector, "runConfigData": config or {}, "executionMetadata": metadata}
        launched = self.ask(_LAUNCH, run=run)
        assert "run" in launched, launched
        self.wait_until(lambda: self.instance.get_run_by_id(launched["run"]["id"]).is_finished)
        return self.instance.get_run_by_id(launched["run"]["id"])

    def schedule(self, cron):
        save_settings(self.home / "typecase.toml", [f"service.schedule={cron}"])
        self.ask(f'mutation {{ reloadRepositoryLocation(repositoryLocationName: "{_MODULE}") {{ __typename }} }}')

    def finished(self, job):
        return [run for run in self.instance.get_runs(dg.RunsFilter(job_name=job)) if run.is_finished]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(home, log, *options):
    port = free_port()
    process = start("ui", "--port", port, "--home", home, *options, log=log)
    try:
        wait_until(lambda: is_listening(port), process)
        with open_instance(Home(home)) as instance:
            yield Server(home, f"http://127.0.0.1:{port}", process, log, instance)
        process.send_signal(signal.SIGINT)
        process.wait(120)
        assert not is_listening(port)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
