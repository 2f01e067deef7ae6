"""`typecase ui` with its real web server and daemon, on a home that holds the demo's sources and no table yet."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from orchestration.pipelines import PIPELINES
from tests.browsing import browsing, needs_chromium
from tests.orchestration.running import computed_so_far, data_versions, sql, typecase, write_book
from tests.orchestration.serving import free_port, serving
from typecase.home.settings_file import save_settings

pytestmark = needs_chromium
SHARD = {"dagster/partition": "00000"}


@pytest.fixture(scope="module")
def server(whole_demo, tmp_path_factory):
    """Both pipelines have been backfilled from the browser."""
    folder = tmp_path_factory.mktemp("ui")
    home = shutil.copytree(whole_demo, folder / "home", ignore=shutil.ignore_patterns("tables", "dagster", "*xports*"))
    (folder / "inbox").mkdir()
    settings = (f"book_inbox={folder / 'inbox'}", "settle_seconds=1", "schedule=0 0 29 2 *")
    with serving(home, folder / "log", *(f"--set=service.{each}" for each in settings)) as server:
        with browsing(server.url) as page:
            for pipeline in PIPELINES:
                page.goto(f'/asset-groups~tag:"pipeline"="{pipeline.name}"/')
                page.get_by_role("button", name="Materialize all").click()
                page.get_by_role("dialog").get_by_role("button", name="All", exact=True).click()
                page.get_by_role("dialog").get_by_role("button", name="Launch").click()
                # The page's requests pass the route's filter only while Playwright is waiting for something.
                expect(page.get_by_role("dialog")).to_be_hidden()
        server.wait_until(lambda: sum(bool(b.backfill_end_timestamp) for b in server.instance.get_backfills()) == 2)
        yield server


def test_backfills_leave_nothing_out_and_equal_the_command_line(server, whole_demo):
    assert all(run.is_success for run in server.instance.get_runs())
    assert data_versions(server.home) == data_versions(whole_demo)
    assert typecase("status", "--home", server.home).out.count("Everything is up to date.") == 2
    assert "DEBUG" not in server.log.read_text()
    assert "Warning" not in server.log.read_text()


def test_an_asset_shows_its_schema_preview_picture_and_checks(server):
    with browsing(server.url) as page:
        page.goto("/assets/book_lines")
        column = page.get_by_role("row").filter(has_text="Whether a printed block begins here.")
        expect(column).to_contain_text("opens_block")
        expect(column).to_contain_text("BOOLEAN")

        page.goto("/assets/book_lines?view=partitions&partition=00000")
        ((rows,),) = sql(server.home, "select count(*) from book_lines")
        expect(page.get_by_text("Materialized (1)")).to_be_visible()
        expect(page.get_by_role("row").filter(has_text="partition_row_count")).to_contain_text(str(rows))
        expect(page.get_by_role("cell", name="A PARISH HISTORY", exact=True)).to_be_visible()

        page.goto("/assets/newspaper_reading_order?view=partitions&partition=00000")
        page.get_by_role("row").filter(has_text="picture").get_by_text("Show Markdown").click()
        picture = page.get_by_role("dialog").locator("img")
        expect(picture).to_be_visible()
        assert picture.evaluate("image => image.naturalHeight") > 300

    server.wait_until(lambda: set(server.check_statuses().values()) == {"SUCCEEDED"})
    assert sum(name != "up_to_date" for _, name in server.check_statuses()) == 8


def test_one_asset_of_one_shard_is_computed_only_when_forced(server):
    before = computed_so_far(server.home)
    assert server.launch("__ASSET_JOB", assets=["book_lines"], tags=SHARD).is_success
    assert computed_so_far(server.home) == before
    assert server.launch("__ASSET_JOB", assets=["book_lines"], tags=SHARD | {"typecase/redo": "true"}).is_success
    assert computed_so_far(server.home) - before == {"book_lines": 3}


def test_a_second_ui_on_the_home_is_refused(server):
    assert "already running" in typecase("ui", "--port", free_port(), "--home", server.home, status=2).err


def test_what_arrives_or_changes_is_made_by_the_job_and_can_be_retried_or_withdrawn(server, whole_demo):
    home, inbox = server.home, server.home.parent / "inbox"
    save_settings(home / "typecase.toml", ["books.shard_size=3"])
    write_book(inbox / "slow" / "thorpe.txt.part", "Thorpe")
    (inbox / "torn.zip").write_bytes(b"PK torn")
    book = write_book(inbox / "orm.txt", "Orm")
    server.wait_until(lambda: server.finished("add_from_inbox"))
    server.wait_until(lambda: "orm.txt" in (home / "sources/books/00001.json").read_text())
    assert server.instance.get_dynamic_partitions("books_shards") == ["00000", "00001"]

    registry = home / "sources/newspapers/00000.json"
    registry.write_text(registry.read_text().replace(str(whole_demo), str(home)))
    first, second, _ = sorted(home.glob("sample/newspaper/**/*.jpg"))
    shutil.copy(first, second)
    (subjects := home / "subjects.txt").write_text("Floods\nTrade\n")
    save_settings(home / "typecase.toml", [f"enrichment.subjects_file={subjects}"])
    report = typecase("status", "--home", home).out
    assert re.search(r"book_volumes +1/2 .* not made yet", report)
    assert re.search(r"newspaper_subjects +0/1 .* model changed", report)

    before = computed_so_far(home)
    assert server.launch("bring_up_to_date").is_success
    computed = computed_so_far(home) - before
    changed = [computed[f"newspaper_{name}"] for name in ("tesseract_ocr", "text_embeddings", "subjects")]
    assert (changed, computed["book_lines"]) == ([1, 1, 3], 1)
    assert typecase("status", "--home", home).out.count("Everything is up to date.") == 2
    assert sql(home, "select parse_filename(source) from rejects") == [("torn.zip",)]
    assert sql(home, "select count(*) from book_paragraphs where text like '%ferry at Thorpe%'") == [(0,)]

    before = computed_so_far(home)
    assert server.launch("retry_rejects").is_success
    assert computed_so_far(home) - before == {"book_volumes": 1}

    assert server.launch("withdraw_sources", {"ops": {"withdraw": {"config": {"sources": [str(book)]}}}}).is_success
    assert sql(home, "select count(*) from book_export") == [(3,)]
    assert sql(home, "select count(*) from book_pages where text like '%ferry at Orm%'") == [(0,)]
