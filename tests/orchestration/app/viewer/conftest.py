import json
import shutil
from types import SimpleNamespace

import pytest

from orchestration.app.viewer.app import create_app
from tests.orchestration.app.viewer.misread_book import misread_book
from tests.orchestration.app.viewer.odd_book import ODD_BOOK
from tests.orchestration.app.viewer.pictured_book import write_pictured_book
from tests.orchestration.conftest import made_once
from tests.orchestration.running import typecase
from typecase.home import Home
from typecase.search.library import Library


@pytest.fixture(scope="session")
def viewed_demo(whole_demo, tmp_path_factory):
    """The whole demo, and in a second shard a book that is only half way through the graph."""

    def make(home):
        shutil.copytree(whole_demo, home, dirs_exist_ok=True)
        (rows := home.parent / "odd.jsonl").write_text(json.dumps(ODD_BOOK))
        typecase("books", rows, "--set", "books.shard_size=3", "--until", "book_search_index", "--home", home)

    return made_once(tmp_path_factory, "viewed-demo", make)


@pytest.fixture
def viewed(viewed_demo, tmp_path):
    home = shutil.copytree(viewed_demo, tmp_path / "home")
    library = Library(Home(home))
    return SimpleNamespace(
        home=home,
        library=library,
        client=create_app(Home(home)).test_client(),
        ferry=library.holdings("books").filter(title="The Ferry at Wend")["item"].item(),
        front=library.holdings("newspapers")["item"][0],
    )


@pytest.fixture(scope="session")
def misread_home(tmp_path_factory):
    def make(home):
        (rows := home.parent / "misread.jsonl").write_text(json.dumps(misread_book()))
        pictured = write_pictured_book(home.parent / "lighthouse")
        typecase("books", rows, pictured, "--until", "book_search_index", "--home", home)

    return made_once(tmp_path_factory, "misread", make)


@pytest.fixture
def misread(misread_home, tmp_path):
    home = shutil.copytree(misread_home, tmp_path / "home")
    return SimpleNamespace(home=home, client=create_app(Home(home)).test_client())
