"""What plugins declare is checked, and their faults are laid at their door. Nothing is really installed here."""

from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import duckdb
import polars as pl
import pytest

from ib_assets.intake.tables import VOLUME
from ib_assets.intake.volume_steps import per_volume
from orchestration.execution.items import Job, compute_item
from typecase.errors import BadSetting
from typecase.formats import detect
from typecase.formats.records import TextFormat
from typecase.graph.installed import installed_pipelines
from typecase.graph.pipelines import Stage
from typecase.graph.tables import INTEGER, Column, Table, rows_of
from typecase.home import open_home
from typecase.home.database import copy_views
from typecase.home.storage import ItemRecord
from typecase.home.views import refresh_database, table_views
from typecase.plugins import BOOK_FORMATS, BOOK_STAGES


@pytest.fixture
def install(monkeypatch):
    def install(own_group, added):
        entry = SimpleNamespace(name="mine", module=__name__, value=f"{__name__}:ADDED", load=lambda: added)
        for module in ("typecase.plugins", "typecase.home.database"):
            monkeypatch.setattr(f"{module}.entry_points", lambda group: [entry] * (group == own_group))

    return install


def table(name="book_wend", kind=INTEGER):
    return Table(name, "A plugin's table.", ("volume_id",), (VOLUME, Column("found", kind, "What was found.")))


def step(made, *reads):
    return per_volume(made, 1, f"{__name__}:failing", *reads)


def failing():
    return pl.DataFrame()["absent"]


def misnamed():
    return {"lost": [1]}


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        (Stage("wend", step(table())), "needs a comma"),
        (Stage("my stage", (step(table()),)), "the name 'my stage'"),
        (Stage("wend", (step(table("book-wend")),)), "the name 'book-wend'"),
        (Stage("wend", (step(table(kind=pl.List(pl.Time))),)), r"book_wend.found is List\(Time\)"),
        (Stage("wend", (step(table(), table()),)), "book_wend reads book_wend, which is a circle"),
        (Stage("wend", (step(table("a"), table("b")), step(table("b"), table("a")))), "a reads b reads a"),
    ],
)
def test_a_faulty_stage_is_refused(install, stage, message):
    install(BOOK_STAGES, stage)
    with pytest.raises(BadSetting, match=f"The plugin mine of .*{message}"):
        installed_pipelines.__wrapped__()


@pytest.mark.parametrize(("kind", "value"), [(pl.Date, date(1871, 3, 4)), (pl.UInt32, 4_000_000_000)])
def test_a_column_may_hold_dates_or_counts(install, tmp_path, kind, value):
    install(BOOK_STAGES, Stage("wend", (step(made := table(kind=kind)),)))
    assert installed_pipelines.__wrapped__()[0].stages[-1].name == "wend"
    rows_of(made, "v", {"found": [value]}).write_parquet(file := tmp_path / "rows.parquet")
    for files, rows in (({}, []), ({made.name: f"'{file}'"}, [("v", value)])):
        assert duckdb.connect().execute(f"{table_views([made], files)}; from book_wend").fetchall() == rows


@pytest.mark.parametrize(
    "claim",
    [
        *({"extensions": (each,)} for each in ("xml", "jpg", "zip", "jsonl", "json", ".TXT", "", "log.gz")),
        *({"roots": (each,)} for each in ("mets", "ALTO", "html")),
    ],
)
def test_a_format_cannot_take_over_files(install, claim):
    install(BOOK_FORMATS, TextFormat("mine:read", **claim))
    with pytest.raises(BadSetting, match=r"The plugin mine of .*(extension|root element) '"):
        detect._with_plugins(detect._BUILT_IN)


@pytest.mark.parametrize("given", [(".diary",), ("DIARY",), "diary"])
def test_a_format_is_recognised_however_its_names_are_written(install, given):
    install(BOOK_FORMATS, TextFormat("mine:read", given, given))
    assert detect._with_plugins(detect._BUILT_IN)["mine"] == ("mine:read", ("diary",), ("diary",))


def test_a_bug_in_a_plugin_is_reported_with_its_own_line(install):
    job = Job(table(), f"{__name__}:failing", (), ItemRecord("v", "v.txt", ""), None)
    assert "Typecase failed on this item" in compute_item(job)[0].error
    install(BOOK_STAGES, None)
    reason = compute_item(job)[0].error
    assert reason.startswith("v.txt: A plugin failed on this item (ColumnNotFoundError")
    assert f"in {__name__} line {failing.__code__.co_firstlineno + 1})" in reason
    assert f"in {__name__}:misnamed)" in compute_item(replace(job, compute=f"{__name__}:misnamed"))[0].error


@pytest.mark.parametrize(("group", "is_copied"), [(BOOK_FORMATS, True), (BOOK_STAGES, False)])
def test_cached_views_are_not_used_beside_a_stage_plugin(install, tmp_path, group, is_copied):
    install(group, None)
    refresh_database(home := open_home(tmp_path, create=True), [table()])
    assert copy_views(home, duckdb.connect()) is is_copied
