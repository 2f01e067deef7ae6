import random
from itertools import pairwise

import bpe_openai
import pytest

from tests.typecase.text.invented import invented_texts
from typecase.text.counts import TextCounts, count_text, count_tokens, split_words


def test_words_are_what_icu_parts_with_punctuation_and_without_spaces():
    assert list(split_words("It's 3.5,  well-known.\n我们是朋友")) == (
        ["It's", "3.5", ",", "well", "-", "known", ".", "我们", "是", "朋友"]
    )


def test_distinct_runs_ignore_case():
    assert count_text("The cat sat. the cat sat.") == TextCounts(8, 25, 8, 7, 4, 6, 4, 100.0)
    assert count_text("") == TextCounts(0, 0, 0, 0, 0, 0, 0, 0.0)
    assert count_text("one").trigram_count == 0


def test_tokenizability_takes_each_word_alone_in_lower_case():
    encoding = bpe_openai.get_encoding("o200k_base")
    tokens = sum(len(encoding.encode_ordinary(word)) for word in ("tlie", "fcrryrnan", "tlie"))
    assert count_text("TLIE fcrryrnan Tlie").tokenizability_ratio == pytest.approx(125 * 3 / tokens)


def test_a_long_text_is_counted_in_pieces_with_the_same_result():
    text = ".  ".join(invented_texts(2000, 9, seed=0)) + " <|endoftext|>"
    assert count_tokens(text) == len(bpe_openai.get_encoding("o200k_base").encode_ordinary(text))
    assert count_tokens("言" * 1_100_000) > 500_000


@pytest.mark.parametrize("seed", range(20))
def test_reading_each_distinct_chunk_once_changes_no_count(seed):
    pieces = [
        *"    \n\t\u00a0\u3000\x1c.,/'\u0301\u200d",
        "The",
        "cat",
        "'s",
        "1850",
        "3.5",
        "我们是朋友",
        "ภาษาไทย",
        "İ",
    ]
    text = "".join(random.Random(seed).choices(pieces, k=400))
    words, counts = [word.lower() for word in split_words(text)], count_text(text)
    assert (counts.token_count, counts.word_count) == (count_tokens(text), len(words))
    assert counts.bigram_count_unique == len(set(pairwise(words)))
    assert counts.trigram_count_unique == len(set(pairwise(pairwise(words))))
