import gzip
import hashlib
import json

import pytest

from tests.orchestration.app.fetch.serving import Reply, as_json, file, in_turn, redirect

PAGES = ["Größe", "Ebbe"]
ABOUT = {"title": "Tides", "creator": ["Reed, Ann"], "date": "1859", "language": "ger"}


def paged(template, page, words=PAGES):
    return template.format("".join(map(page.format, words))).encode()


def djvu(*words):
    page = '<OBJECT width="9" height="9"><PARAGRAPH><LINE><WORD coords="1,4,3,2">{}</WORD></LINE></PARAGRAPH></OBJECT>'
    return paged("<DjVuXML><BODY>{}</BODY></DjVuXML>", page, words)


HOCR = paged("<html><body>{}</body></html>", '<div class="ocr_page"><span class="ocr_line">{}</span></div>')
ABBYY = paged(
    "<document>{}</document>",
    '<page><par><line l="1" t="2" r="3" b="4"><formatting>{}</formatting></line></par></page>',
)
PDF = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 48>> stream
BT /F 10 Tf 20 150 Td (The tide came in) Tj ET
endstream endobj
trailer <</Root 1 0 R>>"""
BEST_FIRST = [
    ("scan_djvu.xml", "Djvu XML", djvu(*PAGES)),
    ("scan_hocr.html", "hOCR", HOCR),
    ("scan_abbyy.gz", "Abbyy GZ", gzip.compress(ABBYY)),
    ("scan_chocr.html.gz", "chOCR", gzip.compress(HOCR)),
    ("scan_hocr_searchtext.txt.gz", "OCR Search Text", gzip.compress("Größe\nEbbe\n".encode())),
    ("scan_djvu.txt", "DjVuTXT", "Größe\nEbbe\n".encode()),
]
INDEX = ("scan_hocr_pageindex.json.gz", "OCR Page Index", gzip.compress(b"[[0, 6, 0, 0], [6, 11, 0, 0]]"))
SCANS = ("scan_jp2.zip", "Single Page Processed JP2 ZIP", b"PK")


def put_item(site, identifier, files, private=(), **about):
    listed = []
    for name, form, content in files:
        sums = {kind: hashlib.new(kind, content).hexdigest() for kind in ("md5", "sha1")}
        flags = {"private": "true"} if name in private else {}
        listed.append({"name": name, "format": form, "size": str(len(content)), **sums, **flags})
        site.put(f"/download/{identifier}/{name}", redirect(f"/node/{identifier}/{len(listed)}"))
        site.put(f"/node/{identifier}/{len(listed)}", Reply(403) if flags else content)
    metadata = {"identifier": identifier, **ABOUT, **about}
    site.put(f"/metadata/{identifier}", as_json({"metadata": metadata, "files": listed}))


@pytest.fixture
def ia(home, site):
    return lambda *names, **expected: home.fetch("ia", *names, "--base-url", site.url, **expected)


@pytest.mark.parametrize(
    ("best", "form"), list(enumerate(["djvu_xml", "hocr", "abbyy", "hocr", "text", "text"])), ids=str
)
def test_the_best_format_is_read_with_its_metadata(ia, home, site, best, form):
    put_item(site, "tides00reed", [SCANS, INDEX, *reversed(BEST_FIRST[best:])])
    ia("tides00reed")
    assert {request.path.split("/")[-1] for request in site.asked("/download/")} - {INDEX[0]} == {BEST_FIRST[best][0]}
    ((volume_id, volume),) = home.volumes().items()
    about = volume.metadata
    assert (volume_id, volume.format, volume.warnings) == ("tides00reed", form, [])
    assert (about.title, about.author, about.year, about.language) == ("Tides", "Reed, Ann", 1859, "deu")
    assert home.texts() == [PAGES if best < 5 else ["Größe\nEbbe"]]


def test_a_pdf_with_text_is_preferred_to_text_without_pages(ia, home, site):
    put_item(site, "tides", [BEST_FIRST[-1], ("scan.pdf", "Text PDF", PDF)])
    ia("tides")
    volume = home.volumes()["tides"]
    assert (volume.format, volume.metadata.title, home.texts()) == ("pdf", "Tides", [["The tide came in"]])


def test_unknown_dark_restricted_and_textless_items_are_told_apart(ia, home, site):
    site.put("/metadata/nothing", as_json({}))
    site.put("/metadata/blank", Reply(200))
    site.put("/metadata/hidden", as_json({"is_dark": True}))
    site.put("/metadata/odd", b"<html>Down for repairs")
    put_item(site, "lent", BEST_FIRST[:1], private=["scan_djvu.xml"])
    put_item(site, "flagged", [SCANS], **{"access-restricted-item": "true"})
    put_item(site, "refusing", BEST_FIRST[:1])
    site.put("/node/refusing/1", Reply(403))
    put_item(site, "scans", [SCANS])
    put_item(site, "open", BEST_FIRST)
    causes = {
        **dict.fromkeys(["nothing", "blank"], "it is unknown"),
        "hidden": "it is dark",
        **dict.fromkeys(["lent", "flagged", "refusing"], "it is restricted"),
        "scans": "it has no OCR text. It holds scan_jp2.zip",
        "odd": f"{site.url}/metadata/odd did not answer with JSON",
        "../open": "it is not an identifier",
    }
    said = ia(*causes, f"{site.url}/details/open/page/n5", status=3)
    assert [name for name, cause in causes.items() if f"Not fetched: {name}: {cause}" not in said] == []
    assert list(home.volumes()) == ["open"]


def test_a_refused_format_yields_to_the_next_and_is_taken_once_it_is_served(ia, home, site):
    put_item(site, "tides", BEST_FIRST)
    site.put("/node/tides/1", Reply(403))
    assert "scan_hocr.html was taken instead" in ia("tides")
    assert home.volumes()["tides"].format == "hocr"
    put_item(site, "tides", BEST_FIRST)
    ia("tides")
    assert {name: volume.format for name, volume in home.volumes().items()} == {"tides": "djvu_xml"}


def test_a_file_that_fails_its_checksum_is_not_kept(ia, home, site):
    put_item(site, "tides", BEST_FIRST[:1])
    site.put("/node/tides/1", wrong := djvu("Größe", "Ebbo"))
    assert "does not match its md5 checksum" in ia("tides", status=1)
    assert (home.files(), list(home.downloads.rglob("*.part"))) == ([], [])

    site.put("/node/tides/1", in_turn(wrong, right := djvu(*PAGES)))
    ia("tides")
    assert home.texts() == [PAGES]
    origin = json.loads((home.downloads / "ia/tides/.scan_djvu.xml.origin").read_bytes())
    assert (origin["md5"], origin["sha1"]) == (hashlib.md5(right).hexdigest(), hashlib.sha1(right).hexdigest())


def test_a_checksum_lets_a_download_resume_through_a_redirect(ia, home, site):
    put_item(site, "tides", BEST_FIRST[:1])
    site.put("/node/tides/1", file(djvu(*PAGES), cut=150, tagged=False))
    ia("tides")
    assert [request.headers["Range"] for request in site.asked("/node/")] == [None, "bytes=150-"]
    assert home.texts() == [PAGES]


def test_only_new_ocr_is_downloaded_again_and_a_failure_keeps_the_old(ia, home, site):
    put_item(site, "tides", BEST_FIRST[:1])
    ia("tides")
    before = home.stamps()
    ia("tides")
    assert (home.stamps(), len(site.asked("/node/"))) == (before, 1)

    put_item(site, "tides", [("scan_djvu.xml", "Djvu XML", better := djvu("Flut"))])
    site.put("/node/tides/1", file(better, cut=5))
    ia("tides", status=1)
    assert home.texts() == [PAGES]
    site.put("/node/tides/1", better)
    ia("tides")
    assert (list(home.volumes()), home.texts()) == (["tides"], [["Flut"]])


def test_each_book_of_an_item_is_a_volume_inside_the_home(ia, home, site, tmp_path):
    names = {"v. 1": "one", "set/v. 1": "two", f"{tmp_path}/v3": "three", "../../../../v4": "out", "history/v1": "old"}
    put_item(site, "works", [(f"{name}_djvu.xml", "DJVU XML", djvu(word)) for name, word in names.items()])
    ia("works")
    ids = list(home.volumes())
    assert home.texts() == [["one"], ["three"], ["two"]]
    assert {volume.metadata.title for volume in home.volumes().values()} == {"Tides"}
    assert all(path.is_relative_to(home.path) for path in tmp_path.rglob("*") if path.is_file())
    ia("works")
    assert list(home.volumes()) == ids


def test_metadata_waits_as_it_is_told(ia, site):
    put_item(site, "tides", BEST_FIRST)
    site.put("/metadata/tides", in_turn(Reply(429, headers={"Retry-After": 40}), site.routes["/metadata/tides"]))
    ia("tides")
    assert site.requests[1].at - site.requests[0].at == 40
