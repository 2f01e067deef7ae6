"""Each page of a PDF is read from its text layer or by OCR, according to what it shows."""

import io
import re

import numpy as np
import pytest
from PIL import Image

from tests.typecase.formats.pdfs import STORY, column, lines, pdf, printed, put, scan
from typecase.errors import BadInput

STAMP = "Digitised by the Wend Valley Library for private study, and not to be copied without leave."


def pages_of(library, files, **options):
    library.put(files)
    library.add(**options)
    (volume,) = library.volumes()
    return volume.pages


def words(page):
    return " ".join(page.text.split())


def typeset(canvas):
    column(canvas, lines())


def scanned(canvas):
    scan(canvas, printed(lines()))


def noise():
    return Image.fromarray(np.random.default_rng(0).integers(0, 255, (60, 45), np.uint8)).resize((900, 1200))


def test_each_page_is_decided_by_itself(library):
    def with_layer(canvas):
        scanned(canvas)
        column(canvas, lines(), visible=False)

    def plate(canvas):
        scan(canvas, noise())
        put(canvas, "The ferry in the year of the flood, from the churchyard.", 70, 540)

    pages = pages_of(library, {"a.pdf": pdf(typeset, scanned, with_layer, lambda _: None, plate)})
    assert [page.read_by for page in pages] == ["text_layer", "ocr", "text_layer", "text_layer", "text_layer"]
    assert [words(page)[:40] for page in pages[:4]] == [STORY[:40]] * 3 + [""]
    assert (pages[4].text[:9], pages[4].roles) == ("The ferry", ())
    assert not any(page.fault for page in pages)


def test_a_scan_whose_layer_is_a_stamp_is_read_by_ocr(library):
    (page,) = pages_of(library, {"a.pdf": pdf(lambda canvas: (scanned(canvas), put(canvas, STAMP, 20, 540, 7)))})
    assert words(page) == f"{STORY} {STAMP}"
    assert (page.read_by, page.roles[-2:]) == ("ocr", (None, "watermark"))


def test_a_layer_of_other_letters_than_the_page_shows_is_read_by_ocr(library):
    shifted = [re.sub("[a-w]", lambda letter: chr(ord(letter[0]) + 3), line) for line in lines()]
    body = pdf(lambda canvas: (scan(canvas, printed(lines() * 3)), column(canvas, shifted * 3, visible=False)))
    (page,) = pages_of(library, {"a.pdf": body})
    assert (page.read_by, words(page)[: len(STORY)]) == ("ocr", STORY)


def test_a_font_without_a_map_to_letters_is_read_by_ocr(library):
    greek = pdf(lambda canvas: column(canvas, lines(), font="Wide", size=9))
    unmapped = greek.replace(b"/ToUnicode", b"/NoUnicode")
    (page,) = pages_of(library, {"a.pdf": unmapped})
    assert words(page) == STORY


def test_a_plate_that_needs_missing_language_data_costs_only_itself(library):
    first, second = pages_of(library, {"a.pdf": pdf(typeset, typeset, scanned)}, language="cym")[1:]
    assert (words(first), first.fault) == (STORY, None)
    assert "tesseract-ocr-cym" in second.fault


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_page_that_was_scanned_askew_by_right_angles_is_turned(library, turn):
    printed(lines()).rotate(turn, expand=True).save(image := io.BytesIO(), "PNG")
    (page,) = pages_of(library, {"book/1.png": image.getvalue()})
    assert (page.turn, words(page), page.width < page.height) == (turn, STORY, True)


def test_a_page_that_cannot_be_read_is_a_fault_and_a_blank_one_is_none(library):
    images = {"1": printed(lines()), "2": printed(lines()).transpose(Image.Transpose.FLIP_LEFT_RIGHT), "3": printed([])}
    files = {"book/4.png": b"cut short"}
    for name, image in images.items():
        image.save(saved := io.BytesIO(), "PNG")
        files[f"book/{name}.png"] = saved.getvalue()
    pages = pages_of(library, files, language="eng")
    assert [(page.fault or "")[:21] for page in pages] == ["", "OCR could not read it", "", "4.png: it is cut shor"]


def test_a_pdf_of_blank_scans_is_refused(library):
    with pytest.raises(BadInput, match="OCR found no text"):
        pages_of(library, {"a.pdf": pdf(lambda canvas: scan(canvas, printed([])))})


@pytest.mark.parametrize("lacking", [slice(-2, None), slice(4, 6)])
def test_lines_that_a_sound_layer_lacks_are_read_into_their_place(library, lacking):
    def draw(canvas):
        scanned(canvas)
        column(canvas, ["" if line in lines()[lacking] else line for line in lines()], visible=False)

    (page,) = pages_of(library, {"a.pdf": pdf(draw)})
    assert (words(page), page.read_by) == (STORY, "ocr")
