"""When a delivery counts as having arrived."""

import os

import dagster as dg
import pytest

from orchestration.app import inbox
from orchestration.app.ui import prepared_home
from orchestration.sensors import inbox_sensor
from tests.orchestration.running import typecase
from typecase.export.destinations import claim_folder
from typecase.home import Home
from typecase.home.settings import Service


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "inbox/batch/issue").mkdir(parents=True)
    return tmp_path / "inbox"


def ready(folder, now):
    return inbox.poll(Home(folder.parent / "home"), "books", folder, 60, now).ready


def test_a_delivery_is_ready_once_it_has_stopped_changing(folder):
    page = folder / "batch/issue/1.txt"
    assert ready(folder, 0) == ready(folder, 100) == {}
    page.write_text("The ferry")
    assert ready(folder, 200) == ready(folder, 259) == {}
    page.write_text("The ferry at Wend")
    os.utime(page, (1e9, 1e9))
    assert ready(folder, 261) == ready(folder, 300) == {}
    assert list(ready(folder, 321)) == [str(folder / "batch")]


@pytest.mark.parametrize("name", ["2.txt.part", "2.TIF.crdownload", ".2.txt.Xy12ab"])
def test_a_stalled_copy_holds_back_only_its_own_delivery(folder, name):
    for path in ("batch/issue/1.txt", f"batch/issue/{name}", "other.zip", ".DS_Store"):
        (folder / path).write_text("text")
    ready(folder, 0)
    assert list(ready(folder, 1000)) == [str(folder / "other.zip")]


def test_a_delivery_is_added_again_only_when_it_gains_something(folder):
    home = Home(folder.parent / "home")
    (folder / "batch/issue/1.txt").write_text("text")
    ready(folder, 0)
    inbox.mark_added(home, "books", ready(folder, 60))
    assert ready(folder, 120) == {}
    (folder / "batch/issue/2.txt").write_text("text")
    ready(folder, 180)
    asked = ready(folder, 240)
    assert inbox.to_add(home, "books", asked) == asked != {}
    (folder / "batch/issue/3.txt").write_text("The copy went on while the run was queued.")
    assert inbox.to_add(home, "books", asked) == {}


def test_a_loose_file_comes_with_those_that_arrived_before_it(folder):
    home = Home(folder.parent / "home")
    for now, name in ((0, "1.png"), (100, "2.png")):
        (folder / name).write_text("pixels")
        ready(folder, now)
        inbox.mark_added(home, "books", added := inbox.to_add(home, "books", ready(folder, now + 60)))
    assert sorted(added) == [str(folder / "1.png"), str(folder / "2.png")]


@pytest.mark.parametrize("setting", ["schedule=nightly", "timezone=Wend", "book_inbox=."])
def test_a_wrong_setting_is_named_and_makes_no_home(tmp_path, monkeypatch, setting):
    monkeypatch.chdir(tmp_path)
    said = typecase("ui", "--set", f"service.{setting}", "--home", "home", status=2)
    assert f"service.{setting.partition('=')[0]} is" in said.err
    assert not any(tmp_path.iterdir())


def test_the_ui_makes_a_new_home_and_an_idle_sensor_says_so(tmp_path):
    assert prepared_home(str(tmp_path / "new"), []).marker.exists()
    (inbox := tmp_path / "inbox").mkdir()
    home = prepared_home(str(tmp_path / "new"), [f"service.book_inbox={inbox}"])
    assert inbox_sensor(home, "books", Service())(dg.build_sensor_context()).skip_message == "Nothing new has arrived."


def test_notes_litter_broken_links_and_exports_are_no_deliveries(folder):
    for name in ("README.txt", "Thumbs.db", "checksums.md5", "catalogue.csv", "batch/1.txt", "batch/.1.txt.origin"):
        (folder / name).write_text("text")
    (folder / "link.txt").symlink_to(folder / "nowhere")
    claim_folder(Home(folder.parent / "home"), folder / "out", [])
    (folder / "out").mkdir()
    (folder / "out/ferry.txt").write_text("text")
    ready(folder, 0)
    assert list(ready(folder, 60)) == [str(folder / "batch")]
