"""The event log keeps its connections open, and behaves as Dagster's own class does."""

from queue import Queue

import dagster as dg
import yaml

from orchestration.instance import configure_instance, open_instance
from typecase.home import open_home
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
