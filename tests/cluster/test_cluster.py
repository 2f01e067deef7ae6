"""One collection, made on one machine and on real workers. The tests share the cluster's home, and run in order."""

import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from types import SimpleNamespace

import dagster as dg
import psutil
import pytest

from ib_assets.pipeline import BOOKS
from orchestration.app.demo.newspaper import write_newspaper
from orchestration.cluster.servers import redis_client
from orchestration.execution.lock import sole_writer
from orchestration.execution.turns import MOST_STARTS, Turn
from orchestration.instance import open_instance
from orchestration.pipelines import TABLES
from tests.cluster.conftest import PASSWORD, WHOLE
from tests.orchestration.running import data_versions, file_stamps, rewritten, start, typecase, wait_until, write_book
from tests.orchestration.serving import BACKFILL, serving
from typecase.errors import MachineFault
from typecase.home import Home
from typecase.home.settings_file import load_settings, save_settings
from typecase.home.views import connect
from typecase.models import DOWNLOADING

slow = pytest.mark.skipif(not WHOLE, reason="left to `make test-cluster WHOLE=1`, to fit in CI")
SHARDS = ["00000", "00001"]
TINY = ["--set", "books.shard_size=1"]
Event = dg.DagsterEventType


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    return [write_book(folder / f"{village}.txt", village) for village in ("Alder", "Birch")]


@pytest.fixture(scope="module")
def home(cluster, books, tmp_path_factory):
    home = tmp_path_factory.mktemp("cluster") / "home"
    settings = [f"--set=cluster.{name}={value}" for name, value in cluster]
    typecase("books", *books, "--no-run", "--home", home, *TINY, *settings)
    return home


@pytest.fixture(scope="module")
def instance(home):
    with open_instance(Home(home)) as instance:
        yield instance


@pytest.fixture(scope="module")
def cpu_workers(home, instance):
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setenv("CUDA_VISIBLE_DEVICES", "7")
        workers = [stack.enter_context(worker(home, name, "--workers", 1)) for name in ("first", "second")]
        patch.undo()
        yield workers


@contextmanager
def worker(home, name, *options):
    process = start("worker", "--home", home, *options, log=(log := home.with_name(f"{name}.log")))
    try:
        wait_until(lambda: "takes steps" in log.read_text(), process)
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        print(log.read_text())


def spawned(pid):
    return [child for child in psutil.Process(pid).children() if "--multiprocessing-fork" in child.cmdline()]


def steps_waiting_for_a_lock(instance):
    entries = (entry for run in instance.get_runs() if not run.is_finished for entry in instance.all_logs(run.run_id))
    return sum("waits for its turn" in entry.user_message for entry in entries)


def takers(instance, run):
    """The step and the worker's name, for each time that a step was begun."""
    entries = instance.all_logs(run.run_id, Event.ENGINE_EVENT)
    named = ((entry.step_key, entry.dagster_event.engine_event_data.metadata.get("Celery worker")) for entry in entries)
    return [(step, name.value) for step, name in named if name]


def rows(home):
    with connect(Home(home), TABLES) as database:
        return {each.name: database.sql(f"from {each.name} order by all").fetchall() for each in BOOKS.steps}


def test_a_backfill_outlives_a_killed_worker(cluster, home, instance, cpu_workers, tmp_path):
    with serving(home, tmp_path / "ui.log") as server:
        backfill = {"assetSelection": [{"path": [step.name]} for step in BOOKS.steps], "allPartitions": True}
        launched = server.ask(BACKFILL, backfill=backfill)["backfillId"]

        # A worker starts its item process within its first step, which cannot end while that process is stopped.
        wait_until(lambda: any(spawned(each.pid) for each in cpu_workers), server.process, pause=0.2)
        victim, survivor = sorted(cpu_workers, key=lambda each: not spawned(each.pid))
        spawned(victim.pid)[0].suspend()
        server.wait_until(lambda: spawned(survivor.pid) or steps_waiting_for_a_lock(instance))
        kept = spawned(survivor.pid)
        assert kept, "one shard's step holds up another's"
        time.sleep(1.5 * cluster.lost_after_seconds)
        assert steps_waiting_for_a_lock(instance) == 0, "a long step was handed out again"
        os.killpg(victim.pid, signal.SIGKILL)

        server.wait_until(lambda: instance.get_backfill(launched).backfill_end_timestamp)
    assert {run.status for run in instance.get_runs()} == {dg.DagsterRunStatus.SUCCESS}
    assert {name.partition("/")[0] for name in data_versions(home)} == {step.name for step in BOOKS.steps}

    taken = [
        (run.run_id, *each) for run in instance.get_runs() for each in takers(instance, run) if "up_to" not in each[0]
    ]
    (lost,) = [each[:2] for each in taken if f"-{victim.pid}@" in each[2]]
    retaken = [each[:2] for each in taken if f"-{survivor.pid}@" in each[2]]
    assert lost in retaken
    assert len(retaken) == len(set(retaken)) == len(data_versions(home))
    assert spawned(survivor.pid) == kept
    assert kept[0].environ()["CUDA_VISIBLE_DEVICES"] == ""


def test_the_tables_equal_one_machines(home, books, cpu_workers, tmp_path):
    backfilled = file_stamps(home)
    typecase("run", "--home", home)
    assert not rewritten(home, backfilled) & backfilled.keys()
    typecase("books", *books, "--home", tmp_path, "--workers", 1, *TINY)
    made = rows(home)
    assert made["book_duplicates"]
    assert made == rows(tmp_path)
    assert data_versions(home) == data_versions(tmp_path)
    assert not [file for file in home.rglob("*") if file.is_file() and PASSWORD[:5].encode() in file.read_bytes()]


@slow
def test_newspapers_equal_one_machines(home, cpu_workers, tmp_path):
    write_newspaper(scans := tmp_path / "scans")
    switches = [f"--set=enrichment.{name}=false" for name in DOWNLOADING]
    for each in (home, alone := tmp_path / "alone"):
        typecase("newspapers", scans, "--language", "eng", "--home", each, "--workers", 1, *TINY, *switches)
    assert "newspaper_export/00000" in data_versions(alone)
    assert data_versions(alone).items() <= data_versions(home).items()


def test_a_gpu_worker_takes_a_step_on_each_device_at_once(cluster, home, instance, cpu_workers):
    before = data_versions(home)
    # The profile sends sentences to the `gpu` queue, and their usual model needs no real one.
    settings = ["models.profile=gpu", "models.sentences=rules", "models.tiling_vectors=lexical", "models.bpb=ngram"]
    save_settings(home / "typecase.toml", settings)
    command = ["run", "--redo", "book_sentences", "--until", "book_sentences", "--home", home]
    with worker(home, "gpu", "--queue", "gpu", "--devices", "3,5") as gpus, ThreadPoolExecutor() as background:
        with ExitStack() as locks:
            for shard in SHARDS:
                locks.enter_context(sole_writer(Home(home), "book_sentences", shard, pytest.fail))
            said = background.submit(typecase, *command)
            wait_until(lambda: said.done() or steps_waiting_for_a_lock(instance) == 2, gpus, pause=0.5)
        assert "Made 2 partitions" in said.result().out
        seen = [item.environ()["CUDA_VISIBLE_DEVICES"] for each in spawned(gpus.pid) for item in spawned(each.pid)]
        gpus.terminate()
        assert gpus.wait(120) == 0
    assert sorted(seen) == ["3", "5"]
    assert sorted(name[:4] for run in instance.get_runs(limit=2) for _, name in takers(instance, run)) == [
        "gpu3",
        "gpu5",
    ]
    assert data_versions(home) == before


def test_a_command_says_which_worker_is_missing_and_ctrl_c_ends_it(cluster, home, instance, cpu_workers, tmp_path):
    log = tmp_path / "log"
    command = start("run", "--redo", "book_sentences", "--until", "book_sentences", "--home", home, log=log)
    try:
        wait_until(lambda: "typecase worker --queue gpu" in log.read_text(), command, pause=0.5)
        command.send_signal(signal.SIGINT)
        assert command.wait(120) == 130
    finally:
        command.kill()
    assert "Traceback" not in log.read_text()
    assert [run.is_finished for run in instance.get_runs(limit=2)] == [True, True]
    with redis_client(cluster) as client:
        assert all(0 < client.ttl(key) <= 600 for key in client.keys("celery-task-meta-*"))


def test_a_step_that_keeps_killing_its_worker_is_given_up(home, instance):
    run = instance.add_run(dg.DagsterRun("job", status=dg.DagsterRunStatus.STARTED))
    context = SimpleNamespace(instance=instance, run=run)
    turn = Turn(context, Home(home), load_settings(home / "typecase.toml"), BOOKS.steps[0])
    for _ in range(MOST_STARTS + 1):
        with turn.taken("00000"):
            instance.report_dagster_event(dg.DagsterEvent("STEP_START", "job", step_key="book_volumes"), run.run_id)
    with pytest.raises(MachineFault, match="lost its worker 3 times"), turn.taken("00000"):
        pass
    instance.report_run_canceled(run)
    with pytest.raises(dg.DagsterExecutionInterruptedError), turn.taken("00000"):
        pass


def test_a_copy_of_the_home_cannot_use_its_workers(home, cpu_workers, tmp_path):
    copy = shutil.copytree(home, tmp_path / "copy")
    said = typecase("run", "--redo", "book_volumes", "--until", "book_volumes", "--home", copy, status=1)
    assert f"Error: A step of {copy} reached a worker of {home}." in said.err


def test_a_failed_steps_message_reaches_the_command_line(home, cpu_workers):
    with (damaged := home / "tables/book_pages/00000.parquet").open("r+b") as file:
        file.seek(4)
        file.write(b"\xff" * 500)
    said = typecase("run", "--redo", "book_lines", "--until", "book_lines", "--home", home, status=1)
    assert f"Error: {damaged} cannot be read" in said.err
    assert said.err.endswith("`typecase run --redo book_pages`.\n")


@pytest.mark.parametrize("variable", ["PGPASSWORD", "TYPECASE_REDIS_PASSWORD"])
def test_a_wrong_password_is_named(home, monkeypatch, variable):
    monkeypatch.setenv(variable, "wrong")
    assert variable in typecase("worker", "--home", home, status=1).err
