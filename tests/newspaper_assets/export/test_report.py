"""The newspapers' report as a browser shows it, and the times that it reports."""

import json
import shutil
from dataclasses import replace

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

from newspaper_assets.ocr.tables import BEST_TEXT
from newspaper_assets.pipeline import NEWSPAPERS
from tests.newspaper_assets import stated_home as stated
from tests.orchestration.running import sql, typecase
from typecase.home import Home
from typecase.home.storage import MANIFEST_KEY, Partition
from typecase.report.times import time_section

_ROWS = "rows => rows.slice(1).map(row => [...row.cells].map(cell => cell.textContent))"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return stated.shared_home(tmp_path_factory.getbasetemp())


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_report_draws_every_plot_over_the_right_figures(home, tmp_path):
    typecase("report", "newspapers", "--out", out := tmp_path / "report.html", "--home", home)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(out.as_uri())
        widths = page.locator("section img").evaluate_all("images => images.map(image => image.naturalWidth)")
        sections = page.locator("section").all()
        figures = {each.locator("h2").inner_text(): each.locator("tr").evaluate_all(_ROWS) for each in sections}
        summary = page.locator("p").first.inner_text()
    assert len(widths) == len(figures) == 9
    assert min(widths) > 500
    assert "4 issues, 14 scans, 8 crops and 7 articles, with 1 cluster" in summary
    assert "1 undated scan" in summary
    assert figures["Types"] == [["Content", "6"], ["Advertisement", "1"], ["Photograph or illustration", "1"]]
    assert [row[:3] for row in figures["Languages by year"]] == [
        ["deu", "1871", "16.67"],
        ["eng", "1871", "83.33"],
        ["eng", "1931", "100.00"],
    ]
    assert figures["Subjects"] == [[stated.POLITICS, "5"], [stated.TRADE, "2"]]
    assert figures["OCR confidence by year"] == [
        ["Roman type", "1871", "50.00", "3"],
        ["Roman type", "1931", "50.00", "1"],
    ]
    ((tokens,),) = sql(home, f"select best_token_count from newspaper_text_stats where scan_id like '{stated.LATE}%'")
    assert figures["Tokens by year"][-1] == ["Content", "1931", str(tokens)]
    assert [row[0] for row in figures["The time that each step took"]] == [step.name for step in NEWSPAPERS.steps]


def test_times_outlast_later_runs_and_are_no_part_of_the_data(home, tmp_path):
    copy = Home(shutil.copytree(home, tmp_path / "home"))
    before, manifest = time_section(NEWSPAPERS, copy).rows, Partition(copy, BEST_TEXT, "00001").manifest
    stated.run(copy, redo=[(BEST_TEXT, "00001")])
    after, again = time_section(NEWSPAPERS, copy).rows, Partition(copy, BEST_TEXT, "00001").manifest
    assert (before["Seconds"] > 0).all()
    assert after.filter(pl.col("Step") != BEST_TEXT.name).equals(before.filter(pl.col("Step") != BEST_TEXT.name))
    slower = {key: replace(item, seconds=99.0) for key, item in again.items.items()}
    assert (slower, replace(again, items=slower).data_version) == (manifest.items, manifest.data_version)


def test_a_footer_with_no_times_still_opens(home, tmp_path):
    copy = Home(shutil.copytree(home, tmp_path / "home"))
    stored = Partition(copy, BEST_TEXT, "00001")
    footer = json.loads(stored.manifest.to_json())
    for item in footer["items"]:
        del item["seconds"]
    pl.read_parquet(stored.path.read_bytes()).write_parquet(stored.path, metadata={MANIFEST_KEY: json.dumps(footer)})
    assert Partition(copy, BEST_TEXT, "00001").manifest == stored.manifest
    assert time_section(NEWSPAPERS, copy).rows.filter(Step=BEST_TEXT.name).row(0)[2:4] == (11, 14)
