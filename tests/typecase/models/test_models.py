"""The choice of models, and the neural paths on tiny models of the real architectures."""

import copy
import multiprocessing
import shutil

import numpy as np
import polars as pl
import pytest

from ib_assets.text.paragraphs import BlockText, make_paragraphs
from typecase import models
from typecase.errors import MachineFault
from typecase.home import open_home
from typecase.home.settings import Models
from typecase.home.settings_file import load_settings
from typecase.home.storage import MANIFEST_KEY, Manifest
from typecase.models import model_for
from typecase.models.networks import device_for
from typecase.models.pins import PINS, unpin_all
from typecase.text.embedding import embed_texts
from typecase.text.sentences import split_sentences
from typecase.text.vectors import similarities


def tokenizer_of(tokens, split):
    tokenizers = pytest.importorskip("tokenizers")
    vocabulary = {token: index for index, token in enumerate(["<s>", "<pad>", "</s>", "<unk>", *tokens])}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, unk_token="<unk>"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Split(tokenizers.Regex(split), "removed", invert=True)
    return tokenizer


def test_the_cpu_profile_is_built_in_and_a_cell_overrules_the_profile():
    assert model_for("sentences", Models()).identity == "rules"
    model = model_for("tiling_vectors", Models(profile="gpu", tiling_vectors="lexical"))
    assert (model.name, model.setting, model.folder) == ("lexical", "models.tiling_vectors", None)


@pytest.mark.parametrize("name", ["lexical", "/no/such/folder", "./missing"])
def test_a_name_that_is_no_model_names_its_setting(name):
    with pytest.raises(MachineFault, match=r"models\.sentences"):
        model_for("sentences", Models(sentences=name))


def test_a_hub_model_is_known_by_its_revision_or_is_a_fault(tmp_path, monkeypatch):
    hub = pytest.importorskip("huggingface_hub.constants")
    monkeypatch.setattr(hub, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(hub, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(MachineFault, match=r"models\.sentences is 'segment-any-text/sat-3l-sm'"):
        model_for("sentences", Models(profile="gpu"))

    revision, cached = "a" * 40, tmp_path / "models--someone--vectors"
    (cached / "snapshots" / revision).mkdir(parents=True)
    (cached / "refs").mkdir()
    (cached / "refs/main").write_text(revision)
    assert (
        model_for("tiling_vectors", Models(tiling_vectors="someone/vectors")).identity == f"someone/vectors@{revision}"
    )


def test_a_folder_is_known_by_its_content(tmp_path):
    def identity(name):
        return model_for("sentences", Models(sentences=str(tmp_path / name))).identity

    (tmp_path / "a").mkdir()
    (tmp_path / "a/weights").write_bytes(b"first")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    assert identity("a") == identity("b")
    (tmp_path / "b/weights").write_bytes(b"second")
    assert identity("a") != identity("b")


def test_a_folder_without_a_model_is_a_fault(tmp_path):
    with pytest.raises(MachineFault, match=r"models\.tiling_vectors"):
        similarities(["a"], model_for("tiling_vectors", Models(tiling_vectors=str(tmp_path))), 2)


def test_model2vec_finds_a_change_of_subject_that_shares_no_words(tmp_path):
    model2vec = pytest.importorskip("model2vec")
    words = [f"{subject}{number}" for subject in ("sea", "farm") for number in range(20)]
    vectors = np.random.default_rng(0).normal(0, 0.05, (44, 8)).astype(np.float32)
    vectors[4:24, 0] = vectors[24:, 1] = 1
    model2vec.StaticModel(vectors, tokenizer_of(words, r"\w+")).save_pretrained(tmp_path)
    model = model_for("tiling_vectors", Models(tiling_vectors=str(tmp_path)))

    blocks = [
        BlockText(index, "paragraph", (word + " ") * 5, [(0, 5 * len(word) + 4)]) for index, word in enumerate(words)
    ]
    for chunker in ("texttiling", "c99"):
        assert [paragraph.spans[0][0] for paragraph in make_paragraphs(blocks, chunker, 3000, model)] == [0, 20]

    # Model2Vec would stop at 512 tokens.
    (mostly_farm,) = embed_texts(["sea1 " * 600 + "farm1 " * 1800], model)
    assert mostly_farm[:2] == pytest.approx(np.array([1, 3]) / 10**0.5, abs=0.1)


def test_sat_splits_scripts_that_nupunkt_cannot(tmp_path):
    torch = pytest.importorskip("torch")
    pytest.importorskip("wtpsplit")
    from transformers import PreTrainedTokenizerFast
    from wtpsplit.configs import SubwordXLMConfig
    from wtpsplit.models import SubwordXLMForTokenClassification

    specials = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}
    PreTrainedTokenizerFast(tokenizer_object=tokenizer_of("也", r"\p{L}"), **specials).save_pretrained(tmp_path)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    torch.manual_seed(0)
    network = SubwordXLMForTokenClassification(
        SubwordXLMConfig(vocab_size=5, max_position_embeddings=514, num_labels=1, **sizes)
    )
    # Weights set so that a sentence ends at the particle 也, as in unpunctuated classical Chinese.
    with torch.no_grad():
        network.roberta.embeddings.word_embeddings.weight[:, 0] = torch.tensor([-9.0, -9, -9, -9, 9])
        network.classifier.weight[0] = 5 * torch.eye(8)[0]
    network.save_pretrained(tmp_path)
    model = model_for("sentences", Models(sentences=str(tmp_path)))

    split = split_sentences(["仁者人也義者\n宜也 禮者理也", "", "天地也" * 400], "lzh", [], model)
    assert split.splitter == str(tmp_path)
    assert split.spans == [[(0, 4), (4, 9), (10, 14)], [], [(start, start + 3) for start in range(0, 1200, 3)]]
    assert split_sentences(["仁者人也義者", "\u200d"], "lzh", [], model).spans == [[(0, 4), (4, 6)], [(0, 1)]]
    assert split_sentences(["It rained. We left."], "eng", [], model).splitter == "nupunkt"


@pytest.fixture
def offline_hub(tmp_path, monkeypatch):
    hub = pytest.importorskip("huggingface_hub.constants")
    monkeypatch.setattr(hub, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(hub, "HF_HUB_CACHE", str(tmp_path))
    return tmp_path


def test_a_home_keeps_its_revision_until_it_is_asked_to_move(offline_hub):
    home, cached = open_home(offline_hub / "home", create=True), offline_hub / "models--someone--pinned"
    (cached / "refs").mkdir(parents=True)

    def revision_used(head, name="someone/pinned"):
        (cached / "snapshots" / (head * 40)).mkdir(parents=True, exist_ok=True)
        (cached / "refs/main").write_text(head * 40)
        models._snapshot.cache_clear()  # As in a new process.
        settings = load_settings(home.settings_file, [f"models.tiling_vectors={name}"])
        return model_for("tiling_vectors", copy.deepcopy(settings).models).identity[-1]

    assert [revision_used("a"), revision_used("b"), revision_used("c", "someone/pinned@" + "b" * 40)] == list("aab")
    unpin_all(home.path)
    assert [revision_used("c"), revision_used("d")] == list("cc")

    (home.path / PINS).unlink()
    (table := home.tables / "book_paragraphs").mkdir(parents=True)
    footer = Manifest({"model": "someone/pinned@" + "b" * 40}, {}).to_json()
    pl.DataFrame({"a": [1]}).write_parquet(table / "00000.parquet", metadata={MANIFEST_KEY: footer})
    assert revision_used("d") == "b"


def test_the_gated_segmenter_says_what_it_needs(offline_hub):
    with pytest.raises(MachineFault, match="gated, and for non-commercial use"):
        model_for("crops", Models(profile="gpu"))


def test_the_gpu_profile_needs_a_gpu_and_workers_take_them_in_turn(tmp_path, monkeypatch):
    cuda = pytest.importorskip("torch").cuda
    model = model_for("bpb", Models(profile="gpu", bpb=str(tmp_path)))
    monkeypatch.setattr(cuda, "is_available", lambda: False)
    with pytest.raises(MachineFault, match="finds no GPU"):
        device_for(model)
    assert device_for(model_for("bpb", Models(bpb=str(tmp_path)))) == "cpu"

    for name, stand_in in (("is_available", lambda: True), ("device_count", lambda: 2), ("set_device", id)):
        monkeypatch.setattr(cuda, name, stand_in)
    for number, device in ((1, "cuda:1"), (2, "cuda:0"), (3, "cuda:1")):
        monkeypatch.setattr(multiprocessing.current_process(), "name", f"SpawnProcess-{number}")
        assert device_for(model) == device
