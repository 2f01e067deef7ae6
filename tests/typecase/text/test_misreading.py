import random
from collections import Counter

import polars as pl
import pytest

from orchestration.app.demo import manuscript
from tests.typecase.text.invented import invented_texts, true_sentences, with_noise
from typecase.text.misreading import ReadingQuality, judge_reading

LINES = invented_texts(3000, 9, seed=1)


def words_of(lines):
    counts = Counter(" ".join(lines).split())
    rows = [(word, count) for word, count in counts.items() if count > 1]
    return pl.DataFrame(rows, {"word": pl.String, "count": pl.Int32}, orient="row")


SAMPLE = words_of(invented_texts(8000, 9, seed=2))


@pytest.mark.parametrize("sample", [SAMPLE, words_of([])])
def test_more_noise_is_more_misread_and_none_of_it_is_cut_off(sample):
    qualities = [judge_reading(with_noise(LINES, rate), sample) for rate in (0, 0.002, 0.01, 0.05)]
    misread = [quality.misread for quality in qualities]
    assert misread == sorted(set(misread))
    assert all(quality.cut_off < 0.002 for quality in qualities)


def test_an_error_that_the_engine_repeats_is_counted():
    chance = random.Random(0)
    lines = [line.replace("h", "li") if chance.random() < 0.05 else line for line in LINES]
    spoilt = len([word for a, b in zip(lines, LINES, strict=True) if a != b for word in b.split() if "h" in word])
    clean, read = judge_reading(LINES, SAMPLE), judge_reading(lines, SAMPLE)
    assert 0.3 * spoilt < (read.misread - clean.misread) * read.words < 1.1 * spoilt


@pytest.mark.parametrize(("cut", "starts", "ends"), [(slice(2, None), 0.2, 0), (slice(-1), 0, 0.2)])
def test_the_share_cut_off_is_found_at_the_right_edge(cut, starts, ends):
    quality = judge_reading([line if place % 5 else line[cut].strip() for place, line in enumerate(LINES)], SAMPLE)
    assert (quality.cut_line_starts, quality.cut_line_ends) == pytest.approx((starts, ends), abs=0.05)
    assert quality.cut_off == pytest.approx(0.2 / 9, rel=0.3)


def test_a_text_gains_nothing_from_being_the_sample():
    lines = with_noise(LINES, 0.01)
    sampled, alone = judge_reading(lines, words_of(lines)), judge_reading(lines, words_of([]))
    assert sampled.misread == pytest.approx(alone.misread, rel=0.01)


@pytest.mark.parametrize("lines", [[], [""], ["12 34", "— ."]])
def test_no_words_give_no_faults(lines):
    assert judge_reading(lines, SAMPLE) == ReadingQuality(0, 0, 0, 0, 0)


@pytest.mark.parametrize("language", ["ara", "ell", "heb", "hin", "rus", "tha"])
def test_the_noisier_copy_ranks_second_in_other_scripts(corpus, language):
    lines = true_sentences(corpus, language)
    better, worse = (judge_reading(each, words_of([])) for each in (lines, with_noise(lines, 0.02)))
    assert better.misread + better.cut_off < worse.misread + worse.cut_off


@pytest.mark.parametrize("language", ["jpn", "zho"])
def test_the_copy_with_more_wrong_ideographs_ranks_second(corpus, language):
    """The next code point has the same radical, and about as many strokes."""
    lines, chance = true_sentences(corpus, language), random.Random(0)
    noisy = ["".join(chr(ord(c) + ("一" <= c <= "龥" and chance.random() < 0.02)) for c in line) for line in lines]
    better, worse = (judge_reading(each, words_of([])) for each in (lines, noisy))
    assert better.misread + better.cut_off < worse.misread + worse.cut_off


def test_a_short_clean_text_with_little_beside_it_is_not_called_misread():
    lines = manuscript("ferry.txt").splitlines()
    assert judge_reading(lines, words_of(lines)).misread < 0.02
