"""From deliveries to issues and scans."""

import os
import shutil
from pathlib import Path

import pytest

from newspaper_assets.intake.names import path_facts
from newspaper_assets.intake.reading import load_image
from newspaper_assets.intake.records import Facts, load_issues
from tests.newspaper_assets.deliveries import Desk, alto, mets, page, pages, tarred, zipped
from typecase.errors import BadSetting
from typecase.home.settings import Settings
from typecase.home.shards import shard_keys

ISSUE = "sn00000001/00280000001/1871050601"
COURIER = Facts("The Courier", "sn00000001", "1871-05-06", 1, "deu", "Wend, Ohio")


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def leaf(stem):
    return [f"{stem}.{ending}" for ending in ("tif", "jp2", "pdf", "xml")]


def ids(desk):
    return [(issue.issue_id, [scan.scan_id for scan in issue.scans]) for issue in desk.issues()]


def test_an_ndnp_batch_with_its_usual_faults(desk):
    listing = mets(leaf("0009"), leaf("0007"), leaf("0008"), leaf("0010"), [])
    desk.put({"1871050601.xml": listing, "1871050601_1.xml": listing, "0009.xml": alto()}, ISSUE)
    desk.put({"0009.jp2": page("JPEG2000", 41), "0009.pdf": page("PDF", 99), "0007.pdf": page("PDF", 42)}, ISSUE)
    desk.put({"0010.jp2": page("JPEG2000")[:-900]}, ISSUE)
    desk.put({"reel.xml": mets(leaf("0001"), kind="microfilmReel"), "0001.jp2": page("JPEG2000")}, f"{ISSUE}/..")
    desk.put({"batch.xml": f"<batch><issue>./{ISSUE}/1871050601.xml</issue><issue>a/b/c.xml</issue><reel>x</reel\n"})
    desk.add()
    (first, second, missing, corrupt, unscanned), absent = desk.read()
    assert (first, second) == (41, 42)
    assert "page 3: none of its files is there (0008.tif" in missing
    assert corrupt.startswith("0010.jp2: the image is cut short")
    assert "not scanned" in unscanned
    assert "batch.xml: it lists the issue a/b," in absent
    issue = desk.issues()[0]
    assert (issue.issue_id, issue.facts) == ("sn00000001_1871050601", COURIER)
    assert [(scan.page, scan.page_number, bool(scan.xml)) for scan in issue.scans[:2]] == [
        (0, "5", True),
        (1, "6", False),
    ]

    desk.put({"a/b/1.png": page(), f"{ISSUE}/0008.pdf": page("PDF", 43)})
    desk.add("batch.xml")
    assert [read[:3] for read in desk.read()] == [[41, 42, 43], [40]]


def test_a_broken_mets_file_yields_to_its_twin_and_then_to_the_path(desk):
    listing = mets(leaf("2"), leaf("1"))
    desk.put({"x.xml": listing[:-99], "x_1.xml": listing, "1.pdf": page("PDF", 41), "2.pdf": page("PDF", 42)}, ISSUE)
    desk.add()
    assert desk.read() == [[42, 41]]
    (desk.root / ISSUE / "x_1.xml").unlink()
    shutil.rmtree(desk.registry)
    assert "cut short" in desk.add().notes[0]
    assert (desk.read(), desk.issues()[0].issue_id) == ([[41, 42]], "sn00000001_1871050601")


def test_the_issues_pdf_supplies_only_the_pages_that_have_no_image(desk):
    listing = mets(*([f"Masters_600/{n}.jp2", f"ALTO/{n}.xml"] for n in (1, 2)))
    desk.put({"METS.xml": listing, "ALTO/1.xml": alto(), "ALTO/2.xml": alto(), "all.pdf": pages("PDF", 41, 42)})
    desk.put({"Masters_600/1.JP2": page("JPEG2000", 81), "thumbs/1.jpg": page("JPEG", 9)})
    desk.add("METS.xml")
    assert desk.read() == [[81, 42]]
    assert [Path(xml).name for xml in desk.read("xml")[0]] == ["1.xml", "2.xml"]


def test_a_pdf_of_another_length_is_not_matched_to_the_listed_pages(desk):
    desk.put({"METS.xml": mets(["1.xml"], ["2.xml"]), "1.xml": alto(), "all.pdf": pages("PDF", 41, 42, 43)})
    assert "has 3 pages" in desk.add().notes[0]
    assert (desk.read(), desk.read("xml")) == ([[41, 42, 43]], [[None] * 3])


def test_a_mets_file_that_lists_only_the_issues_pdf(desk):
    desk.put({"mets.xml": mets(["all.pdf"]), "all.pdf": pages("PDF", 41, 42), "unrelated.tif": pages("TIFF", 1, 2, 3)})
    desk.add()
    assert desk.read() == [[41, 42], [1, 2, 3]]


def test_an_issue_that_runs_over_two_reels_loses_no_page(desk):
    desk.put({"mets.xml": mets(["1.png"]), "1.png": page(width=41)}, "reel1")
    desk.put({"mets.xml": mets(["1.png"]).replace('LABEL="5"', 'LABEL="6"'), "1.png": page(width=42)}, "reel2")
    desk.put({"mets.xml": mets(["1.png"]), "1.png": page(width=43)}, "retake")
    desk.add()
    assert desk.read() == [[41], [42]]


def test_a_page_that_mets_leaves_out_is_not_lost(desk):
    desk.put({"mets.xml": mets(["2.png"]), "1.png": page(width=41), "2.png": page(width=42)})
    assert "does not list the page 1" in desk.add().notes[0]
    assert desk.read() == [[42, 41]]


def test_issues_side_by_side_in_one_folder(desk):
    desk.put({"a.xml": mets(["a1.png"]), "b.xml": mets(["b1.png"], date="1871-05-13")})
    desk.put({"a1.png": page(width=41), "b1.png": page(width=42)})
    desk.add("b.xml")
    assert desk.read() == [[42]]
    desk.add()
    assert desk.read("date") == [["1871-05-13"], ["1871-05-06"]]


def test_a_page_with_no_image_needs_the_delivered_ocr(desk):
    desk.put({"mets.xml": mets(leaf("1"), leaf("2")), "1.xml": alto("mm10"), "2.xml": alto(size="")})
    desk.add()
    assert "newspapers.delivered_ocr=true" in desk.read()[0][0]
    desk.settings = Settings.model_validate({"newspapers": {"delivered_ocr": True}})
    ((width, sizeless),) = desk.read()
    assert width == 300
    assert "states no page size" in sizeless
    assert load_image(desk.issues()[0].scans[0], desk.settings.limits).shape == (600, 300)


@pytest.mark.parametrize(
    ("path", "facts"),
    [
        ("/sn83045462_1860010202.tar.gz/0001.jp2", ("sn83045462", "1860-01-02", 2)),
        ("/abc123_1860010201.tar.gz/0001.jp2", ("abc123", "1860-01-02", 1)),
        ("/sn83045462/1860-01-02/ed-2/seq-1.jp2", ("sn83045462", "1860-01-02", 2)),
        ("/0002647/1824/0217/1.jp2", (None, "1824-02-17", None)),
        ("/18400221_02/1.tif", (None, "1840-02-21", 2)),
        ("/18400221_02.tif", (None, "1840-02-21", None)),
        ("/1858-07-10_01-00003.tif", (None, "1858-07-10", 1)),
        ("/delivery_20240315/1856051001/IMG_20190304_1.jpg", (None, "1856-05-10", 1)),
        ("/reel_19000101-19001231/0001.tif", (None, None, None)),
        ("/sn19000101/17082901001/1667522809_18991301.tif", ("sn19000101", None, None)),
    ],
)
def test_what_a_path_says(path, facts):
    found = path_facts(path)
    assert (found.title_id, found.date, found.edition) == facts


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"page10.png": 3, "page2.png": 2, "page1.png": 1, "other.png": 4}, [[4], [1, 2, 3]]),
        ({"star_19000101_2.png": 2, "star_19000101_1.png": 1, "sun_19000101_1.png": 3}, [[1, 2], [3]]),
        ({"star_19000101_1.png": 1, "star_19000102_1.png": 2}, [[1], [2]]),
        ({"19000101/Star/1.png": 1, "19000101/Sun/1.png": 2}, [[1], [2]]),
        (
            {"19000101/png/1.png": 1, "19000101/jpg/1.jpg": 9, "19000101/jpg/2.jpg": 2, "19000101/1_thumb.jpg": 9},
            [[1, 2]],
        ),
        ({"1900/01/01/ed-1/seq-2/image.png": 2, "1900/01/01/ed-1/seq-1/image.png": 1}, [[1, 2]]),
        ({"p1/1.png": 1, "p1/2.png": 2, "p2/1.png": 3, "p2/2.png": 4}, [[1, 2], [3, 4]]),
        ({f"{ISSUE}/main/1.png": 1, f"{ISSUE}/supplement/1.png": 2}, [[1], [2]]),
        ({"sn00000001/19000101_morning/1.png": 1, "sn00000001/19000101_evening/1.png": 2}, [[2], [1]]),
        ({f"disk1/{ISSUE}/0001.png": 1, f"disk1/{ISSUE}/0002.png": 2, f"disk2/{ISSUE}/0003.png": 3}, [[1, 2], [3]]),
        ({f"a/{ISSUE}/0001.png": 1, f"a/{ISSUE}/0002.png": 2, f"b/{ISSUE}/0417.png": 9}, [[1, 2]]),
        ({"0647_18240217_0001.png": 1, "0647_18240217_0002.png": 2, "2083_18240217_0001.png": 3}, [[1, 2], [3]]),
        ({"1900-01-01_Star_p1.png": 1, "1900-01-01_Star_p2.png": 2, "1900-01-01_Sun_p1.png": 3}, [[1, 2], [3]]),
        ({"star_19010101_morning_p1.png": 1, "star_19010101_evening_p1.png": 2}, [[2], [1]]),
        ({"star_1930-01-05_A1.png": 1, "star_1930-01-05_A2.png": 2, "star_1930-01-05_B1.png": 3}, [[1, 2, 3]]),
        ({"Huron Thumb News/19020101/p1.png": 1, "Huron Thumb News/19020101/thumbs/p1.png": 9}, [[1]]),
    ],
)
def test_loose_images_are_gathered_into_issues(desk, files, expected):
    desk.put({name: page(width=width) for name, width in files.items()})
    desk.add()
    assert desk.read() == expected


@pytest.mark.parametrize("name", ["star_1900-01-01_00{}_300dpi.png", "Times 1899-01-02 {} of 2.png"])
def test_a_resolution_or_a_count_is_no_page_number(desk, name):
    desk.put({name.format(number): page() for number in (1, 2)})
    desk.add()
    assert desk.read("page_number") == [["1", "2"]]


def test_a_pdf_with_no_ending_gives_every_page(desk):
    desk.put({"download": pages("PDF", 30, 40)})
    desk.add("download")
    assert desk.read() == [[30, 40]]


def test_a_format_that_is_not_read_is_named(desk):
    desk.put({"beside/1.png": page(), "beside/2.heic": "x", "alone/issue.djvu": "x"})
    assert desk.add().notes == [f"Skipped: {desk.root}/beside/2.heic."]
    assert "issue.djvu: this format is not read" in desk.read()[0]


def test_a_catalogue_says_which_of_its_columns_are_not_used(desk):
    desk.put({"scan.png": page()})
    desk.add()
    added = desk.describe("File,Date of Issue,Page No.,Shelf Mark,\nscan.png,1871-05-06,3,A 7,\n")
    assert added.notes == ["Columns of catalogue.csv not used: Shelf Mark."]
    assert (desk.issues()[0].facts.date, desk.read("page_number")) == ("1871-05-06", [["3"]])


def test_files_of_many_pages(desk):
    desk.put({"a1.tif": pages("TIFF", 1, 2), "a2.pdf": pages("PDF", 30, 40)})
    desk.put({"19000101.pdf": pages("PDF", 90, 90), "1.png": page(width=5), "2.png": page(width=6)}, "19000101")
    desk.put({"19000101_supplement.pdf": pages("PDF", 70, 80)}, "19000101")
    desk.put({"star.tif": pages("TIFF", 7, 8), "sun.tif": pages("TIFF", 9, 10)}, "19000102")
    desk.add()
    assert desk.read() == [[1, 2], [30, 40], [5, 6, 70, 80], [7, 8], [9, 10]]


def test_pages_named_one_at_a_time_join_their_issue_and_bring_their_xml(desk):
    desk.put({"p1.png": page(width=1), "p2.png": page(width=2), "p2.alto.xml": alto(), "p2.txt": "notes"}, ISSUE)
    desk.add(f"{ISSUE}/p2.png", f"{ISSUE}/p2.txt")
    ((_, (second,)),) = ids(desk)
    desk.add(f"{ISSUE}/p1.png", language="de")
    assert (desk.read(), desk.read("page"), desk.read("page_number")) == ([[1, 2]], [[0, 1]], [["1", "2"]])
    desk.add()
    scan = desk.issues()[0].scans[1]
    assert (scan.scan_id, scan.xml.name, scan.language) == (second, "p2.alto.xml", "deu")


def test_archives_within_archives(desk):
    issue = tarred({"./0002.jp2": page("JPEG2000", 42), "./0001.jp2": page("JPEG2000", 41), "._0001.jp2": "litter"})
    desk.put({"all.zip": zipped({"x/sn00000001_1871050601.tar.gz": issue})})
    desk.add("all.zip")
    assert (desk.read(), desk.read("source")) == ([[41, 42]], [[str(desk.root / "all.zip")] * 2])
    assert ids(desk) == [("sn00000001_1871050601", ["sn00000001_1871050601_0001", "sn00000001_1871050601_0002"])]


def test_an_archive_that_is_cut_short_gives_the_pages_that_it_has(desk):
    whole = tarred({f"{n}.png": page(width=3000) for n in range(1, 5)})
    desk.put({"a.tar.gz": whole[: len(whole) * 5 // 8]})
    desk.add()
    read, fault = desk.read()
    assert read[:2] == [3000, 3000]
    assert fault.startswith("a.tar.gz: the archive is cut short")
    desk.put({"a.tar.gz": whole})
    desk.add()
    assert desk.read() == [[3000] * 4]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.zip", b"PK\x03\x04", "cut short"),
        ("x.zip", zipped({"notes.txt": "a"}), "holds no scans"),
        ("x.tar.gz", b"", "empty"),
        ("x.pdf", b"%PDF-1.4", "cut short"),
        ("x.jp2", b"<html>Not found</html>", "is no TIFF"),
        ("x.tif", b"", "empty"),
        ("x.docx", b"PK", "is no TIFF"),
        ("x.xml", mets(["1.png"])[:-50], "cut short"),
    ],
    ids=range(8),
)
def test_a_bad_file_costs_only_itself(desk, name, content, cause):
    desk.put({name: content, "good.png": page()})
    desk.add(name, "good.png")
    (bad,) = [str(read) for read in desk.read() if read != [40]]
    assert name in bad
    assert cause in bad
    assert [40] in desk.read()


def test_an_issue_delivered_twice_counts_once_from_its_better_delivery(desk):
    desk.put({"sn00000001/1871050601.pdf": pages("PDF", 41, 42)})
    desk.add()
    before = ids(desk)
    desk.put({"sn00000001_1871050601.tar.gz": tarred({"1.jp2": page("JPEG2000", 81), "2.jp2": page("JPEG2000", 82)})})
    for _ in range(2):
        assert "Delivered twice" in desk.add().notes[0]
        assert (ids(desk), desk.read()) == (before, [[81, 82]])


def test_a_copy_with_no_ids_counts_once_but_a_page_that_begins_alike_is_no_copy(desk):
    scan = page("BMP", 2000)
    desk.put({"a/1.bmp": scan, "b.zip": zipped({"1.bmp": scan}), "c/1.bmp": scan[:-1] + bytes([scan[-1] ^ 1])})
    desk.add()
    assert [Path(issue.scans[0].source).parent.name for issue in desk.issues()] == ["in", "c"]


def test_ids_survive_a_move_a_rename_and_a_rescan(desk):
    desk.put({"a/p1.png": page(), "a/p2.png": page(), "b/x.png": page(), "b/y.png": page()})
    added = desk.add()
    assert (added.new, added.new_scans) == (3, 4)
    before = ids(desk)
    (desk.root / "a").rename(desk.root / "moved")
    (desk.root / "b/x.png").rename(desk.root / "b/z.png")
    desk.put({"b/y.png": page(width=41)})
    assert desk.add().new == 0
    assert (ids(desk), desk.read()) == (before, [[40, 40], [40], [41]])


def test_issues_fill_shards_whole(desk):
    desk.put({f"1900010{day}/{n}.png": page() for day in (1, 2, 3) for n in (1, 2)})
    desk.add(shard_size=5)
    assert [len(load_issues(desk.registry, key)) for key in shard_keys(desk.registry)] == [2, 1]


def test_exports_homes_loops_and_names_that_are_not_utf8(desk):
    desk.put(
        {os.fsdecode(b"caf\xe9.png"): page(), "out/1.jpg": page(), "home/typecase-home.json": "", "home/1.png": ""}
    )
    (desk.root / "loop").symlink_to(desk.root)
    desk.add(exports={desk.root / "out"})
    assert desk.read("source") == [[f"{desk.root}/caf\\xe9.png"]]


def test_a_catalogue_describes_titles_issues_and_pages(desk):
    desk.put({f"sn00000001/187105{day}01/{n}.png": page() for day in ("06", "13") for n in (1, 2)})
    desk.add()
    notes = desk.describe(
        "Our holdings\nFile;LCCN;Title;Language;Place;Page\n;sn00000001;The Courier;German;Wend, Ohio;\n"
        "1871051301;;The New Courier;;;\n1871050601\\2.png;;;;;iv\nlost.png;;Lost;;;\n"
    ).notes
    assert notes == ["Rows of catalogue.csv that match nothing: line 6 (lost.png)."]
    desk.add()
    first, second = (issue.facts for issue in desk.issues())
    assert (first, second.title, second.language) == (COURIER, "The New Courier", "deu")
    assert desk.read("page_number") == [["1", "iv"], ["1", "2"]]


def test_a_year_in_a_catalogue_spoils_no_date(desk):
    desk.put({"a_18710506.png": page(), "b.png": page(), "c.png": page()})
    desk.add()
    desk.describe("file,year,month,day\na_18710506.png,1871,,\nb,1872,5,6\nc,1873,,\n")
    assert desk.read("date") == [["1871-05-06"], ["1872-05-06"], ["1873"]]


def test_a_catalogue_cuts_a_reel_into_issues_for_good(desk):
    desk.put({f"reel/{n}.png": page(width=n) for n in range(1, 5)})
    desk.add()
    desk.describe("file,date\n1.png,6 May 1871\n2.png,06.05.1871\n3.png,5/13/1871\n")
    before = ids(desk)
    (desk.root / "reel").rename(desk.root / "moved")
    desk.add()
    assert (ids(desk), desk.read()) == (before, [[1, 2], [3], [4]])
    assert [issue.facts.date for issue in desk.issues()] == ["1871-05-06", "1871-05-13", None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,date\n19000101,05/06/1871", "line 2: '05/06/1871' may be 1871-05-06 or 1871-06-05"),
        ("file,date\n19000101,31 June 1871", "line 2: '31 June 1871' is not a date"),
        ("file,edition\n19000101,late", "is not an edition"),
        ("file,title\n1.png,Star", "it fits both"),
        ("file,page\n19000101,3", "one page number to several scans"),
        ("file,title\n19000101/1.png,Star\n19000101/2.png,Sun", "lines 2 and 3: they differ on the title"),
        ("file,title\n19000101,Star\n19000101,Sun", "lines 2 and 3"),
        ("name,colour\n1.png,red", "no header"),
    ],
)
def test_a_doubtful_catalogue_changes_nothing(desk, text, message):
    desk.put({f"1900010{day}/{n}.png": page() for day in (1, 2) for n in (1, 2)})
    desk.add()
    before = desk.issues()
    with pytest.raises(BadSetting, match=message):
        desk.describe(text)
    assert desk.issues() == before


def test_the_sample_deliveries(desk, corpus):
    desk.add(corpus / "newspapers/packages")
    found = {issue.facts.date: (issue.facts.title, len(issue.scans)) for issue in desk.issues() if issue.scans}
    assert found["1935-08-02"] == ("The Park Record", 2)
    assert found["1824-02-17"] == ("The Statesman.", 4)
    assert found["1840-02-21"] == (None, 6)
    assert found["1856-05-03"] == found["1856-05-10"] == (None, 4)
