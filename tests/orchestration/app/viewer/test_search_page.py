"""Searching in the viewer, and listing the same hits with the command."""

import csv
import json
import shutil
from collections import Counter

from orchestration.app.viewer.year_plot import bars_of
from tests.orchestration.app.viewer.test_pages import shown, titles, words
from tests.orchestration.running import sql, typecase
from typecase.home import Home
from typecase.search.library import KINDS, Library
from typecase.search.summaries import summaries


def test_a_phrase_is_marked_in_the_source_across_a_lines_end(viewed):
    page = shown(viewed, "/book", id=viewed.ferry, page=5, q='"impress his customers"')
    assert [words(mark) for mark in page.find_class("lines")[0].iter("mark")] == ["impress his cus-", "tomers"]


def test_the_title_filter_ignores_accents(viewed):
    assert titles(viewed, title="FÉRRY at wénd") == titles(viewed, title="ferry at wend") != []


def test_a_query_that_is_not_understood_stays_in_its_box_above_the_advice(viewed):
    page = shown(viewed, "/search", 400, q="ferry NOT bridge")
    assert "ferry -bridge" in words(page.xpath("//*[@role='alert']")[0])
    assert page.get_element_by_id("query").value == "ferry NOT bridge"


def downloaded(viewed, **values):
    return list(csv.DictReader(viewed.client.get("/search.csv", query_string=values).text[1:].splitlines()))


def test_every_order_has_the_same_hits_and_pages_through_them(viewed):
    oldest, newest, best = (downloaded(viewed, q="the", sort=order) for order in ("oldest", "newest", "relevance"))
    assert sorted(map(str, oldest)) == sorted(map(str, newest)) == sorted(map(str, best)) and best != oldest
    dates = [hit["date"][:4] for hit in newest if hit["date"][-1:].isdigit()]
    assert dates == sorted(dates, reverse=True) and dates[0] > dates[-1]
    second = shown(viewed, "/search", q="the", sort="relevance", skip=20).xpath("//ol[@class='hits']//p")
    assert list(map(words, second)) == [" ".join(hit["snippet"].split()) for hit in best[20:40]] != []


def test_each_occurrence_is_listed_with_its_paragraph_or_story(viewed):
    printed = typecase("search", "bridge", "--context", "--format", "jsonl", "--home", viewed.home).out
    rows = [json.loads(line) for line in printed.splitlines()]
    paragraphs = {row[:2]: row[2] for row in sql(viewed.home, "select volume_id, paragraph, text from book_paragraphs")}
    stories = dict(sql(viewed.home, "select story_id, concat_ws(' ', headline, text) from newspaper_stories"))
    in_books = [
        row["match"] in paragraphs[row["item"], row["paragraph"]] for row in rows if row["paragraph"] is not None
    ]
    in_stories = [row["match"] in stories[row["story_id"]] for row in rows if row["story_id"]]
    assert set(in_books) == set(in_stories) == {True}
    marks = shown(viewed, "/search", q="bridge", context=1).xpath("//ol[@class='concordance']//mark")
    listed = downloaded(viewed, q="bridge", context=1)
    assert list(map(words, marks)) == [row["match"] for row in listed] == [row["match"] for row in rows]


def test_a_bar_of_the_plot_leads_to_its_hits(viewed):
    bar = shown(viewed, "/search", q="the").xpath("//figure//a")[0]
    assert f">{words(bar).split()[-1]} hits in" in viewed.client.get(bar.get("href")).text


def test_bars_are_of_equal_width_and_leave_no_year_out():
    assert bars_of(Counter({1850: 2, 1852: 1, None: 9})) == [(1850, 1850, 2), (1851, 1851, 0), (1852, 1852, 1)]
    wide = bars_of(Counter({1668: 1, 1901: 2, 1904: 3}))
    assert (wide[0], wide[-1], len(wide)) == ((1665, 1669, 1), (1900, 1904, 5), 48)


def test_a_run_leaves_every_shard_summarised_and_the_hits_are_those_of_a_copy_that_is_not(whole_demo, tmp_path):
    homes = [Home(whole_demo), Home(shutil.copytree(whole_demo, tmp_path / "copy"))]
    trusted = [{bool(each) for kind in KINDS for _, each in summaries(Library(home), kind)} for home in homes]
    assert trusted == [{True}, {False}]
    for query in ("ferry", "brid* -toll", '"the ferry" OR council~'):
        own, copied = (typecase("search", query, "--format", "csv", "--home", home.path) for home in homes)
        assert own == copied and "newspaper page" in own.err
