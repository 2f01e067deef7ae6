import sys

from wordfreq import get_frequency_dict

from typecase.text.word_lists import LISTS_KEPT, word_list


def test_a_list_has_the_shares_that_wordfreq_gives():
    assert word_list("vie") == get_frequency_dict("vi")
    assert word_list("lat") == {}


def test_the_list_of_a_language_that_was_met_long_ago_is_let_go():
    first, unshared = word_list("urd"), {}
    for language in ("vie", "ind", "msa", "tgl", "slv", "lav")[:LISTS_KEPT]:
        assert word_list(language)
    assert sys.getrefcount(first) == sys.getrefcount(unshared)
