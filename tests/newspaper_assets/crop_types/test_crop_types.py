import csv
import json
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PIL import Image

from newspaper_assets.crop_types import labelling, retrain, rows, weights
from newspaper_assets.crop_types.answers import Answer, merged, type_named
from newspaper_assets.crop_types.image_features import image_features
from newspaper_assets.crop_types.runs import in_context, learn_runs
from newspaper_assets.crop_types.stored import StoredScan
from newspaper_assets.crop_types.tables import (
    ADVERT,
    CARTOON,
    CONTENT,
    CROP_TYPES,
    EMPTY,
    IMAGE_TYPES,
    MASTHEAD,
    PICTURE,
    SECTION_HEADING,
    TEXT_TYPES,
    TYPES,
)
from newspaper_assets.crop_types.weights import grow_forest
from newspaper_assets.crops import tables
from newspaper_assets.crops.yolo.library import yolo_class
from newspaper_assets.intake.records import Scan
from newspaper_assets.ocr.tables import BEST_TEXT
from newspaper_assets.reading_order.tables import READING_ORDER
from orchestration.app.demo.newspaper import true_pages
from tests.newspaper_assets.set_pages import demo_tables
from typecase.errors import BadSetting, MachineFault
from typecase.graph.tables import rows_of
from typecase.home import home_at
from typecase.home.settings import Enrichment, Limits, Models, Settings
from typecase.intake.locations import Location


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """The demo's back page, which no classifier was trained on."""
    true, path = true_pages()[1], tmp_path_factory.mktemp("scan") / "1.tif"
    Image.fromarray(true.ink).save(path)
    made = demo_tables(replace(true, frame=replace(true.frame, skew=0)))
    order, text = made[READING_ORDER.name], made[BEST_TEXT.name].select("crop", "text")
    crops = order.join(made[tables.CROPS.name], on="crop").join(text, on="crop").sort("position")
    return StoredScan(Scan("scan", "issue", str(path), image=Location(str(path))), crops, None)


def order_of(count):
    return pl.DataFrame({"crop": range(count), "position": range(count)}).cast(pl.Int32)


def by_text(texts, **settings):
    text = pl.DataFrame({"crop": range(len(texts)), "text": texts}, {"crop": pl.Int32, "text": pl.String})
    made = rows.text_types(Settings(**settings), None, text, order_of(len(texts)))
    return rows_of(TEXT_TYPES, "scan", made)


def by_look(page, **settings):
    crops, order = page.crops.drop("position").sort("crop"), page.crops.select("crop", "position")
    return rows_of(IMAGE_TYPES, "scan", rows.image_types(Settings(**settings), page.scan, crops, order))


def final(page, **settings):
    text = by_text(page.crops["text"], **settings).with_columns(page.crops["crop"])
    return rows_of(CROP_TYPES, "scan", rows.crop_types(Settings(), page.scan, text, by_look(page, **settings)))


@pytest.mark.parametrize(
    ("text", "image", "winner"),
    [
        ((CONTENT, 0.7), (ADVERT, 0.6), "text"),
        ((CONTENT, 0.6), (ADVERT, 0.7), "image"),
        ((CONTENT, 0.6), (ADVERT, 0.6), "text"),
        ((CONTENT, 0.9), (PICTURE, 0.51), "image"),
        ((CONTENT, 0.9), (PICTURE, 0.5), "text"),
        ((CONTENT, 0.9), (CARTOON, 0.8), "text"),
        ((CONTENT, 0.9), (EMPTY, 0.41), "image"),
        ((CONTENT, 0.9), (EMPTY, 0.4), "text"),
        ((CONTENT, 0.97), (EMPTY, 0.99), "text"),
        ((EMPTY, 1.0), (ADVERT, 0.2), "image"),
        ((EMPTY, 1.0), None, "text"),
        (None, (ADVERT, 0.2), "image"),
    ],
)
def test_two_answers_are_merged(text, image, winner):
    answers = {"text": text and Answer(*text), "image": image and Answer(*image)}
    assert merged(*answers.values()) == (answers[winner], winner)


def test_labels_are_understood_in_other_spellings():
    assert [type_named(name) for name in TYPES] == list(TYPES)
    spelt = ("masthead_nameplate_or_running_head", "2-PHOTOGRAPH/ILLUSTRATION", "SectionHeading", "ads", "not content")
    assert list(map(type_named, spelt)) == [MASTHEAD, PICTURE, SECTION_HEADING, ADVERT, None]


def test_the_shipped_text_classifier_types_a_page_and_calls_no_text_empty():
    page = {
        "THE ASHFORD MERCURY, FRIDAY, MAY 4, 1888. Vol. IX, No. 31": MASTHEAD,
        "# Bridge Falls Under Weight of Train": SECTION_HEADING,
        "The driver said that he had felt the girders give way, but it was too late to stop, and two of the "
        "carriages fell into the river before anyone on the bank could warn him.": CONTENT,
        " \n": EMPTY,
        "UMBRELLAS! A fine assortment, cheap for cash, at PEEL & CO.'S, 14 Bridge street. Call and see them.": ADVERT,
    }
    found = by_text(list(page))
    assert found["type"].to_list() == list(page.values())
    assert found["confidence"][3] == 1
    assert set(found["model"]) == {"shipped"}


def test_the_shipped_classifiers_find_the_parts_of_the_demo_page(page):
    types = page.crops.join(final(page).select("crop", "type"), on="crop", maintain_order="left")
    assert types["type"][0] == MASTHEAD
    by_shape = [types.filter(shape=shape)["type"].item() for shape in ("picture", "heading", "boxed")]
    assert by_shape == [PICTURE, SECTION_HEADING, ADVERT]
    assert set(types.filter(pl.col("text").str.len_chars() > 300, shape="text")["type"]) == {CONTENT}


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (400, 300)])
@pytest.mark.parametrize("shade", [0, 230])
def test_blank_pages_and_boxes_of_any_size_have_finite_features(size, shade):
    boxes = [(0, 0, size[1], size[0]), (0, 0, 1, 1), (size[1], size[0], size[1] + 9, size[0] + 9)]
    assert np.isfinite(image_features(np.full(size, shade, np.uint8), 1.5, boxes)).all()


def test_a_classifier_that_is_off_gives_nulls_and_the_other_decides(page):
    assert set(final(page, enrichment=Enrichment(image_types=False))["decided_by"]) == {"text"}
    assert set(final(page, enrichment=Enrichment(text_types=False))["decided_by"]) == {"image"}
    neither = final(page, enrichment=Enrichment(text_types=False, image_types=False))
    assert neither.null_count().row(0) == (0, 0, *[page.crops.height] * 3)


def test_a_page_with_no_image_is_not_called_empty_and_one_with_no_crops_has_no_rows(page):
    unseen = StoredScan(Scan("scan", "issue", "1.xml", xml=Location("1.xml")), page.crops, None)
    assert set(final(unseen)["decided_by"]) == {"text"}
    assert final(StoredScan(page.scan, page.crops.clear(), None)).is_empty()


def test_a_doubtful_crop_takes_after_its_neighbours_even_past_a_picture():
    runs = learn_runs([[MASTHEAD, *[CONTENT] * 30, PICTURE, CONTENT, *[ADVERT] * 30, PICTURE, ADVERT]] * 9)
    sure = dict(zip(TYPES, np.eye(len(TYPES)), strict=True))
    for around in (CONTENT, ADVERT):
        alone = np.array([sure[around], sure[PICTURE], (sure[CONTENT] + sure[ADVERT]) / 2])
        assert [TYPES[row.argmax()] for row in in_context(alone, runs)] == [around, PICTURE, around]


def test_the_stored_forest_votes_as_the_one_that_was_grown():
    from sklearn.ensemble import ExtraTreesClassifier

    features = np.random.default_rng(0).normal(size=(90, 5))
    is_empty = features[:60, 0] + features[:60, 1] > 0
    forest = grow_forest(features[:60], [EMPTY if each else ADVERT for each in is_empty], np.ones(60))
    grown = ExtraTreesClassifier(len(forest.roots), max_features=0.3, min_samples_leaf=2, random_state=0)
    expected = grown.fit(features[:60], is_empty).predict_proba(features[60:])[:, 1]
    votes = forest.votes[forest.leaves(features[60:])].mean(axis=1) / 255
    assert votes[:, TYPES.index(EMPTY)] == pytest.approx(expected, abs=0.005)


def test_at_least_1500_distinct_crops_of_open_pages_are_labelled():
    pages = json.loads(Path(weights.__file__).with_name("labels.json").read_bytes())
    labels = [
        (i, each) for i, p in enumerate(pages) if p["open"] for each in f"{p['segmenter']},{p['other']}".split(",")
    ]
    boxes = Counter((number, label[2:]) for number, label in labels if label)
    assert len(boxes) >= 1500
    assert max(boxes.values()) == 1


def model2vec_classifier(folder, labels):
    """`sale` scores the first label, and `said` the second."""
    from model2vec import StaticModel
    from model2vec.inference import StaticModelPipeline
    from model2vec.inference.mlp import Activation, Layer, MLPHead
    from tokenizers import Tokenizer, models, pre_tokenizers

    tokenizer = Tokenizer(models.WordLevel({"[UNK]": 0, "sale": 1, "said": 2}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    encoder = StaticModel(np.array([[0, 0], [1, 0], [0, 1]], np.float32), tokenizer)
    head = MLPHead(
        [Layer(2 * np.eye(2, dtype=np.float32), np.zeros(2, np.float32))], Activation.SOFTMAX, np.array(labels)
    )
    StaticModelPipeline(encoder, head).save_pretrained(str(folder))
    return Models(text_types=str(folder))


def test_a_model2vec_classifier_reads_the_flattened_text(tmp_path):
    found = by_text(
        ["# for sa-\nle", "he said", ""], models=model2vec_classifier(tmp_path, ["advertisement", "CONTENT"])
    )
    assert found["type"].to_list() == [ADVERT, CONTENT, EMPTY]
    assert found["confidence"].to_list() == pytest.approx([0.881, 0.881, 1], abs=0.001)
    assert found["model"][0] == str(tmp_path)


def test_a_model2vec_classifier_reads_past_512_tokens(tmp_path):
    models = model2vec_classifier(tmp_path, ["advertisement", "CONTENT"])
    assert by_text(["for sale " * 300 + "he said " * 2000], models=models)["type"].to_list() == [CONTENT]


def test_a_classifier_of_other_labels_is_refused(tmp_path):
    with pytest.raises(MachineFault, match=r"models\.text_types .* labels 'spam' are not crop types"):
        by_text(["sale"], models=model2vec_classifier(tmp_path, ["spam", "Content"]))


def test_a_yolo_classifier_types_every_crop_by_its_own_class_names(page, tmp_path):
    yolo_class()
    import torch
    from ultralytics.nn.tasks import ClassificationModel

    network = ClassificationModel("yolo26n-cls.yaml", nc=2, verbose=False)
    network.names = {0: "content", 1: "photograph_or_illustration"}
    last = network.model[-1].linear
    last.weight.data.zero_()
    last.bias.data = torch.tensor([0.0, 2.0])
    torch.save({"model": network, "train_args": {"task": "classify", "imgsz": 32}}, tmp_path / "best.pt")
    found = by_look(page, models=Models(image_types=str(tmp_path)))
    assert found["type"].to_list() == [PICTURE] * page.crops.height
    assert found["confidence"].to_list() == pytest.approx([0.881] * page.crops.height, abs=0.001)


def test_weights_of_the_wrong_kind_or_version_are_refused(page, tmp_path, monkeypatch):
    shutil.copy(weights.weights_file("text"), weights.weights_file("image", tmp_path))
    with pytest.raises(MachineFault, match=r"models\.image_types .* not a classifier of image"):
        by_look(page, models=Models(image_types=str(tmp_path)))
    shutil.copy(weights.weights_file("text"), tmp_path)
    monkeypatch.setattr(weights, "FEATURES_VERSION", 0)
    with pytest.raises(MachineFault, match="another version of Typecase"):
        by_text(["sale"], models=Models(text_types=str(tmp_path)))


@pytest.fixture
def teach(page, tmp_path, monkeypatch):
    """Trains from the text of a CSV, in a home that holds the page."""
    monkeypatch.setattr(retrain, "stored_scans", lambda home, only: [page])

    def run(text):
        (tmp_path / "labels.csv").write_text(text)
        labels, _ = labelling.read_labels(tmp_path / "labels.csv")
        return retrain.retrain(home_at(str(tmp_path)), Limits(), labels, tmp_path / "model")

    return run


def test_corrected_sheets_teach_the_classifiers_and_leave_the_rest_alone(page, teach, tmp_path, monkeypatch):
    before = final(page)
    monkeypatch.setattr(labelling, "held_items", lambda *_: [type("Item", (), {"key": "scan", "rows": 1})])
    monkeypatch.setattr(labelling, "stored_scans", lambda *_: [StoredScan(page.scan, page.crops, before)])
    listing, count = labelling.write_sheets(home_at(str(tmp_path)), Limits(), tmp_path / "sheets", 5)
    assert np.asarray(Image.open(tmp_path / "sheets/scan-1.png").convert("L")).std() > 20
    heading, *listed = csv.reader(listing.read_text().splitlines())
    assert [row[2] for row in listed] == before["type"].to_list()

    # This library counts a caption as part of its picture.
    expected = before["type"].to_list()
    expected[expected.index(PICTURE) + 1] = PICTURE
    corrected = [[row[0], row[1], name, row[3]] for row, name in zip(listed, expected, strict=True)]
    marks = teach("\n".join(map(";".join, [heading, *corrected])))
    assert (marks.labelled, marks.before, marks.after) == (count, count - 1, count)
    after = final(page, models=Models(text_types=str(tmp_path / "model"), image_types=str(tmp_path / "model")))
    assert after["type"].to_list() == expected
    with pytest.raises(BadSetting, match="may hold your corrections"):
        labelling.write_sheets(home_at(str(tmp_path)), Limits(), tmp_path / "sheets", 5)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("scan,0,Obituary,", "line 2: 'Obituary' is not a crop type"),
        ("scan,1.5,Content,", "line 2: .* a whole number"),
        (",1,Content,", "line 2: a label needs a `scan_id`"),
        ("scan,999,Content,", "line 2: scan has no crop 999"),
        ("other,0,Content,", "line 2: .* no crops of a scan 'other'"),
        ("scan,0,Content,1 2 3 4", "line 2: crop 0 was labelled at 1 2 3 4"),
        ("scan,0,Content,\nscan,0,Empty,", "line 3: this crop is already 'Content'"),
        ("scan,0,,", "has no labels"),
    ],
)
def test_a_bad_label_is_named_and_nothing_is_written(teach, tmp_path, lines, message):
    with pytest.raises(BadSetting, match=rf"labels\.csv.*{message}"):
        teach(f"scan_id,crop,type,box\n{lines}\n")
    assert not (tmp_path / "model").exists()
