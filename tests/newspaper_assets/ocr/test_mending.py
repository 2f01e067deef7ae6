import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from newspaper_assets.crops.delivered import delivered_reading
from newspaper_assets.crops.records import Crop
from newspaper_assets.export.alto import as_alto
from newspaper_assets.ocr.best_text import best_text
from newspaper_assets.ocr.mending.edits import Change, EditedText, edited_text
from newspaper_assets.ocr.tables import BEST_TEXT, NEURAL_OCR, TESSERACT_OCR
from tests.newspaper_assets.export.test_scan_exports import FRAME, page_of
from tests.newspaper_assets.misread_page import MISREAD, MISREAD_WORDS, PROSE
from tests.newspaper_assets.set_pages import stated_tables
from typecase.export.alto import add, new_alto, serialised
from typecase.graph.tables import rows_of
from typecase.home.settings import Settings

GERMAN = "Die Uhr auf dem Turm ging ſeit dem Winter nach, und niemand im Dorf wollte die Leiter beſteigen.\n" * 7


def reading(texts, confidence=0.6, **changes):
    rows = []
    for crop, text in enumerate(texts):
        words = [
            {"text": word, "line": line, "x0": 0, "y0": 0, "x1": 9, "y1": 9, "confidence": confidence}
            for line, printed in enumerate(text.split("\n"))
            for word in printed.split()
        ]
        row = {"crop": crop, "text": text, "words": words, "language": "eng", "fraktur": False, "engine": "tesseract"}
        rows.append(row | changes)
    return pl.DataFrame(rows, TESSERACT_OCR.schema)


def mended(text, filler=PROSE, settings=None, second=(), others=(), **changes):
    first = reading([text, filler], **changes)
    crops = first.select("crop", shape=pl.lit("text"), headed=False)
    made = best_text(settings or Settings(), None, crops, first, pl.DataFrame(list(second), NEURAL_OCR.schema), *others)
    return edited_text(rows_of(BEST_TEXT, "scan", made).row(0, named=True))


def in_fraktur(text, **changes):
    return mended(text, GERMAN, language="deu", fraktur=True, **changes)


def test_each_change_is_recorded_with_what_was_read():
    made = mended(MISREAD)
    assert [(edit.removed, edit.added) for edit in made.edits] == MISREAD_WORDS
    assert all(made.text[edit.start : edit.stop] == edit.added and 0.7 <= edit.confidence <= 1 for edit in made.edits)
    assert made.as_read == MISREAD.replace("-\n", "").replace("\n", " ")


def test_delivered_text_is_mended_unless_it_is_an_export():
    def edits(root):
        return mended(MISREAD, engine="delivered", model=delivered_reading(root, 9, 9, "eng")["model"][0]).edits

    page = add(add(root := new_alto("scan.png", "scan", []), "Layout"), "Page", WIDTH=9, HEIGHT=9)
    add(add(add(page, "TextBlock", (0, 0, 9, 9)), "TextLine"), "String", CONTENT="word")
    assert not edits(own := serialised(root))
    assert edits(own.replace(b"Typecase", b"FineReader"))


def test_the_setting_turns_all_mending_off():
    off = Settings(newspapers={"mend_misreadings": False})
    assert not mended(MISREAD, settings=off).edits
    assert in_fraktur("E3 iſt niht leiht.", settings=off) == EditedText("E3 iſt niht leiht.", [])


def test_fraktur_keeps_its_long_s_and_its_old_spelling():
    made = in_fraktur("E3 iſt niht leiht, die Konſerenz über die Staatäverträge iſt nothwendiq.")
    assert made.text == "Es iſt nicht leicht, die Konferenz über die Staatsverträge iſt nothwendig."
    assert [edit.removed for edit in made.edits] == ["E3", "niht", "leiht", "Konſerenz", "Staatäverträge", "nothwendiq"]


@pytest.mark.parametrize(
    ("mend", "text"),
    [
        (mended, "The publick shew a connexion with old Thackwray, who paid 1O5 dollars, and was goin' home."),
        (mended, "It was laid before the legisla-"),
        (in_fraktur, "Der Bundesrath ſey im Büreau, um das Eigenthum der Commiſſion zu reguliren, ſagt Herr Pfyffer."),
    ],
)
def test_old_spelling_names_figures_and_halves_of_words_stay(mend, text):
    assert mend(text) == EditedText(text, [])


def test_a_word_that_tesseract_is_sure_of_stays():
    text = "It is a donestic matter."
    assert [mended(text, confidence=each).text for each in (0.6, 0.97)] == ["It is a domestic matter.", text]


def test_the_first_reading_helps_to_mend_the_second():
    second = {"crop": 0, "text": "It is a donmstlc matter.", "engine": "rapidocr", "status": "ok"}
    assert mended("It is a domestic matter.", second=[second]).text == "It is a domestic matter."


def test_a_name_that_the_issue_is_sure_of_stays():
    text, other = "It was sold by Chamberlaln.", reading(["Mr. Chamberlaln spoke."] * 9, confidence=0.95)
    assert [mended(text, others=each).text for each in ([], [other])] == ["It was sold by Chamberlain.", text]


def test_a_vision_models_text_is_left_alone():
    assert not mended(MISREAD, second=[{"crop": 0, "text": MISREAD, "engine": "some/model", "status": "ok"}]).edits


def test_delivered_text_is_mended_without_confidences():
    made = mended("He came witli tlie carrier.", PROSE * 3, engine="delivered", confidence=None)
    assert made.text == "He came with the carrier."


def test_alto_has_the_mended_words_in_their_printed_lines_and_boxes():
    made = stated_tables([Crop((100, 100, 500, 300)), Crop((100, 400, 500, 900))], [MISREAD, PROSE], FRAME)
    block = etree.fromstring(as_alto(page_of(made))).find(".//{*}ComposedBlock[@ID='crop0']")
    lines = [[word.attrib for word in line.iter("{*}String")] for line in block.iter("{*}TextLine")]
    assert [" ".join(word["CONTENT"] for word in line) for line in lines] == [
        "The domestic bill is before the legis",
        "lature, and the cam",
        "paign for suffrage goes on.",
    ]
    assert [line[-1].get("SUBS_CONTENT") for line in lines] == ["legislature,", "campaign", None]
    assert [(word["HPOS"], word["WIDTH"]) for word in lines[2][2:4]] == [("120", "19"), ("140", "9")]
    assert "The domestic bill is before the legislature" in " ".join(made["newspaper_articles"]["text"])


@given(st.data())
def test_changes_upon_changes_can_be_undone(data):
    text = EditedText(read := "a" + data.draw(st.text("ab ", max_size=12)))
    for _ in range(3):
        edges = sorted(data.draw(st.sets(st.integers(0, len(text.text)))))
        spans = zip(edges[::2], edges[1::2], strict=False)
        text = text.changed([Change(*span, data.draw(st.text("abc", min_size=1, max_size=3)), 0.9) for span in spans])
        assert (text.as_read, text.made_in(read).replace("-", "")) == (read, text.text)
