"""`typecase ui` in a real browser, which can reach nothing but that server."""

import os
import shutil
import signal
import socket
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen

import pytest
from playwright.sync_api import expect, sync_playwright

from ib_assets.assets import BOOKS
from orchestration.instance import open_instance
from orchestration.io_manager import COMMAND_LINE_TAG
from tests.orchestration.running import BOOK_TABLES, file_stamps, rewritten, sql, start, typecase, wait_until
from typecase.home import Home

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)


@dataclass(frozen=True)
class Server:
    home: Path
    url: str
    process: Popen
    log: Path


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def runs_from_the_ui(instance):
    return [run for run in instance.get_runs() if not COMMAND_LINE_TAG.items() <= run.tags.items()]


@pytest.fixture(scope="module")
def server(whole_demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ui")
    home = shutil.copytree(whole_demo, folder / "home")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    process = start("ui", "--port", port, "--home", home, log=folder / "log")
    try:
        wait_until(lambda: is_listening(port), process)
        yield Server(home, f"http://127.0.0.1:{port}", process, folder / "log")
        process.send_signal(signal.SIGINT)
        process.wait(PATIENCE_MS / 1000)
        assert not is_listening(port)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def page(server):
    outside = []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )
        page = browser.new_page(base_url=server.url, viewport={"width": 1500, "height": 1100})
        page.set_default_timeout(PATIENCE_MS)
        page.route(lambda url: not url.startswith(f"{server.url}/"), refuse)
        yield page
        browser.close()
    assert outside == []


def test_an_asset_shows_its_schema_partitions_row_count_and_preview(server, page):
    page.goto("/assets/book_lines")
    column = page.get_by_role("row").filter(has_text="Whether a printed block begins here.")
    expect(column).to_contain_text("opens_block")
    expect(column).to_contain_text("BOOLEAN")

    page.goto("/assets/book_lines?view=partitions&partition=00000")
    ((rows,),) = sql(server.home, "select count(*) from book_lines")
    expect(page.get_by_text("Materialized (1)")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="partition_row_count")).to_contain_text(str(rows))
    expect(page.get_by_role("cell", name="A PARISH HISTORY", exact=True)).to_be_visible()


def test_the_reading_order_shows_an_overlay(page):
    page.goto("/assets/newspaper_reading_order?view=partitions&partition=00000")
    page.get_by_role("row").filter(has_text="picture").get_by_text("Show Markdown").click()
    picture = page.get_by_role("dialog").locator("img")
    expect(picture).to_be_visible()
    assert picture.evaluate("image => image.naturalHeight") > 300


def test_materialising_a_whole_pipeline_computes_only_what_is_stale(server, page):
    before = file_stamps(server.home)
    (server.home / "typecase.toml").write_text('books.chunker = "printed"')

    page.goto("/locations/orchestration.definitions/asset-groups/books")
    expect(page.get_by_text("book_paragraphs", exact=True).first).to_be_attached()
    page.get_by_role("button", name="Materialize all").click()
    page.get_by_role("dialog").get_by_role("button", name="All", exact=True).click()
    page.get_by_role("dialog").get_by_role("button", name="Launch").click()
    # The page's requests pass the route's filter only while Playwright is waiting for something.
    expect(page.get_by_role("dialog")).to_be_hidden()

    with open_instance(Home(server.home)) as instance:
        wait_until(lambda: any(each.backfill_end_timestamp for each in instance.get_backfills()), server.process)
        runs = runs_from_the_ui(instance)
    assert all(run.is_success for run in runs)
    assert {key.to_user_string() for run in runs for key in run.asset_selection} == {each.name for each in BOOK_TABLES}
    changed = {name.partition("/")[0] for name in rewritten(server.home, before)}
    assert {"book_paragraphs", "book_duplicate_clusters", "book_export"} <= changed
    assert not changed & {step.name for step in BOOKS.needed_for("book_sentences")}
    assert "Everything is up to date." in typecase("status", "--home", server.home).out
    assert "DEBUG" not in server.log.read_text()
    assert "Warning" not in server.log.read_text()
