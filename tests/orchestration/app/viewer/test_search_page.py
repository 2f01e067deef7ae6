"""Searching in the viewer, and listing the same hits with the command."""

from tests.orchestration.app.viewer.test_pages import shown, titles, words


def test_a_phrase_is_marked_in_the_source_across_a_lines_end(viewed):
    page = shown(viewed, "/book", id=viewed.ferry, page=5, q='"impress his customers"')
    assert [words(mark) for mark in page.find_class("lines")[0].iter("mark")] == ["impress his cus-", "tomers"]


def test_the_title_filter_ignores_accents(viewed):
    assert titles(viewed, title="FÉRRY at wénd") == titles(viewed, title="ferry at wend") != []


def test_a_query_that_is_not_understood_stays_in_its_box_above_the_advice(viewed):
    page = shown(viewed, "/search", 400, q="ferry NOT bridge")
    assert "ferry -bridge" in words(page.xpath("//*[@role='alert']")[0])
    assert page.get_element_by_id("query").value == "ferry NOT bridge"
