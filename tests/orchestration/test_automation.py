"""Dagster's own backfills, schedule and marks, against a real web server and daemon, on a home that is made."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import dagster as dg
import psutil
import pytest

from orchestration.execution.lock import exclusive
from orchestration.execution.planning import Request, next_phase
from orchestration.execution.updates import continue_scheduled
from orchestration.instance import open_instance
from orchestration.pipelines import PIPELINES
from tests.orchestration.running import data_versions, file_stamps, rewritten, sql, typecase, wait_until, write_book
from tests.orchestration.serving import Server, free_port, is_listening, serving
from typecase.home import Home
from typecase.home.corrections import Correction, save_corrections
from typecase.home.settings_file import save_settings

ASSETS, SHARD = "__ASSET_JOB", {"dagster/partition": "00000"}
SCHEDULED = dg.RunsFilter(tags={"dagster/schedule_name": "keep_up_to_date"})


@pytest.fixture(scope="module")
def server(tmp_path_factory, warm_workers):
    home = (folder := tmp_path_factory.mktemp("automation")) / "home"
    typecase("demo", "--no-downloads", "--home", home)
    with serving(home, folder / "log", "--set=service.schedule=* * * * *") as server:
        server.switch_schedule(on=False)
        yield server


def downstream_of(name):
    (pipeline,) = (each for each in PIPELINES if name in (step.name for step in each.steps))
    return [step.name for step in pipeline.steps if name in (each.name for each in pipeline.needed_for(step.name))]


def stale_by_status(home):
    return set(re.findall(r"(?m)^  (\w+) +0/1 ", typecase("status", "--home", home).out))


def wait_until_settled(server):
    server.wait_until(
        lambda: all(run.is_finished for run in server.instance.get_runs()) and not stale_by_status(server.home)
    )
    server.wait_until(lambda: not server.warned())
    assert server.stale() == set()


def test_a_changed_setting_is_marked_refuses_what_follows_and_is_made_downstream_in_order(server, tmp_path):
    assert server.stale() == set()
    server.set("books.chunker=printed", "newspapers.direction=right_to_left")
    assert server.stale() == {"book_paragraphs/00000", "newspaper_reading_order/00000"}
    starts = ("book_paragraphs", "newspaper_reading_order")
    assert stale_by_status(server.home) == {name for start in starts for name in downstream_of(start)}
    server.wait_until(lambda: server.warned() == stale_by_status(server.home))

    before = file_stamps(server.home)
    for asset, named in zip(("book_export", "newspaper_export"), starts, strict=True):
        refused = server.launch(ASSETS, assets=[asset], tags=SHARD)
        assert refused.is_failure
        assert f"its input {named} 00000 is stale" in server.said_in(refused)
    assert not rewritten(server.home, before)

    # The duplicates' clusters look fresh against their own inputs, which are what the new paragraphs outdate.
    around_duplicates = ["book_paragraphs", "book_paragraph_languages", "book_bpb", "book_stats", "book_export"]
    assert server.launch(ASSETS, assets=around_duplicates, tags=SHARD).is_failure
    assert "book_export/00000" not in rewritten(server.home, before)

    backfills = [server.backfill(downstream_of(start), ["00000"]) for start in starts]
    server.wait_until(lambda: all(server.instance.get_backfill(each).backfill_end_timestamp for each in backfills))
    assert [server.instance.get_backfill(each).status.name for each in backfills] == ["COMPLETED_SUCCESS"] * 2
    wait_until_settled(server)
    assert {"book_duplicates/00000", "book_representatives/00000"} <= rewritten(server.home, before)


def test_the_schedule_queues_what_has_changed_and_its_runs_can_be_terminated_and_re_executed(server, tmp_path):
    home = server.home
    typecase("books", write_book(tmp_path / "orm.txt", "Orm"), "--no-run", "--home", home)
    ((scan, checksum, *box),) = sql(
        home,
        "select scan_id, checksum, x0, y0, x1, y1 from newspaper_crops join newspaper_scans using (scan_id) limit 1",
    )
    corrected = Correction(item=scan, kind="text", boxes=[box], value="Barley rose.", anchor=checksum, saved="now")
    save_corrections(Home(home), "newspapers", scan, [corrected])
    marked = {"book_volumes/00000", "book_pages/00000", "newspaper_corrections/00000"}
    server.wait_until(lambda: server.stale() == marked)

    def workers():
        return [each for each in psutil.Process(server.process.pid).children(recursive=True) if is_worker(each)]

    def is_worker(process):
        with suppress(psutil.Error):
            return all("--multiprocessing-fork" in each.cmdline() for each in (process, process.parent()))

    server.switch_schedule(on=True)
    wait_until(workers, server.process, pause=0.1)
    # A stopped worker stands for an item that takes hours.
    (stuck := workers()[0]).suspend()
    server.switch_schedule(on=False)
    first, second = server.instance.get_runs(SCHEDULED, ascending=True)
    assert (first.status.name, second.status.name) == ("STARTED", "QUEUED")
    assert [sorted(key.path[0] for key in run.asset_selection)[0][:4] for run in (first, second)] == ["book", "news"]

    server.ask(f'mutation {{ terminateRun(runId: "{first.run_id}") {{ __typename }} }}')
    assert server.ended(first.run_id).status.name == "CANCELED"
    assert not stuck.is_running() or stuck.status() == psutil.STATUS_ZOMBIE
    assert sql(home, "select count(*) from book_volumes") == [(3,)]

    server.ended(second.run_id)
    save_settings(home / "typecase.toml", ["models.endmatter=./absent"])
    assert (failed := server.re_execute(first)).is_failure
    save_settings(home / "typecase.toml", ["models.endmatter="])
    assert server.re_execute(failed).is_success

    wait_until_settled(server)
    later = server.instance.get_runs(dg.RunsFilter(tags={"dagster/sensor_name": "next_phase"}))
    assert {run.tags["typecase/pipeline"] for run in later} == {"books", "newspapers"}
    assert sql(home, "select count(*) from book_export") == [(4,)]
    assert sql(home, "select count(*) from newspaper_articles where text like '%Barley rose.%'") == [(1,)]


def test_a_partition_that_is_added_by_hand_harms_nothing_and_goes(server):
    before = file_stamps(server.home)
    for pipeline in PIPELINES:
        server.instance.add_dynamic_partitions(f"{pipeline.name}_shards", ["mine"])
    assert "Nothing was stale" in typecase("run", "--home", server.home).out
    server.instance.add_dynamic_partitions("books_shards", ["mine"])
    runs = [
        server.begin(ASSETS, assets=["book_volumes", "book_pages"], tags={"dagster/partition": "mine"}),
        server.begin(ASSETS, assets=["book_language_models"], tags={"dagster/partition": "all"}),
    ]
    assert all(server.ended(run).is_success for run in runs)
    assert not rewritten(server.home, before)
    server.wait_until(
        lambda: [server.instance.get_dynamic_partitions(f"{p.name}_shards") for p in PIPELINES] == [["00000"]] * 2
    )


def test_a_run_of_the_ui_waits_for_a_command(server):
    before = file_stamps(server.home)
    with exclusive(Home(server.home)):
        run = server.begin(ASSETS, assets=["newspaper_articles"], tags=SHARD | {"typecase/redo": "true"})
        server.wait_until(lambda: "waits for its turn" in server.said_in(server.instance.get_run_by_id(run)))
        assert not rewritten(server.home, before)
    assert server.ended(run).is_success
    assert rewritten(server.home, before) == {"newspaper_articles/00000"}


def test_dagster_dev_with_an_instance_of_its_own_is_brought_into_step(server, tmp_path):
    home, port = shutil.copytree(server.home, tmp_path / "home", ignore=shutil.ignore_patterns("dagster")), free_port()
    (own := tmp_path / "instance").mkdir()
    (own / "dagster.yaml").write_text("telemetry: {enabled: false}")
    workspace = Path(__file__).parents[2] / "workspace.yaml"
    with (tmp_path / "log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "dagster", "dev", "-w", workspace, "--port", str(port)],
            env=os.environ | {"TYPECASE_HOME": str(home), "DAGSTER_HOME": str(own)},
            cwd=tmp_path,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        wait_until(lambda: is_listening(port), process)
        with dg.DagsterInstance.from_config(str(own)) as instance:
            other = Server(home, f"http://127.0.0.1:{port}", process, tmp_path / "log", instance, "typecase")
            before, tags = data_versions(home), {"dagster/partition": "all", "typecase/redo": "true"}
            other.wait_until(lambda: instance.get_materialized_partitions(dg.AssetKey("newspaper_export")))
            assert instance.get_dynamic_partitions("books_shards") == ["00000"]
            assert all(next_phase(Home(home), instance, each, Request()) == [] for each in PIPELINES)
            run = other.launch(ASSETS, assets=["book_language_models"], tags=tags)
            assert run.is_success
            assert "ferry" not in other.said_in(run).lower(), "no withdrawal could reach that history"
        assert data_versions(home) == before
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_a_tick_that_has_ended_starts_nothing_more(home):
    tags = {"typecase/update": "tick", "typecase/pipeline": "books", "typecase/phase": "1"}

    @dg.job
    def first_phase():
        pass

    with open_instance(Home(home)) as instance:
        save_settings(home / "typecase.toml", ["books.chunker=printed"])
        assert continue_scheduled(Home(home), instance, "tick", []) == ([], [])
        first_phase.execute_in_process(instance=instance, tags=tags)
        due, finished = continue_scheduled(Home(home), instance, "tick", [])
        assert ([each.tags["typecase/phase"] for each in due], finished) == (["3"], [])
        assert continue_scheduled(Home(home), instance, "tick", ["tick books"]) == ([], ["tick books"])
