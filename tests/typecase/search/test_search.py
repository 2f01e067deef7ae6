"""The index finds exactly what reading every text would."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ib_assets.review.tables import SEARCH_INDEX
from typecase.errors import BadSetting
from typecase.graph.tables import rows_of
from typecase.home.snapshots import Snapshot
from typecase.search.index import index_rows
from typecase.search.matching import matching_units
from typecase.search.query import parse_query, spans_by_line, spans_in, spans_of_hit


def matched(folder, items, typed, **options):
    rows = [rows_of(SEARCH_INDEX, key, index_rows(pl.Series(texts, dtype=pl.String))) for key, texts in items.items()]
    pl.concat(rows).sort("word").write_parquet(folder / "index.parquet", row_group_size=5)
    with (folder / "index.parquet").open("rb") as file:
        return matching_units(Snapshot(file, {}, {}), parse_query(typed, **options), list(items))


def found(folder, items, typed, **options):
    return {key: own.units.tolist() for key, own in matched(folder, items, typed, **options).items()}


@pytest.mark.parametrize(
    ("text", "typed", "marked"),
    [
        ("The ﬁrſt Congreſs met.", '"first congress"', "ﬁrſt Congreſs"),
        ("À l'ÉTÉ prochain", "ete", "ÉTÉ"),
        ("a l'ete prochain", "l’été", "l'ete"),
        ("Die Straße iſt ſchoͤn", "„STRASSE ist schön“", "Straße iſt ſchoͤn"),
        ("Cæsar's well-known wall", "caesar", "Cæsar"),
        ("a well\nknown wall¹", '"well-known wall', "well\nknown wall"),
        ("ΟΔΥΣΣΕΥΣ", "Ὀδυσσεύς", "ΟΔΥΣΣΕΥΣ"),
        ("בְּרֵאשִׁית בָּרָא", "בראשית", "בְּרֵאשִׁית"),
        ("我在北京大学读书", "北京", "北京"),
        ("the ferrymen", "FERR*", "ferrymen"),
        ("the ferry-men", "ferr*", "ferry"),
        ("Come To-day.", "today", "To-day"),
        ("Come today.", "to-day", "today"),
        ("Come to-day.", "to-day", "to-day"),
        ("an impression", "impres-sion", "impression"),
        ("an impression", "impres- sion", "impression"),
        ("Author: Riley", '"author:Riley"', "Author: Riley"),
        ("a good impres⸗\nsion to-day", '"good impression today"', "good impres⸗\nsion to-day"),
        ("a well-known impression", '"well-known impres- sion"', "well-known impression"),
    ],
)
def test_spelling_makes_no_difference(tmp_path, text, typed, marked):
    assert found(tmp_path, {"a": ["Nothing.", "", text], "empty": []}, typed) == {"a": [2]}
    assert [text[slice(*span)] for span in spans_in(text, parse_query(typed))] == [marked]


def test_only_a_hyphen_between_letters_joins_words(tmp_path):
    items = {"a": ["to day", "to--day", "to—day", "to-", "day", "18-50"]}
    assert found(tmp_path, items, "today OR 1850") == {}


def test_a_phrase_is_marked_on_each_of_its_lines():
    lines = ["to impress his cus-", "tomers, and his cus\u00ad", "tomers", "too"]
    assert spans_by_line(lines, parse_query('"his customers"')) == [[(11, 19)], [(0, 6), (12, 20)], [(0, 6)], []]


@pytest.mark.parametrize(
    ("typed", "right", "wrong"),
    [
        ("Beecher~", ["Beecher", "Beeclier", "Bcechcr", "Bee-cber"], ["Beechers", "Beech", "Teacher"]),
        ('"ward Washington~"', ["Ward Wasington", "Ward VVashington"], ["Wasington", "Wnrd Washington"]),
        ("Beecher's~", ["Beecher's", "Beeclier’s"], ["Teacher's"]),
        ("horn~", ["horn", "liorn"], ["born"]),
        ("Пушкинъ~", ["Пушкипъ"], ["Пушкина"]),
    ],
)
def test_a_tilde_finds_misreadings_but_not_other_words(tmp_path, typed, right, wrong):
    assert found(tmp_path, {"right": right, "wrong": wrong}, typed) == {"right": list(range(len(right)))}
    assert [text for text in right + wrong if spans_in(text, parse_query(typed))] == right


def test_f_stands_for_long_s_only_when_asked_and_never_last(tmp_path):
    items = {"a": ["Congrefs", "Congress", "Congreff"]}
    assert found(tmp_path, items, "congress") == {"a": [1]}
    assert found(tmp_path, items, "congress", f_for_s=True) == {"a": [0, 1]}


def test_a_phrase_stays_within_its_block_and_its_volume(tmp_path):
    assert found(tmp_path, {"a": ["the old", "ferry, old"], "b": ["ferry"]}, '"old ferry"') == {}


@pytest.mark.parametrize(
    ("typed", "units"),
    [
        ("ferry OR bridge", {"a": [0, 1, 2], "b": [0]}),
        ("old ferry OR bridge OR zeppelin", {"a": [0, 1]}),
        ('"old bridge" OR toll', {"a": [1, 2]}),
        ("ferry -toll -zeppelin", {"a": [0], "b": [0]}),
        ('-"old ferry" ferry', {"a": [2], "b": [0]}),
        ("ferry or bridge", {"a": [2]}),
        ("ferry - toll", {"a": [2]}),
    ],
)
def test_either_word_and_words_left_out(tmp_path, typed, units):
    items = {"a": ["The old ferry", "The old bridge", "Ferry or bridge: a toll"], "b": ["A ferry"]}
    assert found(tmp_path, items, typed) == units


def test_more_uses_in_fewer_words_are_more_relevant(tmp_path):
    texts = ["ferry " + "word " * 300, "ferry word word", "ferry ferry word", "end"]
    assert matched(tmp_path, {"a": texts}, "ferry")["a"].scores.argsort().tolist() == [0, 1, 2]


def test_what_is_left_out_is_not_marked():
    assert spans_in("ferry toll", parse_query("ferry -toll")) == [(0, 5)]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("?!", "no word"),
        ("a*", "3 letters"),
        ('"' + "a " * 33, "32 words"),
        *((typed, "on each side") for typed in ("OR ferry", "ferry OR", "ferry OR OR bridge")),
        ("ferry OR -toll", "cannot join"),
        ("-toll", "Add a word"),
        *((typed, "end of a whole word") for typed in ("~ferry", "ferry~2", '"old ferry"~', "ferr*~")),
        ("ferry NOT toll", "ferry -bridge"),
        *((typed, "ferry -bridge") for typed in ("ferry !toll", "ferry \u2013toll")),
        ("ferry|bridge", "ferry OR bridge"),
        ("ferry NEAR/3 bridge", "one block or crop"),
        ("ferry^2", "cannot be weighted"),
        ("author:Riley", "Use the filters"),
        ("ferry AND toll", "every word anyway"),
        ("(old ferry) OR bridge", "Brackets"),
        *((typed, "only wildcard") for typed in ("wom?n", "*ferry", "fer*y")),
    ],
)
def test_a_query_that_cannot_be_answered_says_why(typed, said):
    with pytest.raises(BadSetting, match=said):
        parse_query(typed)


WORDS = st.sampled_from(["the", "The", "then", "thé", "ferry", "old", "京", "the-n", "n", "old-", "oldthe"])
TEXTS = st.lists(st.lists(WORDS | st.just(","), max_size=8).map(" ".join), max_size=4)
PHRASES = st.lists(WORDS | st.just("the*"), min_size=1, max_size=3).map(lambda words: f'"{" ".join(words)}"')
CLAUSES = st.lists(PHRASES, min_size=1, max_size=2).map(" OR ".join)
ITEMS = st.dictionaries(st.sampled_from("abc"), TEXTS, min_size=1)


@given(ITEMS, st.lists(CLAUSES, min_size=1, max_size=2), st.lists(PHRASES.map("-{}".format), max_size=1))
def test_the_index_agrees_with_the_texts(tmp_path_factory, items, clauses, excluded):
    query = parse_query(typed := " ".join(clauses + excluded))
    read = {key: [unit for unit, text in enumerate(texts) if spans_of_hit(text, query)] for key, texts in items.items()}
    assert found(tmp_path_factory.getbasetemp(), items, typed) == {key: own for key, own in read.items() if own}
