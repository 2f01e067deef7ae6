"""The report of a collection with known copies, as a browser shows it."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.ib_assets.export.collection import FERRY, TITLE, VOLUME_COUNT
from tests.orchestration.running import sql, typecase


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_report_draws_every_plot_from_one_file_and_shows_titles_as_text(home, tmp_path):
    typecase("report", "books", "--out", out := tmp_path / "report.html", "--home", home)
    ((duplicates,),) = sql(home, "select count(*) from book_duplicates")
    requests = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.goto(out.as_uri())
        widths = page.locator("section img").evaluate_all("images => images.map(image => image.naturalWidth)")
        text = page.inner_text("body")
    assert [url for url in requests if not url.startswith("data:")] == [out.as_uri()]
    assert len(widths) == 7
    assert min(widths) > 500
    assert f"{VOLUME_COUNT} volumes" in text
    assert f"{duplicates} duplicates" in text
    assert TITLE in text
    assert FERRY in text


def test_the_report_is_written_only_to_a_page(home, tmp_path):
    assert "report.html" in typecase("report", "books", "--out", tmp_path / "a.txt", "--home", home, status=2).err
