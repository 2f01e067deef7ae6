from random import Random

import pytest

from typecase.errors import BadInput
from typecase.formats.detect import read_document
from typecase.formats.mets import read_mets
from typecase.text.repair import repair_pages


def read(text, form, encoding="utf-8"):
    return read_document(text.encode(encoding), form)


def texts(document):
    return [page.text for page in document.pages]


def djvu(*pages):
    def page(words):
        lines = "".join(f'<LINE><WORD coords="1,20,30,10">{word}</WORD></LINE>\n' for word in words.split())
        body = f"<HIDDENTEXT><PAGECOLUMN><REGION><PARAGRAPH>{lines}</PARAGRAPH></REGION></PAGECOLUMN></HIDDENTEXT>"
        return f'<OBJECT width="100" height="200">{body}</OBJECT>\n'

    return f"<DjVuXML><BODY>{''.join(map(page, pages))}</BODY></DjVuXML>"


def pdf(*lines):
    drawn = " ".join(f"BT /F 10 Tf 20 {y} Td ({text}) Tj ET" for y, text in lines)
    return f"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length {len(drawn)}>> stream
{drawn}
endstream endobj
trailer <</Root 1 0 R>>
%%EOF"""


@pytest.mark.parametrize("namespace", ["", 'xmlns="http://www.loc.gov/standards/alto/ns-v4#"', 'xmlns="urn:any"'])
@pytest.mark.parametrize(("hyphen", "printed"), [('<HYP CONTENT="⸗"/>', "⸗"), ('<HYP CONTENT="175"/>', "-"), ("", "-")])
def test_alto_keeps_the_hyphen_and_never_doubles_the_word(namespace, hyphen, printed):
    (page,) = read(
        f"""<alto {namespace}><Layout><Page WIDTH="90" HEIGHT="80.0" PRINTED_IMG_NR="XII"><TextBlock>
        <TextLine HPOS="1" VPOS="2" WIDTH="30" HEIGHT="4"><String CONTENT="a"/><SP/>
        <String CONTENT="har" SUBS_TYPE="HypPart1" SUBS_CONTENT="harbour"/>{hyphen}</TextLine>
        <TextLine><String CONTENT="bour" SUBS_TYPE="HypPart2" SUBS_CONTENT="harbour"/></TextLine></TextBlock>
        <TextBlock><TextLine><String CONTENT="End"/></TextLine></TextBlock></Page></Layout></alto>""",
        "alto",
    ).pages
    assert page.text == f"a har{printed}\nbour\n\nEnd"
    assert (page.boxes, page.width, page.height, page.label) == (((1, 2, 31, 6), None, None), 90, 80, "XII")


def test_alto_words_that_were_poured_into_the_last_line_go_back_to_their_own():
    def box(top):
        return f'HPOS="0" VPOS="{top}" WIDTH="90" HEIGHT="50"'

    words = "".join(
        f'<String {box(top)} CONTENT="{word}"/>' for word, top in zip("ecdab", (80, 41, 39, 2, 0), strict=True)
    )
    lines = f"<TextLine {box(0)}/><TextLine {box(40)}/><TextLine {box(80)}>{words}</TextLine>"
    assert texts(read(f"<alto><Page><TextBlock>{lines}</TextBlock></Page></alto>", "alto")) == ["a b\nc d\ne"]


def test_page_xml_follows_its_reading_order():
    def region(name, top):
        outline = f'<Coords points="0,{top} 9,{top + 5}"/>'
        line = f"<TextLine>{outline}<TextEquiv><Unicode>{name}</Unicode></TextEquiv></TextLine>"
        return f'<TextRegion id="{name}">{outline}{line}<TextEquiv><Unicode>{name}</Unicode></TextEquiv></TextRegion>'

    order = '<RegionRefIndexed index="1" regionRef="two"/><RegionRefIndexed index="0" regionRef="one"/>'
    regions = region("foot", 90) + region("two", 40) + region("one", 20) + region("head", 0)
    xml = f"<PcGts><Page><ReadingOrder><OrderedGroup>{order}</OrderedGroup></ReadingOrder>{regions}</Page></PcGts>"
    assert texts(read(xml, "page_xml")) == ["head\n\none\n\ntwo\n\nfoot"]


@pytest.mark.parametrize("prolog", ['<?xml version="1.0"?>', "<!doctype html>"])
def test_hocr(prolog):
    document = read(
        f"""{prolog}<html><head><meta name="DC.title" content="Tides"/></head><body>
        <div class="ocr_page" title="bbox 0 0 50 60"><p class="ocr_par"><span class="ocr_header" title="bbox 1 2 3 4">
        <span class="ocrx_word"><em>Größe</em></span><span class="ocrx_word">two</span></span></p>
        <p class="ocr_par"><span class="ocr_line">bare line</span></p></div>
        <div class="ocr_page"></div></body></html>""",
        "hocr",
    )
    assert texts(document) == ["Größe two\n\nbare line", ""]
    assert (document.pages[0].boxes, document.metadata.title) == (((1, 2, 3, 4), None), "Tides")


def test_abbyy_by_character():
    characters = "\n".join(f"<charParams>{c}</charParams>" for c in "a bc")
    line = f'<line l="1" t="2" r="3" b="4"><formatting>{characters}</formatting></line>'
    assert texts(read(f"<document><page><par>{line}</par></page><page/></document>", "abbyy")) == ["a bc", ""]


def test_tei_pages_and_printed_readings():
    document = read(
        '<TEI><teiHeader><title>T</title></teiHeader><text><pb n="i"/><p>a <hi>b</hi>c<lb/>\n'
        "<choice><sic>teh</sic><corr>the</corr></choice><pb>2</pb>d</p><p>e</p></text></TEI>",
        "tei",
    )
    assert [(p.label, p.text.split()) for p in document.pages] == [("i", ["a", "bc", "teh"]), ("2", ["d", "e"])]


@pytest.mark.parametrize(
    ("text", "pages"),
    [("a\fb\f", ["a", "b"]), ("\fa\f\fb", ["", "a", "", "b"]), ('<pb n="1"/>a\f<pb n="2"/>b<PB>c', ["a", "b", "c"])],
)
def test_page_marks_in_text(text, pages):
    assert texts(read(text, "text")) == pages


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_in_other_encodings(encoding):
    text = "Le père était déjà à la fenêtre, près du château, où il guettait l’arrivée du bateau."
    assert texts(read(text, "text", encoding)) == [text]


def test_pdf_lines_keep_their_hyphens_and_boxes():
    (page,) = read(pdf((180, "the boats in the har-"), (168, "bour were still"), (100, "Apart")), "pdf").pages
    assert page.text == "the boats in the har-\nbour were still\n\nApart"
    assert [box[1] // 10 for box in page.boxes] == [1, 2, 9]


@pytest.mark.parametrize(
    ("sound", "damaged"),
    [
        ("two</WORD>", "two</WROD>"),
        ("two</WORD></LINE>", "two"),
        ("two", "t\x00w & o <"),
        ('<HIDDENTEXT><PAGECOLUMN><REGION><PARAGRAPH><LINE><WORD coords="1,20,30,10">two', "\x00" * 50),
    ],
)
def test_damage_loses_only_its_place(sound, damaged):
    document = read(djvu("one", "two three", "f&amp;ur", "five").replace(sound, damaged), "djvu_xml")
    assert [text.split()[-1] for text in texts(document)] == ["one", "three", "f&ur", "five"]
    assert "line 3" in document.warnings[0]


def test_a_bad_byte_spoils_no_other_letter():
    document = read_document(djvu("één", "twXo", "drië").encode().replace(b"twXo", b"tw\xffo"), "djvu_xml")
    assert repair_pages(texts(document))[0] == ["één", "twÿo", "drië"]
    assert document.warnings


@pytest.mark.parametrize(("data", "form"), [(djvu("a", "b")[:-30], "djvu_xml"), (pdf((1, "a"))[:40], "pdf")])
def test_a_truncated_file_is_refused(data, form):
    with pytest.raises(BadInput, match="cut short"):
        read(data, form)


def test_no_outside_entity_is_resolved(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    prolog = f'<!DOCTYPE DjVuXML [<!ENTITY x SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    document = read(prolog + djvu("a&x;b"), "djvu_xml")
    assert texts(document) == ["a&x;b"]


def test_mods_names_and_dates():
    metadata = read_mets(
        b"""<mods><titleInfo><nonSort>The</nonSort><title>Tides</title></titleInfo>
        <name><namePart>Printer</namePart><role><roleTerm>prt</roleTerm></role></name>
        <name><namePart type="given">Ann</namePart><namePart type="family">Reed</namePart>
        <role><roleTerm>aut</roleTerm></role></name><language><languageTerm>ger</languageTerm></language>
        <originInfo eventType="digitization"><dateIssued>2009</dateIssued></originInfo>
        <originInfo><dateIssued>[c1859]</dateIssued></originInfo></mods>"""
    ).metadata
    assert (metadata.title, metadata.author, metadata.year, metadata.language) == (
        "The Tides",
        "Reed, Ann",
        1859,
        "deu",
    )


def test_a_bad_byte_in_text_spoils_no_other_letter():
    document = read_document("Grüße\naus ".encode() + b"\xff" + " Köln".encode(), "text")
    assert repair_pages(texts(document))[0] == ["Grüße\naus ÿ Köln"]
    assert "not UTF-8" in document.warnings[0]


def test_short_western_text_is_not_taken_for_cyrillic():
    text = "file,title\na,Señor Núñez à Genève\n"
    assert texts(read(text, "text", "cp1252")) == [text]


def test_a_page_xml_line_outlives_its_region_tag():
    line = "<TextLine><TextEquiv><Unicode>kept</Unicode></TextEquiv></TextLine>"
    assert texts(read(f"<PcGts><Page>{line}</TextRegion></Page></PcGts>", "page_xml")) == ["kept"]


def test_tei_words_broken_at_a_line_and_notes_called_in_a_sentence():
    body = 'The fer\n<lb break="no"/>ry<note place="foot" n="*">Now a bridge.</note> ran till mid-<lb break="no"/>day.'
    assert texts(read(f"<TEI><text><pb/><p>{body}</p></text></TEI>", "tei")) == [
        "The fer\u00ad\nry* ran till mid-\nday.\n\n* Now a bridge."
    ]


def test_hocr_words_in_other_tags_or_in_none_keep_their_order():
    word = "<span class='ocrx_word'>{}</span>".format
    line = f"<span class='ocr_line'>{word('one')} <em>{word('two')}</em> three {word('four')}</span>"
    page = f"<html><body><div class='ocr_page'>{line}</div></body></html>"
    assert texts(read(page, "hocr")) == ["one two three four"]


def test_a_stray_form_feed_is_no_page_mark():
    assert not read("a line of a long book\n" * 4000 + "\f" + "and of its end\n" * 4000, "text").has_page_marks


@pytest.mark.parametrize(
    ("data", "cause"),
    [(Random(1).randbytes(400), "binary data"), (b"<!DOCTYPE html><title>404 Not Found</title>", "web page")],
)
def test_what_is_not_text_is_refused(data, cause):
    with pytest.raises(BadInput, match=cause):
        read_document(data, "text")


def test_damaged_utf8_is_never_read_in_silence():
    assert read_document("Grüße aus Köln, Ἀθῆναι. ".encode() * 50 + b"\x81\xff", "text").warnings
