"""Books as PDF, through the command line and on the written files."""

import io
import shutil
import textwrap
from xml.sax.saxutils import quoteattr

import pikepdf
import pypdfium2
import pytest
from PIL import Image

from orchestration.app.demo import ferry_pages
from orchestration.app.withdrawal import registries
from orchestration.app.withdrawal.exports import mark_outdated, update_exports
from tests.ib_assets.export.collection import export
from tests.orchestration.running import typecase
from typecase import open as open_typecase
from typecase.formats.pdf import read_pdf
from typecase.home import open_home

PAGES = ferry_pages()
# The last page's running head is its chapter's title, misread.
PAGES[-1] = PAGES[-1].replace("THE FERRY AT WEND.", "THE BRIDGF.")


def scan(number):
    """Each page's scan has a shade of its own."""
    Image.new("L", (80, 120), 250 - 4 * number).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def alto(text):
    def line(row, text):
        words, left = [], 40
        for word in text.split():
            box = f'HPOS="{left}" VPOS="{40 + 22 * row}" WIDTH="{9 * len(word)}" HEIGHT="18"'
            words.append(f"<String CONTENT={quoteattr(word)} {box}/>")
            left += 9 * len(word) + 9
        return f"<TextLine>{'<SP/>'.join(words)}</TextLine>"

    lines = "".join(line(row, each) for row, each in enumerate(text.split("\n")) if each.strip())
    return f'<alto><Layout><Page WIDTH="800" HEIGHT="1200"><TextBlock>{lines}</TextBlock></Page></Layout></alto>'


@pytest.fixture(scope="module")
def scanned(home, tmp_path_factory):
    """Two volumes of ALTO with their scans, and one of text alone."""
    folder = tmp_path_factory.mktemp("scanned")
    (volume := folder / "sources/ferry").mkdir(parents=True)
    for number, text in enumerate(PAGES):
        (volume / f"{number + 1:04}.xml").write_text(alto(text))
        (volume / f"{number + 1:04}.jpg").write_bytes(scan(number))
    (plain := folder / "sources/plain.txt").write_text("A book that was never scanned has only its text.")
    Image.new("L", (80, 120), 255).save((leaflet := folder / "sources/leaflet.xml").with_suffix(".png"))
    leaflet.write_text(alto("A leaflet of one page\nthat lies beside its scan."))
    typecase("books", volume, plain, leaflet, "--home", folder / "home")
    return folder / "home"


def exported(home, out, *options, status=0):
    said = export(home, out, "--format", "pdf", *options, status=status)
    return next(out.glob("ferry*.pdf")), said


def scans_in(path):
    """Return the numbers of the pages whose scans are anywhere in the file."""
    return [number for number in range(len(PAGES)) if scan(number) in path.read_bytes()]


def letters(text):
    return "".join(filter(str.isalnum, text))


def test_a_volume_has_its_scans_its_text_and_its_chapters(scanned, tmp_path):
    path, said = exported(scanned, tmp_path)
    assert "cannot hold 1 volume with no page images: plain" in said.err
    assert "Wrote 2 volumes" in said.out
    assert scans_in(path) == list(range(len(PAGES)))
    pages = read_pdf(path.read_bytes()).pages
    assert [page.text.split() for page in pages] == [page.split() for page in PAGES]
    marks = [(each.get_title(), each.get_dest().get_index()) for each in pypdfium2.PdfDocument(path).get_toc()]
    chapters = [(title, page) for title, page in marks if title.startswith("CHAPTER")]
    assert len(chapters) == 3
    assert all(" ".join(title.split()[:2]) in PAGES[page] for title, page in chapters)
    with pikepdf.open(path) as pdf:
        assert pdf.check_pdf_syntax() == []


def test_a_withheld_passage_takes_the_scans_of_its_pages_with_it(scanned, tmp_path):
    home = shutil.copytree(scanned, tmp_path / "home")
    query = "select volume_id, paragraph, first_page, last_page, text from book_paragraphs where last_page > first_page"
    volume, paragraph, first, last, text = open_typecase(home).sql(f"{query} order by paragraph").row(0)
    (listing := tmp_path / "withhold.txt").write_text(f"{volume}:{paragraph}\n")
    exported(home, out := tmp_path / "out")
    path, said = exported(home, out, "--withhold", listing)
    # The filters have not seen the text of a page that was scanned twice.
    (second_scan,) = open_typecase(home).sql("select page from book_duplicate_pages")["page"]
    hidden = {*range(first, last + 1), second_scan}
    assert scans_in(path) == [number for number in range(len(PAGES)) if number not in hidden]
    assert f"Left out the scans of {len(hidden)} pages" in said.out
    pages = read_pdf(path.read_bytes()).pages
    left = letters("".join(page.text for page in pages))
    assert not [part for part in textwrap.wrap(letters(text), 30)[:-1] if part in left]
    assert len(pages) == len(PAGES)
    assert pages[first].text or pages[last].text


def test_a_running_head_that_repeats_a_withheld_heading_takes_its_scan_with_it(scanned, tmp_path):
    home, last = shutil.copytree(scanned, tmp_path / "home"), len(PAGES) - 1
    query = "select volume_id, paragraph, last_page from book_paragraphs where text like '%THE BRIDGE.%'"
    volume, paragraph, page = open_typecase(home).sql(query).row(0)
    (listing := tmp_path / "withhold.txt").write_text(f"{volume}:{paragraph}\n")
    shown = scans_in(exported(home, tmp_path / "out", "--withhold", listing)[0])
    assert page < last
    assert [number for number in shown if number >= page - 1] == [page - 1]
    assert "Filters dropped 1 paragraph" in export(home, tmp_path / "dataset", "--withhold", listing).out


def test_parts_that_are_left_out_have_no_page(scanned, tmp_path):
    query = "select page from book_endmatter where matter = 'body' and volume_id like 'ferry%' order by page"
    body = open_typecase(scanned).sql(query)["page"].to_list()
    assert scans_in(exported(scanned, tmp_path, "--matter", "body")[0]) == body != list(range(len(PAGES)))


def test_a_withdrawn_volume_loses_its_file(scanned, tmp_path):
    path, _ = exported(home := shutil.copytree(scanned, tmp_path / "home"), tmp_path / "out")
    registries.record_withdrawals(home := open_home(str(home)), [path.stem])
    mark_outdated(home, "books")
    update_exports(home)
    assert not path.exists()


def test_a_source_that_is_gone_is_named_and_costs_only_itself(scanned, tmp_path):
    source = scanned.parent / "sources/leaflet.xml"
    kept = source.rename(tmp_path / source.name)
    try:
        path, said = exported(shutil.copytree(scanned, tmp_path / "home"), tmp_path / "out", status=3)
    finally:
        kept.rename(source)
    assert f"{source} is no longer where it was added from" in said.err
    assert list(path.parent.iterdir()) == [path]
