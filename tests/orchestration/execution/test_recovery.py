"""Kills, damage and moves, and readers that are present during a run."""

import os
import resource
import shutil
import signal
import subprocess
from functools import partial

import dagster as dg
import duckdb
import sqlalchemy

from ib_assets.pipeline import BOOKS
from orchestration.app.ui import _close_orphans
from orchestration.execution.lock import exclusive
from orchestration.instance import open_instance
from orchestration.sensors import commands_sensor
from orchestration.tags import COMMAND_LINE_TAG
from tests.orchestration.running import (
    PROGRAM,
    data_versions,
    file_stamps,
    sql,
    start,
    typecase,
    wait_until,
    write_book,
)
from tests.typecase.duplicates.collection import prose
from typecase.home import Home


def run_statuses(home):
    with open_instance(Home(home)) as instance:
        return {run.status for run in instance.get_runs()}


def is_in_a_step(instance, phase, earlier):
    names = {step.name for step in BOOKS.phases[phase - 1]}
    runs = set(instance.get_run_ids()) - earlier
    return any(
        entry.step_key in names for run in runs for entry in instance.all_logs(run, dg.DagsterEventType.STEP_START)
    )


def in_catalog(home, query):
    with duckdb.connect(home / "catalog.duckdb", read_only=True) as connection:
        return connection.execute(query).fetchall()


def test_a_run_that_is_killed_in_every_phase_and_interrupted_loses_and_doubles_nothing(demo_home, tmp_path):
    home, log = tmp_path / "home", tmp_path / "log"
    typecase("books", demo_home / "sample", "--no-run", "--home", home)
    stops = [(signal.SIGINT, 130, 1), *((signal.SIGKILL, -signal.SIGKILL, phase) for phase in range(1, 7))]
    finished = {}
    with open_instance(Home(home)) as instance:
        for stop, status, phase in stops:
            earlier = set(instance.get_run_ids())
            process = start("run", "--workers", 1, "--home", home, log=log)
            wait_until(partial(is_in_a_step, instance, phase, earlier), process, pause=0.02)
            os.killpg(process.pid, stop)
            assert process.wait() == status, log.read_text()
            assert "Traceback" not in log.read_text()
            assert finished.items() <= (finished := file_stamps(home)).items()

    typecase("run", "--home", home)
    assert data_versions(home) == data_versions(demo_home)
    assert finished.items() <= file_stamps(home).items()
    assert run_statuses(home) <= {dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.SUCCESS}
    with open_instance(Home(home)) as instance:
        assert instance.get_materialized_partitions(dg.AssetKey("book_pages")) == {"00000"}


def test_a_full_disk_fails_the_run_and_spoils_nothing(home, tmp_path):
    """A cap on the size of files fails a write half way, as a full disk does, and needs no rights to set."""
    before, book = data_versions(home), tmp_path / "long.txt"
    book.write_text("\f".join(prose(f"page {page}", 400) for page in range(1000)))
    typecase("books", book, "--no-run", "--home", home)

    def cap_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_800_000, 1_800_000))

    shutil.rmtree(home / "dagster")
    command = [PROGRAM, "run", "--until", "book_pages", "--workers", "1", "--home", home]
    ended = subprocess.run(command, preexec_fn=cap_files, capture_output=True, text=True)
    assert ended.returncode == 1
    assert "Check the disk's free space" in ended.stderr
    assert "Traceback" not in ended.stderr
    assert data_versions(home)["book_pages/00000"] == before["book_pages/00000"]
    assert not list(home.glob("tables/*/.*"))

    typecase("run", "--until", "book_pages", "--home", home)
    assert sql(home, "select count(*), count(distinct page) from book_pages where volume_id like 'long%'") == [
        (1000, 1000)
    ]
    assert sql(home, "from rejects") == []


def test_the_catalog_stays_open_through_a_run_which_waits_its_turn(home, tmp_path):
    book, log = write_book(tmp_path / "orm.txt", "Orm"), tmp_path / "log"
    volumes = "select count(distinct volume_id) from book_pages"
    # A table's first file makes the run replace the catalog under the reader.
    shutil.rmtree(home / "tables" / "book_endmatter")
    typecase("status", "--home", home)
    with duckdb.connect(home / "catalog.duckdb", read_only=True) as reader:
        with exclusive(Home(home)):
            process = start("books", book, "--until", "book_endmatter", "--workers", 1, "--home", home, log=log)
            wait_until(lambda: "Waiting for another" in log.read_text(), process)
            assert reader.execute(volumes).fetchall() == [(2,)]
        wait_until(lambda: "book_endmatter" in log.read_text(), process)
        assert reader.execute(volumes).fetchall() == [(3,)]
        assert process.wait() == 0, log.read_text()
        assert reader.execute(volumes).fetchall() == [(3,)]
    assert in_catalog(home, "select count(distinct volume_id) from book_endmatter") == [(3,)]


def test_a_moved_home_needs_no_work_and_mends_its_catalog(home, tmp_path):
    typecase("status", "--home", home)
    before, moved = file_stamps(home), home.rename(tmp_path / "Bücher [old] it's *")
    assert "Nothing was stale" in typecase("run", "--home", moved).out
    assert file_stamps(moved) == before
    assert in_catalog(moved, "select count(*) from book_volumes") == [(2,)]
    typecase("run", "--redo", "book_blocks", "--redo", "book_duplicate_pairs", "--home", moved)
    assert not home.exists()


def test_a_lost_instance_is_told_of_the_tables_without_computing_them(home):
    before = file_stamps(home)
    shutil.rmtree(home / "dagster")
    typecase("run", "--home", home)
    assert file_stamps(home) == before
    with open_instance(Home(home)) as instance:
        assert instance.get_materialized_partitions(dg.AssetKey("book_paragraphs")) == {"00000"}


def test_truncated_files_are_reported_and_made_again(home):
    before = data_versions(home)
    for table in ("book_pages", "book_blocks"):
        os.truncate(home / "tables" / table / "00000.parquet", 100)
    for command in (["status"], ["sql", "from book_volumes"]):
        assert "`typecase run` makes it again" in typecase(*command, "--home", home, status=1).err
    assert "is damaged" in typecase("run", "--home", home).err
    assert data_versions(home) == before


def test_redo_mends_rows_that_are_damaged_under_a_sound_footer(home):
    before = sql(home, "from book_blocks order by all")
    with (home / "tables/book_blocks/00000.parquet").open("r+b") as file:
        file.seek(4)
        file.write(b"\xff" * 500)
    assert "--redo book_blocks" in typecase("run", "--redo", "book_sentences", "--home", home, status=1).err
    typecase("run", "--redo", "book_blocks", "--home", home)
    assert sql(home, "from book_blocks order by all") == before


def test_only_old_unfinished_files_are_swept(home):
    old, in_use = (home / "tables/book_pages" / f".{name}.unfinished" for name in ("old", "new"))
    old.touch()
    in_use.touch()
    (spill := home / ".spill-old").mkdir()
    (spill / "block").touch()
    for each in (old, spill):
        os.utime(each, (1e9, 1e9))
    typecase("run", "--home", home)
    assert (old.exists(), spill.exists(), in_use.exists()) == (False, False, True)


def test_the_runs_of_a_dead_command_and_of_a_dead_ui_are_closed(home):
    with open_instance(Home(home)) as instance:
        started = {"job_name": "books_phase_1", "status": dg.DagsterRunStatus.STARTED}
        of_ui, of_command = (instance.add_run(dg.DagsterRun(**started, tags=tags)) for tags in ({}, COMMAND_LINE_TAG))
        commands_sensor(Home(home)).evaluate_tick(dg.build_sensor_context(instance=instance))
        assert [instance.get_run_by_id(run.run_id).is_finished for run in (of_ui, of_command)] == [False, True]
        _close_orphans(instance)
        assert instance.get_run_by_id(of_ui.run_id).is_failure


def test_a_disk_that_fills_under_the_history_is_one_line(home):
    """SQLite reports a database that has reached its `max_page_count` as a full disk."""

    def cap(connection, _):
        connection.execute("pragma max_page_count = 1")

    sqlalchemy.event.listen(sqlalchemy.Engine, "connect", cap)
    try:
        said = typecase("run", "--set", "books.chunker=c99", "--home", home, status=1).err
    finally:
        sqlalchemy.event.remove(sqlalchemy.Engine, "connect", cap)
    (line,) = (line for line in said.splitlines() if not line.startswith("book_"))
    assert line.startswith("Error: the disk is full.")
    typecase("run", "--home", home)
