"""One worker takes a scan or a volume through several steps, and each step takes up what was made for it."""

import shutil
from unittest.mock import Mock

import pytest
from PIL import ImageOps

from ib_assets.intake.tables import PAGES, VOLUMES
from ib_assets.pages import rows as page_rows
from ib_assets.pages.tables import PAGE_NUMBERS, PAGE_SIMHASHES
from newspaper_assets.crops import tables
from newspaper_assets.intake.records import load_scans
from newspaper_assets.intake.tables import SCANS
from newspaper_assets.ocr.tables import BEST_TEXT, LINES, NEURAL_OCR, TESSERACT_OCR
from orchestration.execution import checkpoints, making
from orchestration.execution.chains import steps_to_chain
from orchestration.execution.workers import shared_workers
from orchestration.pipelines import BOOKS, NEWSPAPERS, step_named
from tests.newspaper_assets.ocr.test_vision import (
    error,
    server,  # noqa: F401
)
from tests.orchestration.running import sql, typecase, write_book
from tests.stepping import InProcess, make
from tests.typecase.ocr.test_tesseract import ENGLISH, printed
from typecase.home import Home
from typecase.home.settings_file import load_settings
from typecase.home.storage import Partition, partition_path
from typecase.images import decode

CROPS, SHARD = step_named(tables.CROPS.name)[1], "00000"
BOOK_STEPS = BOOKS.needed_for("book_lines")
READINGS = [TESSERACT_OCR.name, LINES.name, NEURAL_OCR.name]


@pytest.fixture(scope="module")
def added(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sequels")
    (folder / "scans").mkdir()
    for margin in (0, 1):
        ImageOps.expand(printed(ENGLISH), margin, "white").save(folder / f"scans/{margin}.png")
    with shared_workers(1):
        typecase("newspapers", folder / "scans", "--language", "eng", "--until", SCANS.name, "--home", folder / "h")
        yield folder / "h"


@pytest.fixture
def home(added, tmp_path):
    return Home(shutil.copytree(added, tmp_path / "home"))


def settings_of(home, *assignments):
    return load_settings(home.settings_file, assignments)


def find_crops(home, *assignments):
    make(NEWSPAPERS, home, CROPS, SHARD, waiting=[CROPS.name, *READINGS], settings=settings_of(home, *assignments))


def made_ahead(home, table):
    file = checkpoints.ahead_path(partition_path(home, table, SHARD))
    return Partition(home, table, SHARD, file=file).items


def test_the_readings_are_made_from_one_decoding_and_taken_up_by_their_steps(home, monkeypatch):
    decoded, decode_page = [], decode.decode_page
    monkeypatch.setattr(decode, "decode_page", lambda *page: decoded.append(page) or decode_page(*page))
    find_crops(home)
    assert len(decoded) == 2
    (first, _), (_, _), (_, _) = (made_ahead(home, table).values() for table in (TESSERACT_OCR, LINES, NEURAL_OCR))
    typecase("run", "--until", BEST_TEXT.name, "--home", home.path)
    assert Partition(home, TESSERACT_OCR, SHARD).items[first.key].seconds == first.seconds
    assert "eleven sheep" in sql(home.path, "select string_agg(text) from newspaper_text")[0][0]
    assert not any((home.tables / TESSERACT_OCR.name).glob(".*"))


def test_a_server_that_is_down_is_not_asked_again_for_each_scan(home, server):  # noqa: F811
    server.answer = lambda _: error(503)
    url = f"http://127.0.0.1:{server.server_port}/v1"
    find_crops(home, "models.second_ocr=some/model", f"vision.url={url}", "vision.attempts=1")
    assert len(server.requests) == 1
    assert (len(made_ahead(home, TESSERACT_OCR)), len(made_ahead(home, NEURAL_OCR))) == (2, 0)


@pytest.mark.parametrize(
    ("waiting", "assignments", "expected"),
    [
        ([CROPS.name, *READINGS, BEST_TEXT.name], (), READINGS),
        ([CROPS.name], (), []),
        ([CROPS.name, *READINGS], ("models.second_ocr=none",), READINGS[:2]),
    ],
)
def test_only_steps_of_the_same_run_and_needs_follow(home, waiting, assignments, expected):
    assert list(steps_to_chain(CROPS, settings_of(home, *assignments), waiting)) == expected


def test_a_chain_loads_only_its_own_scan_from_the_registry(home):
    _, second = load_scans(registry := home.registry("newspapers"), SHARD)
    assert load_scans(registry, SHARD, second.scan_id) == [second]


@pytest.fixture
def books(tmp_path):
    paths = [write_book(tmp_path / f"books/{village}.txt", village) for village in ("Orm", "Thorpe")]
    typecase("books", *paths, "--no-run", "--home", tmp_path / "home")
    return Home(tmp_path / "home")


def start_chain(home):
    make(BOOKS, home, BOOK_STEPS[0], SHARD, waiting=[step.name for step in BOOK_STEPS])


def finish(home):
    for step in BOOK_STEPS:
        make(BOOKS, home, step, SHARD)


def test_a_later_step_whose_code_is_broken_does_not_fail_the_first(books, monkeypatch):
    monkeypatch.delattr(page_rows, "page_numbers")
    start_chain(books)
    assert [len(made_ahead(books, table)) for table in (PAGE_SIMHASHES, PAGE_NUMBERS)] == [2, 0]


def test_a_step_that_changes_its_input_in_place_changes_no_other_steps(books, monkeypatch):
    simhashes = page_rows.page_simhashes

    def careless(settings, pages):
        made = simhashes(settings, pages)
        pages.drop_in_place("text")
        return made

    monkeypatch.setattr(page_rows, "page_simhashes", careless)
    start_chain(books)
    assert [record.error for record in made_ahead(books, BOOK_STEPS[-1].table).values()] == [None, None]


def test_what_was_rejected_ahead_is_tried_again_in_its_own_turn(books, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(page_rows, "page_numbers", Mock(side_effect=MemoryError))
        start_chain(books)
    assert [bool(record.error) for record in made_ahead(books, PAGE_NUMBERS).values()] == [True, True]
    finish(books)
    assert len(Partition(books, BOOK_STEPS[-1].table, SHARD).items) == 2


def test_a_worker_that_dies_writing_ahead_does_not_fail_the_first_step(books, monkeypatch):
    def dying(_, run, jobs, crashed, *__, **___):
        return (crashed(job) if run is making._assemble and job[0].table is PAGES else run(job) for job in jobs)

    monkeypatch.setattr(InProcess, "map", dying)
    start_chain(books)
    assert [len(made_ahead(books, table)) for table in (PAGES, PAGE_NUMBERS)] == [0, 2]


def test_a_chain_that_is_run_again_after_a_kill_leaves_no_copy_of_the_pages(books):
    start_chain(books)
    partition_path(books, VOLUMES, SHARD).unlink()
    start_chain(books)
    assert not any(books.page_readings.glob("*"))


def test_what_was_made_ahead_from_a_source_that_has_changed_since_is_not_taken(books, tmp_path):
    start_chain(home := books)
    early = made_ahead(home, PAGES)
    assert len(made_ahead(home, BOOK_STEPS[-1].table)) == 2

    write_book(tmp_path / "books/Orm.txt", "Ormsby")
    finish(home)
    pages = Partition(home, PAGES, SHARD)
    changed, same = pages.items.values()
    assert "Ormsby" in "".join(pages.rows(changed.key)["text"])
    assert (changed != early[changed.key], same.seconds) == (True, early[same.key].seconds)
    assert not any(home.tables.glob("*/.*"))
