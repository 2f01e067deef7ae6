import os

import pytest

from orchestration.execution.workers import shared_workers
from tests.ib_assets.export.collection import books, write_collection
from tests.orchestration.running import typecase

os.environ.update(HF_DATASETS_OFFLINE="1")


@pytest.fixture(scope="package")
def home(tmp_path_factory):
    """Two shards. Tests that change it work on a copy, with the same warm worker."""
    folder = tmp_path_factory.mktemp("export")
    settings = ("--set", "books.shard_size=8")
    with shared_workers(1):
        typecase("books", write_collection(folder / "sources"), *settings, "--home", folder / "home")
        yield folder / "home"


@pytest.fixture(scope="package")
def dataset(home):
    return home.parent / "dataset"


@pytest.fixture(scope="package")
def whole(home, dataset):
    """The books of an export with no filter."""
    return books(home, dataset)
