"""The viewer's answers, without a browser."""

import json
import re
import shutil

import lxml.html
import pytest

from ib_assets.intake.tables import PAGES
from ib_assets.review.citations import line_anchor, lines_of
from tests.orchestration.app.viewer.odd_book import ODD_BOOK
from tests.orchestration.running import sql, typecase, write_book
from typecase.home import Home
from typecase.home.corrections import corrections_file


def shown(viewed, path, status=200, **values):
    reply = viewed.client.get(path, query_string=values, follow_redirects=True)
    assert reply.status_code == status, reply.text
    return lxml.html.fromstring(reply.text)


def words(element):
    return " ".join(element.text_content().split())


def submit(viewed, page, action, status=303, headers=None, **values):
    (form,) = (form for form in page.forms if (form.action or "").startswith(action))
    assert (
        viewed.client.post(form.action, data=dict(form.form_values()) | values, headers=headers).status_code == status
    )


def titles(viewed, path="/books", **values):
    return [words(link)[:9] for link in shown(viewed, path, **values).xpath("//tbody//td[1]/a[1]")]


def test_lists_are_sorted_and_filtered(viewed):
    assert titles(viewed, sort="date", down=1)[:2] == ["The Bridg", "The Ferry"]
    assert titles(viewed, language="German") == ["Die Turmu"]
    assert titles(viewed, years="-1871") == ["The Ferry"]
    assert titles(viewed, "/newspapers", quality="good") == ["The Orm M", "The Wend "]
    assert titles(viewed, "/newspapers", quality="poor") == []
    assert "does not give whole years" in words(shown(viewed, "/books", 400, years="18"))


def test_every_page_opens_whatever_tables_a_run_has_yet_to_make(viewed):
    at = "-".join(
        map(str, sql(viewed.home, f"select x0, y0, x1, y1 from newspaper_crops where scan_id = '{viewed.front}'")[3])
    )
    assert b"JFIF" in viewed.client.get(f"/scan/image?id={viewed.front}").data[:20]
    assert len(shown(viewed, "/reports/books/plots").xpath("//img")) > 2
    kept = "volumes pages issues scans crops lines blocks text"
    while kept != "volumes pages issues":
        for path in ("/", "/newspapers", "/check", "/rejects", "/corrections", "/reports/newspapers"):
            shown(viewed, path)
        shown(viewed, "/search", q="bridge")
        shown(viewed, "/scan", id=viewed.front, at=at, q="bridge")
        assert "Complaints were" in words(shown(viewed, "/book", id=viewed.ferry, page=5))
        for table in viewed.home.glob("tables/*"):
            if table.name.partition("_")[2] not in kept.split():
                shutil.rmtree(table)
        kept = kept.rpartition(" ")[0]
    assert "Not searched: 7 items" in words(shown(viewed, "/search", q="bridge"))


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "null"},
        {"Origin": "http://localhost:9"},
        {"Referer": "http://localhost.example/"},
        {"Host": "rebound.example"},
    ],
)
def test_another_site_can_neither_read_nor_write(viewed, headers):
    for path in ("/books", "/search.csv?q=ferry", f"/scan/image?id={viewed.front}"):
        reply = viewed.client.get(path, headers=headers)
        assert (reply.status_code, "Wend" in reply.text) == (403, False)
    submit(viewed, shown(viewed, "/book", id=viewed.ferry), "/book/matter", 403, headers)
    assert not (viewed.home / "corrections").exists()


def test_wrong_addresses_are_refused_and_no_file_is_served(viewed):
    for path in ("/static/../app.py", "/static/..%2fapp.py", "/typecase.toml"):
        shown(viewed, path, 404)
    shown(viewed, "/scan/image", 404, id=str(viewed.home / "typecase.toml"))
    assert "It has 13 scans" in words(shown(viewed, "/book", 404, id=viewed.ferry, page=13))
    shown(viewed, "/book", 400, id=viewed.ferry, page="-1")
    shown(viewed, "/duplicate", 404, id=viewed.ferry, paragraph=0)
    page = shown(viewed, "/book", id=viewed.ferry)
    submit(viewed, page, "/book/role", 400)
    submit(viewed, page, "/book/role", 400, line=0, role="margin")
    submit(viewed, page, "/book/role", 409, line=0, anchor="an older page")
    submit(viewed, page, "/book/matter", 400, last=14)


def test_a_correction_stays_in_the_home_whatever_the_id(viewed):
    submit(viewed, shown(viewed, "/book", id=ODD_BOOK["barcode_src"]), "/book/matter", matter="back")
    (file,) = viewed.home.parent.rglob("*odd*.jsonl")
    assert file.parent == viewed.home / "corrections/books"
    assert "matter → back" in words(shown(viewed, "/corrections"))


def test_a_citation_and_a_correction_follow_their_line_and_one_that_no_longer_fits_is_reported(viewed, tmp_path):
    book, until = write_book(tmp_path / "orm.txt", "Orm"), ("--until", "book_lines", "--home", viewed.home)
    typecase("books", book, *until)
    ((volume,),) = sql(viewed.home, "select volume_id from book_volumes where volume_id like 'orm%'")
    lines = lines_of(viewed.library.rows(PAGES, viewed.library.holding("books", volume))["text"][5])
    cited = {"id": volume, "page": 5, "line": 4, "text": line_anchor(lines, 4)}
    submit(viewed, shown(viewed, "/book", **cited), "/book/role", line=17, role="body")
    file = corrections_file(Home(viewed.home), "books", volume)
    file.write_text(f"{file.read_text()}\nnot JSON\n", encoding="utf-16", newline="\r\n")

    book.write_text("A leaf that was found later.\f" + book.read_text())
    typecase("run", *until)
    corrected = "select page, line from book_lines where reason = 'corrected by hand'"
    assert sql(viewed.home, corrected) == [(6, 17)]
    book.write_text(book.read_text().replace("Digitized by", "Digitised by"))
    typecase("run", *until)
    assert sql(viewed.home, corrected) == []
    report = typecase("status", "--home", viewed.home).out
    assert f"{volume}, scan 6, line 18: The line, or one beside it, has changed." in report
    assert f"{file.name}, line 3 cannot be read" in report
    assert words(shown(viewed, "/corrections")).count("Not applied.") == 2
    moved = shown(viewed, "/book", **cited)
    assert "is now here" in words(moved) and moved.xpath("//input[@name='scan']/@value") == ["7"]
    assert "no longer here" in words(shown(viewed, "/book", **cited | {"text": "0" * 10}))


def test_a_crop_correction_is_not_applied_to_another_box_or_image(viewed):
    link = shown(viewed, "/scan", id=viewed.front).xpath("//ol[@class='crops']//a/@href")[4]
    submit(viewed, lxml.html.fromstring(viewed.client.get(link).text), "/scan/crop", type="Cartoon")
    file = corrections_file(Home(viewed.home), "newspapers", viewed.front)
    saved = json.loads(file.read_text())
    changed = (saved | {"anchor": "another image"}, saved | {"boxes": [[0, 0, 9, 9]]}, saved | {"kind": "order"}, saved)
    file.write_text("".join(json.dumps(each) + "\n" for each in changed))
    faults = viewed.library.corrections(viewed.library.holding("newspapers", viewed.front))["fault"]
    assert [fault and fault[:18] for fault in faults] == ["The scan's image h", *["The scan has been "] * 2, None]
    said = typecase("train", "crop-types", "--home", viewed.home).out
    assert "Of 1 label, the shipped classifiers agree with 0." in said


def test_endmatter_is_taught_by_corrections(viewed):
    home = "--home", viewed.home
    assert "Correct some" in typecase("train", "endmatter", *home, status=2).err
    submit(viewed, shown(viewed, "/book", id=viewed.ferry, page=2), "/book/matter", matter="body")
    said = typecase("train", "endmatter", *home).out
    assert "the shipped classifier agrees with 0. The new one agrees with 1." in said
    shutil.rmtree(viewed.home / "corrections")
    typecase("run", "--set", re.search(r"models.endmatter=\S+", said)[0], "--until", "book_endmatter", *home)
    assert sql(viewed.home, f"select matter from book_endmatter where volume_id = '{viewed.ferry}' and page = 2") == [
        ("body",)
    ]


def test_the_command_line_finds_what_the_page_does_in_the_same_order(viewed):
    printed = typecase("search", "the", "--format", "jsonl", "--home", viewed.home)
    hits = [json.loads(line) for line in printed.out.splitlines()]
    counted = r"select count(*) from (select text from book_blocks union all select text from newspaper_text)"
    assert [(len(hits),)] == sql(viewed.home, rf"{counted} where regexp_matches(text, '(?i)\bthe\b')")
    pages = (shown(viewed, "/search", q="the", skip=skip) for skip in range(0, len(hits), 20))
    snippets = [words(snippet) for page in pages for snippet in page.xpath("//ol[@class='hits']//p")]
    assert snippets == [" ".join(hit["snippet"].split()) for hit in hits]
    only = typecase("search", "the", "--in", "books", "--years", "1872", "--language", "en", "--home", viewed.home).out
    assert "offprint" in only and "Ferry at Wend (" not in only


def test_a_hit_is_cited_and_drawn_where_its_rarest_word_stands(viewed):
    (hit,) = shown(viewed, "/search", q="the accordingly", item=viewed.ferry).xpath("//ol[@class='hits']/li")
    assert "p. 2" in words(hit) and "accordingly" in words(hit)
    assert len(shown(viewed, "/scan", id=viewed.front, q="bridge boots").xpath("//rect")) == 2
    assert "2 undated items" in words(shown(viewed, "/search", q="uhr", years="1800-"))


def test_a_file_of_corrections_that_is_nobodys_is_reported(viewed):
    submit(viewed, shown(viewed, "/book", id="turmuhr"), "/book/matter", matter="back")
    file = corrections_file(Home(viewed.home), "books", "turmuhr")
    file.with_name("turmuhr.jsonl").write_text(file.read_text())
    file.write_text(file.read_text().replace('"back"', "back"))
    said = words(shown(viewed, "/corrections"))
    assert f"Rename it {file.name}" in said and "line 1 cannot be read" in said
    assert "line 1 cannot be read" in words(shown(viewed, "/book", id="turmuhr"))


def test_only_the_latest_move_of_a_crop_can_be_undone(viewed):
    for place in (5, 3):
        link = shown(viewed, "/scan", id=viewed.front).xpath("//ol[@class='crops']//a/@href")[0]
        submit(viewed, lxml.html.fromstring(viewed.client.get(link).text), "/scan/crop", position=place)
    assert [words(entry)[-4:] for entry in shown(viewed, "/corrections").xpath("//main//li")] == ["Undo", "rder"]


def test_a_guessed_title_is_shown_as_a_guess_and_no_filter_relies_on_a_guessed_year(viewed, tmp_path):
    book = write_book(tmp_path / "orm.txt", "Orm")
    book.write_text(f"THE MILL AT ORM.\nBY ANN REED.\nLONDON:\n1799.\f{book.read_text()}")
    typecase("books", book, "--until", "book_lines", "--home", viewed.home)
    assert "The Mill at Orm [guessed]" in words(shown(viewed, "/books"))
    assert "The Mill at Orm" not in words(shown(viewed, "/books", years="1799"))


def crop_page(viewed, place=4):
    link = shown(viewed, "/scan", id=viewed.front).xpath("//ol[@class='crops']//a/@href")[place]
    return lxml.html.fromstring(viewed.client.get(link).text)


def crop_order(viewed):
    return shown(viewed, "/scan", id=viewed.front).xpath("//ol[@class='crops']//a/@data-crop")


def test_a_double_click_is_one_correction(viewed):
    crop, book = crop_page(viewed), shown(viewed, "/book", id=viewed.ferry, page=4)
    for _ in range(2):
        submit(viewed, crop, "/scan/crop", text="Barley rose.")
        submit(viewed, book, "/book/role", line="1", role="debris")
    for kind, item in (("newspapers", viewed.front), ("books", viewed.ferry)):
        assert len(corrections_file(Home(viewed.home), kind, item).read_text().splitlines()) == 1


def test_a_second_tab_is_refused_and_shown_both_texts(viewed):
    first, second = crop_page(viewed), crop_page(viewed)
    submit(viewed, first, "/scan/crop", text="Barley rose.")
    (form,) = (form for form in second.forms if (form.action or "").startswith("/scan/crop"))
    refusal = viewed.client.post(form.action, data=dict(form.form_values()) | {"text": "Oats <b>fell</b>."})
    assert refusal.status_code == 409
    both = lxml.html.fromstring(refusal.text)
    assert all(text in words(both) for text in ("Barley rose.", "Oats <b>fell</b>."))
    assert "<b>fell" not in words(crop_page(viewed))

    submit(viewed, second, "/scan/crop", type="Cartoon")
    assert "Barley rose." in words(crop_page(viewed))
    assert viewed.client.post(form.action, data=dict(both.forms[-1].form_values())).status_code == 303
    assert "<b>fell" in words(crop_page(viewed).find_class("article")[0])


def test_what_is_undone_is_gone_before_the_next_run(viewed):
    order, text = crop_order(viewed), crop_page(viewed).xpath("//textarea")[0].text
    submit(viewed, crop_page(viewed), "/scan/crop", position="1", text="Barley rose.", type="Cartoon")
    typecase("run", "--home", viewed.home)
    for form in [form for form in crop_page(viewed, 0).forms if form.action == "/undo"]:
        referrer = {"Referer": f"http://localhost/scan?id={viewed.front}&saved=1"}
        assert "saved" not in viewed.client.post("/undo", data=dict(form.form_values()), headers=referrer).location

    assert (crop_order(viewed), crop_page(viewed).xpath("//textarea")[0].text) == (order, text)
    assert "Barley rose." not in words(crop_page(viewed).find_class("article")[0])
    assert "Cartoon" not in words(crop_page(viewed).xpath("//h2")[0])
    submit(viewed, crop_page(viewed, 1), "/scan/crop", position="3")
    assert crop_order(viewed) == [order[0], order[2], order[1], *order[3:]]


def test_an_older_tab_cannot_undo_a_move_that_another_has_replaced(viewed):
    submit(viewed, crop_page(viewed), "/scan/crop", position="1")
    older = crop_page(viewed)
    submit(viewed, crop_page(viewed, 1), "/scan/crop", position="3")
    submit(viewed, older, "/undo", status=409)
