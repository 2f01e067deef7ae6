import pytest

from tests.typecase.text.invented import invented_texts
from typecase.errors import MachineFault
from typecase.models import named_model, networks
from typecase.text.causal import causal_bits_per_byte

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TEXTS = [text[:30] for text in invented_texts(9, 12, seed=0)]


def tiny_model(folder):
    torch.manual_seed(0)
    transformers.ByT5Tokenizer().save_pretrained(folder)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=384, tie_word_embeddings=True, **sizes)
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    return named_model("bpb", str(folder), "models.bpb")


def with_memory_for(model, tokens):
    """Gives the list in which the size of each batch that is tried will be noted."""
    tried = []

    def allocate(_, inputs):
        tried.append(len(inputs[0]))
        if inputs[0].numel() > tokens:
            raise torch.OutOfMemoryError

    networks.load_network(model, "AutoModelForCausalLM").get_input_embeddings().register_forward_pre_hook(allocate)
    return tried


def test_a_batch_is_halved_until_it_fits_and_the_scores_are_the_same(tmp_path):
    model = tiny_model(tmp_path)
    whole = causal_bits_per_byte(TEXTS, model)
    tried = with_memory_for(model, tokens=70)
    assert causal_bits_per_byte(TEXTS, model) == pytest.approx(whole)
    assert tried == [9, 4, 2, 2, 2, 2, 1]


def test_one_text_that_does_not_fit_names_the_setting(tmp_path):
    model = tiny_model(tmp_path)
    with_memory_for(model, tokens=10)
    with pytest.raises(MachineFault, match=r"models\.bpb.*out of GPU memory"):
        causal_bits_per_byte(TEXTS, model)


def test_a_batch_keeps_to_its_budget_and_its_padding(tmp_path):
    sizes, batches = [10, 50, 48, 9, 49, 200], []

    def answer(chosen):
        batches.append([sizes[index] for index in chosen])
        return chosen

    assert networks.in_batches(tiny_model(tmp_path), sizes, 100, answer, padding=5) == list(range(6))
    assert batches == [[200], [50, 49], [48], [10, 9]]
