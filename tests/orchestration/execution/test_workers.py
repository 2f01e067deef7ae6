import os
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import pytest

from orchestration.execution.making import Making
from orchestration.execution.workers import Workers
from typecase.graph.plans import make_plan
from typecase.graph.steps import Item, Scope, Step
from typecase.graph.tables import TEXT, Column, Table
from typecase.home import Home
from typecase.home.settings import Settings
from typecase.home.storage import Partition

WORDS = Table("words", "One word an item.", ("item",), (Column("item", TEXT, "Its id."), Column("word", TEXT, "It.")))


def outcomes(tmp_path, faults):
    """Each item's word, or the reason for which it was rejected."""
    items = [Item(fault, f"{fault}.txt", [], partial(tuple, [fault])) for fault in faults]
    step, home = Step(WORDS, 1, "tests.orchestration.execution.faulty:rows", lambda _: items), Home(tmp_path)
    plan = make_plan(step, scope := Scope(home, "0", Settings(), {}), None)
    with closing(Workers(2)) as workers:
        staged = Making(step, scope, plan, Partition(home, WORDS, "0"), workers).staged()
    made = Partition(home, WORDS, "0", file=staged.file)
    return {key: record.error or made.rows(key)["word"].item() for key, record in made.items.items()}


def test_a_fault_or_a_dead_worker_costs_only_its_item(tmp_path):
    sound = [f"word {number}" for number in range(20)]
    faults = [*sound[:2], "dies", *sound[2:], "unreadable", "bug", "invalid"]
    found = outcomes(tmp_path, faults)
    assert list(found) == faults
    assert [found[word] for word in sound] == sound
    assert "dies.txt: the worker died twice" in found["dies"]
    assert found["unreadable"] == "the leaf is torn"
    assert "IndexError: no such line, in faulty.py" in found["bug"]
    assert "words.word holds a null" in found["invalid"]


def test_a_full_disk_fails_the_step(tmp_path):
    with pytest.raises(OSError, match="No space left"):
        outcomes(tmp_path, ["word", "disk full"])


def test_a_stop_is_heeded_while_a_job_that_killed_its_worker_is_tried_again():
    pools = set()

    def stop_in_the_second_pool():
        pools.add(workers._executor)
        if len(pools) > 1:
            raise InterruptedError

    with closing(Workers(1)) as workers, pytest.raises(InterruptedError):
        list(workers.map(os._exit, [1], str, stop_in_the_second_pool))


def own_id_unless(job):
    """End the worker the first time that a job names a file, and otherwise give the worker's id."""
    if job and not job.exists():
        job.touch()
        os._exit(1)
    time.sleep(0.1)
    return os.getpid()


def test_one_dead_worker_costs_one_new_pool(tmp_path):
    with closing(Workers(1)) as workers:
        assert len(set(workers.map(own_id_unless, [tmp_path / "died", None, None], str))) == 1


def test_the_first_worker_starts_deaf_to_an_interrupt():
    program = """if True:
        import functools, signal
        from orchestration.execution.workers import shared_workers
        with shared_workers(1) as workers:
            (mask,) = workers.map(functools.partial(signal.pthread_sigmask, signal.SIG_BLOCK), [[]], str)
        assert signal.SIGINT in mask"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_batches_of_small_jobs_keep_their_order():
    with closing(Workers(2)) as workers:
        assert list(workers.in_batches(abs, range(0, -1000, -1))) == list(range(1000))
