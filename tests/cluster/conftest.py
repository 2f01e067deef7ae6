"""A real Postgres and Redis on loopback, each behind a password."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.orchestration.running import wait_until
from tests.orchestration.serving import free_port, is_listening
from typecase.home.settings import Cluster

# Each character after the first word means something in an address.
PASSWORD = "quoin@:/#%"
WHOLE = bool(os.environ.get("TYPECASE_WHOLE_GRAPH"))
GIVE_UP_SECONDS = 1800


@pytest.fixture(scope="module", autouse=True)
def deadline():
    """A run waits for ever for a worker. The alarm repeats, in case the clearing up waits too."""
    before = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the cluster hangs"))
    signal.setitimer(signal.ITIMER_REAL, GIVE_UP_SECONDS, 20)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, before)


@pytest.fixture(scope="session")
def cluster():
    with (
        TemporaryDirectory() as folder,
        postgres(Path(folder)) as database,
        redis(Path(folder)) as queues,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("PGPASSWORD", PASSWORD)
        patch.setenv("TYPECASE_REDIS_PASSWORD", PASSWORD)
        yield Cluster(postgres=database, redis=queues, lost_after_seconds=10)


@contextmanager
def postgres(folder):
    # Debian keeps them off the PATH.
    found = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    programs = Path(found).resolve().parent
    # Postgres refuses to run as root.
    user, data, port = "nobody" if os.geteuid() == 0 else None, folder / "postgres", free_port()
    if user:
        shutil.chown(folder, user)
    (folder / "password").write_text(PASSWORD)
    # Dagster connects for each query, and SCRAM is slow on purpose.
    initdb = [programs / "initdb", data, "-U", "typecase", "--pwfile", "password", "-A", "md5", "-E", "UTF8", "-N"]
    subprocess.run([*initdb, "--no-locale"], user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    command = [programs / "postgres", "-D", data, "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
    with running(command, user=user, cwd=folder) as process:
        probe = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]
        wait_until(lambda: subprocess.run(probe).returncode == 0, process)
        yield f"postgresql://typecase@127.0.0.1:{port}/postgres"


@contextmanager
def redis(folder):
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--requirepass", PASSWORD]
    with running(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: is_listening(port), process)
        yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def running(command, **options):
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(30)
        finally:
            process.kill()
