"""Steps that reach a worker again, or too late."""

import logging.config

import dagster as dg
import pytest
from dagster._core.definitions.reconstruct import ReconstructableRepository
from dagster._grpc.types import ExecuteStepArgs
from dagster_shared.serdes import deserialize_value, pack_value

from orchestration.cluster.delivery import MOST_STARTS, partition_of, take_step
from orchestration.cluster.runs import settle_logging
from typecase.errors import MachineFault
from typecase.home import Home
from typecase.storage import WHOLE_COLLECTION


@dg.op
def book_pages():
    return 1


@dg.job
def job():
    book_pages()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return Home(tmp_path_factory.mktemp("delivery"))


@pytest.fixture(scope="module")
def instance(home):
    home.instance.mkdir()
    with dg.DagsterInstance.local_temp(str(home.instance), {"telemetry": {"enabled": False}}) as instance:
        yield instance


@pytest.fixture
def deliver(home, cluster, instance):
    def deliver(run_id):
        sent = ReconstructableRepository.for_module("orchestration.definitions", "defs").get_reconstructable_job("job")
        request = ExecuteStepArgs(sent.get_python_origin(), run_id, ["book_pages"], instance.get_ref())
        return take_step(lambda *_: "carried out", home, cluster, instance, pack_value(request), sent.to_dict())

    return deliver


@pytest.mark.parametrize("tag", ["dagster/partition", "dagster/asset_partition_range_start"])
def test_a_step_locks_only_its_own_partition(tag):
    assert partition_of("book_pages", {tag: "00001"}) == "00001"
    assert partition_of("book_language_models", {tag: "00001"}) == WHOLE_COLLECTION


def test_runs_that_share_a_process_leave_its_logging_alone(instance, monkeypatch):
    settle_logging(instance)
    monkeypatch.setattr(logging.config, "dictConfig", lambda _: pytest.fail("this deadlocks with another run"))
    assert job.execute_in_process(instance=instance).success


def test_a_finished_step_is_answered_from_its_record(instance, deliver):
    events = map(deserialize_value, deliver(job.execute_in_process(instance=instance).run_id))
    assert [event.event_type_value for event in events] == ["STEP_START", "STEP_OUTPUT", "STEP_SUCCESS"]


def test_the_step_of_a_stopped_run_is_dropped(instance, deliver):
    assert deliver(instance.create_run_for_job(job, status=dg.DagsterRunStatus.CANCELED).run_id) == []


def test_a_step_that_keeps_killing_its_worker_is_given_up(instance, deliver):
    run = instance.create_run_for_job(job, status=dg.DagsterRunStatus.STARTED)
    for _ in range(MOST_STARTS):
        assert deliver(run.run_id) == "carried out"
        instance.report_dagster_event(dg.DagsterEvent("STEP_START", job.name, step_key="book_pages"), run.run_id)
    with pytest.raises(MachineFault, match="lost its worker 3 times"):
        deliver(run.run_id)
