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
from typecase.home.settings_file import save_settings

BACKFILL = """mutation ($backfill: LaunchBackfillParams!) { launchPartitionBackfill(backfillParams: $backfill) {
    ... on LaunchBackfillSuccess { backfillId } ... on Error { message } } }"""
_CHECKS = """{ assetNodes { assetKey { path } assetChecksOrError {
    ... on AssetChecks { checks { name executionForLatestMaterialization { status } } } } } }"""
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
    location: str = "orchestration.definitions"

    def ask(self, query, **variables):
        reply = httpx.post(f"{self.url}/graphql", json={"query": query, "variables": variables}, timeout=120).json()
        assert "errors" not in reply, reply
        return next(iter(reply["data"].values()))

    def wait_until(self, condition):
        wait_until(condition, self.process, pause=1)

    def launch(self, job, config=None, **options):
        """Waits for the run, and returns it."""
        return self.ended(self.begin(job, config, **options))

    def ended(self, run_id):
        self.wait_until(lambda: self.instance.get_run_by_id(run_id).is_finished)
        return self.instance.get_run_by_id(run_id)

    def begin(self, job, config=None, *, assets=None, tags=None):
        selector = (
            {"repositoryLocationName": self.location, "repositoryName": "__repository__"}
            | {"jobName": job}
            | ({"assetSelection": [{"path": [a]} for a in assets]} if assets else {})
        )
        metadata = {"tags": [{"key": key, "value": value} for key, value in (tags or {}).items()]}
        run = {"selector": selector, "runConfigData": config or {}, "executionMetadata": metadata}
        launched = self.ask(_LAUNCH, run=run)
        assert "run" in launched, launched
        return launched["run"]["id"]

    def re_execute(self, run):
        parent = f'{{parentRunId: "{run.run_id}", strategy: ALL_STEPS}}'
        launched = "... on LaunchRunSuccess { run { id } }"
        return self.ended(
            self.ask(f"mutation {{ launchRunReexecution(reexecutionParams: {parent}) {{ {launched} }} }}")["run"]["id"]
        )

    def backfill(self, assets, partitions):
        selection = {"assetSelection": [{"path": [name]} for name in assets], "partitionNames": partitions}
        launched = self.ask(BACKFILL, backfill=selection)
        assert "backfillId" in launched, launched
        return launched["backfillId"]

    def stale(self):
        """The partitions that the UI calls unsynced."""
        nodes = self.ask("{ assetNodes { assetKey { path } partitionKeys staleStatusByPartition } }")
        return {
            f"{node['assetKey']['path'][0]}/{key}"
            for node in nodes
            for key, status in zip(node["partitionKeys"], node["staleStatusByPartition"], strict=True)
            if status == "STALE"
        }

    def check_statuses(self):
        return {
            (node["assetKey"]["path"][0], check["name"]): (check["executionForLatestMaterialization"] or {}).get(
                "status"
            )
            for node in self.ask(_CHECKS)
            for check in node["assetChecksOrError"].get("checks", ())
        }

    def warned(self):
        """The assets whose check `up_to_date` has failed."""
        return {
            asset
            for (asset, name), status in self.check_statuses().items()
            if (name, status) == ("up_to_date", "FAILED")
        }

    def said_in(self, run):
        return " ".join(str(entry) for entry in self.instance.all_logs(run.run_id))

    def set(self, *assignments):
        save_settings(self.home / "typecase.toml", assignments)
        self.ask(f'mutation {{ reloadRepositoryLocation(repositoryLocationName: "{self.location}") {{ __typename }} }}')

    def switch_schedule(self, *, on):
        place = f'repositoryLocationName: "{self.location}", repositoryName: "__repository__"'
        chosen = f'scheduleSelector: {{{place}, scheduleName: "keep_up_to_date"}}'
        name = self.ask(f"{{ scheduleOrError({chosen}) {{ ... on Schedule {{ id }} }} }}")["id"]
        switch = f"startSchedule({chosen})" if on else f'stopRunningSchedule(id: "{name}")'
        assert self.ask(f"mutation {{ {switch} {{ __typename }} }}")["__typename"] == "ScheduleStateResult"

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
