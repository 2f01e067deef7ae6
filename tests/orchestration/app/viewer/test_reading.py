"""A reader turns pages, sees their images, goes astray and searches, in one Chromium. Nothing here changes a home."""

import io
import re
import shutil
import threading
from types import SimpleNamespace

import pytest
from PIL import Image
from playwright.sync_api import expect
from werkzeug.serving import make_server

from orchestration.app.viewer.app import create_app
from orchestration.app.viewer.printed_pages import pages_numbered
from tests.browsing import browsing, needs_chromium
from tests.orchestration.app.viewer.pictured_book import WITHOUT_IMAGE, shade_of
from typecase.home import Home

pytestmark = needs_chromium
DESKTOP, PHONE = {"width": 1500, "height": 1100}, {"width": 360, "height": 700}


@pytest.fixture(scope="module")
def browser():
    """One page and one server, which serves whichever app was last given to it."""
    served = SimpleNamespace(app=None, faults=[])
    server = make_server("127.0.0.1", 0, lambda *request: served.app(*request), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with browsing(f"http://127.0.0.1:{server.port}") as served.page:
        served.page.on("pageerror", lambda error: served.faults.append(error))
        yield served
    server.shutdown()
    assert served.faults == []


def opened(browser, home, path, title=None):
    browser.app = create_app(Home(home))
    browser.page.set_viewport_size(DESKTOP)
    browser.page.goto(path)
    if title:
        follow(browser.page.get_by_role("link", name=title).first)
    return browser.page


def follow(link):
    with link.page.expect_navigation():
        link.click()


def enter(field, text):
    field.fill(text)
    with field.page.expect_navigation():
        field.press("Enter")


def boxes(rectangles):
    return rectangles.evaluate_all("all => all.map(each => each.getBBox()).map(b => [b.x, b.y, b.width, b.height])")


def shade_shown(page):
    reply = page.request.get(page.locator(".leaf image").get_attribute("href"))
    return Image.open(io.BytesIO(reply.body())).getpixel((400, 900))


def test_lines_and_hits_are_lit_on_the_page_image(browser, misread_home):
    page = opened(browser, misread_home, "/search?q=%22deep+impression%22", "ighthouse")
    assert shade_shown(page) == shade_of(3)
    assert boxes(page.locator(".leaf .cited")) == [[50, 65, 205, 10]]
    assert boxes(page.locator(".leaf .hit")) == [[200, 65, 25, 10], [230, 65, 25, 10], [50, 80, 25, 10]]
    expect(page.locator(".source mark")).to_have_text(["deep impres-", "sion"])
    lit = page.locator(".leaf .pointed")
    page.locator(".clean").get_by_text("The keeper climbed").hover()
    assert boxes(lit) == [[50, 50, 205, 10]]
    expect(lit).not_to_have_css("fill-opacity", "0")
    page.get_by_label("sion upon us").focus()
    assert boxes(lit) == [[50, 80, 205, 10]]
    page.locator(".leaf [data-line='1']").hover()
    expect(page.locator(".source .pointed")).to_contain_text("and the lamp")
    expect(page.locator(".clean .pointed").first).to_contain_text("and the lamp")

    address = page.locator(".leaf image").get_attribute("href")
    assert page.request.get(address.replace("page=3", "page=2")).status == 404
    follow(page.locator(".foot").get_by_text("Next"))
    expect(page.get_by_label("Scan", exact=True)).to_have_value(str(WITHOUT_IMAGE + 1))
    expect(page.locator(".no-image")).to_contain_text("No image in the source")
    expect(page.locator(".leaf")).to_have_count(0)


def test_a_source_that_is_gone_says_so(browser, misread_home, tmp_path):
    home = shutil.copytree(misread_home, tmp_path / "home")
    for registry in home.glob("sources/books/*.json"):
        registry.write_text(registry.read_text().replace("/lighthouse", "/unmounted/lighthouse"))
    page = opened(browser, home, "/search?q=keeper+dusk", "ighthouse")
    expect(page.locator(".no-image")).to_contain_text("lighthouse is no longer where it was added from")
    expect(page.locator(".clean")).to_contain_text("The keeper climbed")


def test_a_phone_has_the_clean_text_first_and_next_under_it(browser, misread_home):
    page = opened(browser, misread_home, "/search?q=keeper+dusk", "ighthouse")
    page.set_viewport_size(PHONE)
    tops = [page.locator(part).bounding_box()["y"] for part in (".clean", ".under-text", ".leaf", ".source", ".foot")]
    assert tops == sorted(tops)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_roman_pages_are_gone_to_and_a_wrong_number_leaves_the_reader_in_place(browser, misread_home):
    page = opened(browser, misread_home, "/search?q=keeper+dusk", "ighthouse")
    enter(page.get_by_label("Printed page"), "p. IV")
    assert shade_shown(page) == shade_of(2)
    enter(page.get_by_label("Printed page"), "900")
    expect(page.get_by_role("alert")).to_contain_text("No page is known to be numbered '900'")
    expect(page.locator(".source")).to_contain_text("I have altered nothing")
    follow(page.locator(".foot").get_by_text("Next"))
    expect(page.get_by_role("alert")).to_have_count(0)
    page.goto(f"{page.url}&scan=6")
    expect(page.get_by_role("alert")).to_have_text("This book has no scan 6. It has 5 scans.")
    expect(page.locator(".source")).to_contain_text("The keeper climbed")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("XII", ([9], True)),
        ("xij.", ([9], True)),
        ("page 1", ([12, 20], True)),
        ("x", ([7], False)),
        ("xv", ([], False)),
    ],
)
def test_a_page_without_a_number_is_counted_from_its_neighbours(typed, expected):
    assert pages_numbered(typed, {9: "xii", 12: "1", 20: "1"}, ["text"] * 30) == expected


@pytest.mark.parametrize(
    ("path", "heading", "said"),
    [
        ("/books?years=18", "Books", "does not give whole years"),
        ("/newspapers?language=zzzz", "Newspapers", "is not a language"),
        ("/books?sort=size", "Books", "is not a choice"),
        ("/books?skip=900", "Books", "The list ends at 4"),
        ("/check?doubt=smudge", "Pages to check", "is not a choice"),
        ("/corrections?skip=two", "Corrections", "must be a whole number"),
        ("/search?q=ferry&item=nothing", "Search", "No volume or scan has the id"),
        ("/search?q=ferry&years=1900-1800", "Search", "runs backwards"),
    ],
)
def test_a_wrong_filter_gives_a_message_on_its_own_screen(browser, viewed_demo, path, heading, said):
    page = opened(browser, viewed_demo, path)
    expect(page.locator("h1")).to_contain_text(heading)
    expect(page.get_by_role("alert")).to_contain_text(said)


def test_back_returns_to_the_crop_before_and_no_number_covers_a_headline(browser, viewed_demo):
    page = opened(browser, viewed_demo, "/newspapers", "The Wend Courier")
    headlines = page.evaluate("JSON.parse(document.querySelector('.scan svg').dataset.headlines)")
    numbers = boxes(page.locator(".crop text:not(.covering)"))
    assert len(headlines) > 3 and len(numbers) == page.locator(".crop").count()
    middles = [(x + width / 2, y + height / 2) for x, y, width, height in numbers]
    assert not [box for box in headlines for x, y in middles if box[0] < x < box[2] and box[1] < y < box[3]]

    headline = page.locator(".headline")
    page.locator(".crops").get_by_text("THE LAST CROSSING").click()
    expect(headline).to_contain_text("THE LAST CROSSING")
    page.keyboard.press("n")
    expect(headline).to_contain_text("SATURDAY MARKET")
    page.go_back()
    expect(headline).to_contain_text("THE LAST CROSSING")
    expect(page.locator(".crop.chosen text")).to_have_text("5")
    page.go_back()
    expect(page.locator(".crops")).to_be_visible()
    page.go_forward()
    expect(headline).to_contain_text("THE LAST CROSSING")


def test_a_search_joins_hyphens_and_takes_or_and_minus(browser, misread_home):
    page = opened(browser, misread_home, "/search")
    for typed, marked in {
        "keeper today": ["keeper", "to-day"],
        "impres-sion": ["impression"],
        "lanip OR dusk": ["dusk"],
        "sister OR tide -morning": ["sister"],
    }.items():
        enter(page.get_by_label("Words"), typed)
        assert page.locator(".hits mark").all_inner_texts() == marked
    enter(page.get_by_label("Words"), "keeper NOT lamp")
    expect(page.get_by_role("alert")).to_contain_text("ferry -bridge")


def test_a_tilde_finds_a_misreading(browser, viewed_demo):
    page = opened(browser, viewed_demo, "/search?q=the~&years=1872-")
    assert "tlie" in page.locator(".hits mark").all_inner_texts()


def test_hits_are_sorted_plotted_and_listed_in_context(browser, viewed_demo):
    page = opened(browser, viewed_demo, "/search?q=bridge")
    oldest = page.locator(".hits a").first.inner_text()
    follow(page.get_by_role("link", name="Newest first"))
    assert page.locator(".hits a").first.inner_text() != oldest
    follow(page.get_by_role("link", name="Keyword in context"))
    expect(page.locator(".concordance")).to_contain_text(re.compile(r"THE NEW BRIDGE IS OPENED", re.IGNORECASE))
    follow(page.locator(".years a").first)
    expect(page.get_by_label("Years")).to_have_value("1871")
    follow(page.locator(".concordance a", has_text="¶").first)
    expect(page.locator(".source .cited mark").first).to_have_text(re.compile("bridge", re.IGNORECASE))
