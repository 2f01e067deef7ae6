"""A librarian works through "Pages to check", in Chromium. The tests share one home and one browser."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from orchestration.app.viewer.doubts.entries import Standing, ranked
from tests.browsing import needs_chromium
from tests.orchestration.app.viewer.flawed_items import MISREAD_HEADS, flawed_book, write_flawed_issue
from tests.orchestration.app.viewer.test_browser import browser_on
from tests.orchestration.conftest import made_once
from tests.orchestration.running import typecase
from typecase.home import Home
from typecase.home.corrections import corrections_file
from typecase.search.library import Library

pytestmark = needs_chromium

HEADS, GARBLED, TYPE = "Running head in the text", "Garbled text", "Wrong type of crop"


@pytest.fixture(scope="module")
def home(tmp_path_factory, warm_workers):
    def make(home):
        (rows := home.parent / "flawed.jsonl").write_text(json.dumps(flawed_book()))
        write_flawed_issue(issue := home.parent / "issue")
        typecase("books", rows, "--until", "book_doubtful_pages", "--home", home)
        delivered = ("--language", "en", "--set", "newspapers.delivered_ocr=true")
        typecase("newspapers", issue, *delivered, "--until", "newspaper_doubtful_pages", "--home", home)

    return shutil.copytree(made_once(tmp_path_factory, "flawed", make), tmp_path_factory.mktemp("checks") / "home")


@pytest.fixture(scope="module")
def browser(home):
    yield from browser_on(home)


@pytest.fixture
def page(browser, home):
    shutil.rmtree(home / "corrections", ignore_errors=True)
    browser.goto("/check")
    return browser


def listed(page, fault, title=""):
    return page.locator("li.doubt", has_text=fault).filter(has_text=title)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).first.click()


def test_a_run_of_pages_is_one_entry_and_one_click_mends_it(page):
    expect(page.locator("li.doubt")).to_have_count(4)
    expect(listed(page, HEADS)).to_contain_text("2 pages, from scan 3 to scan 6")
    expect(listed(page, HEADS)).to_contain_text(f"“{MISREAD_HEADS[2]}” looks like a running head")
    press(listed(page, HEADS), "Set aside as a running head")
    expect(page.locator("li.doubt")).to_have_count(3)
    for number, head in MISREAD_HEADS.items():
        page.goto(f"/book?id=flawed&page={number}")
        expect(page.locator("li.set-aside").first).to_contain_text(head)
        expect(page.get_by_label("To check")).to_have_count(0)
    press(page, "Undo")
    expect(page.get_by_label("To check")).to_contain_text("All 2 pages")


def test_mending_one_page_leaves_the_entry_for_the_rest(page):
    listed(page, HEADS).get_by_role("link").first.click()
    expect(page.locator("li.doubted .text")).to_have_text([MISREAD_HEADS[2]])
    press(page, "Mend this page only")
    expect(page.locator("li.doubted")).to_have_count(0)
    page.get_by_role("link", name="Next to check").click()
    expect(page.locator("li.doubted .text")).to_have_text([MISREAD_HEADS[5]])
    page.goto("/check")
    expect(listed(page, HEADS).locator("h2 small")).to_have_text("scan 6")


def test_this_is_right_is_a_correction_that_can_be_undone(page):
    for title, count in (("scan 7", 3), ("1871", 2)):
        press(listed(page, GARBLED, title), "This is right")
        expect(page.locator("li.doubt")).to_have_count(count)
    press(page, "Undo")
    expect(listed(page, GARBLED)).to_contain_text("2 pages, from p. 5 to p. 6")
    page.goto("/corrections")
    expect(page.locator(".corrections li")).to_contain_text(["checked and found right (reading)"])
    press(page, "Undo")
    expect(page.locator(".corrections li")).to_have_count(0)
    page.goto("/check")
    expect(page.locator("li.doubt")).to_have_count(4)


def test_next_goes_through_the_filtered_list_and_back_to_it(page):
    page.goto("/check?in=newspapers")
    faults = page.locator("li.doubt b").all_inner_texts()
    assert sorted(faults) == [f"{GARBLED}.", f"{TYPE}."]
    page.locator("li.doubt h2 a").first.click()
    for fault in faults:
        expect(page.get_by_label("To check")).to_contain_text(fault)
        expect(page.locator("svg .doubted.chosen")).to_have_count(1)
        page.get_by_role("link", name="Next to check").click()
    expect(page.get_by_role("status")).to_contain_text("That was the last entry")


def test_a_crop_is_given_its_type_in_one_click(page):
    listed(page, TYPE).get_by_role("link").click()
    expect(page.get_by_label("To check")).to_contain_text("“Before the bridge was built")
    press(page, "Change to content")
    expect(page.locator("svg .crop.content:not(.doubted)")).to_have_count(1)
    page.goto("/check")
    expect(page.locator("li.doubt")).to_have_count(3)


def test_garbled_text_leads_to_typing_it(page):
    listed(page, GARBLED, "scan 7").get_by_role("link", name="Type the line").click()
    marked = page.locator("li.doubted").count()
    page.locator(".typing textarea").fill("as it was printed")
    press(page, "Save line")
    expect(page.locator("li.doubted")).to_have_count(marked - 1)
    page.goto("/check")
    listed(page, GARBLED, "1871").get_by_role("link", name="Type the text").click()
    page.locator("#crop-text").fill("The council met on Tuesday.")
    press(page, "Save")
    expect(page.get_by_text("Nothing is left to check on this page")).to_be_visible()
    page.goto("/check")
    expect(listed(page, GARBLED, "1871").locator("h2 small")).to_have_text("p. 6")


def test_an_entry_that_changed_since_it_was_shown_is_not_answered(page, home):
    library = Library(Home(home))
    (entry,) = Standing(library, ranked(library, doubt="running_head"))
    form = {"entry": str(entry.key), "state": entry.state, "answer": f"confirm {entry.spots[0].name}"}
    assert page.request.post("/check/answer", form=form).ok
    press(listed(page, HEADS), "Set aside as a running head")
    expect(page.locator("main")).to_contain_text("nothing was saved")
    assert len(corrections_file(library.home, "books", "flawed").read_text().splitlines()) == 1
    assert page.request.post("/check/answer", form=form | {"entry": "books"}).status == 400
