import re

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from newspaper_assets.crops.tables import CROPS
from newspaper_assets.intake.records import Scan
from newspaper_assets.ocr.readings import FirstWord
from newspaper_assets.ocr.second_reading import engine_identity, neural_ocr
from newspaper_assets.ocr.tables import NEURAL_OCR, TESSERACT_OCR
from newspaper_assets.ocr.word_choice import mended
from typecase.errors import BadInput
from typecase.graph.tables import rows_of
from typecase.home.settings import Ocr, Settings
from typecase.images.straight import Frame
from typecase.intake.locations import Location
from typecase.ocr.rapid import Letter

FONT = ImageFont.load_default(26)
SIZE = (1400, 700)


def marked_words(line):
    """`the|tbe@0.3` is printed `the`, and was read as `tbe` with a confidence of 0.3."""
    for printed, read, confidence in re.findall(r"(?=\S)([^\s|]*)(?:\|(\S+)@(\S+))?", line):
        yield printed, read or printed, float(confidence or 0.96)


@pytest.fixture
def reread(tmp_path):
    def run(text, skew=0.0, fraktur=False, engine="tesseract", saved=True, **ocr):
        page, frame, words = Image.new("L", SIZE, 225), Frame(*SIZE, skew), []
        for number, line in enumerate(filter(None, text.split("\n"))):
            x, y = 100, 100 + 32 * number
            for printed, read, confidence in marked_words(line):
                ImageDraw.Draw(page).text((x, y), printed, 40, FONT)
                width = round(FONT.getlength(printed or read))
                words.append(FirstWord(read, number, *frame.to_original((x, y + 5, x + width, y + 30)), confidence))
                x += width + 10
        if saved:
            page.rotate(-skew, Image.Resampling.BICUBIC, fillcolor=225).save(tmp_path / "page.png")
        first = "\n".join(" ".join(read for _, read, _ in marked_words(line)) for line in text.split("\n"))
        row = {"crop": 4, "text": first, "words": [word._asdict() for word in words]}
        tesseract = pl.DataFrame([row | {"fraktur": fraktur, "engine": engine}], TESSERACT_OCR.schema)
        crops = pl.DataFrame([{"crop": 4, "straight_box": [0, 0, *SIZE], "skew": skew}], CROPS.schema)
        scan = Scan("scan", "issue", "page.png", image=Location(str(tmp_path / "page.png")))
        rows = rows_of(NEURAL_OCR, "scan", neural_ocr(Settings(ocr=Ocr(**ocr)), scan, crops, tesseract))
        return rows.select("text", "status").rows()

    return run


@pytest.mark.parametrize("skew", [0, 4, -2.5])
def test_unsure_words_are_mended_in_place_on_a_page_of_any_skew(reread, skew):
    text = "The steamer|stcamcr@0.4 left the harbour on Monday|Mouday@0.6\nat noon.\n\nHer cargo|eargo@0.2 is lost."
    true = "The steamer left the harbour on Monday\nat noon.\n\nHer cargo is lost."
    assert reread(text, skew) == [(true, "ok")]


def test_words_far_from_any_doubt_are_not_read_again(reread):
    assert reread("The|Tbe@0.95 ferry left the quay|qnay@0.5") == [("Tbe ferry left the quay", "ok")]


def test_a_word_that_is_sure_elsewhere_on_the_page_is_reread_only_in_deep_doubt(reread):
    assert reread("The ferry left\nNo ferry|ferry@0.7 came") == []
    assert reread("The ferry left\nNo merry|ferry@0.3 came") == [("The ferry left\nNo merry came", "ok")]


def test_a_reading_that_changes_nothing_is_not_used(reread):
    assert reread("The ferry|ferry@0.5 left") == [(None, "not_better")]


def test_specks_go_and_leave_no_paragraph_break(reread):
    assert reread("The ferry left |ae@0.2\n|ii@0.1 |ee@0.3\nat noon") == [("The ferry left\nat noon", "ok")]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("The ferry left", {}),
        ("The ferry |;@0.1", {}),
        ("", {}),
        ("Die|Dic@0.2 Zeitung", {"fraktur": True}),
        ("The|Tbe@0.2 ferry", {"engine": "delivered"}),
        ("|Правда@0.2 |газета@0.3", {}),
        ("|người@0.2 |Việt@0.3", {}),
        ("The|Tbe@0.6 ferry", {"unsure_below": 0.5}),
        ("The|Tbe@0.2 ferry", {"reread_lines": 0}),
    ],
)
def test_the_scan_is_not_opened_when_nothing_is_to_be_reread(reread, text, options):
    assert reread(text, saved=False, **options) == []


def test_a_scan_that_has_gone_is_bad_input(reread):
    with pytest.raises(BadInput, match=r"page\.png"):
        reread("The|Tbe@0.2 ferry", saved=False)


def test_a_hopeless_page_costs_only_its_allowance_which_goes_to_the_least_sure(reread):
    lines = [f"the harbour|barbour@{0.8 - number / 20} master" for number in range(12)]
    ((text, _),) = reread("\n".join(lines), reread_lines=3)
    was_mended = ["harbour" in line for line in text.split("\n")]
    assert was_mended == sorted(was_mended)
    assert 3 <= sum(was_mended) <= 5
    assert engine_identity(Settings(ocr=Ocr(reread_lines=3))) != engine_identity(Settings())


def mend(first, second, confidence, vocabulary=()):
    words = [FirstWord(word, 0, 0, 0, 0, 0, 0.5) for word in first.split()]
    return mended(words, [Letter(letter, confidence) for letter in second], vocabulary)


@pytest.mark.parametrize(
    ("first", "second", "confidence", "vocabulary", "expected"),
    [
        ("of tbe mill", "ofthemill", 0.9, (), ["of", "the", "mill"]),
        ("ofthe mill", "of the mill", 0.9, (), ["of the", "mill"]),
        ("tbe mill", "the mill", 0.45, (), ["tbe", "mill"]),
        ("tbe mill", "the mill", 0.45, {"the"}, ["the", "mill"]),
        ("only, sir", "oaly, sir", 0.7, {"only"}, ["only,", "sir"]),
        ("“Tbe end—it’s", "\"The end-it's", 0.9, (), ["“The", "end—it’s"]),
        ("at 4⅞ cents", "at 47 cents", 0.99, (), ["at", "4⅞", "cents"]),
    ],
)
def test_each_word_takes_the_likelier_reading(first, second, confidence, vocabulary, expected):
    assert mend(first, second, confidence, vocabulary) == expected


@given(st.text("abİ- “", min_size=1).filter(str.strip), st.text('abc- "'))
def test_any_two_readings_give_one_answer_for_each_word(first, second):
    assert len(mend(first, second, 0.9)) == len(first.split())
