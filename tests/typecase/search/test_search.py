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
from typecase.search.query import parse_query, spans_in


def found(folder, items, typed, **options):
    rows = [rows_of(SEARCH_INDEX, key, index_rows(pl.Series(texts, dtype=pl.String))) for key, texts in items.items()]
    pl.concat(rows).sort("word").write_parquet(folder / "index.parquet", row_group_size=5)
    with (folder / "index.parquet").open("rb") as file:
        units = matching_units(Snapshot(file, {}, {}), parse_query(typed, **options), list(items))
    return {key: own.tolist() for key, own in units.items()}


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
    ],
)
def test_spelling_makes_no_difference(tmp_path, text, typed, marked):
    assert found(tmp_path, {"a": ["Nothing.", "", text], "empty": []}, typed) == {"a": [2]}
    assert [text[slice(*span)] for span in spans_in(text, parse_query(typed))] == [marked]


def test_f_stands_for_long_s_only_when_asked_and_never_last(tmp_path):
    items = {"a": ["Congrefs", "Congress", "Congreff"]}
    assert found(tmp_path, items, "congress") == {"a": [1]}
    assert found(tmp_path, items, "congress", f_for_s=True) == {"a": [0, 1]}


def test_a_phrase_stays_within_its_block_and_its_volume(tmp_path):
    assert found(tmp_path, {"a": ["the old", "ferry, old"], "b": ["ferry"]}, '"old ferry"') == {}


@pytest.mark.parametrize(("typed", "said"), [("?!", "no word"), ("a*", "3 letters"), ('"' + "a " * 33, "32 words")])
def test_a_query_that_cannot_be_answered_says_why(typed, said):
    with pytest.raises(BadSetting, match=said):
        parse_query(typed)


WORDS = st.sampled_from(["the", "The", "then", "thé", "ferry", "old", "京"])
TEXTS = st.lists(st.lists(WORDS | st.just(","), max_size=8).map(" ".join), max_size=4)
PHRASES = st.lists(WORDS | st.just("the*"), min_size=1, max_size=3).map(lambda words: f'"{" ".join(words)}"')


@given(st.dictionaries(st.sampled_from("abc"), TEXTS, min_size=1), st.lists(PHRASES, min_size=1, max_size=2))
def test_the_index_agrees_with_the_texts(tmp_path_factory, items, phrases):
    query = parse_query(typed := " ".join(phrases))
    read = {
        key: [unit for unit, text in enumerate(texts) if all(spans_in(text, (phrase,)) for phrase in query)]
        for key, texts in items.items()
    }
    assert found(tmp_path_factory.getbasetemp(), items, typed) == {key: own for key, own in read.items() if own}
