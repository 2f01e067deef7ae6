import math
from collections import Counter
from statistics import mean

import numpy as np
import pytest

from tests.typecase.text.invented import invented_texts, with_noise
from typecase.errors import MachineFault
from typecase.home.settings import Models
from typecase.models import model_for, networks
from typecase.text.byte_ngrams import ORDER, bits_per_byte, train
from typecase.text.causal import causal_bits_per_byte
from typecase.text.held_out import score_held_out

SAMPLE = invented_texts(150, 150, seed=1)
BOOK = invented_texts(60, 80, seed=2)


def plain_kneser_ney(known, text):
    def grams(each):
        padded = b". ".rjust(ORDER - 1) + each.encode()
        return [padded[end - ORDER : end] for end in range(ORDER, len(padded) + 1)]

    counts = {ORDER: Counter(gram for each in known for gram in grams(each))}
    for length in range(ORDER - 1, 0, -1):
        counts[length] = Counter(gram[1:] for gram in counts[length + 1])

    def probability(gram):
        if not gram:
            return 1 / 256
        rivals = [count for other, count in counts[len(gram)].items() if other[:-1] == gram[:-1]]
        if not rivals:
            return probability(gram[1:])
        return (max(counts[len(gram)][gram] - 0.85, 0) + 0.85 * len(rivals) * probability(gram[1:])) / sum(rivals)

    return mean(-math.log2(probability(gram)) for gram in grams(text))


def test_the_ngram_model_agrees_with_a_plain_calculation():
    known = [*invented_texts(3, 30, seed=3), "слово и 言葉"]
    texts = [*invented_texts(2, 10, seed=4), "x", "слова \x00 言"]
    assert bits_per_byte(train(known), texts) == pytest.approx([plain_kneser_ney(known, text) for text in texts])
    assert bits_per_byte(train([]), texts) == [8] * 4


def test_capitals_are_noise_only_inside_a_word():
    plain, heading, misread = bits_per_byte(train(SAMPLE), [BOOK[0], BOOK[0].upper(), BOOK[0].replace("ar", "aR")])
    assert plain == heading < misread


def test_a_digit_is_noise_by_its_place_and_not_its_value():
    model = train([f"{text} in 1850." for text in SAMPLE])
    known, other, misread = bits_per_byte(model, ["Born in 1850.", "Born in 1793.", "B0rn in 1850."])
    assert known == other < misread


def test_five_percent_of_noise_raises_the_score():
    scores = np.array(score_held_out(BOOK + with_noise(BOOK, 0.05), SAMPLE).bpb)
    clean, noisy = scores.reshape(2, -1)
    assert (clean[:, None] < noisy).mean() >= 0.95


@pytest.mark.parametrize(("misread", "flattered"), [(0, 0.9), (0.03, 0.91)])
def test_a_copy_of_the_text_in_the_sample_does_not_flatter_it(misread, flattered):
    sample = SAMPLE + with_noise(BOOK, misread)
    scores = score_held_out(BOOK, sample)
    assert not scores.used_own_text
    assert scores.bpb == bits_per_byte(train(SAMPLE), BOOK)
    assert mean(bits_per_byte(train(sample), BOOK)) < flattered * mean(scores.bpb)


def test_leaving_a_books_own_passages_out_is_the_same_as_never_counting_them():
    own = [*invented_texts(5, 50, seed=5), "слово и 言葉"]
    scores = score_held_out([*BOOK, "слово"], [*SAMPLE[:9], *own, *SAMPLE[9:]], own=range(9, 15))
    assert scores.bpb == bits_per_byte(train(SAMPLE), [*BOOK, "слово"])


def test_a_book_alone_in_its_language_is_scored_by_its_other_parts():
    scores = score_held_out([*BOOK, BOOK[0]], [])
    assert scores.used_own_text
    assert scores.bpb[0] == bits_per_byte(train(BOOK[15:]), BOOK[:1])[0]
    assert score_held_out(BOOK[:1], []).bpb == [None]
    assert score_held_out([], SAMPLE).bpb == []


def one_at_a_time(folder, texts, width=None):
    """With a `width`, each token is given the tokens since the start of its own window."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    network = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).eval()

    def nats(tokens):
        if not width:
            return network(tokens[None], labels=tokens[None]).loss * (len(tokens) - 1)
        half = width // 2
        return -sum(
            network(tokens[None, max(at // half - 1, 0) * half : at]).logits[0, -1].log_softmax(0)[tokens[at]]
            for at in range(1, len(tokens))
        )

    with torch.no_grad():
        return [nats(torch.tensor(tokenizer.encode(text))).item() / len(text.encode()) / math.log(2) for text in texts]


def test_batches_of_a_real_model_agree_with_one_text_at_a_time():
    pytest.importorskip("transformers")
    try:
        model = model_for("bpb", Models(bpb="HuggingFaceTB/SmolLM2-135M"))
    except MachineFault as error:
        pytest.skip(str(error))
    texts = ["It rained.", "The ferry left the landing at dawn.", "Die Fähre — 渡し船", "Tlie fcrry lcft tbe laiiding."]
    scores = causal_bits_per_byte([*texts, "the"], model)
    assert scores[:-1] == pytest.approx(one_at_a_time(model.folder, texts), rel=1e-3)
    assert scores[1] < scores[3]
    assert scores[-1] is None


def test_a_text_longer_than_the_model_reads_is_scored_in_windows(tmp_path, monkeypatch):
    transformers = pytest.importorskip("transformers")
    transformers.set_seed(0)
    transformers.ByT5Tokenizer().save_pretrained(tmp_path)
    sizes = {"n_positions": 16, "n_embd": 8, "n_layer": 1, "n_head": 1, "initializer_range": 0.5}
    transformers.GPT2LMHeadModel(transformers.GPT2Config(vocab_size=384, **sizes)).save_pretrained(tmp_path)
    monkeypatch.setitem(networks._BATCH_TOKENS, "cpu", 40)
    texts = [BOOK[0][:length] for length in (3, 15, 16, 23, 24, 61)]
    scores = causal_bits_per_byte(texts, model_for("bpb", Models(bpb=str(tmp_path))))
    assert scores == pytest.approx(one_at_a_time(tmp_path, texts, width=16), rel=1e-3)


def test_a_folder_without_a_causal_model_names_its_setting(tmp_path):
    with pytest.raises(MachineFault, match=r"models\.bpb"):
        causal_bits_per_byte(["It rained."], model_for("bpb", Models(bpb=str(tmp_path))))
