import shutil

import pytest

from orchestration.demo import clean_books
from orchestration.workers import shared_workers
from tests.orchestration.running import typecase


@pytest.fixture(scope="session")
def warm_workers():
    """Commands that run in this process share one worker, which loads the cleaning code once."""
    with shared_workers(1):
        yield


@pytest.fixture(scope="session")
def demo_home(tmp_path_factory, warm_workers):
    """The demo's books, for tests that only read."""
    home = tmp_path_factory.mktemp("demo") / "home"
    clean_books(str(home), 1)
    return home


@pytest.fixture(scope="session")
def whole_demo(tmp_path_factory, warm_workers):
    """Books and newspapers, for tests that only read."""
    home = tmp_path_factory.mktemp("whole-demo") / "home"
    typecase("demo", "--home", home)
    return home


@pytest.fixture
def home(demo_home, tmp_path):
    """A copy of the demo's home, for a test to change."""
    return shutil.copytree(demo_home, tmp_path / "home")
