"""`book_volumes` leaves its pages for `book_pages`."""

import polars as pl
import pytest

from ib_assets.intake.handover import Handover
from ib_assets.intake.rows import pages, volumes
from ib_assets.intake.scans import PageReader
from typecase.home.settings import Settings


@pytest.fixture
def read(library, tmp_path):
    library.put({"ferry.txt": "The  ferry.\fThe café.\f"})
    library.add()
    return lambda step, stamp: step(Settings(), library.entries()[0], PageReader(), Handover(tmp_path / "left", stamp))


def test_the_source_is_read_once_and_nothing_stays(read, library, tmp_path):
    unaided = read(pages, "first")
    read(volumes, "first")
    (library.root / "ferry.txt").unlink()
    assert pl.DataFrame(read(pages, "first")).equals(pl.DataFrame(unaided))
    assert unaided["text"].to_list() == ["The ferry.", "The café."]
    assert not (tmp_path / "left").exists()


def test_pages_of_a_source_that_has_changed_since_are_dropped(read, library, tmp_path):
    read(volumes, "first")
    library.put({"ferry.txt": "The bridge.\fThe inn.\f"})
    assert read(pages, "second")["text"].to_list() == ["The bridge.", "The inn."]
    assert not (tmp_path / "left").exists()
