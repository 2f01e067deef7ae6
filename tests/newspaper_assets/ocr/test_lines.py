"""Lines are measured on a drawn page, which Tesseract and RapidOCR really read."""

import textwrap

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from newspaper_assets.crops.records import Crop, crop_columns
from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.records import Scan
from newspaper_assets.ocr.display_type import DisplayLine, read_display_lines
from newspaper_assets.ocr.first_reading import tesseract_ocr
from newspaper_assets.ocr.lines import _Line, _Print, lines
from newspaper_assets.ocr.tables import LINES, TESSERACT_OCR
from typecase.graph.tables import rows_of
from typecase.home.settings import Settings
from typecase.images.straight import Frame
from typecase.intake.locations import Location

TEXT = "The river rose eleven feet in the night and swept the lower meadows, where the miller lost all his hay. " * 3


def test_size_weight_and_rules_are_measured(tmp_path):
    draw = ImageDraw.Draw(page := Image.new("L", (900, 1100), 255))
    body = textwrap.wrap(TEXT, 48)
    for top in (40, 600):
        for number, line in enumerate(body):
            draw.text((60, top + 40 * number), line, font=ImageFont.load_default(30))
    draw.line((250, 450, 550, 450), width=3)
    draw.text((150, 490), "GREAT FLOOD", font=ImageFont.load_default(70), stroke_width=2)
    page.save(path := tmp_path / "page.png")
    scan = Scan("scan", "issue", str(path), image=Location(str(path)), language="eng")
    crops = rows_of(CROPS, "scan", crop_columns([Crop((50, 30, 850, 1000))], Frame(900, 1100), "rules"))
    first = rows_of(TESSERACT_OCR, "scan", tesseract_ocr(Settings(), scan, crops))
    found = rows_of(LINES, "scan", lines(Settings(), scan, crops, first)).filter(is_ornament=False)
    head, plain = found.filter(text="GREAT FLOOD").row(0, named=True), found.filter(text=body[1]).row(0, named=True)
    assert 2 < head["size"] / plain["size"] < 3
    assert head["weight"] > 2 * plain["weight"]
    assert 280 < head["rule_width"] < 320
    assert found["rules"].sum() == 1

    path.unlink()
    without_image = rows_of(LINES, "scan", lines(Settings(), scan, crops, first))
    assert set(found["text"]) <= set(without_image["text"])
    assert without_image["weight"].null_count() == without_image.height


def test_a_condensed_headline_is_widened_and_read():
    ImageDraw.Draw(wide := Image.new("L", (1500, 140), 255)).text(
        (20, 10), "CRISIS IS REACHED", font=ImageFont.load_default(110)
    )
    scan, frame = np.asarray(wide.resize((520, 140))), Frame(520, 140)
    head = DisplayLine(frame, (5, 35, 370, 120), "RIS IS REACHED", 80, 6, 0.3)
    assert read_display_lines(scan, [head, DisplayLine(frame, (0, 0, 9, 9), TEXT, 12, 2, 1)]) == {
        0: "CRISIS IS REACHED"
    }


@pytest.mark.parametrize(("text", "is_ornament"), [("——ontinued on Second Page.)", False), ("—— eee ———— oeee", True)])
def test_a_line_of_words_is_no_ornament_though_a_rule_runs_through_it(text, is_ornament):
    ImageDraw.Draw(page := Image.new("L", (900, 400), 255)).line((100, 200, 700, 200), width=2)
    line = _Line(0, 0, text, (100, 185, 700, 215), 0.6, 20, 0.6)
    _Print(np.asarray(page), 1).measure([line], (50, 100, 850, 300))
    assert line.is_ornament == is_ornament
