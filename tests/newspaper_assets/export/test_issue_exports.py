"""METS and PDF, through the command line and on the written files."""

import hashlib
import io
import re
import shutil

import numpy as np
import pikepdf
import pypdfium2
import pytest
from lxml import etree
from PIL import Image

from newspaper_assets.intake.registry import add_issues
from orchestration.app.withdrawal import registries
from orchestration.app.withdrawal.exports import Unreached, mark_outdated, update_exports
from orchestration.execution.workers import shared_workers
from tests.mets_schema import valid_mets
from tests.newspaper_assets import stated_home
from tests.newspaper_assets.stated_home import ADVERT, FIRST, FRONT, GERMAN, LATE, SECOND, STORY, TITLE
from tests.newspaper_assets.stories.test_listed import delivery
from tests.orchestration.running import sql, typecase
from typecase.formats.files import disk_file
from typecase.formats.pdf import read_pdf
from typecase.home import open_home
from typecase.home.settings import Limits
from typecase.images.decode import decode_page


@pytest.fixture(scope="module", autouse=True)
def one_worker():
    with shared_workers(1):
        yield


@pytest.fixture
def home(tmp_path, tmp_path_factory):
    return shutil.copytree(stated_home.shared_home(tmp_path_factory.getbasetemp()), tmp_path / "home")


def export(home, style, *options, status=0):
    out = home.with_name("out")
    return out, typecase("export", "newspapers", out, "--format", style, *options, "--home", home, status=status)


def withdraw(path, *names):
    """The steps of `typecase withdraw` that bear on exports, without the seconds that Dagster takes."""
    registries.record_withdrawals(home := open_home(str(path)), list(names))
    registries.deregister_withdrawn(home)
    stated_home.run(home)
    mark_outdated(home, "newspapers")
    assert update_exports(home) == Unreached()


def texts_of(path):
    return [" ".join(page.text.split()) for page in read_pdf(path.read_bytes()).pages]


def listed_files(mets):
    """Return the ALTO files that a METS lists, having checked their checksums and the ids that it names in them."""
    root, paths = valid_mets(mets.read_bytes()), []
    for file in root.iter("{*}file"):
        paths.append(path := mets.with_name(file[0].get("{http://www.w3.org/1999/xlink}href")))
        assert file.get("CHECKSUM") == hashlib.sha256(path.read_bytes()).hexdigest()
        named = root.xpath("//*[@FILEID = $id]/@*[name() = 'BEGIN' or name() = 'END']", id=file.get("ID"))
        assert set(named) <= set(etree.parse(path).xpath("//@ID"))
    return [path.stem for path in paths]


def test_mets_lists_each_story_across_its_pages(home):
    stated_home.run(
        open_home(str(home)),
        stated_home.ANSWERED | {stated_home.STORY_PARTS: "running_on"},
        [(stated_home.STORY_PARTS, "00000")],
    )
    out, said = export(home, "mets")
    assert "Wrote 14 scans of 4 issues" in said.out
    assert listed_files(out / f"{FIRST}.mets.xml") == [f"{FIRST}_{page:04}" for page in range(1, 12)]
    (issue,) = etree.parse(out / f"{FIRST}.mets.xml").find("{*}structMap[@TYPE='LOGICAL']")
    assert issue.get("LABEL") == f"{TITLE}, 1871-05-06"
    story = issue[0]
    assert (story.get("LABEL"), story.get("CONTENTIDS")) == ("LINCOLN AT THE BRIDGE", f"{FRONT}_a0")
    places = [(part.get("TYPE"), part.find(".//{*}area").get("FILEID")) for part in story]
    assert places == [("TITLE", "fulltext1"), ("TEXT", "fulltext1"), ("TEXT", "fulltext2")]
    assert "ADVERTISEMENT" in [each.get("TYPE") for each in issue]


def test_a_pdf_has_the_scans_the_text_in_order_and_the_headlines(home):
    out, _ = export(home, "pdf")
    path = out / f"{FIRST}.pdf"
    assert texts_of(path)[:3] == [f"LINCOLN AT THE BRIDGE {STORY} {stated_home.ENDING} {ADVERT}", GERMAN, ""]
    for page in (0, 9, 10):
        source = np.asarray(Image.open(io.BytesIO(stated_home.page_image(page))))
        assert np.array_equal(decode_page(disk_file(path), page, Limits()), source)
    marks = [
        (each.level, each.get_title(), each.get_dest().get_index()) for each in pypdfium2.PdfDocument(path).get_toc()
    ]
    assert marks[:3] == [(0, "Page 1", 0), (1, "LINCOLN AT THE BRIDGE", 0), (0, "Page 2", 1)]
    with pikepdf.open(path) as pdf:
        assert (pdf.check_pdf_syntax(), pdf.docinfo.Title) == ([], f"{TITLE}, 1871-05-06")


def test_the_cut_off_withholds_issues_and_removes_their_earlier_files(home):
    export(home, "mets")
    export(home, "pdf")
    out, said = export(home, "pdf", "--published-before", "1931")
    assert "Removed 6 files" in said.err
    whole = {path.name for path in out.iterdir() if "_00" not in path.name}
    assert whole == {issue + suffix for issue in (FIRST, SECOND) for suffix in (".pdf", ".mets.xml")}


def test_a_withdrawn_scan_leaves_its_issues_files_and_the_other_pages_stay(home):
    export(home, "mets")
    out, _ = export(home, "pdf")
    withdraw(home, FRONT, LATE)
    assert not [path for path in out.iterdir() if path.name.startswith((FRONT, LATE))]
    assert not [path for path in out.glob("*.xml") if b"lincoln" in path.read_bytes().lower()]
    assert listed_files(out / f"{FIRST}.mets.xml") == [f"{FIRST}_{page:04}" for page in range(2, 12)]
    assert texts_of(out / f"{FIRST}.pdf") == [GERMAN, *[""] * 9]
    with pikepdf.open(out / f"{FIRST}.pdf") as pdf:
        assert sum(isinstance(each, pikepdf.Stream) and "/Width" in each for each in pdf.objects) == 10
        with pdf.open_outline() as outline:
            assert (outline.root[0].title, outline.root[0].children) == ("Page 2", [])
    # What was written again is the home's own, and so can be withdrawn in its turn.
    withdraw(home, FIRST)
    assert not list(out.glob(f"{FIRST}*"))


def test_a_source_that_is_gone_costs_only_its_issue(tmp_path):
    stated_home.run(home := stated_home.new_home(tmp_path, sources="sn00000002*"))
    shutil.rmtree(tmp_path / "sources" / SECOND)
    out, said = export(home.path, "pdf", status=3)
    assert f"Left out {SECOND}, as none of its scans can be read." in said.err
    assert "0003.png" in said.err
    assert "Wrote 1 scan of 1 issue" in said.out
    assert "No scan's text is left out" not in said.out
    assert [path.stem for path in out.iterdir()] == [LATE]


def test_mets_reads_back_with_the_same_issue_stories_and_text(tmp_path):
    def read(name, source):
        home = open_home(tmp_path / name / "home", create=True)
        switches = "".join(f"enrichment.{each} = false\n" for each in stated_home.NO_MODELS)
        home.settings_file.write_text(f"newspapers.delivered_ocr = true\n{switches}")
        add_issues(home.registry("newspapers"), [source], shard_size=11, limits=Limits())
        stated_home.run(home, {})
        queries = (
            "select * exclude (source) from newspaper_issues",
            "select * exclude (joined_by) from newspaper_stories",
        )
        return home.path, [sql(home.path, query) for query in queries]

    (source := tmp_path / "sn00000003_1871052002").mkdir()
    for name, content in delivery(size=None).items():
        (source / name).write_text(content)
    home, first = read("first", source)
    out, _ = export(home, "mets")
    # Where crops overlap, so do the stories' boxes, and only the ids of their lines tell them apart.
    (mets,) = out.glob("*.mets.xml")
    overlapping, boxes = re.subn(r'COORDS="[^"]+"', 'COORDS="0,0,9999,9999"', mets.read_text())
    mets.write_text(overlapping)
    assert boxes > len(first[1])
    assert read("again", out)[1] == first
    assert len(first[1]) == 4
    assert "# The Ferry\n\nThe ferry was" in str(first[1]).replace("\\n", "\n")
    assert "no page images: sn00000003_1871052002" in export(home, "pdf", status=2)[1].err
