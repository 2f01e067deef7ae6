import os
import signal
import threading
import time
from contextlib import closing

import dagster as dg
import pytest

from benchmarks.generated import write_collection
from orchestration.execution.overlapping import outside_dagster, overlapped
from orchestration.execution.workers import Workers
from orchestration.instance import open_instance
from tests.orchestration.running import data_versions, start, typecase, wait_until
from typecase.home import Home


@pytest.fixture
def workers():
    with closing(Workers(2)) as pool:
        yield pool


def test_two_runs_are_under_way_at_once_but_never_both_in_dagster(workers):
    both, in_dagster, most = threading.Barrier(2, timeout=30), [], []

    def carry_out(run):
        with outside_dagster():
            both.wait()
        in_dagster.append(run)
        time.sleep(0.02)
        most.append(len(in_dagster))
        in_dagster.remove(run)

    assert sorted(overlapped(carry_out, range(6), workers)) == list(range(6))
    assert most == [1] * 6


def test_a_failed_run_stops_the_other_and_begins_no_more(workers):
    begun = []

    def carry_out(run):
        begun.append(run)
        if run == "fails":
            raise OSError("the disk is gone")
        with outside_dagster():
            list(workers.map(time.sleep, [3600], str))

    with pytest.raises(OSError, match="the disk is gone"):
        list(overlapped(carry_out, ["endless", "fails", "later"], workers))
    assert sorted(begun) == ["endless", "fails"]
    assert list(workers.map(abs, [-1], str)) == [1]


def test_a_job_that_kills_its_worker_costs_another_run_nothing(workers):
    results = {}

    def carry_out(run):
        job, arguments = run
        with outside_dagster():
            results[job] = list(workers.map(job, arguments, lambda _: "died"))

    list(overlapped(carry_out, [(time.sleep, [0.05] * 30), (os._exit, [1, 1])], workers))
    assert results == {time.sleep: [None] * 30, os._exit: ["died"] * 2}


def test_overlapping_shards_can_be_interrupted_and_give_the_same_tables_as_one_worker(tmp_path, warm_workers):
    alone, home, log = tmp_path / "alone", tmp_path / "home", tmp_path / "log"
    write_collection(tmp_path / "books", 9, 2)
    command = "books", tmp_path / "books", "--folder", "books", "--set", "books.shard_size=3", "--until", "book_lines"
    typecase(*command, "--home", alone)

    process = start(*command, "--workers", 2, "--home", home, log=log)
    wait_until(lambda: any(home.glob(".locks/book_volumes/00001")), process, pause=0.02)
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait() == 130, log.read_text()
    assert "Traceback" not in log.read_text()
    with open_instance(Home(home)) as instance:
        assert all(run.is_finished for run in instance.get_runs())
        assert start(*command, "--workers", 2, "--home", home, log=log).wait() == 0, log.read_text()
        assert instance.get_materialized_partitions(dg.AssetKey("book_lines")) == {"00000", "00001", "00002"}
    assert data_versions(home) == data_versions(alone)
