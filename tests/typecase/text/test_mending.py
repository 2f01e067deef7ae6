"""Misread words are mended, and what was printed is left alone."""

import random
import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.typecase.text.invented import invented_texts, true_sentences
from typecase.text.mending.confusions import edit
from typecase.text.mending.letters import word_list
from typecase.text.mending.lexicon import lexicon_of
from typecase.text.mending.mender import MIN_CONFIDENCE, find_misreadings, mended_texts
from typecase.text.mending.search import Channel, search
from typecase.text.mending.trie import build_trie, descend

SUBJECTS = "The miller|His brother|The little girl|An old farmer|The schoolmaster|Their neighbour|The other man"
VERBS = "walked with|spoke to|would wait for|was very like|had written to|thought well of|sat down beside"
OBJECTS = "the captain|his mother|the whole family|those who were there|the master of the house|some of them"
ENDS = "in the morning|at the same place|before the first frost|when the light failed|and then went home|for a while"


def story(sentences=500, seed=0):
    chance = random.Random(seed)
    parts = [each.split("|") for each in (SUBJECTS, VERBS, OBJECTS, ENDS)]
    return [" ".join(map(chance.choice, parts)) + "." for _ in range(sentences)]


def misread(texts, printed, read, share, seed=0):
    chance = random.Random(seed)
    return [re.sub(printed, lambda found: read if chance.random() < share else found[0], text) for text in texts]


def mended(texts, language="eng", sample=None):
    sample = sample or {}
    lexicon = lexicon_of(language, pl.Series(list(sample), dtype=pl.String), pl.Series(list(sample.values())))
    return mended_texts(texts, find_misreadings(texts, lexicon))


def in_noisy_story(sentence):
    noisy = misread(misread(misread(story(), "h", "li", 0.02), "e", "c", 0.01), "li", "h", 0.05)
    noisy = misread(noisy, r"\bw", "Av", 0.01)
    return mended([*noisy, sentence])[-1]


@pytest.mark.parametrize(
    ("read", "printed"),
    [
        ("He spoke witli tlie captain.", "He spoke with the captain."),
        ("Tlie miller was very hke his mother.", "The miller was very like his mother."),
        ("He walked w ith the captain andthe miller.", "He walked with the captain and the miller."),
        ("He walked v/ith his brotlier's friend.", "He walked with his brother's friend."),
        ("They had \\vritten to the schoolmaster.", "They had written to the schoolmaster."),
        ("He was very Uke the miller Avhen he spoke.", "He was very like the miller when he spoke."),
        (
            "He spoke to tlie capTain and the brotliEr of the schoolmas.ter.",
            "He spoke to the capTain and the brother of the schoolmaster.",
        ),
        ("THE SCHOOLMASTEE", "THE SCHOOLMASTER"),
        ("' It was the cap-' tain who spoke.", "' It was the captain who spoke."),
        ("It was a liospitable house.", "It was a hospitable house."),
    ],
)
def test_a_misreading_is_mended(read, printed):
    assert in_noisy_story(read) == printed


@pytest.mark.parametrize(
    "printed",
    [
        "He hath shewn them the whole of it, and doth chuse to goe to-day.",
        "Any thing would do, and every one can not come to morrow.",
        "Mr. Millar of Tlemcen wrote to Hester Capstain.",
        "It cost 1l. 6s. on the 1st, in 8vo, vol. iii. p. 101, H2O.",
        "I was goin' down the road an' thinkin' of 'em, wid de ole hoss.",
        "The motto was sic transit gloria mundi, et tout le reste est silence.",
        "You're to lie down, ma'am, at Wauxhall, i'n't it so?",
        "At 10 a.m. or 2 p.m. in 40 b.c., s.v. the book(s) of the school[master] and th[e] d*mn miller.",
        "The master's house and the miller's lane, o'er the hill.",
        "He went to the cap-tain and the school-master i-n the morning.",
    ],
)
def test_what_was_printed_stays(printed):
    assert in_noisy_story(printed) == printed


@pytest.mark.parametrize("language", ["ara", "deu", "eng", "heb", "nld"])
def test_typed_text_is_not_changed(corpus, language):
    typed = true_sentences(corpus, language)
    assert mended(typed, language) == typed


def test_a_clean_text_is_not_changed():
    assert mended(story()) == story()


def test_f_for_long_s_is_learnt_even_where_it_makes_another_word():
    words = " ".join(mended(misread(story(), r"s(?=[a-z])", "f", 0.95))).split()
    printed = " ".join(story()).split()
    for word in ("same", "those", "schoolmaster", "first", "family", "before"):
        assert words.count(word) == printed.count(word) > 0


def test_a_text_with_long_s_gets_long_s():
    printed = misread(story(), r"s(?=[a-z])", "ſ", 1)
    assert mended(misread(printed, "ſ", "f", 0.03)) == printed


def test_a_confusion_that_no_table_has_is_learnt_in_a_language_that_has_no_list():
    printed = invented_texts(300, 100, seed=1)
    read = misread(printed, "k", "ö", 0.05)
    words = [" ".join(each).split() for each in (printed, read, mended(read, "epo"))]
    outcomes = [(before == true, after == true) for true, before, after in zip(*words, strict=True)]
    assert outcomes.count((False, True)) > 0.6 * sum(not was_right for was_right, _ in outcomes) > 100
    # The invented words lie far closer together than real ones.
    assert outcomes.count((True, False)) < 0.02 * outcomes.count((False, True))


def test_a_word_that_other_volumes_use_is_spared():
    texts = [*misread(story(), "h", "b", 0.03), "He spoke to the otber man about the motber."]
    assert mended(texts)[-1] == "He spoke to the other man about the mother."
    assert mended(texts, sample={"motber": 9000, "the": 90_000})[-1] == "He spoke to the other man about the motber."


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        ([], "eng"),
        (["", "12 34"], "eng"),
        (["He spoke witli tlie captain."], "eng"),
        (misread(story(100), "h", "li", 0.02), "und"),
        (misread(story(100), "h", "li", 0.02), "eng+fra"),
        (["天下大勢，分久必合，合久必分。"] * 3000, "zho"),
        (misread(misread(story(), "h", "^", 0.5), "e", "c", 0.02), "eng"),
    ],
)
def test_nothing_changes_where_the_evidence_is_thin(texts, language):
    assert mended(texts, language) == texts


@given(st.lists(st.text("tlihecwv ITU.,'-/^\\1\n\0\u0301İßſ𝔞", max_size=50), max_size=4))
def test_mendings_lie_in_order_inside_their_texts(extra):
    texts = [*extra, *misread(story(40), "h", "li", 0.05), *extra]
    found = find_misreadings(texts, lexicon_of("eng", pl.Series(["the"]), pl.Series([5])))
    assert found
    for each, following in zip(found, [*found[1:], None], strict=True):
        assert 0 <= each.start < each.stop <= len(texts[each.text])
        assert each.printed not in ("", texts[each.text][each.start : each.stop])
        assert MIN_CONFIDENCE <= each.confidence <= 1
        assert following is None or (each.text, each.stop) <= (following.text, following.start)


@given(st.lists(st.text("aáb!¡ѡ", min_size=1, max_size=5), unique=True))
def test_a_trie_holds_its_words_though_their_letters_share_bits(words):
    nodes = build_trie(word_list(words), np.ones(len(words))).nodes
    for number, word in enumerate(words):
        node = 0
        for letter in word:
            node = descend(nodes, node, ord(letter))
        assert nodes[node]["word"] == number
    assert (nodes["word"] >= 0).sum() == len(words)


CONFUSIONS = {("", "a"): 0.05, ("b", "a"): 0.03, ("ab", "b"): 0.07, ("a", "bc"): 0.11, ("ca", "cab"): 0.13}


def chances_of_printings(read, edits=3):
    """Yield every string that so many confusions could have made into this one, with the chance of that."""
    if not read:
        yield "", 1
        return
    yield from ((read[0] + rest, chance) for rest, chance in chances_of_printings(read[1:], edits))
    for (printed, taken), rate in CONFUSIONS.items():
        if edits and read.startswith(taken):
            later = chances_of_printings(read[len(taken) :], edits - 1)
            yield from ((printed + rest, rate * chance) for rest, chance in later)


@given(st.text("abc", min_size=1, max_size=5), st.sampled_from([1e-5, 2e-3, 0.04]))
def test_the_search_finds_a_word_exactly_if_its_chance_reaches_the_floor(read, floor):
    rules = sorted(CONFUSIONS, key=lambda rule: (rule[1][0], -CONFUSIONS[rule]))
    edits, rates = np.array([edit(*rule) for rule in rules], np.uint32), np.array([CONFUSIONS[rule] for rule in rules])
    channel = Channel(edits, np.append(0, np.bincount(edits[:, 2]).cumsum()), rates, 0.0, 0.0)
    printings, strings = list(chances_of_printings(read)), word_list([read])
    for word in {printed for printed, _ in printings} - {"", read}:
        found = search(build_trie(word_list([word]), np.ones(1)), channel, strings, strings.codes, np.array([floor]))
        assert len(found[0]) == any(printed == word and chance >= floor for printed, chance in printings)
