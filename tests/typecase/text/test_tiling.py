import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from typecase.home.settings import Models
from typecase.models import model_for
from typecase.text.tiling import choose_cuts, strengths
from typecase.text.vectors import similarities

LEXICAL = model_for("tiling_vectors", Models())
WORDS = ["ship", "sail", "mast", "barn", "hay", "plough", "море", "λόγος"]


def topics(count, length, letters="abcdefghijklmnopqrstuvwxyz"):
    rng = random.Random(0)
    vocabularies = [["".join(rng.choices(letters, k=4)) for _ in range(12)] for _ in range(count)]
    return [" ".join(rng.choices(words, k=10)) for words in vocabularies for _ in range(length)]


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=6), max_size=14), st.integers(1, 9))
def test_lexical_similarities_are_tf_idf_cosines(texts, reach):
    spread = Counter(word for text in texts for word in set(text))
    vectors = np.zeros((len(texts), len(WORDS)))
    for row, text in zip(vectors, texts, strict=True):
        for word, uses in Counter(text).items():
            row[WORDS.index(word)] = (1 + math.log(uses)) * math.log((len(texts) + 1) / spread[word])
        row /= np.linalg.norm(row) or 1
    band = similarities([" ".join(text) for text in texts], LEXICAL, reach)
    assert band.shape == (len(texts), reach)
    for (index, distance), cosine in np.ndenumerate(band):
        expected = vectors[index] @ vectors[index + distance] if index + distance < len(texts) else 0
        assert cosine == pytest.approx(expected, abs=1e-5)


def test_case_long_s_and_endings_do_not_part_words():
    assert similarities(["Harveſting!", "harvests", "ships"], LEXICAL, 2)[:2, 1] == pytest.approx([1, 0])


@pytest.mark.parametrize("method", ["texttiling", "c99"])
@pytest.mark.parametrize("letters", ["abcdefghijklmnopqrstuvwxyz", [chr(0x4E00 + code) for code in range(500)]])
def test_the_strongest_cuts_are_the_planted_changes_of_subject(method, letters):
    texts = topics(12, 15, letters)
    free = np.ones(len(texts), bool)
    scores = strengths(texts, method, LEXICAL, ~free, free)
    assert sorted(np.argsort(-scores)[:11]) == list(range(15, 180, 15))


@pytest.mark.parametrize("method", ["texttiling", "c99"])
def test_no_cut_is_offered_where_none_is_allowed(method):
    breaks = np.arange(60) % 7 == 0
    scores = strengths(topics(4, 15), method, LEXICAL, breaks, np.zeros(60, bool))
    assert np.flatnonzero(np.isfinite(scores)).tolist() == list(range(7, 60, 7))


def test_cuts_respect_sizes():
    scores = np.array([-np.inf, 5, 1, 2, 1.5, -3, -1, -2, -4, -5])
    assert choose_cuts(scores, [10] * 10, cutoff=0, shortest=20, longest=100) == [0, 3]
    assert choose_cuts(scores, [10] * 10, cutoff=0, shortest=20, longest=50) == [0, 3, 6]
    assert choose_cuts(scores, [10] * 10, cutoff=0, shortest=20, longest=100, fixed=[4]) == [0, 2, 4]
