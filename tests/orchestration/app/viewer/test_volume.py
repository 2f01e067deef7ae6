"""A librarian describes a volume and says what is not a duplicate."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from ib_assets.intake.tables import PAGES
from ib_assets.review.volume_corrections import typed_description, volume_anchor
from orchestration.app.demo import ferry_pages
from orchestration.app.viewer.app import create_app
from tests.browsing import needs_chromium
from tests.orchestration.app.viewer.test_browser import browser_on
from tests.orchestration.running import sql, typecase
from typecase.home import Home
from typecase.home.corrections import Correction
from typecase.search.library import Library

TITLE = '=The <b>Ferry</b> & "Bridge"'


@pytest.fixture(scope="module")
def three_copies(tmp_path_factory, warm_workers):
    folder = tmp_path_factory.mktemp("copies")
    rows = ({"barcode_src": name, "language_gen": "eng", "text_by_page_src": ferry_pages()} for name in "abc")
    (folder / "copies.jsonl").write_text("\n".join(map(json.dumps, rows)))
    typecase("books", folder / "copies.jsonl", "--home", folder / "home")
    return folder / "home"


@pytest.fixture
def home(three_copies, tmp_path):
    return shutil.copytree(three_copies, tmp_path / "home")


@pytest.fixture
def page(home):
    yield from browser_on(home)


@needs_chromium
def test_what_a_reader_says_of_a_volume_reaches_the_tables_and_the_export(page, home, tmp_path):
    page.goto("/books")
    expect(page.get_by_role("link", name="second copy")).to_have_count(2)
    page.locator("tr", has_text="kept copy").get_by_role("link").first.click()
    expect(page.locator(".notice", has_text="This is the kept copy").get_by_role("link")).to_have_count(3)

    page.goto("/volume?id=b")
    page.get_by_label("Title").fill(TITLE)
    page.get_by_label("Year").fill("187l")
    page.get_by_role("button", name="Save description").click()
    expect(page.get_by_role("alert")).to_contain_text("'187l' is not a year")
    expect(page.get_by_label("Title")).to_have_value(TITLE)
    page.get_by_label("Year").fill("1871")
    page.get_by_role("button", name="Save description").click()
    expect(page.locator("h1 a")).to_have_text(TITLE)
    page.get_by_role("button", name="Not a duplicate").click()
    expect(page.get_by_text("None is known.")).to_be_visible()

    page.goto("/duplicate?id=c&paragraph=1")
    page.get_by_role("button", name="Not a duplicate").click()
    expect(page.locator(".corrections")).to_contain_text("not a duplicate of a")
    page.goto("/books")
    expect(page.get_by_role("link", name="second copy")).to_have_count(1)

    out = tmp_path / "out"
    typecase("export", "books", out, "--format", "text", "--no-duplicate-volumes", "--home", home)
    assert sorted(file.stem for file in out.glob("*.txt")) == ["a", "b"]
    assert sql(home, "select title, author, year from book_volumes where volume_id = 'b'") == [(TITLE, None, 1871)]
    marked = "select volume_id, of_volume_id, list(paragraph) from book_duplicates where paragraph < 3 group by all"
    assert sorted(sql(home, marked)) == [("c", "a", [0, 2]), ("c", "b", [1])]

    typecase("run", "--set", "duplicates.method=simhash", "--until", "book_related_volumes", "--home", home)
    assert sql(home, "select volume_id, better_volume_id from book_related_volumes") == [("c", "a")]


def test_a_description_that_was_changed_elsewhere_is_not_replaced_unseen(home):
    library, client = Library(Home(home)), create_app(Home(home)).test_client()
    anchor = volume_anchor(library.rows(PAGES, library.holding("books", "a"))["text"].to_list())
    form = {"id": "a", "anchor": anchor, "shown_title": ""}
    assert client.post("/volume/description", data=form | {"title": "One"}).status_code == 303
    refused = client.post("/volume/description", data=form | {"title": "Two"})
    assert (refused.status_code, "changed elsewhere to “One”" in refused.text) == (409, True)


def test_a_typed_year_outlasts_a_changed_page_but_not_another_book():
    pages = ferry_pages()
    typed = [Correction(item="a", kind="year", value="1871", anchor=volume_anchor(pages), saved="")]
    longest = max(pages, key=len)
    assert typed_description(typed, [page + "x" * (page == longest) for page in pages]) == {"year": 1871}
    assert typed_description(typed, [page[::-1] for page in pages]) == {}
