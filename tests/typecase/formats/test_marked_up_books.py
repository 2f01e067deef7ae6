"""TEI, EPUB and Project Gutenberg's files give the work's own running text."""

import pytest

from tests.ib_assets.intake.conftest import Library
from typecase.errors import BadInput
from typecase.formats.detect import read_document
from typecase.home.settings import Limits


def lines(document):
    """Each line, after its role."""
    return [
        (role, " ".join(text.split()))
        for page in document.pages
        for role, text in zip(page.roles, filter(None, page.text.split("\n")), strict=True)
    ]


def tei(body):
    return read_document(
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{body}</body></text></TEI>'.encode(), "tei"
    )


@pytest.mark.parametrize(
    "marked",
    [
        "The fer<damage>ry</damage>, <ex>at</ex> <said>dawn</said>.",
        "The <measure>ferry</measure>, at <soCalled>da</soCalled><milestone/>wn.",
        "The <app><rdg>barge</rdg><lem>ferry</lem></app>, at <app><rdg>dawn</rdg><rdg>dusk</rdg></app>.",
        "The <subst> <del>barge</del> <add>ferry</add> </subst>, at <del>dusk</del><add>dawn</add>.",
        (
            "The <choice> <reg>barge</reg> <orig>ferry</orig> </choice>, at <choice><seg>dawn</seg><seg>"
            "dusk</seg></choice>."
        ),
        (
            "The <ruby><rb>ferry</rb><rt>a boat</rt></ruby>, at <gap><desc>torn</desc></gap>dawn<index>"
            "<term>x</term></index>."
        ),
        "<w>The</w>\n<w>ferry</w>\n<pc>,</pc>\n<w>at</w><w>dawn</w><pc>.</pc>",
    ],
)
def test_inline_tags_leave_one_unbroken_reading(marked):
    assert lines(tei(f"<div><p>{marked}</p></div>")) == [("body", "The ferry, at dawn.")]


@pytest.mark.parametrize("paged", ["", '<pb n="1"/>'])
@pytest.mark.parametrize(("place", "role"), [("", "footnote"), ("end", "footnote"), ("margin-left", "marginal_note")])
def test_a_note_leaves_the_sentence_that_calls_it(paged, place, role):
    read = tei(f'{paged}<p>The ferry<note place="{place}"><p>Now a <hi>bridge</hi>.</p></note> sank.</p>')
    assert lines(read) == [("body", "The ferry sank."), (role, "Now a bridge.")]


def test_a_note_that_runs_over_opens_no_second_page():
    read = tei('<pb n="1"/><p>The ferry<note n="2">Now a <pb n="2"/>bridge.</note> <pb n="2"/>sank.</p>')
    assert [(page.label, page.text.split()) for page in read.pages] == [
        ("1", ["The", "ferry²", "2", "Now", "a", "bridge."]),
        ("2", ["sank."]),
    ]


def test_tei_names_the_parts_of_a_page():
    body = '<fw type="pageNum">7</fw><head>Song</head><lg><l>Row,</l><l>row.</l></lg><fw type="catch">The</fw>'
    assert [role for role, _ in lines(tei(body))] == ["page_number", "heading", "verse", "verse", "catchword"]


def epub(chapters, **more):
    items = "".join(f'<item id="c{n}" href="text/c%20{n}.xhtml"/>' for n in range(len(chapters)))
    spine = "".join(f'<itemref idref="c{n}"/>' for n in reversed(range(len(chapters))))
    about = "<metadata><title>The Ferry</title><creator>Ann Reed</creator><language>en</language></metadata>"
    page = (
        '<html xmlns:epub="http://www.idpf.org/2007/ops"><head><title/><style>p {{}}</style></head>'
        "<body>{}</body></html>"
    )
    return Library.zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
            "book/a.opf": f"<package>{about}<manifest>{items}</manifest><spine>{spine}</spine></package>",
            **{f"book/text/c {n}.xhtml": page.format(text) for n, text in enumerate(reversed(chapters))},
            **more,
        }
    )


def test_an_epub_is_read_along_its_spine_with_its_notes_apart():
    first = (
        '<h1>One</h1><p><span>T</span>he\nferry<a epub:type="noteref">1</a> sank.</p>'
        '<aside epub:type="footnote"><p>Or burnt.</p></aside>'
    )
    read = read_document(epub([first, "<p>A <ruby>橋<rt>はし</rt></ruby>&nbsp;came<br>later."]), "epub")
    assert lines(read) == [
        ("heading", "One"),
        ("body", "The ferry¹ sank."),
        ("footnote", "Or burnt."),
        ("body", "A 橋 came"),
        ("body", "later."),
    ]
    assert (read.metadata.title, read.metadata.author, read.metadata.language) == ("The Ferry", "Ann Reed", "eng")


def test_an_epub_keeps_the_printed_pages_and_names_its_contents():
    text = "".join(f'<span epub:type="pagebreak" title="{n}"/>word ' for n in (7, 8, 9))
    read = read_document(epub(['<nav epub:type="toc"><p>Go on</p></nav>', f"<p>{text}</p>"]), "epub")
    assert [(page.label, page.endmatter) for page in read.pages] == [(None, "toc_index"), *((n, None) for n in "789")]


def test_an_epub_that_is_locked_damaged_or_too_large_is_refused():
    lock = {"META-INF/encryption.xml": '<encryption><CipherReference URI="book/text/c%200.xhtml"/></encryption>'}
    for data, cause in [
        (epub(["x"], **lock), "DRM"),
        (epub(["x"])[:99], "cut short"),
        (epub(["x" * 2**21]), "expanded_mb"),
    ]:
        with pytest.raises(BadInput, match=cause):
            read_document(data, "epub", Limits(expanded_mb=1))


def test_an_epub_gives_way_to_the_scanned_text_beside_it_and_numbered_ones_are_books(tmp_path):
    library = Library(tmp_path)
    library.put({"a_djvu.txt": "Scanned.", "a.epub": epub(["<p>Derived.</p>"])})
    library.put({f"shelf/pg{n}.epub": epub([f"<p>Book {n}.</p>"]) for n in (1, 2, 3)})
    library.add()
    assert library.texts() == [["Scanned."], ["Book 1."], ["Book 2."], ["Book 3."]]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("start", "end"),
    [
        (
            "*** START OF THE PROJECT GUTENBERG EBOOK THE\nFERRY ***",
            "*** END OF THE PROJECT GUTENBERG EBOOK THE FERRY ***",
        ),
        (
            "***START OF THIS PROJECT GUTENBERG EBOOK***\n\nProduced by a volunteer\n",
            "End of Project Gutenberg's Ferry",
        ),
        ("*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*END*", "End of the Project Gutenberg Etext of The Ferry"),
    ],
)
def test_project_gutenbergs_header_and_licence_are_endmatter(start, end, line_end):
    text = f"From Project Gutenberg.\n\nTitle: The Ferry\n\n{start}\n\nIt sank.\n\n{end}\n\nThe terms of use.\n"
    read = read_document(text.replace("\n", line_end).encode(), "text")
    assert [page.text.strip() for page in read.pages if not page.endmatter] == ["It sank."]
    assert ("".join(page.text for page in read.pages), read.metadata.title) == (text, "The Ferry")


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ('In 1850<hi rend="sup">4</hi> it<ref type="noteAnchor">3</ref> sank', "In 1850⁴ it³ sank"),
        ('The ferry<note n="a">Or barge.</note> sank', "The ferry[a] sank"),
        ("<persName>\n<forename>Ann</forename><surname>Reed</surname>\n</persName>, a widow", "Ann Reed, a widow"),
        ("<orig>vp</orig><reg>up</reg> the <term>ait</term><gloss>isle</gloss>", "vp the ait isle"),
        ("<s><w>Go</w><pc>,</pc><w>Ann</w><pc>.</pc></s><s><w>Row</w></s>", "Go, Ann. Row"),
        ('an extra<fw type="catch">ordi</fw><pb break="no"/>ordinary day', "an extra\xad"),
        ("a won<pb/>derful day", "a won\xad"),
        ("on the<pb/>day of the flood", "on the"),
    ],
)
def test_tei_joins_no_two_words_and_parts_no_one(marked, expected):
    assert lines(tei(f"<div><p>{marked}</p></div>"))[0] == ("body", expected)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("<p>In 1850<sup>2</sup></p>", "In 1850²"),
        ('<p><span epub:type="pagebreak" title="1">The ferry sank</span> at dawn</p>', "The ferry sank at dawn"),
        ('<div class="dropcap">W</div><p>hen it sank</p>', "When it sank"),
        ('<p><img alt="T"/>HE ferry</p>', "THE ferry"),
    ],
)
def test_an_epub_loses_no_letter_to_its_markup(marked, expected):
    assert lines(read_document(epub([marked]), "epub")) == [("body", expected)]


def test_an_epubs_package_misleads_on_neither_its_year_nor_its_first_chapter():
    package = (
        '<package><metadata><date event="modification">2019</date><date event="publication">1859</date></metadata>'
        '<manifest><item id="c" href="text/c%200.xhtml"/></manifest><spine><itemref idref="c"/></spine>'
        '<guide><reference type="toc" href="text/c%200.xhtml"/></guide></package>'
    )
    read = read_document(epub([f"<p>{'The ferry crossed again. ' * 20}</p>"], **{"book/a.opf": package}), "epub")
    assert (read.metadata.year, read.pages[0].endmatter) == (1859, None)


def test_the_second_of_two_gutenberg_texts_stays_in_the_body():
    one = "*** START OF THE PROJECT GUTENBERG EBOOK X ***\n{}\n*** END OF THE PROJECT GUTENBERG EBOOK X ***\nTerms.\n"
    read = read_document((one.format("The ferry.") + one.format("The bridge.")).encode(), "text")
    assert any("The bridge." in page.text and not page.endmatter for page in read.pages)
