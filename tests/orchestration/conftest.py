import os
import shutil

import pytest
from filelock import FileLock

from orchestration.app.demo import clean_books
from orchestration.execution.workers import shared_workers
from tests.orchestration.running import typecase
from typecase.home.files import write_text


@pytest.fixture(scope="session")
def warm_workers():
    """Commands that run in this process share one worker, which loads the cleaning code once."""
    with shared_workers(1):
        yield


@pytest.fixture(scope="session")
def demo_home(tmp_path_factory, warm_workers):
    """The demo's books, for tests that only read."""
    return made_once(tmp_path_factory, "demo", lambda home: clean_books(str(home), 1))


@pytest.fixture(scope="session")
def whole_demo(tmp_path_factory, warm_workers):
    """Books and newspapers, with the real models of the `cpu` profile, for tests that only read."""
    return made_once(tmp_path_factory, "whole-demo", lambda home: typecase("demo", "--home", home))


def made_once(tmp_path_factory, name, make):
    """A home that the processes of a parallel run share."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "made").exists():
            write_text(folder / "home/typecase.toml", "")
            make(folder / "home")
            (folder / "made").touch()
    return folder / "home"


@pytest.fixture
def home(demo_home, tmp_path):
    """A copy of the demo's home, for a test to change."""
    return shutil.copytree(demo_home, tmp_path / "home")
