from dataclasses import replace
from itertools import pairwise

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from typecase.text.hyphens import doubtful_joins, join_lines, learn_usage, line_join
from typecase.text.vocabulary import Vocabulary, count_words


def joined(first, second, language="eng", book=(), model=None):
    usage = learn_usage([*(f"({line}.)" for line in book), first, second], language, Vocabulary(model or {}))
    return join_lines([first, second], usage)


@pytest.mark.parametrize("mark", ["-", "⸗", "¬", "=", "\u00ad", "‐"])
def test_every_mark_of_a_broken_word(mark):
    assert joined(f"Die Glocke der Kir{mark}", "che schlug.", "deu") == "Die Glocke der Kirche schlug."


@pytest.mark.parametrize(
    ("first", "second", "language", "whole"),
    [
        ("her self-", "possession held", "eng", "her self-possession held"),
        ("some twenty-", "five boats", "eng", "some twenty-five boats"),
        ("the Anglo-", "Norman wall", "eng", "the Anglo-Norman wall"),
        ("both first-", "and second-class fares", "eng", "both first- and second-class fares"),
        ("die Ein-", "und Ausfuhr", "deu", "die Ein- und Ausfuhr"),
        ("que voulez-", "vous dire", "fra", "que voulez-vous dire"),
        ("on pages 41-", "47 of it", "eng", "on pages 41-47 of it"),
        ("he stopped—", "and listened", "eng", "he stopped—and listened"),
        ("he stopped -", "and listened", "eng", "he stopped - and listened"),
        ("so that y = a-", "b holds", "eng", "so that y = a-b holds"),
        ("so that x =", "y holds", "eng", "so that x = y holds"),
        ("to re-", "enter the port", "eng", "to re-enter the port"),
        ("渡し船は川を", "渡った。", "jpn", "渡し船は川を渡った。"),
    ],
)
def test_marks_that_survive(first, second, language, whole):
    assert joined(first, second, language) == whole


def test_a_maqaf_stays_unless_the_halves_make_a_known_word():
    assert joined("ואת־", "הארץ", "heb") == "ואת־הארץ"
    assert joined("ירו־", "שלים", "heb", model={"ירושלים": 9}) == "ירושלים"


def test_the_book_overrules_the_model():
    model = {"today": 900}
    assert joined("and to-", "day we sail", model=model) == "and today we sail"
    assert joined("and to-", "day we sail", book=["not to-day"], model=model) == "and to-day we sail"


def test_an_inflected_word_is_half_of_a_compound():
    assert joined("a thick-", "fingered man", model={"thick": 9, "finger": 9}) == "a thick-fingered man"
    assert joined("the outer-", "most isle", model={"outer": 9, "most": 9}) == "the outermost isle"


@pytest.mark.parametrize("ending", ["", "*", "»", "-^^"])
def test_a_dropped_or_misread_hyphen_needs_an_attested_word(ending):
    assert joined(f"in the har{ending}", "bour at night", book=["the harbour"]) == "in the harbour at night"
    assert joined(f"in the har{ending}", "bour at night") == f"in the har{ending} bour at night"


def test_two_words_that_could_be_one_stay_two():
    book = ["he came in", "to us", "into it", "in to"]
    assert joined("he looked in", "to see her", book=book) == "he looked in to see her"


def test_halves_at_line_ends_are_not_counted_as_words():
    assert count_words(["The ſea-wall of the har-", "bour held."]).counts == {
        "the": 2,
        "sea-wall": 1,
        "of": 1,
        "held": 1,
    }


PIECES = ["har", "bour", "harbour", "Sea", "ſea", "wall", " ", "-", "¬", "—", ".", "’", "^", "\u00ad", "4", "章", "é"]


@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join), max_size=12), st.booleans())
def test_only_doubtful_lines_join_with_anything_but_a_space(lines, drops_hyphens):
    usage = replace(learn_usage(["(harbour seawall sea-wall)"] * 3, "eng"), drops_hyphens=drops_hyphens)
    doubtful = doubtful_joins(pl.Series(lines, dtype=pl.String), usage)
    for place, (first, second) in enumerate(pairwise(lines)):
        assert doubtful[place] or line_join(first, second, usage) == (0, " ", None)
