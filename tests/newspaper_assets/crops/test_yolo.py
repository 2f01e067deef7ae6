import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from newspaper_assets.crops import rows as segment
from newspaper_assets.crops.tables import CROPS
from newspaper_assets.crops.yolo import detect
from newspaper_assets.crops.yolo.dataset import write_dataset
from newspaper_assets.crops.yolo.detect import find_crops
from newspaper_assets.crops.yolo.labels import labelled_pages
from newspaper_assets.crops.yolo.library import yolo_class
from newspaper_assets.crops.yolo.train import train_segmenter
from newspaper_assets.intake.records import Scan
from typecase.errors import BadInput, BadSetting, MachineFault
from typecase.graph.tables import rows_of
from typecase.home.settings import Models, Settings
from typecase.intake.locations import Location
from typecase.models import model_for, named_model

WIDTH, HEIGHT = 480, 640
WORDS = "the council met on Monday and voted a new bridge over the river at Ashford mill " * 3
# Trains in a process of its own, where ultralytics does not know that it is under test and any call out is stopped.
TRAINING = """
import os, sys
from pathlib import Path

def stop_calls_out(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "urllib.Request"):
        print("called out:", event, arguments, file=sys.stderr, flush=True)
        os._exit(9)

sys.addaudithook(stop_calls_out)
import numpy as np
from typecase.models import named_model
from newspaper_assets.crops.yolo import detect
from newspaper_assets.crops.yolo.train import train_segmenter
print(train_segmenter([Path("pages")], Path("the library's model"), epochs=24, image_size=96))
"""


def typeset(seed):
    """Two columns of two articles each."""
    chance = random.Random(seed)
    page = Image.new("L", (WIDTH, HEIGHT), 235)
    boxes = []
    for x0, x1 in ((20, 220), (260, 460)):
        cut = chance.randrange(220, 420, 10)
        for y0, y1 in ((20, cut - 20), (cut + 20, 620)):
            article = Image.new("L", (x1 - x0, y1 - y0), 235)
            for y in range(-2, y1 - y0, 10):
                ImageDraw.Draw(article).text((0, y), WORDS[chance.randrange(60) :][:50], 0, ImageFont.load_default(11))
            page.paste(article, (x0, y0))
            boxes.append((x0, y0, x1, y1))
    return page, boxes


def page_xml(boxes, image="", size=(WIDTH, HEIGHT)):
    regions = "".join(
        f'<TextRegion id="r{x0}-{y0}"><Coords points="{x0},{y0} {x1},{y0} {x1},{y1} {x0},{y1}"/></TextRegion>'
        for x0, y0, x1, y1 in boxes
    )
    rule = '<SeparatorRegion id="s"><Coords points="240,20 241,620"/></SeparatorRegion>'
    page = f'<Page imageFilename="{image}" imageWidth="{size[0]}" imageHeight="{size[1]}">{regions}{rule}</Page>'
    return f'<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">{page}</PcGts>'


def alto(boxes):
    blocks = "".join(
        f'<TextBlock HPOS="{4 * x0}" VPOS="{4 * y0}" WIDTH="{4 * (x1 - x0)}" HEIGHT="{4 * (y1 - y0)}"/>'
        for x0, y0, x1, y1 in boxes
    )
    unit = "<Description><MeasurementUnit>inch1200</MeasurementUnit></Description>"
    return f'<alto>{unit}<Layout><Page WIDTH="{4 * WIDTH}" HEIGHT="{4 * HEIGHT}">{blocks}</Page></Layout></alto>'


def coco(boxes, image="1.png"):
    notes = [{"image_id": 7, "category_id": 1, "bbox": [x0, y0, x1 - x0, y1 - y0]} for x0, y0, x1, y1 in boxes]
    notes.append({"image_id": 7, "category_id": 2, "bbox": [240, 20, 1, 600]})
    kinds = [{"id": 1, "name": "article"}, {"id": 2, "name": "Separator"}]
    images = [{"id": 7, "file_name": image, "width": WIDTH, "height": HEIGHT}]
    return json.dumps({"images": images, "annotations": notes, "categories": kinds})


def overlap(a, b):
    shared = max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
    return shared / (sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in (a, b)) - shared)


def crops_of(page, weights):
    return find_crops(np.asarray(page), model_for("crops", Models(crops=str(weights))))


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    pytest.importorskip("torch")
    folder = tmp_path_factory.mktemp("training")
    (folder / "pages").mkdir()
    (folder / "user").mkdir()
    for number in range(48):
        page, boxes = typeset(number)
        page.save(folder / f"pages/{number}.png")
        labels = (page_xml(boxes), alto(boxes), coco(boxes, f"{number}.png"))[number % 3]
        (folder / f"pages/{number}.{'json' if number % 3 == 2 else 'xml'}").write_text(labels)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST", "YOLO"))}
    environment |= {"XDG_CONFIG_HOME": str(folder / "user"), "ULTRALYTICS_API_KEY": "made-up"}
    ended = subprocess.run(
        [sys.executable, "-c", TRAINING], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr
    assert "on 4 held-out pages" in ended.stderr
    return folder / ended.stdout.strip()


def test_training_leaves_only_the_weights(weights):
    folder = weights.parents[1]
    assert {path.name for path in folder.iterdir()} == {"pages", "user", "the library's model"}
    assert [path.name for path in weights.parent.iterdir()] == ["best.pt"]
    assert not (folder / "user/Ultralytics").exists()


def test_a_briefly_trained_model_finds_the_articles_of_new_pages_at_their_full_size(weights):
    found = 0
    for seed in range(100, 105):
        page, boxes = typeset(seed)
        crops = crops_of(page.resize((3 * WIDTH, 3 * HEIGHT)), weights.parent)
        assert all(crop.confidence >= 0.6 and crop.shape == "text" for crop in crops)
        assert len(crops) <= len(boxes)
        found += sum(any(overlap([3 * edge for edge in box], crop.box) > 0.7 for crop in crops) for box in boxes)
    assert found >= 15


def test_yolo26_predicts_through_its_own_head(weights):
    model = named_model("crops", str(weights), "models.crops")
    detect.find_crops(np.asarray(typeset(100)[0]), model)
    assert detect._loaded(model)[0].predictor.model.end2end


def test_the_crops_step_uses_the_model_that_the_settings_name(weights, tmp_path):
    page, boxes = typeset(100)
    page.save(path := tmp_path / "page.png")
    scan = Scan("scan", "issue", str(path), image=Location(str(path)))
    rows = rows_of(CROPS, "scan", segment.crops(Settings(models=Models(crops=str(weights))), scan))
    assert set(rows["segmenter"]) == {str(weights)}
    assert all(any(overlap(box, found) > 0.6 for box in boxes) for found in rows.select("x0", "y0", "x1", "y1").rows())


def test_the_names_of_a_models_classes_give_the_shapes(weights, tmp_path):
    network = yolo_class()(shutil.copy(weights, tmp_path))
    network.model.names = {0: "Photograph"}
    network.save(tmp_path / "pictures.pt")
    assert {crop.shape for crop in crops_of(typeset(100)[0], tmp_path / "pictures.pt")} == {"picture"}


def test_training_goes_on_from_given_weights(weights, tmp_path, capsys):
    sources = [weights.parents[1] / "pages/0.xml"]
    out = train_segmenter(sources, tmp_path / "more.pt", epochs=1, image_size=96, base=str(weights))
    assert out == tmp_path / "more.pt"
    assert "on the training pages" in capsys.readouterr().err
    assert crops_of(typeset(100)[0], out)


def test_a_damaged_image_is_still_bad_input_once_ultralytics_is_loaded(tmp_path):
    pytest.importorskip("torch")
    yolo_class()
    (tmp_path / "1.png").write_text("Not found")
    (tmp_path / "1.xml").write_text(page_xml(BOXES))
    with pytest.raises(BadInput, match=r"1\.png: it is cut short"):
        train_segmenter([tmp_path], tmp_path / "out")


class Runs:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_weights_that_cannot_be_used_are_a_fault_of_the_machine(tmp_path):
    torch = pytest.importorskip("torch")
    page = typeset(0)[0]
    with pytest.raises(MachineFault, match=r"models\.crops .* no \.pt file"):
        crops_of(page, tmp_path)
    (tmp_path / "cut.pt").write_bytes(b"PK\3\4")
    torch.save({"model": Runs(tmp_path / "ran")}, tmp_path / "code.pt")
    yolo_class()("yolo26n-cls.yaml").save(tmp_path / "classifier.pt")
    for name, cause in (("", "several"), ("cut.pt", "cannot be"), ("code.pt", "cannot be"), ("classifier.pt", "task")):
        with pytest.raises(MachineFault, match=rf"models\.crops .*{cause}"):
            crops_of(page, tmp_path / name)
    assert not (tmp_path / "ran").exists()


BOXES = [(48, 64, 240, 320), (240, 320, 500, 640)]


@pytest.mark.parametrize(
    ("name", "labels", "image"),
    [
        ("1.xml", page_xml(BOXES, "2.png"), "1.tif"),
        ("page/a.xml", page_xml(BOXES, "C:\\scans\\1.tif"), "1.jpg"),
        ("1.alto.xml", alto(BOXES), "1.jp2"),
        ("annotations/train.json", coco(BOXES, "train/1.png"), "images/train/1.png"),
    ],
    ids=["renamed", "named inside", "ALTO", "COCO"],
)
def test_every_format_gives_the_same_boxes_on_an_image_of_any_scale(tmp_path, name, labels, image):
    for path in (name, image):
        (tmp_path / "in" / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / "in" / name).write_text(labels)
    (tmp_path / "in/mets.xml").write_text("<mets/>")
    Image.new("L", (100, 100)).save(tmp_path / "in/2.png")
    Image.new("L", (WIDTH // 2, HEIGHT // 2)).save(tmp_path / "in" / image)
    write_dataset(labelled_pages([tmp_path / "in", tmp_path / "in" / name]), tmp_path / "out", 64)
    (written,) = (tmp_path / "out").rglob("*.txt")
    assert np.loadtxt(written).tolist() == [[0, 0.3, 0.3, 0.4, 0.4], [0, 0.75, 0.75, 0.5, 0.5]]


@pytest.mark.parametrize(
    ("name", "labels", "cause"),
    [
        ("2.xml", page_xml(BOXES, "lost.tif"), r"lost\.tif, is not found"),
        ("1.xml", page_xml(BOXES)[:-30], "cut short"),
        ("1.xml", page_xml([]), "no page has a box"),
        ("1.xml", page_xml(BOXES, size=(640, 480)), "not the shape"),
        ("1.xml", page_xml([(900, 0, 950, 50)]), "outside a page"),
        ("1.xml", "<mets/>", "no PAGE-XML, ALTO or COCO"),
        ("1.json", coco(BOXES)[:-9], "not valid JSON"),
        ("1.json", coco(BOXES).replace("bbox", "box"), "a bbox of four numbers"),
        ("1.json", coco(BOXES).replace('"id": 7', '"id": 8'), "does not list"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_labels_are_named_with_their_cause(tmp_path, name, labels, cause):
    Image.new("L", (WIDTH, HEIGHT)).save(tmp_path / "1.png")
    (tmp_path / name).write_text(labels)
    with pytest.raises(BadInput, match=rf"{name}: .*{cause}"):
        train_segmenter([tmp_path / name], tmp_path / "out")


@pytest.mark.parametrize(
    ("out", "options", "cause"),
    [
        ("out", {"epochs": 0}, "at least 1 epoch"),
        ("out", {"image_size": 100}, "multiple of 32"),
        ("out", {"base": "yolo26n.pt"}, "no such file"),
        ("1.png/model.pt", {}, "cannot be written"),
    ],
)
def test_wrong_options_are_refused_before_training(tmp_path, out, options, cause):
    Image.new("L", (WIDTH, HEIGHT)).save(tmp_path / "1.png")
    (tmp_path / "1.xml").write_text(page_xml(BOXES))
    with pytest.raises(BadSetting, match=cause):
        train_segmenter([tmp_path], tmp_path / out, **options)
