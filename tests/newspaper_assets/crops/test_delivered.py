from collections import Counter

import pytest

from newspaper_assets.crops.delivered import delivered_crops, delivered_reading
from tests.newspaper_assets.set_pages import delivered_tables
from typecase.errors import BadInput
from typecase.formats.detect import read_document
from typecase.home.settings import Settings


def place(x, y, width, height, per_pixel=1):
    return f'HPOS="{x * per_pixel}" VPOS="{y * per_pixel}" WIDTH="{width * per_pixel}" HEIGHT="{height * per_pixel}"'


def block(text, x=0, y=0, height=20, marks=""):
    where = place(x, y, 100, height)
    return f'<TextBlock {where} {marks}><TextLine {where}><String CONTENT="{text}"/></TextLine></TextBlock>'


def alto(body, size='WIDTH="1000" HEIGHT="2000"', unit="pixel", head="", namespace=""):
    description = f"<Description><MeasurementUnit>{unit}</MeasurementUnit></Description>" if unit else ""
    return f"<alto {namespace}>{description}{head}<Layout><Page {size}>{body}</Page></Layout></alto>".encode()


def outline(x0, y0, x1, y1):
    return f'<Coords points="{x0},{y0} {x1},{y0} {x1},{y1} {x0},{y1}"/>'


def equiv(text):
    return f"<TextEquiv><Unicode>{text}</Unicode></TextEquiv>"


def page_xml(body):
    return f'<PcGts><Page imageWidth="500" imageHeight="1000">{body}</Page></PcGts>'.encode()


def read(xml):
    """Each crop's box, shape and text, on an image of 1000 by 2000."""
    crops, reading = delivered_crops(xml, 1000, 2000), delivered_reading(xml, 1000, 2000, "eng")
    return [(crop.box, crop.shape, text) for crop, text in zip(crops, reading["text"], strict=True)]


def words(xml):
    return [tuple(word.values()) for own in delivered_reading(xml, 1000, 2000, "eng")["words"] for word in own]


@pytest.mark.parametrize(
    ("unit", "per_pixel", "namespace"),
    [
        ("pixel", 1, 'xmlns="http://www.loc.gov/standards/alto/ns-v4#"'),
        ("pixel", 2, 'xmlns="http://www.loc.gov/standards/alto/ns-v3#"'),
        ("inch1200", 4, 'xmlns="http://www.loc.gov/standards/alto/ns-v2#"'),
        ("mm10", 0.5, 'xmlns="http://schema.ccs-gmbh.com/ALTO"'),
        (None, 0.5, ""),
    ],
)
def test_any_unit_is_scaled_to_the_image_and_a_broken_word_is_not_doubled(unit, per_pixel, namespace):
    body = f"""<TextBlock {place(100, 200, 300, 60, per_pixel)}>
        <TextLine><String CONTENT="har" SUBS_TYPE="HypPart1" SUBS_CONTENT="harbour" WC="0.5"
            {place(100, 200, 60, 20, per_pixel)}/><HYP CONTENT="-"/></TextLine>
        <TextLine><String CONTENT="bour" SUBS_TYPE="HypPart2" SUBS_CONTENT="harbour" WC="100"
            {place(100, 240, 80, 20, per_pixel)}/></TextLine></TextBlock>"""
    xml = alto(body, f'WIDTH="{1000 * per_pixel}" HEIGHT="{2000 * per_pixel}"', unit, namespace=namespace)
    assert read(xml) == [((100, 200, 400, 260), "text", "har-\nbour")]
    assert words(xml) == [("har-", 0, 100, 200, 160, 220, 0.5), ("bour", 1, 100, 240, 180, 260, 1)]
    made = delivered_tables(xml, 1000, 2000)
    assert made["newspaper_tesseract_ocr"]["confidence"].item() == 0.75
    assert made["newspaper_text"].select("text", "engine").row(0) == ("harbour", "delivered")


def test_an_advert_is_one_crop_an_article_is_several_and_no_line_is_lost():
    body = f"""<TopMargin>{block("Page 2")}</TopMargin><PrintSpace>
        <ComposedBlock TYPE="Advertisement" {place(0, 100, 200, 200)}>{block("Boots", y=100)}{block("Cheap", y=150)}
        </ComposedBlock><ComposedBlock TYPE="Article">{block("Left", y=400)}{block("Right", 500, 400)}</ComposedBlock>
        <Illustration {place(0, 600, 300, 300)}/><TextBlock {place(0, 950, 9, 9)}/>{block("Large", y=1000, height=60)}
        <TextLine {place(0, 1500, 50, 20)}><String CONTENT="Stray"/></TextLine></PrintSpace>"""
    assert read(alto(body)) == [
        ((0, 0, 100, 20), "text", "Page 2"),
        ((0, 100, 200, 300), "boxed", "Boots\n\nCheap"),
        ((0, 400, 100, 420), "text", "Left"),
        ((500, 400, 600, 420), "text", "Right"),
        ((0, 600, 300, 900), "picture", ""),
        ((0, 1000, 100, 1060), "heading", "Large"),
        ((0, 1500, 50, 1520), "text", "Stray"),
    ]


def test_a_block_whose_width_and_height_are_swapped_takes_the_box_of_its_lines():
    lines = "".join(f'<TextLine {place(0, y, 100, 20)}><String CONTENT="a"/></TextLine>' for y in (0, 880))
    assert read(alto(f"<TextBlock {place(0, 0, 900, 100)}>{lines}</TextBlock>")) == [((0, 0, 100, 900), "text", "a\na")]


@pytest.mark.parametrize(("method", "expected"), [("delivered", "low top left-out"), ("columns", "top left-out low")])
def test_a_stated_reading_order_is_kept_on_request(method, expected):
    order = '<ReadingOrder><OrderedGroup><ElementRef REF="b"/><ElementRef REF="a"/></OrderedGroup></ReadingOrder>'
    body = block("top", marks='ID="a"') + block("left-out", y=30) + block("low", y=60, marks='ID="b"')
    made = delivered_tables(alto(body, head=order), 1000, 2000, Settings(newspapers={"reading_order": method}))
    assert " ".join(made["newspaper_text"]["text"][made["newspaper_reading_order"]["crop"]]) == expected


def test_page_xml_gives_corrected_lines_the_boxes_of_their_words():
    old = f"<Word>{outline(10, 50, 40, 60)}{equiv('Tbe')}</Word><Word>{outline(50, 50, 90, 60)}{equiv('mill')}</Word>"
    line = f"<TextLine>{old}{equiv('The mill')}</TextLine>"
    xml = page_xml(f"<TextRegion>{outline(10, 50, 90, 60)}{line}{equiv('The mill')}</TextRegion>")
    assert words(xml) == [("The", 0, 20, 100, 80, 120, None), ("mill", 0, 100, 100, 180, 120, None)]


def test_words_without_boxes_share_their_region_in_the_direction_of_their_script():
    xml = page_xml(f"<TextRegion>{outline(0, 0, 50, 20)}{equiv('ab cd&#10;אב גד')}</TextRegion>")
    assert [word[:6] for word in words(xml)] == [
        ("ab", 0, 0, 0, 40, 20),
        ("cd", 0, 60, 0, 100, 20),
        ("אב", 1, 60, 20, 100, 40),
        ("גד", 1, 0, 20, 40, 40),
    ]


def test_page_xml_regions_keep_their_kinds_and_the_rule_above_them():
    cells = "".join(f"<TableCell>{outline(0, 300, 50, 320)}{equiv(text)}</TableCell>" for text in ("Oats", "12"))
    xml = page_xml(
        f"""<SeparatorRegion>{outline(0, 90, 400, 92)}</SeparatorRegion>
        <TextRegion type="heading">{outline(0, 100, 200, 120)}{equiv("News")}</TextRegion>
        <ImageRegion>{outline(0, 130, 200, 280)}</ImageRegion>
        <TableRegion>{outline(0, 300, 200, 340)}{cells}</TableRegion>
        <TextLine>{outline(0, 500, 50, 510)}{equiv("Stray")}</TextLine>"""
    )
    assert [crop[1:] for crop in read(xml)] == [
        ("heading", "News"),
        ("picture", ""),
        ("text", "Oats 12"),
        ("text", "Stray"),
    ]
    assert [crop.rule_above for crop in delivered_crops(xml, 1000, 2000)] == [(0, 180, 800, 184), None, None, None]


def test_language_is_found_in_the_text_when_the_issue_states_none():
    xml = alto(block("Die Brücke über den Fluss wurde am Dienstag mit einer großen Feier eröffnet."))
    assert [delivered_reading(xml, 1000, 2000, stated)["language"] for stated in (None, "fra")] == [["deu"], ["fra"]]


def test_a_blank_page_has_no_crops():
    assert read(alto("<PrintSpace/>")) == []


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        (b"", "holds no XML"),
        (alto(block("cut"))[:-30], "cut short"),
        (alto(block("a") + "<TextLine <"), "damaged at line 1"),
        (b"<mets/>", "neither ALTO nor PAGE-XML"),
        (alto(block("a") + "</Page><Page>"), "holds 2 pages"),
        (alto(block("a"), size="", unit="mm10"), "gives no size"),
        (alto(block("a"), size='WIDTH="2000" HEIGHT="1000"'), "not the shape of the image"),
        (alto(block("a", 3000, 7000)), "lie outside"),
        (alto('<TextBlock><TextLine><String CONTENT="a"/></TextLine></TextBlock>'), "does not say where"),
        (page_xml(f"<TextRegion>{outline(0, 0, 9, 9)}</TextRegion>"), "none of their text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_trusted_is_refused_with_its_cause_and_a_remedy(xml, cause):
    with pytest.raises(BadInput, match=f"{cause}.*newspapers.delivered_ocr=false"):
        read(xml)


@pytest.mark.parametrize(
    ("pattern", "form"),
    [("packages/ndnp-*/*/*/*/1289.xml", "alto"), ("packages/*/text/*4.xml", "alto"), ("pages/*/0078*.xml", "page_xml")],
)
def test_real_deliveries_keep_every_line(corpus, pattern, form):
    xml = next((corpus / "newspapers").glob(pattern)).read_bytes()
    (page,) = read_document(xml, form).pages

    def lines(text):
        return Counter(" ".join(line.split()) for line in text.split("\n") if line.strip())

    assert lines("\n".join(delivered_reading(xml, page.width // 4, page.height // 4, None)["text"])) == lines(page.text)
