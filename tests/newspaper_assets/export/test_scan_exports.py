import io
import json

import numpy as np
import polars as pl
import pytest
from lxml import etree
from PIL import Image

from newspaper_assets.crops.records import Crop
from newspaper_assets.export.alto import as_alto
from newspaper_assets.export.files import as_jsonl, as_text
from newspaper_assets.export.overlay import small_overlay
from newspaper_assets.export.stored_scans import ReadPage
from newspaper_assets.intake.records import Facts
from orchestration.app.demo.newspaper import true_pages, write_newspaper
from tests.newspaper_assets.set_pages import SCAN, delivered_tables, demo_tables, stated_tables
from typecase.formats.detect import read_document
from typecase.home.settings import Limits
from typecase.images.straight import Frame

FRAME = Frame(1260, 1640)


def page_of(made):
    scan = {
        "scan_id": "scan",
        "issue_id": "issue",
        "source": "/a&b/<1>.tif",
        "image": None,
        "page": 0,
        "page_number": "1",
    }
    scans = pl.DataFrame([scan | {"width": FRAME.width, "height": FRAME.height}])
    return ReadPage(SCAN, Facts(title="Courier", date="1871-05-06"), Limits(), made | {"newspaper_scans": scans})


def one_crop(text, second=()):
    return stated_tables([Crop((100, 100, 500, 900))], [text], FRAME, second)


def read_back(made):
    return delivered_tables(as_alto(page_of(made)), FRAME.width, FRAME.height)


def crops_by_article(made):
    return made["newspaper_articles"]["crops"].explode().unique(maintain_order=True).to_list()


@pytest.fixture(scope="module", params=[0, 1])
def demo(request):
    return demo_tables(true_pages()[request.param])


def test_the_demo_pages_are_the_same_every_time(tmp_path):
    first, second = ([path.read_bytes() for path in write_newspaper(tmp_path / name)] for name in "ab")
    assert first == second
    assert [Image.open(io.BytesIO(page)).size for page in first] == [(FRAME.width, FRAME.height)] * 2


def test_alto_is_read_back_unchanged_as_delivered_ocr(demo):
    back, order = read_back(demo), crops_by_article(demo)
    kept = {
        "newspaper_crops": ("x0", "y0", "x1", "y1", "shape", "headed"),
        "newspaper_tesseract_ocr": ("text", "words", "fraktur"),
        "newspaper_text": ("text",),
    }
    for table, columns in kept.items():
        assert back[table].select(columns).rows() == demo[table][order].select(columns).rows()
    again, first = (made["newspaper_reading_order"].sort("position")["crop"].to_list() for made in (back, demo))
    assert [order[crop] for crop in again] == first


def test_alto_is_read_back_unchanged_as_a_book(demo):
    (page,) = read_document(as_alto(page_of(demo)), "alto").pages
    assert page.text == "\n\n".join(filter(None, demo["newspaper_tesseract_ocr"]["text"][crops_by_article(demo)]))


def test_alto_orders_its_blocks_by_article_with_ids_that_resolve(demo):
    root = etree.fromstring(as_alto(page_of(demo)))
    assert root.tag == "{http://www.loc.gov/standards/alto/ns-v4#}alto"
    groups = root.find("{*}ReadingOrder/{*}OrderedGroup")
    expected = [[f"crop{crop}" for crop in crops] for crops in demo["newspaper_articles"]["crops"]]
    assert [[ref.get("REF") for ref in group] for group in groups] == expected
    ids = root.xpath("//@ID")
    assert len(set(ids)) == len(ids)
    assert set(root.xpath("//@REF | //@TAGREFS | //@STYLEREFS")) <= set(ids)


def test_a_shared_crop_is_written_once_and_each_article_has_its_own_lines():
    first, second = "The mill was sold on Monday.", "Barley rose by a shilling."
    printed = f"The mill was sold\non Monday.\n\n{second}"
    made = stated_tables([Crop((100, 100, 500, 900)), Crop((100, 950, 500, 990))], [printed, "Oats fell."], FRAME)

    def part(crop, first_line, start, stop):
        return {"crop": crop, "first_line": first_line, "start": start, "stop": stop, "box": [1, first_line, 5, 9]}

    cut, end = (text := made["newspaper_text"]["text"][0]).index(second), len(text)
    articles = [
        {"article": 0, "crops": [0], "parts": [part(0, 0, 0, cut)], "story_id": "scan_a0"},
        {"article": 1, "crops": [0, 1], "parts": [part(0, 2, cut, end), part(1, 0, 0, 10)], "story_id": "front_a4"},
    ]
    made["newspaper_articles"] = pl.DataFrame(articles, made["newspaper_articles"].schema)
    root = etree.fromstring(as_alto(page_of(made)))
    groups = [[ref.get("REF") for ref in group] for group in root.find("{*}ReadingOrder/{*}OrderedGroup")]
    assert groups == [["crop0_0_0", "crop0_0_1"], ["crop0_1_0", "crop1"]]
    assert len(set(ids := root.xpath("//@ID"))) == len(ids)
    assert set(root.xpath("//@REF")) <= set(ids)
    assert read_back(made)["newspaper_tesseract_ocr"]["text"].to_list() == [printed, "Oats fell."]
    rows = [json.loads(line) for line in as_jsonl(page_of(made)).splitlines()]
    assert [[crop["text"] for crop in row["crops"]] for row in rows] == [[first], [second, "Oats fell."]]
    assert (rows[1]["story_id"], rows[1]["crops"][0]["box"]) == ("front_a4", [1, 2, 5, 9])


def test_alto_names_the_whole_of_a_broken_word():
    root = etree.fromstring(as_alto(page_of(one_crop("the har-\nbour"))))
    strings = [(string.get("CONTENT"), string.get("SUBS_CONTENT")) for string in root.iter("{*}String", "{*}HYP")]
    assert strings == [("the", None), ("har", "harbour"), ("-", None), ("bour", "harbour")]


def test_markup_in_the_text_stays_text():
    back = read_back(one_crop('<b>&amp; "x" ]]> a\x01b'))
    assert back["newspaper_tesseract_ocr"]["text"].item() == '<b>&amp; "x" ]]> a\ufffdb'


@pytest.mark.parametrize(
    ("second", "status", "written"),
    [("The mill\nwheel", "ok", "The"), ("The mill wheel", "ok", "Tbe"), ("The mill\nwheel", "loop", "Tbe")],
)
def test_alto_holds_a_second_reading_that_keeps_the_printed_lines(second, status, written):
    made = one_crop("Tbe mill\nwheel", [{"crop": 0, "text": second, "engine": "a/vision-model", "status": status}])
    word = read_back(made)["newspaper_tesseract_ocr"]["words"][0][0]
    assert (word["text"], word["x0"], word["x1"]) == (written, 100, 109)
    assert word["confidence"] == (0.5 if written == "Tbe" else None)


def test_alto_holds_a_second_reading_that_dropped_a_line_of_specks():
    second = {"crop": 0, "text": "The mill\nwheel", "engine": "rapidocr", "status": "ok"}
    made = one_crop("i ,\nTbe mill\n; l\nwheel", [second])
    before, after = (each["newspaper_tesseract_ocr"]["words"][0].to_list() for each in (made, read_back(made)))
    assert [word["text"] for word in after] == ["The", "mill", "wheel"]
    assert [word["y0"] for word in after] == [word["y0"] for word in before if word["line"] in (1, 3)]


def test_rules_and_fraktur_survive_alto():
    made = stated_tables([Crop((100, 100, 500, 900), rule_above=(100, 80, 500, 83))], ["Haus"], FRAME)
    made["newspaper_tesseract_ocr"] = made["newspaper_tesseract_ocr"].with_columns(fraktur=True)
    back = read_back(made)
    assert back["newspaper_crops"]["rule_above"].to_list() == [[100, 80, 500, 83]]
    assert back["newspaper_tesseract_ocr"]["fraktur"].item()


def test_a_blank_page_is_exported_as_one():
    blank = stated_tables([], [], FRAME)
    assert as_text(page_of(blank)) == as_jsonl(page_of(blank)) == b""
    assert read_back(blank)["newspaper_crops"].is_empty()


def test_text_and_json_lines_hold_every_article(demo):
    texts = demo["newspaper_articles"]["text"].to_list()
    assert as_text(page_of(demo)).decode().removesuffix("\n").split("\n\n\n") == texts
    rows = [json.loads(line) for line in as_jsonl(page_of(demo)).splitlines()]
    assert [(row["title"], row["date"], row["text"]) for row in rows] == [("Courier", "1871-05-06", t) for t in texts]
    boxes = [tuple(crop["box"]) for row in rows for crop in row["crops"]]
    assert boxes == demo["newspaper_crops"][crops_by_article(demo)].select("x0", "y0", "x1", "y1").rows()


def test_an_overlay_is_small_and_follows_the_tilt_of_a_crop():
    frame = Frame(1800, 1800, 10)
    made = stated_tables([Crop((400, 400, 1400, 1400))], [""], frame)
    jpeg = small_overlay(np.full((1800, 1800), 255, np.uint8), made["newspaper_crops"], made["newspaper_reading_order"])
    image = Image.open(io.BytesIO(jpeg))
    assert (image.format, image.size) == ("JPEG", (900, 900))
    x, y = frame.corners((400, 400, 1400, 1400))[1:3].mean(axis=0) / 2
    assert min(image.getpixel((round(x) + step, round(y)))[0] for step in (-1, 0, 1)) < 150
    x0, y0, _, _ = frame.to_original((400, 400, 1400, 1400))
    assert min(image.getpixel((x0 // 2, y0 // 2))) > 240
