"""Models in 8-bit integers, beside transformers on tiny networks of the real architectures."""

import subprocess
import sys

import numpy as np
import pytest

from typecase.errors import MachineFault
from typecase.home.settings import Models
from typecase.images.embedding import embed_images
from typecase.models import Model, model_for
from typecase.models.int8 import STATES, Graph, Linear
from typecase.text.embedding import embed_texts, unit

SIZES = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "initializer_range": 0.2}
TEXTS = ["The ferry [SEP] left", "rain at dawn " * 9]


def saved(folder, architecture, **sizes):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.manual_seed(0)
    network = transformers.AutoModel.from_config(transformers.AutoConfig.for_model(architecture, **SIZES, **sizes))
    # Biases and gains begin as zeros and ones, which would hide a mistake in their use.
    for each in network.parameters():
        each.data += 0.2 * torch.randn_like(each) * (each.ndim == 1)
    network.save_pretrained(folder)


def both(job, folder):
    return (model_for(job, Models(**{job: f"{prefix}{folder}"})) for prefix in ("", "int8:"))


@pytest.fixture
def bert(tmp_path):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "ferry", "left", "rain", "at", "dawn"]
    saved(tmp_path, "bert", vocab_size=len(words), intermediate_size=64)
    (tmp_path / "vocab.txt").write_text("\n".join(words))
    (tmp_path / "sentence_bert_config.json").write_text('{"max_seq_length": 16}')
    return tmp_path


@pytest.mark.parametrize("rounding", ["by sequence", "by token"])
def test_the_largest_inputs_and_weights_are_summed_without_clipping(rounding):
    graph, signs = Graph(), np.float32([1, -1] * 8)
    layer = Linear(np.ones((64, 1), np.float32) * signs, signs)
    run = graph.compiled(graph.linear(STATES, layer, rounding), 64)
    assert run(np.ones((5, 64), np.float32)) == pytest.approx(np.tile(65 * signs, (5, 1)))
    assert (run(np.zeros((1, 64), np.float32)) == signs).all()


def test_bert_agrees_with_transformers_and_has_an_identity_of_its_own(bert):
    plain, rounded = both("text_embeddings", bert)
    assert (embed_texts(TEXTS, plain) * embed_texts(TEXTS, rounded)).sum(axis=1).min() > 0.998
    assert rounded.identity == f"int8:{plain.identity}"


def test_dinov2_agrees_with_transformers(tmp_path):
    saved(tmp_path, "dinov2", image_size=70, patch_size=14)
    pytest.importorskip("transformers").BitImageProcessor(crop_size=42).save_pretrained(tmp_path)
    images = np.random.default_rng(0).integers(0, 256, (3, 50, 40), np.uint8)
    plain, rounded = (np.array(embed_images(images, model)) for model in both("image_embeddings", tmp_path))
    assert np.linalg.norm(plain - rounded) < 0.05 * np.linalg.norm(plain)
    assert (unit(plain) @ unit(rounded).T).argmax(axis=1).tolist() == [0, 1, 2]


def test_no_torch_is_loaded(bert):
    script = f"""
import sys
import newspaper_assets.enrichment.rows as rows
from typecase.home.settings import Models
rows.embed_texts(["rain"], rows.model_for("text_embeddings", Models(text_embeddings="int8:{bert}")))
assert not {{"torch", "transformers"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_what_cannot_run_in_integers_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "roberta", "hidden_act": "gelu"}')
    with pytest.raises(MachineFault, match=r"models\.text_embeddings.*bert here, and this is roberta"):
        embed_texts(TEXTS, model_for("text_embeddings", Models(text_embeddings=f"int8:{tmp_path}")))
    with pytest.raises(MachineFault, match=r"models\.bpb.*only for entities and embeddings"):
        model_for("bpb", Models(bpb=f"int8:{tmp_path}"))


@pytest.mark.parametrize("config", ['{"pooling_mode_max_tokens": true}', '{"pooling_mode": "max"}'])
def test_a_model_that_pools_in_another_way_is_refused(tmp_path, config):
    (tmp_path / "1_Pooling").mkdir()
    (tmp_path / "1_Pooling/config.json").write_text(config)
    with pytest.raises(MachineFault, match=r"models\.text_embeddings.*pooling is max"):
        embed_texts(["tide"], Model("pooled", "models.text_embeddings", "pooled", tmp_path, is_int8=True))
