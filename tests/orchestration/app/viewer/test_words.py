"""Mended words and typed lines in the viewer, without a browser."""

import pytest

from tests.orchestration.app.viewer.test_pages import shown, submit, words
from tests.orchestration.running import typecase
from typecase.home import Home
from typecase.home.corrections import load_corrections


def opened(misread, page, **values):
    return shown(misread, "/book", id="misread", page=page, **values)


def clean(misread, page):
    tree = opened(misread, page)
    for note in tree.find_class("evidence"):
        note.drop_tree()
    return " ".join(words(each) for each in tree.xpath("//article/p"))


def form_for(misread, page, source):
    (line,) = (each for each in opened(misread, page).xpath("//li[@data-line]") if source in words(each[0]))
    return opened(misread, page, edit=line.get("data-line"))


def prefilled(misread, page, source):
    return form_for(misread, page, source).findtext(".//textarea")


def reject(misread, page, read):
    tree = opened(misread, page)
    (button,) = (each for each in tree.xpath("//button[@name='word']") if each.get("value").endswith(read))
    submit(misread, tree, "/book/misreading", word=button.get("value"))


def saved(misread):
    corrections = load_corrections(Home(misread.home), "books", "misread")
    return [(each.kind, each.page, each.value) for _, each in corrections]


def test_a_line_is_prefilled_with_its_best_reading_as_printed(misread):
    assert prefilled(misread, 5, "cliildren") == "the children of the village still repeat without"
    assert prefilled(misread, 5, "his cus-") == "the ferryman considered sufficient to impress his cus-"
    assert prefilled(misread, 7, "established, tlie-").endswith("established, the-")
    assert prefilled(misread, 7, "refore, a").startswith("refore, a")
    assert prefilled(misread, 7, "anotli-").endswith("and anoth-")
    assert prefilled(misread, 7, "er shop").startswith("er shop")
    assert prefilled(misread, 8, "tlier before").startswith("ther before")
    reject(misread, 5, "cliildren")
    assert prefilled(misread, 5, "cliildren").startswith("the cliildren of")


def test_broken_words_read_the_same_before_and_after_the_run(misread):
    assert "washed together before" in clean(misread, 7)
    reject(misread, 8, "togetlier")
    submit(misread, form_for(misread, 7, "anotli-"), "/book/text", typed="His office was a room and anoth-")
    submit(
        misread, form_for(misread, 7, "refore, a"), "/book/text", typed="refore, a journal, and it required an opinion."
    )
    pending = clean(misread, 7)
    for phrase in ("washed togetlier before", "a room and another shop", "tlierefore, a journal"):
        assert phrase in pending
    typecase("run", "--until", "book_blocks", "--home", misread.home)
    assert clean(misread, 7).partition("market")[0] == pending.partition("market")[0]
    assert not opened(misread, 7).xpath("//article//*[contains(@class, 'pending')]")

    undo = opened(misread, 7).xpath("//form[@action='/undo']")[-1]
    misread.client.post("/undo", data=dict(undo.form_values()))
    assert "one room and anotlier shop" in clean(misread, 7)


@pytest.mark.parametrize("typed", ["", " \t", "\u00ad", "\u200b", "one\r\ntwo", "one\u2028two"])
def test_text_that_is_no_line_is_refused(misread, typed):
    submit(misread, form_for(misread, 5, "cliildren"), "/book/text", 400, typed=typed)
    assert saved(misread) == []


def test_stale_forms_save_nothing(misread):
    form = form_for(misread, 5, "cliildren")
    word = form.xpath("//button[@name='word']/@value")[-1]
    submit(misread, form, "/book/text", 409, typed="new", anchor="changed")
    submit(misread, form, "/book/misreading", 409, word=word, anchor="changed")
    submit(misread, form, "/book/text", 409, typed="new", line=999)
    for unknown in ("", "999 cliildren", "1 cliildren"):
        submit(misread, form, "/book/misreading", 409, word=unknown)
    for _ in range(2):
        submit(misread, form, "/book/text", typed=" the  first ")
    submit(misread, form, "/book/text", 409, typed="the second")
    submit(misread, form, "/book/misreading", 409, word=word)
    assert saved(misread) == [("text", 5, "the first")]


def test_a_line_that_is_set_aside_is_typed_only_once_it_is_kept(misread):
    head = form_for(misread, 5, "THE FERRY AT WEND")
    assert head.find(".//textarea") is None
    submit(misread, head, "/book/text", 400, typed="A HEADING")
    submit(misread, head, "/book/role", line=0, role="heading")
    submit(misread, form_for(misread, 5, "THE FERRY AT WEND"), "/book/text", typed="A HEADING")
    submit(misread, head, "/book/role", line=0, role="debris")
    assert "typed, but not used while the line is set aside A HEADING" in words(opened(misread, 5))
