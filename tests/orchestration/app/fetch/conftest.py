import os
import socket
from contextlib import closing
from types import SimpleNamespace

import pytest

from ib_assets.intake.entry import load_shard
from ib_assets.intake.reading import read_volume
from newspaper_assets.intake.records import load_issues
from newspaper_assets.intake.rows import scans
from orchestration.app.cli import main
from orchestration.app.fetch import retries
from tests.orchestration.app.fetch.serving import Site
from typecase.errors import BadInput
from typecase.home.settings import Settings
from typecase.home.shards import shard_keys


class Clock:
    """Time passes only when a fetch waits."""

    now = 1_800_000_000.0

    def sleep(self, seconds):
        self.now += seconds

    def time(self):
        return self.now

    monotonic = time


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.setattr(retries, "time", clock := Clock())
    return clock


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch, tmp_path):
    """No test reads the user's tokens or proxies, and one that names another host fails before it is looked up."""
    for name in list(os.environ):
        if name.upper().startswith(("AWS_", "HF_TOKEN", "HF_ENDPOINT", "FSSPEC_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    for name in ("HF_HOME", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "user" / name))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    look_up, connect, others = socket.getaddrinfo, socket.socket.connect, []

    def checked(host):
        if host != "127.0.0.1":
            others.append(host)
            raise OSError(f"{host} is not loopback")
        return host

    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest, **named: look_up(checked(host), *rest, **named))
    monkeypatch.setattr(socket.socket, "connect", lambda self, to: connect(self, (checked(to[0]), *to[1:])))
    yield
    assert not others


@pytest.fixture
def site(clock):
    with closing(Site(clock)) as site:
        yield site


@pytest.fixture
def other_site(clock):
    with closing(Site(clock)) as site:
        yield site


class Fetching:
    """Runs `typecase fetch`, and reads what it added as the pipelines would."""

    def __init__(self, path, capsys):
        self.path, self.downloads, self._capsys = path, path / "downloads", capsys

    def fetch(self, *arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main(["fetch", *map(str, arguments), "--no-run", "--home", str(self.path)])
        said = "".join(self._capsys.readouterr())
        assert stop.value.code == status, said
        return said

    def files(self):
        """Those that the intake can see."""
        return sorted(path for path in self.downloads.rglob("[!.]*") if path.is_file())

    def names(self):
        return [path.name for path in self.files()]

    def stamps(self):
        return {path: path.stat().st_mtime_ns for path in self.files()}

    def holds_text(self, text):
        return any(text.encode() in path.read_bytes() for path in self.path.rglob("*") if path.is_file())

    def entries(self):
        registry = self.path / "sources/books"
        return [entry for key in shard_keys(registry) for entry in load_shard(registry, key)]

    def volumes(self):
        return {entry.volume_id: read_volume(entry, Settings().limits) for entry in self.entries()}

    def texts(self):
        return sorted([page.text for page in volume.pages] for volume in self.volumes().values())

    def issues(self):
        registry = self.path / "sources/newspapers"
        return [issue for key in shard_keys(registry) for issue in load_issues(registry, key)]

    def widths(self):
        """Of each issue's pages, or None for one that is rejected."""
        return [[_width(issue, scan) for scan in issue.scans] for issue in self.issues()]


def _width(issue, scan):
    try:
        return scans(Settings(), scan, issue.facts)["width"][0]
    except BadInput:
        return None


@pytest.fixture
def home(tmp_path, capsys, monkeypatch):
    # Making Dagster's databases, to tell the UI of new shards, would take a second in every test.
    monkeypatch.setattr("orchestration.instance.open_instance", lambda _: SimpleNamespace(dispose=lambda: None))
    return Fetching(tmp_path / "collection" / "home", capsys)
