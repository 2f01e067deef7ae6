"""Real Tesseract, on lines set here and on a sample of Fraktur."""

import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from typecase.errors import BadInput, MachineFault
from typecase.images.measure import line_pitch
from typecase.images.prepare import turned
from typecase.images.straight import Frame
from typecase.ocr import tessdata
from typecase.ocr.bands import bands_of
from typecase.ocr.blocks import checked_language, read_block
from typecase.ocr.fitting import Fit, fit_page, sample_lines
from typecase.ocr.fraktur import mended
from typecase.ocr.pages import read_page
from typecase.ocr.tesseract import Word, text_of
from typecase.ocr.word_list import listed_words

ENGLISH = [
    "The ferry crossed at dawn with eleven sheep",
    "and a parson, who had come from the market",
    "and was in some haste to reach his church.",
    "The river stood higher than anyone living",
    "could remember, and the rope was very old.",
    "Nobody was drowned, but the hat was lost.",
]
GERMAN = [
    "Die Uhr auf dem Turm ging seit dem Winter nach,",
    "und niemand im Dorf wollte die Leiter besteigen.",
    "Der Lehrer schrieb deshalb einen Brief an die Stadt,",
    "aber die Antwort kam erst nach der zweiten Ernte.",
    "Da hatte sich jeder schon an die neue Zeit gehalten.",
]


def printed(lines, size=24, top=40, **style):
    pitch = round(size * 1.3)
    page = Image.new("L", (26 * size + 80, top + len(lines) * pitch + 40), 255)
    for number, line in enumerate(lines):
        ImageDraw.Draw(page).text((40, top + number * pitch), line, 0, ImageFont.load_default(size), **style)
    return page


def english():
    return Fit(tessdata.data_folder(""), "eng")


def read_all(page, skew=0, **options):
    scan = np.asarray(page)
    whole = 0, 0, scan.shape[1], scan.shape[0]
    return read_block(scan, Frame(*whole[2:], skew), options.pop("box", whole), 31, english(), **options)[0]


def test_word_boxes_lie_on_the_upright_scan():
    scan = turned(np.asarray(printed(ENGLISH)), -3)
    words = read_all(scan, 3)
    assert text_of(words).split() == " ".join(ENGLISH).split()
    left = scan.copy()
    for x0, y0, x1, y1 in (word.box for word in words):
        left[max(0, y0 - 2) : y1 + 2, max(0, x0 - 2) : x1 + 2] = 255
    assert (left < 128).sum() < 0.02 * (scan < 128).sum()
    assert all(0.5 < word.confidence <= 1 and word.box[3] - word.box[1] < 36 for word in words)


def test_a_large_headline_is_read_with_its_text():
    page = printed(ENGLISH, top=150)
    ImageDraw.Draw(page).text((40, 30), "HAT LOST", 0, ImageFont.load_default(90))
    assert text_of(read_all(page)).split()[:4] == ["HAT", "LOST", "The", "ferry"]


def test_a_neighbours_line_a_column_rule_and_a_hole_are_not_read():
    page = printed(ENGLISH)
    ImageDraw.Draw(page).line((30, 0, 30, page.height), 0, 2)
    words = read_all(page, box=(28, 62, page.width, page.height), holes=[(0, 196, page.width, page.height)])
    assert "".join(text_of(words).split()) == "".join(ENGLISH[1:5]).replace(" ", "")


def test_a_long_column_is_cut_between_lines_and_never_shrunk():
    column = np.asarray(printed(ENGLISH * 20))
    bands = bands_of(column, 31, 1000)
    assert [band.top for band in bands] == [0, *(band.bottom for band in bands[:-1])]
    assert bands[-1].bottom == len(column)
    assert all(band.shrink == 1 and band.bottom - band.top <= 1000 for band in bands)
    assert all(column[band.top].min() > 200 for band in bands)


@pytest.mark.parametrize(("stroke", "blur", "gamma", "weight"), [(1, 2, 4, "thinner"), (0, 2.5, 1, "thicker")])
def test_clogged_type_is_thinned_and_washed_out_type_thickened(stroke, blur, gamma, weight):
    page = printed(ENGLISH * 2, stroke_width=stroke).filter(ImageFilter.GaussianBlur(blur))
    scan = np.asarray(page.point(lambda shade: 255 * (shade / 255) ** gamma))
    assert fit_page(sample_lines([scan], 31), 31, "eng", "")[0].weight == weight


@pytest.mark.parametrize(("lines", "language"), [(ENGLISH, "eng"), (GERMAN, "deu")])
def test_language_is_found_and_roman_type_is_not_taken_for_fraktur(lines, language):
    fit, found = fit_page(sample_lines([np.asarray(printed(lines * 2))], 31), 31, None, "")
    assert (found, fit.data, fit.fraktur) == (language, language, False)


@pytest.mark.parametrize("language", ["deu", None])
def test_fraktur_is_told_by_looking(language, corpus):
    scans = sorted(corpus.glob("newspapers/pages/neue-zuercher-zeitung/*.tif"))
    column = np.asarray(Image.open(scans[0]).convert("L"))[2000:3200, 200:1600]
    pitch = line_pitch(column)
    fit, found = fit_page(sample_lines([column], pitch), pitch, language, "")
    assert (found, fit.fraktur, fit.other_type) == ("deu", True, "deu")


def test_a_books_page_has_a_box_for_each_line_and_a_blank_one_has_no_text():
    page = read_page(np.asarray(printed(ENGLISH)), None, "")
    assert list(filter(None, page.text.split("\n"))) == ENGLISH
    assert [box[1] // 31 for box in page.boxes] == [1, 2, 3, 4, 5, 6]
    assert read_page(np.full((900, 600), 240, np.uint8), "eng", "").text == ""


@pytest.mark.parametrize("size", [32, 60, 140])
@pytest.mark.parametrize("title", ["THE FERRY AT WEND", "The Ferry at Wend", "FINIS"])
def test_a_half_title_is_not_taken_for_a_blank_page(title, size):
    page = Image.new("L", (1800, 2400), 245)
    ImageDraw.Draw(page).text((60, 800), title, 10, ImageFont.load_default(size))
    assert read_page(np.asarray(page), "eng", "").text.strip() == title


def test_a_caption_is_read_under_a_picture_whose_windows_pass_for_letters():
    page = Image.new("L", (1500, 2200), 250)
    draw = ImageDraw.Draw(page)
    for left, top in product(range(150, 1300, 120), range(200, 1200, 220)):
        draw.rectangle((left, top, left + 80, top + 180), outline=10, width=4)
    draw.multiline_text((100, 1500), "\n".join(ENGLISH[:3]), 10, ImageFont.load_default(30), spacing=12)
    assert read_page(np.asarray(page), "eng", "").text.splitlines()[-3:] == ENGLISH[:3]


@pytest.mark.parametrize("skew", [0, 2.5, -4])
def test_a_few_small_lines_are_read_under_a_large_heading(skew):
    page = Image.new("L", (1500, 2200), 250)
    draw = ImageDraw.Draw(page)
    draw.multiline_text((100, 150), "CHAPTER THE FIRST\nOF THE OLD FERRY", 10, ImageFont.load_default(120), spacing=30)
    draw.multiline_text((100, 550), "\n".join(ENGLISH[:2]), 10, ImageFont.load_default(28), spacing=9)
    lines = read_page(np.asarray(page.rotate(skew, Image.BICUBIC, fillcolor=250)), "eng", "").text.splitlines()
    assert list(filter(None, lines)) == ["CHAPTER THE FIRST", "OF THE OLD FERRY", *ENGLISH[:2]]


@pytest.fixture
def only_english(tmp_path):
    shutil.copy(tessdata.data_folder("") / "eng.traineddata", tmp_path)
    return str(tmp_path)


def test_missing_language_data_names_its_package(only_english):
    with pytest.raises(MachineFault, match="apt-get install tesseract-ocr-fra"):
        fit_page([], 31, "fra", only_english)
    with pytest.raises(BadInput, match=r"tesseract-ocr-deu.*--language"):
        checked_language(german_words(0.8), "und", only_english)


def german_words(confidence):
    return [Word(text, (0, 0, 9, 9), confidence, 0, 0) for line in GERMAN * 5 for text in line.split()]


def test_an_illegible_page_is_not_taken_for_another_language(only_english):
    assert checked_language(german_words(0.3), "und", only_english) == "und"


def test_another_folder_of_data_is_used_and_known_by_its_content(only_english):
    assert tessdata.languages(only_english) == ["eng"]
    assert tessdata.identity(only_english) == tessdata.identity("")
    Path(only_english, "eng.traineddata").write_bytes(b"cut short")
    assert tessdata.identity(only_english) != tessdata.identity("")
    with pytest.raises(MachineFault, match="cannot be loaded"):
        read_page(np.asarray(printed(ENGLISH)), "eng", only_english)
    with pytest.raises(MachineFault, match=r"ocr\.tessdata"):
        tessdata.languages(f"{only_english}/absent")


def test_the_word_list_is_read_from_the_language_data():
    words = set(listed_words(tessdata.data_folder("") / "deu.traineddata"))
    assert {"Regierung", "nicht", "über"} <= words
    assert "Regierun" not in words


def test_fraktur_misreadings_are_mended():
    read = "E3 iſt niht leiht, da3 Geſeß in der Sißung zurüzuweiſen. Jn der Schweiz mat man fich Sorgen."
    assert mended([read], "") == [
        "Es iſt nicht leicht, das Geſetz in der Sitzung zurückzuweiſen. In der Schweiz mat man ſich Sorgen."
    ]


def test_a_misread_f_or_k_and_a_doubled_capital_i_are_mended():
    assert mended(["Der Angrijf der Jinfanterie iſt volllommen."], "") == ["Der Angriff der Infanterie iſt vollkommen."]


@pytest.mark.parametrize(
    "text",
    [
        "Der Bundesrath that indeß ſein Möglichſtes, deßhalb iſt Hülfe nothwendig.",
        "Minna Uhland zahlt Fr3 für Nr8 und 1853 Pfund im Juni, S35.",
        "die Regie-\nrung, die Verſi-\nherung",
    ],
)
def test_old_spellings_names_figures_and_broken_words_are_left_alone(text):
    assert mended([text], "") == [text]
