import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newspaper_assets.ocr.best_text import best_text
from newspaper_assets.ocr.tables import BEST_TEXT, NEURAL_OCR, TESSERACT_OCR
from typecase.graph.tables import rows_of
from typecase.home.settings import Settings


def first_reading(crop, text, heights=(), **changes):
    words = [
        {"text": "", "line": line, "x0": 0, "y0": 0, "x1": 9, "y1": height, "confidence": 0.9}
        for line, height in enumerate(heights)
    ]
    row = {"crop": crop, "text": text, "words": words, "language": "eng", "fraktur": False, "engine": "tesseract"}
    return row | changes


def choose(first, second=(), count=None, shape="text", headed=False):
    numbers = range(len(first) if count is None else count)
    crops = pl.DataFrame([{"crop": number, "shape": shape, "headed": headed} for number in numbers], CROP_SCHEMA)
    inputs = pl.DataFrame(first, TESSERACT_OCR.schema), pl.DataFrame(list(second), NEURAL_OCR.schema)
    return rows_of(BEST_TEXT, "scan", best_text(Settings(), None, crops, *inputs)).select("text", "engine").rows()


def cleaned(text, shape="text", headed=False, **reading):
    return choose([first_reading(0, text, **reading)], shape=shape, headed=headed)[0][0]


CROP_SCHEMA = {"crop": pl.Int32, "shape": pl.String, "headed": pl.Boolean}


def test_a_second_reading_is_used_only_when_it_is_ok_and_every_crop_has_a_row():
    first = [first_reading(0, "Tbe mill"), first_reading(1, "The ferry"), first_reading(2, "Wool", engine="delivered")]
    second = [
        {"crop": 0, "text": "The mill", "engine": "rapidocr", "status": "ok"},
        {"crop": 1, "text": "The the the", "engine": "someone/model", "status": "loop"},
    ]
    assert choose(first, second, count=4) == [
        ("The mill", "rapidocr"),
        ("The ferry", "tesseract"),
        ("Wool", "delivered"),
        ("", "tesseract"),
    ]


def test_a_blank_page_has_no_rows():
    assert choose([]) == []


def test_hyphens_follow_the_usage_of_the_whole_page():
    texts = ["The coun-\ncil meets to-\nmorrow.\n\nAll are wel-\n\ncome.", "Rain to-morrow, they say."]
    (text, _), _ = choose([first_reading(crop, text) for crop, text in enumerate(texts)])
    assert text == "The council meets to-morrow.\n\nAll are welcome."


@pytest.mark.parametrize("mark", ["⸗", "=", "-", "—", "»", "=-"])
def test_frakturs_hyphen_in_all_its_readings(mark):
    text = f"Die Regie{mark}\nrung und die Stadt⸗Kasse ſagen —\nnein."
    assert cleaned(text, fraktur=True, language="deu") == "Die Regierung und die Stadt-Kasse ſagen — nein."


def test_a_dash_in_roman_type_stays():
    assert cleaned("He came—\nand went.") == "He came—and went."


BODY = "The river rose four feet in the night\nand the lower road is under water."
RUN_ON = BODY.replace("\n", " ")


@pytest.mark.parametrize(
    ("text", "look", "expected"),
    [
        (f"THE GREAT\nFLOOD.\n{BODY}", {}, f"# THE GREAT FLOOD.\n\n{RUN_ON}"),
        ("The Great\n\nFlood", {"shape": "heading"}, "# The Great Flood"),
        (f"The Great Flood\n\n{BODY}", {"headed": True}, f"# The Great Flood\n\n{RUN_ON}"),
        (f"The Flood\n{BODY}", {"headed": True}, f"# The Flood\n\n{RUN_ON}"),
        (
            f"Great Flood Takes the Bridge Away\n{BODY}",
            {"headed": True, "heights": (40, 20, 20)},
            f"# Great Flood Takes the Bridge Away\n\n{RUN_ON}",
        ),
        (f"### The Flood\n{BODY}", {}, f"# The Flood\n\n{RUN_ON}"),
        (BODY, {"headed": True}, RUN_ON),
        ("BOSTON, MAY 4.—THE LEGIS-\nlature rose.", {}, "BOSTON, MAY 4.—THE LEGISlature rose."),
        ("* *", {"shape": "heading"}, "* *"),
    ],
)
def test_headings(text, look, expected):
    assert cleaned(text, **look) == expected


def test_tables_and_lists_keep_their_lines_and_lose_long_leaders():
    table = f"WHEAT{'.' * 40}1.25\nOats {'. ' * 35}48\nBest dairy but-\nter..... 22\nEggs 14"
    assert cleaned(table) == "WHEAT 1.25\nOats 48\nBest dairy butter..... 22\nEggs 14"
    assert cleaned("1. Prayer\n2. Anthem") == "1. Prayer\n2. Anthem"
    assert cleaned(f"| A | B |\n|{'-' * 40}|---|\n| x | y |") == "| A | B |\n|---|---|\n| x | y |"


def test_a_word_repeated_ten_times_is_kept_once():
    assert cleaned("Sale " + "now " * 10 + "on") == "Sale now on"
    assert cleaned("ha " * 8 + "ha") == "ha " * 8 + "ha"


@given(st.text("abAB1 \n#-=⸗—.|\u00ad", max_size=28), st.booleans(), st.sampled_from(["text", "heading"]))
def test_no_letter_or_figure_is_lost(text, fraktur, shape):
    kept = cleaned(text, shape=shape, headed=True, fraktur=fraktur)
    assert [*filter(str.isalnum, kept)] == [*filter(str.isalnum, text)]


@pytest.mark.parametrize(
    "second",
    [
        "Loss of the\nSteamer Alice\nShe left on Monday\nwith forty souls\nand no more is known",
        "Loss of the Steamer Alice\nShe left on Monday with forty souls and no more is known",
    ],
)
def test_a_heading_in_larger_type_is_found_in_a_second_reading_with_other_lines(second):
    lines = ["Loss of tbe", "Steamer Alice", "She left on Monday", "with forty souls", "ii", "and no more is known"]
    first = first_reading(0, "\n".join(lines), heights=(30, 30, 15, 15, 15, 15))
    for word, line in zip(first["words"], lines, strict=True):
        word["text"] = line
    ((text, _),) = choose([first], [{"crop": 0, "text": second, "engine": "rapidocr", "status": "ok"}], headed=True)
    assert text == "# Loss of the Steamer Alice\n\nShe left on Monday with forty souls and no more is known"
