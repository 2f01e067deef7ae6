"""The TEI and ALTO exports, judged by the files that they write."""

import hashlib
import re
import shlex
import shutil
import subprocess
import zipfile
from pathlib import Path
from xml.sax.saxutils import quoteattr

import polars as pl
import pytest
from lxml import etree
from reportlab.pdfgen.canvas import Canvas

from ib_assets.export.readings import with_readings
from ib_assets.review.citations import line_anchor, lines_of
from ib_assets.text.tables import BLOCKS, PARAGRAPHS
from orchestration.app.demo import ferry_pages
from orchestration.execution.workers import shared_workers
from tests.alto_schema import valid_alto
from tests.ib_assets.export.collection import LIKE_MARKUP, TITLE, export, row, write_rows
from tests.mets_schema import valid_mets
from tests.orchestration.running import sql, typecase
from typecase.formats.tei import read_tei
from typecase.home import Home
from typecase.home.corrections import Correction, save_corrections

NAMES = {"t": "http://www.tei-c.org/ns/1.0", "a": "http://www.loc.gov/standards/alto/ns-v4#"}
LETTER, LINE = 10, 30
TYPED = "The water is wide & the evening is <cold>,"
QUICKLY = ("--set", "books.chunker=printed")


def boxed(pages):
    """The pages as ALTO in tenths of a millimetre, set in a type of one width, with figures in columns."""
    written = ""
    for text in pages:
        written += '<Page WIDTH="900" HEIGHT="1500"><TextBlock>'
        for down, line in enumerate(text.split("\n")):
            words, is_row = list(re.finditer(r"\S+", line)), re.fullmatch(r"\w+( +[\d,]+){3}", line)
            written += "<TextLine>" if words else "</TextBlock><TextBlock>"
            for place, word in enumerate(words):
                left = LETTER * (20 * place if is_row else word.start())
                box = f'HPOS="{left}" VPOS="{down * LINE}" WIDTH="{LETTER * len(word[0])}" HEIGHT="20"'
                written += f"<String CONTENT={quoteattr(word[0])} {box}/><SP/>"
            written += "</TextLine>" * bool(words)
        written += "</TextBlock></Page>"
    return f"<alto><Description><MeasurementUnit>mm10</MeasurementUnit></Description><Layout>{written}</Layout></alto>"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """A book with boxes, a misread word, a typed line and a page scanned twice, a PDF, and a book with no boxes."""
    folder, pages = tmp_path_factory.mktemp("library"), ferry_pages()
    pages[3] = pages[3].replace("upon the", "upon tlie", 1)
    write_rows(folder / "sources/rows.jsonl", [row("chalk", [LIKE_MARKUP], title=TITLE, year="1871", rights="pd")])
    sheet = Canvas(str(folder / "sources/leaf.pdf"), pagesize=(360, 720))
    sheet.drawString(72, 600, "The leaf was found loose in the book, and is kept with it.")
    sheet.save()
    (folder / "sources/ferry.xml").write_text(boxed(pages), encoding="utf-8")
    (folder / "sources/ferry_meta.xml").write_text("<metadata><identifier>ferry</identifier></metadata>")
    page, lines = next((page, lines_of(text)) for page, text in enumerate(pages) if "The water is wide" in text)
    line = next(line for line, text in enumerate(lines) if "The water is wide" in text)
    own = folder / "home"
    with shared_workers(1):
        typecase("books", folder / "sources", *QUICKLY, "--until", "book_volumes", "--home", own)
        place = {"item": "ferry", "page": page, "line": line, "anchor": line_anchor(lines, line), "saved": "now"}
        save_corrections(Home(own), "books", "ferry", [Correction(kind="text", value=TYPED, **place)])
        typecase("run", "--home", own)
        yield own


@pytest.fixture(scope="module")
def said(library):
    return {style: export(library, library.parent / style, "--format", style) for style in ("tei", "alto")}


@pytest.fixture(scope="module")
def tei(library, said):
    return etree.parse(library.parent / "tei/ferry.xml")


@pytest.fixture(scope="module")
def alto(library, said):
    return [valid_alto(file.read_bytes()) for file in sorted(library.parent.glob("alto/ferry.alto/alto/*"))]


def texts(tree, path):
    found = tree.xpath(path, namespaces=NAMES)
    return [" ".join((each if isinstance(each, str) else "".join(each.itertext())).split()) for each in found]


def all_written(out):
    return "".join(file.read_text(encoding="utf-8") for file in out.rglob("*.xml"))


def test_tei_has_the_structure_of_the_book(tei):
    assert texts(tei, "//t:body/t:div[@type='chapter']/t:head")[:3] == ["CHAPTER I.", "THE CROSSING.", "CHAPTER II."]
    assert len(texts(tei, "//t:pb")) == len(ferry_pages())
    assert any("THE FERRY AT WEND." in head for head in texts(tei, "//t:fw[@type='header']"))
    assert texts(tei, "//t:lg/t:l")[3] == "He comes for a penny, but not until day."
    assert texts(tei, "//t:body//t:table/t:row[2]/t:cell") == ["Horses", "1,206", "1,174", "1,310"]
    (call,) = texts(tei, "//t:ref[.='*']/@target")
    assert texts(tei, f"//t:note[@xml:id='{call[1:]}']") == [
        "* The chain was renewed in 1794, and again after the great frost."
    ]


def test_tei_gives_both_readings_of_what_was_mended_or_typed(tei):
    assert texts(tei, "//t:choice[t:corr/@resp='#misreading']/*")[:2] == ["tlie", "the"]
    assert texts(tei, "//t:choice[t:corr/@resp='#typed_line']/*") == [
        "The water is wide and the evening is cold,",
        TYPED,
    ]
    pointers = {each[1:] for each in texts(tei, "//@resp | //@target | //@next | //@prev")}
    assert pointers <= set(texts(tei, "//@xml:id"))


def test_a_record_and_a_text_that_look_like_markup_stay_text(library, said):
    chalk = etree.parse(library.parent / "tei/chalk.xml")
    assert texts(chalk, "//t:titleStmt/t:title | //t:availability | //t:bibl/t:date") == [TITLE, "pd", "1871"]
    assert texts(chalk, "//t:text") == [LIKE_MARKUP]


def test_alto_has_the_mended_word_in_the_box_of_the_misread_one(alto):
    (word,) = alto[3].xpath("//a:String[a:ALTERNATIVE='tlie']", namespaces=NAMES)
    down, line = next(each for each in enumerate(ferry_pages()[3].split("\n")) if "upon the" in each[1])
    left = LETTER * (line.index("upon the") + len("upon "))
    assert [word.get(name) for name in ("CONTENT", "HPOS", "VPOS", "WIDTH")] == [
        "the",
        f"{left}",
        f"{down * LINE}",
        "40",
    ]
    assert [each for page in alto for each in texts(page, "//a:String[@CONTENT='<cold>,']/a:ALTERNATIVE")] == ["cold,"]
    assert texts(alto[3], "//a:MeasurementUnit") == ["mm10"]


def test_alto_gives_both_parts_of_a_broken_word_the_whole(alto):
    firsts, seconds = (
        [word for page in alto for word in page.xpath(f"//a:String[@SUBS_TYPE='HypPart{part}']", namespaces=NAMES)]
        for part in (1, 2)
    )
    assert firsts
    for first, second in zip(firsts, seconds, strict=True):
        assert first.get("SUBS_CONTENT") == second.get("SUBS_CONTENT")
        assert first.get("SUBS_CONTENT") in (
            f"{first.get('CONTENT')}{joint}{second.get('CONTENT')}" for joint in ("", "-")
        )
        assert first.getnext().get("CONTENT") == "-"


def test_the_mets_lists_every_page_and_chapter(library, said):
    folder = library.parent / "alto/ferry.alto"
    mets = valid_mets((folder / "mets.xml").read_bytes())
    sums = [
        hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in texts(mets, "//@*[local-name()='href']")
    ]
    assert sums == texts(mets, "//@CHECKSUM")
    assert len(sums) == len(ferry_pages())
    assert texts(mets, "//*[@TYPE='chapter']/@LABEL")[1] == "CHAPTER II. THE PRINTER."


def test_the_reading_of_another_scan_moves_the_edits_after_it_and_covers_those_under_it():
    def mending(start, removed, added):
        return {"start": start, "kind": "misreading", "removed": removed, "added": added, "confidence": 0.5}

    block = {"block": 0, "text": "a bam by the mill", "lines": [{"page": 0, "line": 0, "start": 0}]}
    blocks = pl.DataFrame([block | {"edits": [mending(2, "bain", "bam"), mending(9, "tlie", "the")]}])
    stored = {BLOCKS.name: blocks, PARAGRAPHS.name: PARAGRAPHS.schema.to_frame()}
    readings = pl.DataFrame([{"block": 0, "start": 2, "stop": 5, "better_reading": "barn"}])
    (edits,) = with_readings(lambda table: stored[table.name], readings)(BLOCKS)["edits"].to_list()
    assert sorted((each["start"], each["kind"], each["removed"], each["added"]) for each in edits) == [
        (2, "variant", "bain", "barn"),
        (10, "misreading", "tlie", "the"),
    ]


def test_a_volume_with_no_boxes_is_named_and_left_out(library, said, tmp_path):
    assert "1 volume whose source has no boxes: chalk" in said["alto"].err
    assert not list(library.parent.glob("alto/chalk*"))
    refusal = export(library, tmp_path / "out", "--format", "alto", "--rights", "pd", status=2)
    assert "Choose another --format" in refusal.err


@pytest.fixture(scope="module")
def read_back(library, said):
    sources, own = (library.parent / "tei/ferry.xml", library.parent / "alto"), library.parent / "read-back"
    typecase("books", *sources, "--until", "book_blocks", "--home", own)
    return own


def test_both_formats_read_back_with_the_same_text(library, read_back):
    query = (
        "select list((kind, text) order by block) from book_blocks where volume_id like '%ferry%' group by volume_id"
    )
    assert sql(read_back, query) == 2 * sql(library, query)


@pytest.mark.parametrize("style", ["tei", "alto"])
def test_withheld_text_is_nowhere_in_the_files(library, said, tmp_path, style):
    """One paragraph is also on a second scan of its page, and the other has a typed line."""
    [(rescan,)] = sql(library, "select duplicate_of from book_duplicate_pages")
    query = (
        f"select paragraph, text from book_paragraphs where {rescan} in (first_page, last_page) or text like '%<cold>%'"
    )
    withheld = sql(library, query)
    (names := tmp_path / "withhold.txt").write_text("\n".join(f"ferry:{number}" for number, _ in withheld))
    export(library, plain := tmp_path / "plain", "--format", "text", "--withhold", names)
    gone = set(re.findall(r"[a-z]{7,}", " ".join(text for _, text in withheld)))
    gone = {word for word in gone if word not in (plain / "ferry.txt").read_text(encoding="utf-8")}
    gone -= {"running"}  # TEI's header has this word.
    out = shutil.copytree(library.parent / style, tmp_path / "out")
    assert "evening" in gone
    assert {word for word in gone if word in all_written(out)} > {"evening"}
    export(library, out, "--format", style, "--withhold", names)
    assert {word for word in gone if word in all_written(out)} == set()
    assert "traveller" in all_written(out)


def test_a_pdfs_points_become_a_unit_that_alto_has(library, said):
    (page,) = (valid_alto(file.read_bytes()) for file in library.parent.glob("alto/leaf*/alto/*"))
    assert texts(page, "//a:MeasurementUnit | //a:Page/@WIDTH | //a:String[1]/@HPOS") == ["inch1200", "6000", "1200"]


def test_pages_that_a_filter_leaves_out_go_from_an_earlier_export(library, said, tmp_path):
    out = shutil.copytree(library.parent / "alto", tmp_path / "out")
    export(library, out, "--format", "alto", "--matter", "front")
    front = sql(library, "select page from book_endmatter where volume_id = 'ferry' and matter = 'front' order by 1")
    assert sorted(int(file.stem) - 1 for file in out.glob("ferry.alto/alto/*")) == [page for (page,) in front]


def test_a_withdrawal_removes_the_volume_and_leaves_the_users_scans(read_back, tmp_path):
    own, out = shutil.copytree(read_back, tmp_path / "home"), tmp_path / "out"
    for style in ("tei", "alto"):
        export(own, out, "--format", style)
    (folder,) = out.glob("leaf*.alto")
    (scan := folder / "00000001.jp2").touch()
    assert "loose" in all_written(out)
    typecase("withdraw", folder.stem, "--home", own)
    assert [*out.glob("leaf*"), *folder.iterdir()] == [folder, scan]
    assert len(list(out.glob("ferry*"))) == 3


def test_a_title_that_was_guessed_is_not_read_back_as_stated(tei, library):
    assert texts(tei, "//t:titleStmt/t:title/@cert") == ["low"]
    assert read_tei((library.parent / "tei/ferry.xml").read_bytes()).metadata.title is None


@pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")
def test_the_documented_command_makes_an_epub(library, tmp_path):
    page = (Path(__file__).parents[3] / "docs/book-exports.md").read_text(encoding="utf-8")
    (command,) = map(shlex.split, re.findall(r"^pandoc .*", page, re.MULTILINE))
    export(library, tmp_path / "books", "--format", "markdown")
    subprocess.run(command, cwd=tmp_path, check=True)
    with zipfile.ZipFile(tmp_path / "ferry.epub") as epub:
        chapters = [epub.read(name).decode() for name in epub.namelist() if re.search(r"ch\d+\.xhtml", name)]
    (first,) = (" ".join(text.split()) for text in chapters if "every traveller" in " ".join(text.split()))
    assert "CHAPTER II." not in first
    assert re.search(r'epub:type="footnote".*The chain was renewed', first)
    assert "evening is &lt;cold&gt;," in first
