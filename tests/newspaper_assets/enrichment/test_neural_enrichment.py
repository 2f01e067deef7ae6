"""Entities, subjects and embeddings, with the real models of the `cpu` profile."""

import numpy as np
import pytest

from newspaper_assets.enrichment import rows, tables
from newspaper_assets.enrichment.subjects import Subject, scores_by_inference
from tests.newspaper_assets.enrichment.test_enrichment import GERMAN, page, saved
from tests.newspaper_assets.set_pages import SCAN
from typecase.errors import MachineFault
from typecase.graph.tables import rows_of
from typecase.home.settings import Models, Settings
from typecase.images.embedding import embed_images
from typecase.models import model_for, named_model
from typecase.models.networks import load_network, load_processor
from typecase.text.embedding import embed_texts
from typecase.text.entities import find_mentions, near_capitals

torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")

RAIN = "The rain fell all day, and the water rose in the fields. "
TRIAL = "The thief was arrested by the police, tried before the judge, and sent to prison for the robbery."
MARKET = "Wheat and flour were firm on the exchange, and prices of cotton rose two cents with large sales."


def made(table, function, *inputs, settings=None):
    return rows_of(table, "scan", function(settings or Settings(), SCAN, *inputs))


def test_a_long_crop_is_read_to_its_end_and_german_gets_null():
    story = f"MR. JOHN HALE IN BOSTON.\n\n{RAIN * 40}Then J. H. O’Brien met John Hale at the Bank of England."
    text, first, _ = page(story, GERMAN.replace("Fuhrmann", "Hans Meier"), "It rained.")
    found = made(tables.ENTITIES, rows.entities, text, first, made(tables.LANGUAGES, rows.languages, text, first))
    english, german, nameless = found["entities"].to_list()
    assert [
        (entity["type"], [text["text"][0][each["start"] : each["stop"]] for each in entity["mentions"]])
        for entity in english
    ] == [
        ("PER", ["JOHN HALE", "John Hale"]),
        ("LOC", ["BOSTON"]),
        ("PER", ["J. H. O’Brien"]),
        ("ORG", ["Bank of England"]),
    ]
    assert english[1]["mentions"][0]["boxes"] == [[40, 0, 49, 9]]
    assert (german, nameless, found["model"][1]) == (None, [], None)


def test_a_model_for_another_task_is_refused():
    with pytest.raises(MachineFault, match=r"models\.entities.*another task"):
        find_mentions([TRIAL], model_for("entities", Models(entities=model_for("text_embeddings", Models()).name)))


def test_only_words_near_a_likely_name_are_read_and_none_moves():
    text = "It was late when the mayor of Boston came home in the rain.\nThe end came soon 東京"
    read = near_capitals(text)
    assert read.split() == ["mayor", "of", "Boston", "came", "home", "came", "soon", "東京"]
    assert (len(read), read.index("Boston")) == (len(text), text.index("Boston"))


def test_a_vector_does_not_depend_on_the_other_texts():
    model = model_for("text_embeddings", Models())
    assert (embed_texts([MARKET, TRIAL, RAIN], model)[1] == embed_texts([TRIAL], model)[0]).all()


def test_the_end_of_a_long_text_counts_in_its_vector():
    model = model_for("text_embeddings", Models())
    rain, trial, both = embed_texts([RAIN * 9, TRIAL, RAIN * 9 + TRIAL * 6], model)
    assert both @ trial > rain @ trial + 0.3 and both @ rain > 0.5
    assert embed_texts([TRIAL], model)[0] @ trial > 0.9999
    assert np.linalg.norm(both) == pytest.approx(1)


def test_subjects_are_fully_ranked_with_or_without_stored_embeddings(tmp_path):
    text = page(TRIAL, MARKET, "")[0]
    vectors = made(tables.TEXT_EMBEDDINGS, rows.text_embeddings, text)
    assert vectors["embedding"].list.len().to_list() == [384, 384, None]
    ranked = made(tables.SUBJECTS, rows.subjects, text, vectors)
    assert ranked["subjects"].list.first().to_list() == [
        "Crime, Law Enforcement & Courts",
        "Business, Finance & Market Reports",
        None,
    ]
    assert ranked["subjects"].list.n_unique().to_list() == [12, 12, 0]
    assert ranked["scores"].list.sum().to_list() == pytest.approx([1, 1, 0])
    assert ranked["scores"].equals(ranked["scores"].list.sort(descending=True))

    own = Settings(enrichment={"text_embeddings": False, "subjects_file": saved(tmp_path / "a.txt", "Trade\nCrime")})
    vectors = made(tables.TEXT_EMBEDDINGS, rows.text_embeddings, text, settings=own)
    ranked = made(tables.SUBJECTS, rows.subjects, text, vectors, settings=own)
    assert ranked["subjects"].to_list() == [["Crime", "Trade"], ["Trade", "Crime"], []]


def test_an_nli_model_scores_each_subject_by_its_entailment(tmp_path):
    """A tiny network of the published architecture, beside its own logits."""
    torch.manual_seed(0)
    tokenizer = load_processor(model_for("entities", Models()))
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes["classifier_pooling"] = "mean"
    marks = dict.fromkeys((f"{name}_token_id" for name in ("pad", "bos", "eos", "cls", "sep")), 0)
    labels = {"id2label": {0: "entailment", 1: "not_entailment"}, "label2id": {"entailment": 0, "not_entailment": 1}}
    config = transformers.ModernBertConfig(len(tokenizer), initializer_range=1.0, **sizes, **marks, **labels)
    transformers.ModernBertForSequenceClassification(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    model, subjects = named_model("subjects", str(tmp_path), "models.subjects"), ("crime", "trade", "rain")
    scores = scores_by_inference([TRIAL, RAIN * 99], tuple(Subject(label, ()) for label in subjects), model)
    pairs = tokenizer([TRIAL] * 3, [f"This text is about {label}." for label in subjects], return_tensors="pt")
    logits = load_network(model, "AutoModelForSequenceClassification")(pairs["input_ids"]).logits
    assert scores[0] == pytest.approx(logits[:, 0].softmax(0).tolist(), abs=1e-4)
    assert np.ptp(scores[0]) > 0.01 and scores[1].sum() == pytest.approx(1)


def test_the_ends_of_a_tall_crop_are_in_view():
    blank = np.full((3000, 300), 255, np.uint8)
    headed = blank.copy()
    headed[20:150, 30:270] = 0
    plain, marked, again = np.array(embed_images([blank, headed, blank], model_for("image_embeddings", Models())))
    assert plain.shape == (384,) and again == pytest.approx(plain, abs=1e-3)
    assert np.linalg.norm(marked - plain) > 0.3 * np.linalg.norm(plain)


def taught_tagger(folder, text, names):
    """A tiny token classifier that has learnt one text by heart. `names` gives each word's label."""
    torch.manual_seed(0)
    tokenizer, labels = load_processor(model_for("entities", Models())), ["O", *sorted(set(names.values()))]
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(tokenizer), id2label=dict(enumerate(labels)), **sizes)
    network, encoded = transformers.BertForTokenClassification(config).eval(), tokenizer(text, return_tensors="pt")
    words = ["" if word is None else text[slice(*encoded.word_to_chars(word))] for word in encoded.word_ids()]
    true = torch.tensor([[labels.index(names.get(word, "O")) for word in words]])
    optimiser = torch.optim.Adam(network.parameters(), 0.02)
    with torch.enable_grad():
        for _ in range(80):
            optimiser.zero_grad()
            network(**encoded, labels=true).loss.backward()
            optimiser.step()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def test_french_and_german_names_come_from_the_models_that_the_setting_names(tmp_path):
    german = GERMAN.replace("der Fuhrmann", "Jürg Müller aus Zürich")
    french = (
        "Le bac a été arrêté lundi par la crue, et Émile Lefèvre a dû attendre avec ses chevaux sur la rive de Genève "
        "jusqu'à ce que les eaux aient baissé. Personne n'a été blessé, et le bateau est en bon état."
    )
    deu = taught_tagger(tmp_path / "deu", german, {"Jürg": "B-PER", "Müller": "I-PER", "Zürich": "B-LOC"})
    fra = taught_tagger(tmp_path / "fra", french, {"Émile": "B-pers", "Lefèvre": "I-pers", "Genève": "B-loc"})
    settings = Settings(models={"entities": f"deu={deu}, fra={fra}"})
    text, first, _ = page(german, french, "John Hale came home.")
    languages = made(tables.LANGUAGES, rows.languages, text, first)
    found = made(tables.ENTITIES, rows.entities, text, first, languages, settings=settings)
    assert [[(entity["type"], entity["text"]) for entity in own] for own in found["entities"].to_list()] == [
        [("PER", "Jürg Müller"), ("LOC", "Zürich")],
        [("PER", "Émile Lefèvre"), ("LOC", "Genève")],
        [("PER", "John Hale")],
    ]
    assert found["model"].n_unique() == 3
