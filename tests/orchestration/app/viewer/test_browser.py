"""A librarian reads, searches and corrects the demo, in Chromium."""

import csv
import re
import threading

import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from orchestration.app.viewer.app import create_app
from tests.browsing import browsing, needs_chromium
from tests.orchestration.app.viewer.odd_book import HEBREW, ODD_BOOK, SCRIPT
from tests.orchestration.running import computed_by, file_stamps, rewritten, sql, typecase
from typecase.home import Home

pytestmark = needs_chromium


@pytest.fixture
def page(viewed):
    yield from browser_on(viewed.home)


@pytest.fixture
def misread_page(misread):
    yield from browser_on(misread.home)


def browser_on(home):
    server = make_server("127.0.0.1", 0, create_app(Home(home)), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with browsing(f"http://127.0.0.1:{server.port}") as page:
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        yield page
    server.shutdown()
    assert faults == []


def search(page, words):
    page.keyboard.press("/")
    page.keyboard.press("Control+A")
    page.keyboard.type(words)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_reading_and_searching(page):
    page.goto("/")
    page.get_by_role("link", name="The Ferry at Wend").click()
    expect(page.locator(".footnote")).to_have_count(1)
    page.wait_for_load_state()
    page.keyboard.press("]")
    expect(page.locator(".set-aside").first).to_contain_text("debris")
    page.get_by_label("Printed page").fill("2")
    page.keyboard.press("Enter")
    expect(page.locator(".set-aside").first).to_have_text(re.compile(r"THE FERRY AT WEND.\s+running head carries"))
    expect(page.get_by_title("Printed as cus- / tomers").last).to_have_text("tomers")
    paragraph = page.locator("article", has_text="Complaints were naturally frequent.")
    expect(paragraph.locator("header")).to_contain_text(re.compile(r"English\s*\d\.\d\d bits per byte\s*p\. 2"))
    paragraph.get_by_text("Cite").click()
    expect(paragraph.locator(".cite p")).to_contain_text("The Ferry at Wend (1871), p. 2.")
    paragraph.locator(".cite a").click()
    expect(page.locator("li.cited")).to_contain_text("Complaints were naturally")

    page.get_by_text("Contents").click()
    expect(page.get_by_label("Contents").get_by_role("link")).to_have_count(3)
    page.get_by_role("link", name="CHAPTER III.").click()
    expect(page.locator("p.heading").first).to_have_text("CHAPTER III.")
    page.goto("/books?title=offprint")
    page.get_by_role("link", name="The Bridge: an offprint").click()
    page.get_by_role("link", name="Duplicate: compare").first.click()
    expect(page.locator("section", has_text="Kept")).to_contain_text("The Ferry at Wend")
    duplicate, kept = (side.locator("mark").all_inner_texts() for side in page.locator("section").all())
    assert "w^as" in duplicate
    assert [word.replace("tlie", "the").replace("^", "") for word in duplicate] == kept

    search(page, '"STONE BRÍDGE" rockets')
    expect(page.get_by_role("status")).to_contain_text("No hits.")
    search(page, '"STONE BRÍDGE" tuesday')
    page.get_by_role("link", name="The Wend Courier, 1871-05-06, p. 1").first.click()
    expect(page.locator("rect.hit")).to_have_count(2)
    expect(page.locator(".article")).to_contain_text("THE NEW BRIDGE IS OPENED")
    page.wait_for_load_state()
    width = page.locator(".scan svg").bounding_box()["width"]
    page.keyboard.press("+")
    assert page.locator(".scan svg").bounding_box()["width"] == pytest.approx(1.5 * width, abs=2)
    page.keyboard.press("0")
    page.get_by_role("link", name="Crop 5,").click()
    expect(page.locator(".article")).to_contain_text("THE LAST CROSSING")
    page.keyboard.press("n")
    expect(page.locator(".article")).to_contain_text("SATURDAY MARKET")
    page.get_by_text("Most like it in picture").click()
    page.locator(".pictures img").first.scroll_into_view_if_needed()
    expect(page.locator(".pictures img").first).not_to_have_js_property("naturalWidth", 0)

    search(page, '"news from wend"')
    page.locator(".hits a").first.click()
    expect(page.locator("details", has_text="Reprints (1)")).to_contain_text("The Wend Courier, 1871-05-06")

    search(page, "register")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download all as CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    (hit,) = (row for row in rows if row["id"] == ODD_BOOK["barcode_src"])
    assert hit["title"] == f"'{ODD_BOOK['title_src']}"
    page.goto(hit["link"])
    expect(page.locator("li.cited")).to_contain_text(SCRIPT)
    expect(page.locator("article")).to_contain_text(SCRIPT)
    assert page.title().startswith(ODD_BOOK["title_src"])
    expect(page.locator("main script, main img")).to_have_count(0)
    expect(page.locator(".lines .text", has_text=HEBREW)).to_have_css("direction", "rtl")


def test_corrections_reach_the_exports_and_can_be_undone(page, viewed, tmp_path):
    home, before = viewed.home, file_stamps(viewed.home)
    page.goto(f"/book?id={viewed.ferry}&printed=2")
    page.get_by_label("accordingly.").focus()
    page.keyboard.press("Space")
    page.get_by_label("The ticked lines are").select_option("debris")
    page.get_by_role("button", name="Save role").press("Enter")
    expect(page.locator(".corrected")).to_contain_text("debris corrected by hand")
    expect(page.get_by_role("status")).to_contain_text("waiting for the next run")
    assert re.search(r"book_corrections +1/2 .* 1 changed", typecase("status", "--home", home).out)
    page.goto(f"/book?id={viewed.ferry}&page=2")
    page.locator("[name=matter]").select_option("body")
    page.get_by_role("button", name="Save matter").click()

    page.goto(f"/scan?id={viewed.front}")
    page.locator(".crops").get_by_text("SATURDAY MARKET").click()
    page.get_by_text("Correct this crop").click()
    page.locator(".panel [name=type]").select_option("Cartoon")
    page.locator(".panel [name=text]").fill("#BARLEY\nIt rose.")
    page.get_by_label("Place in reading order").fill("2")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".article")).to_contain_text("It rose.")
    expect(page.locator(".panel h2")).to_contain_text("Crop 2 Cartoon")

    computed = computed_by(home, "run")
    assert (computed["book_blocks"], computed["newspaper_text_embeddings"]) == (1, 1)
    assert not computed.keys() & {"book_pages", "newspaper_crops", "newspaper_tesseract_ocr"}
    assert "book_blocks/00001" not in rewritten(home, before)
    typecase("export", "books", tmp_path / "books", "--format", "jsonl", "--home", home)
    ferry = (tmp_path / "books" / f"{viewed.ferry}.jsonl").read_text()
    assert "The Crossing . . ." in ferry
    assert "was increased" in ferry and "increased accordingly" not in ferry
    for style in ("institutional", "alto"):
        typecase("export", "newspapers", tmp_path / style, "--format", style, "--home", home)
    front = pq.read_table(next((tmp_path / "institutional").rglob("*.parquet"))).to_pylist()[0]
    assert (front["crop_vlm_ocr_gen"][1], front["crop_classification_gen"][1]) == ("# BARLEY\nIt rose.", "Cartoon")
    alto = (tmp_path / "alto" / f"{viewed.front}.xml").read_text()
    assert 'CONTENT="BARLEY"' in alto and 'CONTENT="SATURDAY"' not in alto
    assert "BARLEY It rose." in typecase("search", '"it rose"', "--in", "newspapers", "--home", home).out

    typecase("run", "--redo", "book_lines", "--until", "book_lines", "--home", home)
    assert sql(home, "select role from book_lines where text = 'accordingly.'") == [("debris",)]
    page.goto("/corrections")
    page.locator("li", has_text="accordingly.").get_by_role("button", name="Undo").click()
    expect(page.get_by_text("waits for a run")).to_have_count(1)
    typecase("run", "--until", "book_lines", "--home", home)
    assert sql(home, "select role from book_lines where text = 'accordingly.'") == [("body",)]


def test_no_unsaved_change_is_dropped_without_a_question(page, viewed):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.goto(f"/scan?id={viewed.front}")
    page.locator(".crops").get_by_text("SATURDAY MARKET").click()
    page.get_by_text("Correct this crop").click()
    page.locator(".panel [name=type]").select_option("Cartoon")
    page.get_by_text("All crops").click()
    expect(page.locator(".panel [name=type]")).to_have_value("Cartoon")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".panel h2")).to_contain_text("Cartoon")
    assert asked == ["confirm"]

    page.goto(f"/book?id={viewed.ferry}&printed=2")
    page.get_by_label("accordingly.").check()
    with page.expect_event("dialog"):
        page.locator("a[rel=next]").first.click(no_wait_after=True)
    assert asked == ["confirm", "beforeunload"]


def test_a_story_is_split_headed_and_joined_and_each_is_undone(page, viewed):
    def correct(button, *lines):
        for line in lines:
            page.locator(".story-lines input").nth(line).check()
        with page.expect_navigation():
            page.get_by_role("button", name=button).click()

    headline, text = page.locator(".headline"), page.locator(".article")
    page.goto(f"/scan?id={viewed.front}")
    page.locator(".crops").get_by_text("SATURDAY MARKET").click()
    expect(headline).to_have_text("SATURDAY MARKET")
    whole = text.inner_text()
    page.get_by_text("Correct this story").click()
    correct("Split", 6)
    expect(headline).to_have_text("No headline")
    expect(text).not_to_contain_text("fair supply")

    page.get_by_text("Correct this story").click()
    page.get_by_label("Headline, if").fill(SCRIPT)
    correct("Mark ticked", 0)
    expect(headline).to_have_text(SCRIPT)
    page.get_by_label("Stories in this crop").get_by_text("SATURDAY MARKET").click()
    expect(text).to_contain_text("fair supply")
    expect(page.locator("rect.part")).to_have_count(2)

    page.get_by_label("Pages").get_by_text("p. 2").click()
    page.locator(".crops").get_by_text("THE SCHOOL TREAT").click()
    page.get_by_text("Correct this story").click()
    page.get_by_label("This story goes on from").select_option(label="p. 1: SATURDAY MARKET")
    correct("Join")
    expect(text).to_contain_text(re.compile("fair supply.*children of the parish", re.DOTALL))
    page.locator(".about").get_by_role("link", name="p. 1").click()
    expect(page.locator(".cite p")).to_contain_text("“SATURDAY MARKET”, The Wend Courier, 1871-05-06, p. 1.")

    for _ in range(2):
        with page.expect_navigation():
            page.get_by_role("button", name="Undo").first.click()
    page.locator(".about").get_by_role("link", name="p. 2").click()
    page.get_by_role("button", name="Undo").click()
    expect(headline).to_have_text("THE SCHOOL TREAT")
    page.goto(f"/scan?id={viewed.front}")
    page.locator(".crops").get_by_text("SATURDAY MARKET").click()
    expect(text).to_have_text(whole, use_inner_text=True)


def test_a_mended_word_is_found_shown_and_rejected_and_a_line_is_typed(misread_page, misread):
    page, note = misread_page, misread_page.get_by_role("note")
    page.goto("/books")
    search(page, '"the children of the village"')
    page.locator(".hits a").first.click()
    expect(page.locator("li.cited")).to_contain_text("the cliildren of")
    expect(page.locator(".mending mark")).to_have_text("children")
    expect(note).to_have_count(0)
    page.wait_for_load_state()
    page.locator(".mending mark").hover()
    expect(note).to_contain_text(re.compile(r"The OCR read cliildren. Confidence 9\d.\d%"))
    word, below = page.locator(".mending mark").bounding_box(), note.bounding_box()
    page.mouse.move(word["x"] + word["width"] / 2, below["y"] + 5, steps=20)
    expect(note).to_be_visible()
    page.keyboard.press("Escape")
    expect(note).to_have_count(0)
    page.mouse.move(0, 0)

    phone = page.context.browser.new_page(viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True)
    phone.goto(page.url)
    phone.locator(".mending mark").tap()
    box = phone.get_by_role("note").bounding_box()
    assert 0 <= box["x"] < box["x"] + box["width"] <= 360
    phone.get_by_role("link", name="Type the line").tap()
    expect(phone.get_by_label("The right text")).to_have_value("the children of the village still repeat without")
    phone.close()

    page.locator(".mending", has_text="scliolars").focus()
    expect(note).to_contain_text("scliolars")
    page.keyboard.press("Tab")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("article .pending")).to_have_text("scliolars")
    expect(page.get_by_role("status")).to_contain_text("waiting for the next run")
    page.locator("li", has_text="cliildren").get_by_title("Type this line").click()
    page.wait_for_load_state()
    page.get_by_label("The right text").fill(f"the young {SCRIPT} repeat without")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("article .typed.pending")).to_have_text(f"the young {SCRIPT} repeat without")
    expect(page.locator("main script, main img, .mending")).to_have_count(0)

    typecase("run", "--until", "book_search_index", "--home", misread.home)
    search(page, '"quicker than scliolars"')
    expect(page.locator(".hits li")).to_have_count(1)
    search(page, '"the young script"')
    page.locator(".hits a").first.click()
    expect(page.locator("li.cited .typing")).to_contain_text(SCRIPT)
    expect(page.locator("article .pending")).to_have_count(0)

    page.goto("/corrections")
    for said in ("mending rejected, so scliolars stays in", f"typed as the young {SCRIPT[:30]}"):
        with page.expect_navigation():
            page.locator("li", has_text=said).get_by_role("button", name="Undo").click()
    expect(page.get_by_text("There are none yet")).to_be_visible()
    page.goto("/book?id=misread&page=5")
    expect(page.locator("article .pending")).to_have_text("the cliildren of the village still repeat without")
