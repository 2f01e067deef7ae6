"""From the demo's aged pages to articles and exports, through the command line and with real OCR."""

import json
import re
import shutil
from itertools import groupby

import pytest
from PIL import Image, ImageOps
from rapidfuzz.distance import Levenshtein

from orchestration.app.demo.newspaper import DATE, TITLE_ID, true_pages, write_newspaper
from orchestration.execution.workers import shared_workers
from tests.orchestration.running import sql, typecase

UNTIL = ("--until", "newspaper_articles")
ARTICLES = (
    "select page, headline, text from newspaper_articles join newspaper_scans using (scan_id) order by page, article"
)
CROPS = """select page, x0, y0, x1, y1, shape, text from newspaper_scans join newspaper_crops using (scan_id)
           join newspaper_text using (scan_id, crop) join newspaper_reading_order using (scan_id, crop)
           order by page, position"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A folder with the pages in `scans`, and the `home` that has read them."""
    folder = tmp_path_factory.mktemp("newspaper")
    write_newspaper(folder / "scans")
    with shared_workers(1):
        typecase("newspapers", folder / "scans", *UNTIL, "--home", folder / "home")
        yield folder


def export(home, out, style):
    typecase("export", "newspapers", out, "--format", style, "--home", home)
    return sorted(set(out.iterdir()) - {out / "README.md"})


def plain(text):
    return " ".join(text.replace("# ", "").replace("-\n", "").split())


def likeness(first, second):
    return Levenshtein.normalized_similarity(plain(first), plain(second))


def test_the_articles_are_read_whole_and_in_order(run):
    assert sql(run / "home", "select title_id, date from newspaper_issues") == [(TITLE_ID, DATE)]
    set_together = (groupby(page.crops, lambda crop: crop.article) for page in true_pages())
    true = [" ".join(crop.text for crop in crops) for page in set_together for _, crops in page]
    read = [text for _, _, text in sql(run / "home", ARTICLES)]
    assert len(read) == len(true)
    for ours, printed in zip(read, true, strict=True):
        assert likeness(ours, printed) > 0.9, ours
    assert likeness(" ".join(read), " ".join(true)) > 0.98


def test_text_json_lines_and_overlays_hold_every_page(run, tmp_path):
    articles = sql(run / "home", ARTICLES)
    pages = ["\n\n\n".join(row[2] for row in rows) + "\n" for _, rows in groupby(articles, lambda row: row[0])]
    assert [path.read_text("utf-8") for path in export(run / "home", tmp_path / "text", "text")] == pages
    lines = [
        line for path in export(run / "home", tmp_path / "jsonl", "jsonl") for line in path.read_bytes().splitlines()
    ]
    assert [(row["page"], row["headline"], row["text"]) for row in map(json.loads, lines)] == articles
    overlays = export(run / "home", tmp_path / "overlay", "overlay")
    assert [Image.open(path).size[::-1] for path in overlays] == [page.ink.shape for page in true_pages()]


def test_exported_alto_beside_the_scans_gives_the_same_crops_and_articles(run, tmp_path):
    scans = write_newspaper(tmp_path / "scans")
    for scan, alto in zip(scans, export(run / "home", tmp_path / "alto", "alto"), strict=True):
        shutil.copy(alto, scan.with_suffix(".xml"))
    again = tmp_path / "home"
    typecase("newspapers", tmp_path / "scans", "--set", "newspapers.delivered_ocr=true", *UNTIL, "--home", again)
    assert sql(again, "select distinct engine from newspaper_text") == [("delivered",)]
    assert sql(again, CROPS) == sql(run / "home", CROPS)
    # Whether a display line of an advert counts as a heading is a near thing, so the marks are not compared.
    ours, theirs = ([(*row[:2], plain(row[2])) for row in sql(home, ARTICLES)] for home in (again, run / "home"))
    assert ours == theirs


def test_an_export_neither_overwrites_the_scans_nor_stops_at_one_that_is_gone(run, tmp_path):
    gone = min((run / "scans").rglob("*.jpg"))
    refused = typecase("export", "newspapers", gone.parent, "--format", "alto", "--home", run / "home", status=2)
    assert "could overwrite" in refused.err
    aside = gone.rename(run / "aside")
    try:
        said = typecase("export", "newspapers", tmp_path, "--format", "overlay", "--home", run / "home", status=1)
    finally:
        aside.rename(gone)
    assert "Left out 1 scan" in said.err and gone.name in said.err
    assert len(list(tmp_path.iterdir())) == 1


def test_status_names_xml_that_was_not_used_and_a_page_that_is_illegible(run, tmp_path):
    scan, home = tmp_path / "page.jpg", tmp_path / "home"
    Image.open(min((run / "scans").rglob("*.jpg"))).crop((0, 300, 830, 800)).transpose(Image.FLIP_LEFT_RIGHT).save(scan)
    scan.with_suffix(".xml").write_text("<alto><Layout>")
    options = "--set", "newspapers.delivered_ocr=true", "--until", "newspaper_tesseract_ocr", "--language", "eng"
    assert f"{scan}: it is hardly legible" in typecase("newspapers", scan, *options, "--home", home).out
    unused, illegible = typecase("status", "--home", home).out.split("no credible text")
    assert "page.xml" in unused.partition("Delivered OCR that was not used")[2]
    assert str(scan) in illegible


def test_scans_that_lie_sideways_or_upside_down_are_turned_before_all_else(run, tmp_path):
    part, home = Image.open(min((run / "scans").rglob("*.jpg"))).crop((0, 300, 830, 800)), tmp_path / "home"
    for turn in (0, 90, 180):
        part.rotate(turn, expand=True).save(tmp_path / f"{turn:03d}.png")
    typecase("newspapers", *sorted(tmp_path.glob("*.png")), "--language", "eng", *UNTIL, "--home", home)
    assert sql(home, "select turn, width, height from newspaper_scans order by turn") == [
        (turn, 830, 500) for turn in (0, 90, 180)
    ]
    assert len(set(sql(home, "select list(text order by crop)::text from newspaper_text group by scan_id"))) == 1
    assert {Image.open(path).size for path in export(home, tmp_path / "overlay", "overlay")} == {(830, 500)}


def test_a_negative_is_read_and_neither_a_blank_page_nor_a_missing_language_is_passed_over(run, tmp_path):
    (scans := tmp_path / "scans").mkdir()
    part, home = Image.open(min((run / "scans").rglob("*.jpg"))).crop((0, 300, 830, 800)), tmp_path / "home"
    for name, image in (("plain", part), ("negative", ImageOps.invert(part)), ("tamil", part.rotate(1))):
        image.save(scans / f"{name}.png")
    Image.new("L", (800, 500), 240).save(scans / "blank.png")
    (catalogue := tmp_path / "catalogue.csv").write_text("file,language\nscans,eng\ntamil.png,tam\n")
    options = "--metadata", catalogue, "--until", "newspaper_tesseract_ocr", "--home", home
    assert re.search(r"tamil\.png.*tesseract-ocr-tam", typecase("newspapers", scans, *options, status=3).out)
    (one,), (other,) = sql(home, "select list(text order by crop) from newspaper_tesseract_ocr group by scan_id")
    assert one == other != []
    assert re.search(r"no credible text: 1\n.*blank\.png: no text", typecase("status", "--home", home).out)
