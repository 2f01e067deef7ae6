"""Each word of a stored line has the box that its source gave it."""

from hypothesis import given
from hypothesis import strategies as st

from ib_assets.intake.rows import pages
from ib_assets.intake.scans import PageReader
from tests.typecase.formats.pdfs import column, lines, pdf, printed, scan
from tests.typecase.formats.test_page_layouts import alto, block
from typecase.formats.word_boxes import boxed_words, word_boxes
from typecase.formats.words import Word
from typecase.home.settings import Settings

PLAIN = PageReader()


def stored(library, name, content, reader=PLAIN):
    """The words of each line of the first page, with their boxes."""
    library.put({name: content})
    library.add()
    rows = pages(Settings(), library.entries()[0], reader)
    texts = filter(None, rows["text"][0].split("\n"))
    return [
        [word[:2] for word in boxed_words(*line)] for line in zip(texts, rows["word_boxes"].to_list()[0], strict=True)
    ]


def box(place, top=100):
    return 100 + 60 * place, top, 150 + 60 * place, top + 20


def test_boxes_follow_their_words_through_repair_and_normalisation(library):
    text = alto(block("a \u200b cafe\u0301 x&amp;nbsp;y z", "&amp;nbsp;", "\u200b", "end"))
    assert stored(library, "a.xml", text) == [
        [("a", box(0)), ("café", box(2)), ("x", box(3)), ("y", box(3)), ("z", box(4))],
        [("end", box(0, 190))],
    ]


def test_a_drop_capital_joins_the_box_of_its_word(library):
    text = alto(block("T", x=40, height=60) + block("he ferry"))
    assert stored(library, "a.xml", text) == [[("The", (40, 100, 150, 160)), ("ferry", box(1))]]


def test_words_that_are_written_without_spaces_have_one_box(library):
    assert stored(library, "a.xml", alto(block("渡し 舟"))) == [[("渡し舟", (100, 100, 210, 120))]]


def test_hocr_may_leave_a_word_untagged(library):
    words = "<span class='ocrx_word' title='bbox 1 2 3 4'>one</span> two"
    text = f"<html><body><div class='ocr_page'><span class='ocr_line'>{words}</span></div></body></html>"
    assert stored(library, "a.hocr", text) == [[("one", (1, 2, 3, 4)), ("two", None)]]


def test_djvu_gives_the_bottom_before_the_top(library):
    words = '<WORD coords="1,9,5,2,8">one </WORD><WORD coords="7,9,12,3">two</WORD>'
    text = f"<DjVuXML><BODY><OBJECT><LINE>{words}</LINE></OBJECT></BODY></DjVuXML>"
    assert stored(library, "a_djvu.xml", text) == [[("one", (1, 2, 5, 9)), ("two", (7, 3, 12, 9))]]


def test_abbyy_words_are_made_of_characters_across_formats(library):
    def run(text, places):
        edges = (f'l="{10 * x}" t="{x}" r="{10 * x + 9}" b="30"' for x in places)
        characters = (f"<charParams {own}>{each}</charParams>" for own, each in zip(edges, text, strict=True))
        return f"<formatting>{''.join(characters)}</formatting>"

    line = f"<line l='0' t='0' r='79' b='30'>{run('ab c', range(4))}{run('d אב', (4, 5, 7, 6))}</line>"
    text = f'<document xmlns="http://www.abbyy.com/FineReader_xml/FineReader6-schema-v1.xml"><page>{line}</page></document>'
    assert stored(library, "a.xml", text) == [
        [("ab", (0, 0, 19, 30)), ("cd", (30, 0, 49, 30)), ("אב", (60, 6, 79, 30))]
    ]


def test_a_text_layer_and_ocr_place_the_same_words_alike(library, tmp_path):
    layer = stored(library, "a.pdf", pdf(lambda canvas: column(canvas, lines())))
    reader, image = PageReader(kept_in=tmp_path / "kept"), pdf(lambda canvas: scan(canvas, printed(lines())))
    read = stored(library, "a.pdf", image, reader)
    assert stored(library, "a.pdf", image, reader) == read
    for own in (layer, read):
        assert [word for word, _ in own[0]] == lines()[0].split()
        edges = [edge for _, (left, _, right, _) in own[0] for edge in (left, right)]
        assert edges == sorted(edges)


def test_a_text_has_no_boxes(library):
    library.put({"a.txt": "The ferry."})
    library.add()
    assert pages(Settings(), library.entries()[0], PLAIN)["word_boxes"].to_list() == [None]


def test_mended_words_keep_their_boxes():
    known = [Word(word, box(place)) for place, word in enumerate(["tlie", "w", "ith", "|", "andthe", "12"])]
    text = "the with and the 12"
    expected = [box(0), (160, 100, 270, 120), box(4), box(4), box(5)]
    assert [word.box for word in boxed_words(text, word_boxes(text, known))] == expected


@given(st.text("ab \t"), st.lists(st.text("ab ", max_size=4)))
def test_there_are_four_edges_for_each_word_or_none(text, known):
    assert len(word_boxes(text, [Word(word, box(0)) for word in known])) in (0, 4 * len(text.split()))
