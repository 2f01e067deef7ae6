"""What a command records in the event log, and what the UI sees of it."""

from hashlib import sha256
from queue import Queue

import dagster as dg
import yaml

from orchestration.instance import configure_instance, open_instance
from orchestration.pipelines import BOOKS
from orchestration.versions import DATA_VERSION_TAG, observed_by
from typecase.home import Home, open_home
from typecase.home.settings import Cluster


def report(instance, note):
    instance.report_runless_asset_event(dg.AssetMaterialization("ferry", note))


def notes(instance):
    records = instance.fetch_materializations(dg.AssetKey("ferry"), 10, ascending=True).records
    return [record.asset_materialization.description for record in records]


def test_the_ui_is_told_of_each_event_while_a_command_runs(tmp_path):
    home, seen = open_home(tmp_path, create=True), Queue()
    with open_instance(home) as command, open_instance(home) as ui:
        assert notes(ui) == []
        ui.watch_event_logs("", None, lambda event, _: seen.put(event.asset_materialization.description))
        for note in ("first", "second"):
            report(command, note)
            assert seen.get(timeout=60) == note
        assert notes(ui) == ["first", "second"]
    assert [file.name for file in home.instance.glob("history/event_log*")] == ["event_log.db"]


def test_a_history_that_dagsters_own_class_wrote_goes_on(tmp_path):
    configure_instance(home := open_home(tmp_path, create=True), Cluster())
    configuration = yaml.safe_load((file := home.instance / "dagster.yaml").read_text())
    released = {"module": "dagster.core.storage.event_log", "class": "ConsolidatedSqliteEventLogStorage"}
    configuration["event_log_storage"] |= released
    file.write_text(yaml.safe_dump(configuration))
    with dg.DagsterInstance.from_config(str(home.instance)) as earlier:
        report(earlier, "old")
    with open_instance(home) as instance:
        report(instance, "new")
        assert notes(instance) == ["old", "new"]


def test_a_commands_runs_are_of_the_job_of_all_assets_and_record_every_input(demo_home):
    """A command defines one phase at a time, but the UI must find its runs and their lineage in the whole graph."""
    with open_instance(Home(demo_home)) as instance:
        for step in BOOKS.steps:
            (record,) = instance.fetch_materializations(key := dg.AssetKey(step.name), 1).records
            run, tags = instance.get_run_by_id(record.run_id), record.asset_materialization.tags
            assert run.job_name == "__ASSET_JOB"
            assert key in run.asset_selection
            for each in (*step.inputs, *observed_by(step)):
                (made,) = instance.fetch_materializations(dg.AssetKey(each.name), 1).records
                version = sha256(made.asset_materialization.tags[DATA_VERSION_TAG].encode()).hexdigest()
                assert tags[f"dagster/input_data_version/{each.name}"] == version
