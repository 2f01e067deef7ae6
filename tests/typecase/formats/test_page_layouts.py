"""ALTO, hOCR and PAGE-XML are read as their specifications mean them, for books and newspapers alike."""

import pytest

from newspaper_assets.crops.delivered import delivered_reading
from typecase.formats.detect import read_document


def place(x, y, width, height=20):
    return f'HPOS="{x}" VPOS="{y}" WIDTH="{width}" HEIGHT="{height}"'


def line(text, x=100, y=100, step=60, height=20):
    words = "".join(f'<String CONTENT="{w}" {place(x + step * n, y, 50, height)}/>' for n, w in enumerate(text.split()))
    return f"<TextLine {place(x, y, step * len(text.split()) - 10, height)}>{words}</TextLine>"


def block(*texts, x=100, y=100, marks="", **style):
    lines = "".join(line(text, x, y + 30 * number, **style) for number, text in enumerate(texts))
    return f"<TextBlock {place(x, y, 200, 30 * len(texts))} {marks}>{lines}</TextBlock>"


def alto(body, head=""):
    return f'<alto>{head}<Layout><Page WIDTH="1000" HEIGHT="2000">{body}</Page></Layout></alto>'


def page(text, form):
    (only,) = read_document(text.encode(), form).pages
    return only


def shown(text, form="alto"):
    """The lines that a book gets, which must be those that a newspaper gets."""
    lines = [line for line in page(text, form).text.split("\n") if line]
    if form != "hocr":
        assert "\n".join(delivered_reading(text.encode(), 1000, 2000, "eng")["text"]).replace(
            "\n\n", "\n"
        ) == "\n".join(lines)
    return lines


def test_alto_follows_its_reading_order_and_keeps_a_head_that_it_leaves_out_first():
    order = '<ReadingOrder><OrderedGroup><ElementRef REF="b"/><ElementRef REF="a"/></OrderedGroup></ReadingOrder>'
    body = (
        block("second", x=500, marks='ID="a"')
        + block("9", y=1900)
        + block("first", marks='ID="b"')
        + block("HEAD", y=9)
    )
    assert shown(alto(body, order)) == ["HEAD", "first", "second", "9"]


@pytest.mark.parametrize("last", ["", 'IDNEXT="on-the-next-page"'])
def test_alto_follows_idnext(last):
    links = {"third": f'ID="c" {last}', "first": 'ID="a" IDNEXT="b"', "second": 'ID="b" IDNEXT="c"'}
    assert shown(alto("".join(block(text, marks=marks) for text, marks in links.items()))) == [
        "first",
        "second",
        "third",
    ]


def test_a_circle_of_idnext_loses_no_block():
    assert shown(alto(block("one", marks='ID="a" IDNEXT="b"') + block("two", marks='ID="b" IDNEXT="a"'))) == [
        "one",
        "two",
    ]


def test_alto_margins_lie_round_the_print_space():
    parts = {"TopMargin": "THE FERRY", "LeftMargin": "A note", "BottomMargin": "17", "PrintSpace": "The text"}
    text = alto("".join(f"<{name}>{block(words)}</{name}>" for name, words in parts.items()))
    assert shown(text) == ["THE FERRY", "The text", "A note", "17"]
    assert page(text, "alto").roles == ("running_head", None, "marginal_note", None)


def test_alto_tags_give_roles():
    tags = '<Tags><LayoutTag ID="n" LABEL="Footnote"/></Tags>'
    assert page(alto(block("Text") + block("Note", y=900, marks='TAGREFS="n"'), tags), "alto").roles == (
        None,
        "footnote",
    )


@pytest.mark.parametrize(
    ("cells", "rows"),
    [
        (block("Oats", "Rye", "Wool") + block("12", "7", "30", x=500), ["Oats 12", "Rye 7", "Wool 30"]),
        (
            block("Oats and", "barley") + block("Rye", y=200) + block("12", x=500) + block("7", x=500, y=200),
            ["Oats and barley 12", "Rye 7"],
        ),
    ],
)
def test_an_alto_table_is_read_across(cells, rows):
    assert shown(alto(f'<ComposedBlock TYPE="Table" {place(0, 0, 900, 900)}>{cells}</ComposedBlock>')) == rows


@pytest.mark.parametrize("step", [60, -60])
def test_hebrew_words_are_in_reading_order_whichever_way_they_are_listed(step):
    listed = "החוף מן New York יצאה" if step > 0 else "יצאה New York מן החוף"
    words = "".join(f'<String CONTENT="{w}" {place(500 + step * n, 0, 50)}/>' for n, w in enumerate(listed.split()))
    assert shown(alto(f"<TextBlock><TextLine>{words}</TextLine></TextBlock>")) == ["יצאה New York מן החוף"]


@pytest.mark.parametrize(
    ("words", "text"), [("渡 船 在 天亮 ， 1859 年", "渡船在天亮，1859年"), ("나루터 에서", "나루터 에서")]
)
def test_spaces_stand_only_where_the_script_has_them(words, text):
    assert shown(alto(block(words, step=52))) == [text]


def test_a_drop_capital_in_a_block_of_its_own_opens_its_word():
    assert page(alto(block("W", x=40, height=80) + block("hen it", "rained")), "alto").text == "When it\nrained"


def region(text, marks="", inside=""):
    outline = '<Coords points="0,0 90,20"/>'
    return (
        f"<TextRegion {marks}>{outline}{inside}<TextLine><TextEquiv><Unicode>{text}</Unicode>"
        "</TextEquiv></TextLine></TextRegion>"
    )


def page_xml(body):
    return f'<PcGts><Page imageWidth="1000" imageHeight="2000">{body}</Page></PcGts>'


def test_page_xml_types_give_roles():
    marks = [
        'type="page-number"',
        'type="paragraph"',
        'custom="structure {type:marginalia;}"',
        'type="footnote-continued"',
    ]
    read = page(page_xml("".join(region("words", each) for each in marks)), "page_xml")
    assert read.roles == ("page_number", None, "marginal_note", "footnote")


def test_a_page_xml_table_is_read_by_its_rows():
    cells = {"Oats": (0, 0), "Rye": (1, 0), "12": (0, 1), "7": (1, 1)}
    role = '<Roles><TableCellRole rowIndex="{}" columnIndex="{}"/></Roles>'.format
    table = "".join(region(text, inside=role(*at)) for text, at in cells.items())
    assert shown(page_xml(f'<TableRegion><Coords points="0,0 90,20"/>{table}</TableRegion>'), "page_xml") == [
        "Oats 12",
        "Rye 7",
    ]


def hocr(*words):
    spans = "\n".join(f"<span class='ocrx_word'>{word}</span>" for word in words)
    return f"<html><body><div class='ocr_page'><span class='ocr_line'>{spans}</span></div></body></html>"


GUESSES = "<span class='ocrx_cinfo' id='lstm_choices_1'><span class='ocrx_cinfo' title='x_confs 9'>b</span></span>"


@pytest.mark.parametrize(
    "word",
    [
        f"The\n{GUESSES}",
        "The <span class='ocr_symbol' id='symbol_1'><span class='ocrx_cinfo' id='timestep_1'>b</span></span>",
        "\n".join(f"<span class='ocrx_cinfo' title='x_bboxes 0 0 1 1'>{letter}</span>{GUESSES}" for letter in "The"),
        "<span class='alternatives'><ins class='alt'>The</ins><del class='alt'>Tbe</del></span>",
    ],
)
def test_hocr_gives_only_the_chosen_letters(word):
    assert shown(hocr(word, "ferry"), "hocr") == ["The ferry"]


def test_japanese_hocr_has_no_spaces():
    assert shown(hocr("渡し", "船", "が", "出た", "。"), "hocr") == ["渡し船が出た。"]


def test_one_link_across_a_column_does_not_reorder_the_page():
    marks = ['ID="a"', 'ID="b"', 'ID="c" IDNEXT="d"', 'ID="d"', 'ID="e"']
    blocks = (block(own[4], x=100 + 400 * (n > 2), y=100 + 600 * (n % 3), marks=own) for n, own in enumerate(marks))
    assert shown(alto("".join(blocks))) == list("abcde")


def test_strings_with_no_space_between_them_are_one_word():
    strings = ["It", "<SP/>", "was", "<SP/>", "so", "<SP/>", "un", "common", ","]
    marked = "".join(each if "SP" in each else f'<String CONTENT="{each}"/>' for each in strings)
    assert page(alto(f"<TextBlock><TextLine>{marked}</TextLine></TextBlock>"), "alto").text == "It was so uncommon,"


def test_a_cell_of_several_lines_stays_whole():
    cells = block("The rope was", "cut in the", "night", step=40) + block(
        "The boat lay", "on the bank", "all day", x=500
    )
    table = f'<ComposedBlock TYPE="table">{cells}</ComposedBlock>'
    assert page(alto(table), "alto").text == "The rope was cut in the night The boat lay on the bank all day"


def test_hocr_keeps_text_that_is_not_tagged_as_words():
    text = (
        "<html><body><div class='ocr_page'><h2>The Ferry</h2><p class='ocr_par'>It was <span class='ocr_line'>"
        "<span title='x_confs 9'>c</span>ut</span> by night</p><p class='ocr_par'>and be-<br>gan</p></div></html>"
    )
    assert shown(text, "hocr") == ["The Ferry", "It was", "cut", "by night", "and be-", "gan"]
