"""A scan is decoded once for its crops and both readings."""

import shutil

import pytest

from newspaper_assets.crops import tables
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.ocr.tables import BEST_TEXT, LINES, NEURAL_OCR, TESSERACT_OCR
from orchestration.execution import checkpoints
from orchestration.execution.fused_steps import compute_fused, steps_to_fuse
from orchestration.execution.items import job_for
from orchestration.execution.workers import shared_workers
from orchestration.pipelines import TABLES, step_named
from tests.newspaper_assets.ocr.test_vision import (
    error,
    server,  # noqa: F401
)
from tests.orchestration.running import sql, typecase
from tests.typecase.ocr.test_tesseract import ENGLISH, printed
from typecase.graph.plans import make_plan
from typecase.graph.steps import Scope
from typecase.home import Home
from typecase.home.settings_file import load_settings
from typecase.home.storage import Partition
from typecase.images import decode

CROPS, SHARD = step_named(tables.CROPS.name)[1], "00000"
READINGS = [TESSERACT_OCR.name, LINES.name, NEURAL_OCR.name]
EVERY_STEP = [table.name for table in TABLES]


@pytest.fixture(scope="module")
def added(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sequels")
    printed(ENGLISH).save(folder / "page.png")
    with shared_workers(1):
        typecase("newspapers", folder / "page.png", "--language", "eng", "--until", SCANS.name, "--home", folder / "h")
        yield folder / "h"


@pytest.fixture
def home(added, tmp_path):
    return Home(shutil.copytree(added, tmp_path / "home"))


def scope_of(home, *assignments):
    settings = load_settings(home.settings_file, assignments)
    return Scope(home, SHARD, settings, {SCANS.name: [Partition(home, SCANS, SHARD)]})


def find_crops(home):
    scope = scope_of(home)
    (task,) = make_plan(CROPS, scope, None).tasks
    compute_fused(steps_to_fuse(CROPS, scope, EVERY_STEP), job_for(CROPS, task, Partition(home, tables.CROPS, SHARD)))


def left_for(home, name):
    return list(map(checkpoints.restore, (home.tables / name).glob(".*.checkpoints/*")))


def test_the_readings_are_made_from_one_decoding_and_taken_up_by_their_steps(home, monkeypatch):
    decoded, decode_page = [], decode.decode_page
    monkeypatch.setattr(decode, "decode_page", lambda *page: decoded.append(page) or decode_page(*page))
    find_crops(home)
    assert len(decoded) == 1
    (first,), (_,), (_,) = (left_for(home, name) for name in READINGS)
    typecase("run", "--until", BEST_TEXT.name, "--home", home.path)
    (stored,) = Partition(home, TESSERACT_OCR, SHARD).items.values()
    assert stored.seconds == first.seconds
    assert "eleven sheep" in sql(home.path, "select string_agg(text) from newspaper_text")[0][0]
    assert left_for(home, TESSERACT_OCR.name) == []


def test_a_scan_that_is_tried_again_goes_no_further_than_its_own_step(home):
    find_crops(home)
    shutil.rmtree(home.tables / TESSERACT_OCR.name)
    find_crops(home)
    assert left_for(home, TESSERACT_OCR.name) == []


def test_a_server_that_is_down_is_not_asked_again_for_each_scan(home, server):  # noqa: F811
    server.answer = lambda _: error(503)
    url = f"http://127.0.0.1:{server.server_port}/v1"
    scope = scope_of(home, "models.second_ocr=some/model", f"vision.url={url}", "vision.attempts=1")
    (task,), fused, asked = make_plan(CROPS, scope, None).tasks, steps_to_fuse(CROPS, scope, EVERY_STEP), []
    for _ in range(2):
        compute_fused(fused, job_for(CROPS, task, Partition(home, tables.CROPS, SHARD)))
        asked.append(len(server.requests))
        shutil.rmtree(home.tables / CROPS.name)
    assert asked[1] == asked[0] > 0


@pytest.mark.parametrize(
    ("in_run", "assignments", "expected"),
    [
        (EVERY_STEP, (), READINGS),
        ([tables.CROPS.name], (), []),
        ([tables.CROPS.name, NEURAL_OCR.name], (), []),
        (EVERY_STEP, ("models.second_ocr=none",), READINGS[:2]),
    ],
)
def test_only_steps_of_the_same_run_and_needs_follow(home, in_run, assignments, expected):
    assert list(steps_to_fuse(CROPS, scope_of(home, *assignments), in_run).recipes) == expected
